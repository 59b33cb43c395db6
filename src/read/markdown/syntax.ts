import type { Code, Nodes, Root, TableCell } from "mdast";
import { gfmTableFromMarkdown } from "mdast-util-gfm-table";
import { gfmTable } from "micromark-extension-gfm-table";
import remarkParse from "remark-parse";
import { unified } from "unified";
import type { Range } from "../source.js";
import type { Passage } from "./passage.js";

/** Inline markup is left to inline.ts. HTML blocks are off so that a fence inside `<details>` is still a fence. */
const DISABLED = [
  ...["attention", "autolink", "characterEscape", "characterReference", "codeText", "hardBreakEscape", "htmlText"],
  ...["labelEnd", "labelStartImage", "labelStartLink", "definition", "htmlFlow"],
];

const processor = unified()
  .use(remarkParse)
  .data("micromarkExtensions", [gfmTable(), { disable: { null: DISABLED } }])
  .data("fromMarkdownExtensions", [gfmTableFromMarkdown()]);

export function parseSection(section: Passage): Root {
  return processor.parse(section.text);
}

export function rangeOf(node: Nodes): Range {
  return { start: node.position?.start.offset ?? 0, end: node.position?.end.offset ?? 0 };
}

/** From a node's first child to its last: a heading without its `#`, a cell without its `|`. */
export function contentOf(node: Extract<Nodes, { type: "heading" }> | TableCell, section: Passage): Passage {
  const [first, last] = [node.children[0], node.children.at(-1)];
  const { start } = rangeOf(first ?? node);
  return section.slice(start, last ? rangeOf(last).end : start);
}

/** Keeps, of each line of a range, what follows the prefix whose length `prefixOf` gives. */
function withoutPrefixes(section: Passage, range: Range, prefixOf: (line: string, index: number) => number): Passage {
  let start = range.start;
  const lines = section.text.slice(range.start, range.end).split("\n");
  const ranges = lines.map((line, index) => {
    const kept = { start: start + prefixOf(line, index), end: Math.min(range.end, start + line.length + 1) };
    start += line.length + 1;
    return kept;
  });
  return section.keep(ranges);
}

/** A paragraph's lines without the marks of its containers. In a plain paragraph, alignment is kept. */
export function paragraphText(node: Nodes, section: Passage, isContained: boolean): Passage {
  const range = rangeOf(node);
  const column = (node.position?.start.column ?? 1) - 1;
  if (!isContained) return section.slice(range.start, range.end);
  const prefixOf = (line: string): number => /^[\s>]*/.exec(line.slice(0, column))?.[0].length ?? 0;
  return withoutPrefixes(section, range, (line, index) => (index === 0 ? 0 : prefixOf(line)));
}

/** Each line of a code block's value is the end of its line in the source. */
export function codeText(node: Code, section: Passage): Passage {
  const { start, end } = rangeOf(node);
  const lineEnd = (from: number): number => {
    const found = section.text.indexOf("\n", from);
    return found < 0 ? section.text.length : found;
  };
  const isFenced = /^(?:```|~~~)/.test(section.text.slice(start, start + 3));
  const first = Math.min(end, isFenced ? lineEnd(start) + 1 : start);
  const values = node.value.split("\n");
  const last = node.value ? values.reduce((from) => lineEnd(from + 1), first - 1) : first;
  return withoutPrefixes(section, { start: first, end: last }, (line, index) => {
    const value = values[index] ?? "";
    // A tab that a container half consumed comes back as spaces.
    return Math.max(0, line.length - (line.endsWith(value) ? value : value.trimStart()).length);
  });
}
