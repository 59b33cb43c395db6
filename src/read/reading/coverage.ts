/** Finds the text that a reading neither cites nor skips. */
import { groupBy } from "../../model/collections.js";
import type { Citation } from "../../model/reading.js";
import type { Span } from "../../model/source.js";
import { kindOf } from "../files/formats.js";
import { type Block, Document } from "../markdown/document.js";
import type { Source } from "../source.js";
import { overlaps } from "./citations.js";
import { linesIn } from "./drift.js";
import type { Followed } from "./pins.js";
import { hasOffset } from "./spans.js";

export interface Omission extends Citation {
  readonly reason: string;
}

/** Text without headings has no sections, so a stretch of this many lines counts as one. */
const LONGEST_UNCITED = 20;
const QUERY = /^\s*(?:select|insert|update|delete)\b/im;

function linesOf(source: Source, { line, end }: Span): Citation {
  return { file: source.file, first: line, last: Math.max(line, source.spanAt(end - 1, end).line) };
}

/** A table or fence that gave exact facts says no more than those, unless it has queries beside its schema. */
function isExact(block: Block, facts: readonly Span[]): boolean {
  if (block.kind === "fence" && block.language === "front-matter") return true;
  if (block.kind !== "fence" && block.kind !== "table") return false;
  if (block.kind === "fence" && block.language.includes("sql") && QUERY.test(block.body.text)) return false;
  return facts.some(({ file, start }) => file === block.span.file && hasOffset(block.span, start));
}

/** One sentence that ends in a colon, as "There are two tables:" does. */
function isLeadIn([block, ...others]: readonly Block[]): boolean {
  if (block?.kind !== "paragraph" || others.length > 0) return false;
  return block.sentences.length === 1 && /[:：]\s*$/.test(block.body.text);
}

interface Survey {
  readonly omissions: readonly Omission[];
  /** What only a reader can read. */
  readonly passages: readonly Citation[];
}

function surveyMarkdown(source: Source, cited: readonly Citation[], facts: readonly Span[]): Survey {
  const all = new Document(source).blocks;
  const parents = new Set(all.flatMap(({ headings }) => headings.slice(1)));
  const blocks = all.filter((block) => block.kind !== "list" && !isExact(block, facts));
  const sections = [...groupBy(blocks, ({ headings }) => headings[0])].map(([heading, own]) => ({
    heading,
    onlyIntroduces: heading !== undefined && parents.has(heading) && isLeadIn(own),
    passages: own.map(({ span }) => linesOf(source, span)),
  }));
  const omissions = sections.flatMap(({ heading, onlyIntroduces, passages }): Omission[] => {
    if (onlyIntroduces) return [];
    const first = heading?.span.line ?? passages[0]?.first ?? 1;
    const isCited = cited.some((each) => each.first === first || passages.some((passage) => overlaps(passage, each)));
    const what = heading ? `the section "${heading.text}"` : "this text";
    const last = passages.at(-1)?.last ?? first;
    return isCited ? [] : [{ file: source.file, first, last, reason: `the reading neither cites nor skips ${what}` }];
  });
  return { omissions, passages: sections.flatMap(({ passages }) => passages) };
}

/** Lines that follow each other, blank ones apart, as ranges. */
function runsOf(source: Source, isIn: (line: Citation) => boolean): (Citation & { readonly size: number })[] {
  const runs: { file: string; first: number; last: number; size: number }[] = [];
  let run: (typeof runs)[number] | undefined;
  for (const [index, text] of linesIn(source.text).entries()) {
    if (!text.trim()) continue;
    const line = { file: source.file, first: index + 1, last: index + 1, size: 1 };
    if (!isIn(line)) run = undefined;
    else if (run) Object.assign(run, { last: line.last, size: run.size + 1 });
    else run = runs[runs.push(line) - 1];
  }
  return runs;
}

function surveyPlain(source: Source, cited: readonly Citation[]): Survey {
  if (kindOf(source.file) === "schema") return { omissions: [], passages: [] };
  const omissions = runsOf(source, (line) => !cited.some((each) => overlaps(line, each)))
    .filter(({ size }) => size > LONGEST_UNCITED || cited.length === 0)
    .map(({ file, first, last }) => ({
      file,
      first,
      last,
      reason: `the reading neither cites nor skips lines ${first}-${last}`,
    }));
  return { omissions, passages: runsOf(source, () => true) };
}

/** `facts` are the places of what the exact notations gave. */
export function omissionsIn(source: Source, { parts, newLines }: Followed, facts: readonly Span[]): Omission[] {
  const citedBy = (some: Followed["parts"]): Citation[] =>
    some.flatMap(({ citations }) => citations).filter(({ file }) => file === source.file);
  const cited = citedBy(parts);
  const { omissions, passages } =
    kindOf(source.file) === "markdown" ? surveyMarkdown(source, cited, facts) : surveyPlain(source, cited);
  const gained = new Set(newLines.flatMap(({ file, first }) => (file === source.file ? first : [])));
  const told = [...omissions, ...citedBy(parts.filter(({ isPinned, isStale }) => isStale || !isPinned))];
  const isUnseen = (line: Citation): boolean =>
    gained.has(line.first) &&
    passages.some((each) => overlaps(line, each)) &&
    !told.some((each) => overlaps(line, each));
  const reason = "this text was written after the reading";
  return [...omissions, ...runsOf(source, isUnseen).map(({ file, first, last }) => ({ file, first, last, reason }))];
}
