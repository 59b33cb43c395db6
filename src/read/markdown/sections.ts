import { EMBEDDED_DATA } from "../check-limits.js";
import { LIMITS } from "../limits.js";
import type { Range } from "../source.js";
import { blanked, type Passage } from "./passage.js";

/** Past these, remark's cost per line is no longer constant. */
const MAX_MARKERS = 24;
const MAX_INDENT = 120;
/** A section ends at the first safe place past the first size, and at any line past the second. */
const SECTION_SIZE = 2_000;
const MAX_SECTION_SIZE = 16_000;

const PREFIX = /^(?:[ \t]{0,130}(?:>|(?:[-+*]|\d{1,9}[.)])(?=[ \t]))){0,30}[ \t]*/;
const FENCE = /^(`{3,}(?=[^`]*$)|~{3,})(.*)$/;
const TABLE_RULE = /^(?=.*\|)(?=.*-)[\s|:-]+$/;
/** How wikis and site generators mark a diagram, which is read as if it were fenced. */
const DIAGRAM_MARKS: readonly (readonly [opening: RegExp, closing: RegExp, fence: string])[] = [
  [/^<(?:pre|div) class=["']mermaid["']>\s*$/, /^\s*<\/(?:pre|div)>\s*$/, "```mermaid"],
  [/^::: ?mermaid\s*$/, /^:::\s*$/, "```mermaid"],
  [/^\{(?:\{<|%) ?mermaid\b.*\}\s*$/, /^\{(?:\{<|%) ?(?:\/ ?|end)mermaid/, "```mermaid"],
  [/^@startuml\b/, /^@enduml/, "```puml"],
];
const WRAPPER = /^\s*(?:<\/?(?:details|div|center|p|section)(?: [^<>]*)?>\s*)+$/i;
/** From here on, Markdown takes a line for indented code. */
const CODE_INDENT = /^(?: {4}| {0,3}\t)/;

interface MarkdownSection {
  /** A part of a long table starts with the table's header again. */
  readonly text: Passage;
  /** It was cut from the section before inside a list or a table. */
  readonly continues: boolean;
}

interface OpenFence {
  readonly marks: string;
  readonly indent: number;
  readonly quoted: boolean;
  readonly indented: boolean;
}

/** A `</details>` on the line that closes a fence would keep the fence open. */
function withoutClosingTags(line: string): string {
  return line.replace(/(?<=```|~~~) ?<\/(?:details|div)>\s*$/i, blanked);
}

/** Follows fences and comments line by line, and blanks what remark must not see. */
class Scanner {
  readonly tooDeep: Range[] = [];
  private fence: OpenFence | undefined;
  private inComment = false;
  private diagramEnd: RegExp | undefined;
  private inContainer = false;

  get inFence(): boolean {
    return this.fence !== undefined;
  }

  /** Its fence is indented outside any list or quotation, as under an admonition, so remark sees no fence there. */
  get inIndentedFence(): boolean {
    return this.fence?.indented ?? false;
  }

  clean(written: string, start: number): string {
    const line = this.fenced(written).replace(EMBEDDED_DATA, (data) => " ".repeat(data.length));
    if (line.length > LIMITS.lineLength && written.replace(EMBEDDED_DATA, "").length > LIMITS.lineLength) {
      this.tooDeep.push({ start, end: start + line.length });
      return " ".repeat(line.length);
    }
    const visible = this.fence ? withoutClosingTags(line) : this.withoutComments(line);
    const prefix = PREFIX.exec(visible)?.[0] ?? "";
    if (this.fence && this.staysInFence(this.fence, prefix, visible)) return visible;
    const markers = prefix.match(/>|\S+/g)?.length ?? 0;
    if (markers > MAX_MARKERS || (markers > 0 && prefix.length > MAX_INDENT)) {
      if (/[\p{L}\p{N}]/u.test(visible)) this.tooDeep.push({ start, end: start + line.length });
      return blanked(line);
    }
    const marks = FENCE.exec(visible.slice(prefix.length))?.[1];
    if (markers > 0 || /^\S/.test(visible)) this.inContainer = markers > 0;
    if (marks) {
      const indented = !this.inContainer && CODE_INDENT.test(visible);
      this.fence = { marks, indent: prefix.length, quoted: prefix.includes(">"), indented };
    }
    return WRAPPER.test(visible) ? blanked(line) : visible;
  }

  private fenced(line: string): string {
    if (this.diagramEnd?.test(line)) {
      this.diagramEnd = undefined;
      return "```".padEnd(line.length);
    }
    const marks = this.fence || this.inComment ? undefined : DIAGRAM_MARKS.find(([opening]) => opening.test(line));
    if (marks) this.diagramEnd = marks[1];
    return marks ? marks[2].padEnd(line.length) : line;
  }

  private staysInFence(fence: OpenFence, prefix: string, line: string): boolean {
    const [, marks = "", rest = ""] = FENCE.exec(line.slice(prefix.length)) ?? [];
    const closes = marks.startsWith(fence.marks) && !rest.trim() && prefix.length < fence.indent + 4;
    // A fence in a quote or a list item also ends with it.
    const isOutside = fence.quoted ? !prefix.includes(">") : fence.indent > 1 && /^\S/.test(line);
    if (closes || isOutside) this.fence = undefined;
    return closes || !isOutside;
  }

  private withoutComments(line: string): string {
    if (!this.inComment && !line.includes("<!--")) return line;
    return line.replace(/`[^`]{1,400}`|<!--|-->|[\s\S]/g, (token) => {
      const hidden = this.inComment || token === "<!--";
      this.inComment = hidden && token !== "-->";
      return hidden ? blanked(token) : token;
    });
  }
}

function mayCutBefore(line: string, previous: string, size: number): boolean {
  if (size > MAX_SECTION_SIZE) return true;
  return size > SECTION_SIZE && (/^(?:#{1,6}|[-+*]) /.test(line) || (/^\S/.test(line) && !previous.trim()));
}

/** Cuts Markdown into pieces that remark parses in linear time. Lines nested too deeply are left out. */
export function sectionsOf(whole: Passage): { sections: MarkdownSection[]; tooDeep: Range[] } {
  const scanner = new Scanner();
  const lines: string[] = [];
  const cuts: { start: number; header?: Range; continues: boolean }[] = [{ start: 0, continues: false }];
  let header: Range | undefined;
  let start = 0;
  for (const written of whole.text.split("\n")) {
    const wasInFence = scanner.inFence;
    const line = scanner.clean(written, start);
    const previous = lines.at(-1) ?? "";
    if (!line.includes("|")) header = undefined;
    const isRule = !wasInFence && !header && TABLE_RULE.test(line) && previous.includes("|");
    const size = start - (cuts.at(-1)?.start ?? 0);
    // Right under a line of text, an indented fence would be taken for more of that text.
    const opensIndentedFence = scanner.inIndentedFence && previous.trim() !== "";
    const isDue = header ? size > 2 * SECTION_SIZE : mayCutBefore(line, previous, size);
    if (!wasInFence && !isRule && (isDue || opensIndentedFence)) {
      cuts.push({ start, header, continues: header !== undefined || /^\s*(?:[-+*]|\d+[.)]) /.test(line) });
    }
    if (isRule && line.length < SECTION_SIZE)
      header = { start: start - previous.length - 1, end: start + line.length + 1 };
    lines.push(line);
    start += line.length + 1;
  }
  const cleaned = whole.rewritten(lines.join("\n"));
  const sections = cuts.map(({ start, header, continues }, index) => {
    const end = cuts[index + 1]?.start ?? cleaned.text.length;
    return { text: header ? cleaned.keep([header, { start, end }]) : cleaned.slice(start, end), continues };
  });
  return { sections, tooDeep: scanner.tooDeep };
}
