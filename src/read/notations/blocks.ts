/** What every notation asks of a block: its tag, its lines, its place in the document, and how to list it as not read. */
import type { Unread } from "../../model/design.js";
import type { Span } from "../../model/source.js";
import type { Block, Fence, TableRow } from "../markdown/document.js";

/** Tags that say nothing of what a fence holds. */
const PLAIN_TAGS = new Set(["", "text", "txt", "plain", "plaintext", "ascii", "none", "diagram"]);

export function isPlain(fence: Fence): boolean {
  return PLAIN_TAGS.has(fence.language);
}

export function isTaggedSql({ language }: Fence): boolean {
  return /^(?:\w*sql\w*|postgres|pg|ddl|mariadb)$/.test(language);
}

/** A line, a row or an item, as text. A `Passage` is one. */
export interface Line {
  readonly text: string;
  readonly span: Span;
}

export function rowLine({ cells, span }: TableRow): Line {
  return { text: cells.map((cell) => cell.text).join(" | "), span };
}

const RELEASE_NOTES =
  /change ?log|release notes|^\W*(?:v(?:ersion )?)?\d+\.\d+\.\d+(?![\d.])(?:\W*$|\W+\d{4}-)|^\W*unreleased/i;

/** A paragraph's sentences, a table's rows, or the lines of a fence that holds no code. */
export function linesIn(block: Block): readonly Line[] {
  if (block.kind === "paragraph") return block.sentences;
  if (block.kind === "table") return block.rows.map(rowLine);
  return block.kind === "fence" && (isPlain(block) || /mermaid|uml/.test(block.language)) ? block.body.lines() : [];
}

/** A label that only points at its block, as the summary of a `<details>` does. */
const POINTER =
  /^(?:\W*\b(?:click|here|to|expand|show|view|see|more|the|details|diagram|source|code|below)\b){1,6}\W*$/i;

/** The sentence that leads into a block; for the text of a list item, into its list. */
export function leadOf(block: Block): string {
  const before = [block.previous, block.previous?.previous ?? block.item?.previous];
  const [near, far] = before.map((lead) => (lead?.kind === "paragraph" ? (lead.sentences.at(-1)?.text ?? "") : ""));
  return (!block.previous || POINTER.test(near ?? "") ? far : near) ?? "";
}

export function isInReleaseNotes(block: Block): boolean {
  return block.headings.some((heading) => RELEASE_NOTES.test(heading.text));
}

/** What stands there is not the design as it is meant to be. */
export function isSetAside(block: Block): boolean {
  return (
    isInReleaseNotes(block) || block.headings.some(({ text }) => /alternative|rejected|non-goals?|future/i.test(text))
  );
}

const QUOTED_LENGTH = 60;

/** A text on one line, short enough to quote in a reason. */
export function excerpt(text: string): string {
  const line = text.trim().replace(/\s+/g, " ");
  return line.length > QUOTED_LENGTH ? `${line.slice(0, QUOTED_LENGTH - 3)}...` : line;
}

/** A line, row or item that its notation could not read. */
export function unreadPart({ span, text }: Line, about: Unread["about"], cause: string): Unread {
  return { span, about, reason: `${cause}: ${excerpt(text)}` };
}

/** A passage that a reading could cover. */
export function unreadProse(span: Span, reason: string, mayGuard?: Unread["mayGuard"]): Unread {
  return { span, about: "operation", reason, prose: true, ...(mayGuard && { mayGuard }) };
}
