/** Makes YAML of what people type: inside a quotation, with comments in JSON, tabs or curly quotes. */
import { blanked } from "../markdown/passage.js";
import { plainSpacing } from "../normalise.js";
import type { Range, Source } from "../source.js";
import { type PlacedText, rewritten, slice } from "./placed-text.js";

const STRING_OR_COMMENT = /"[^"\\\n]*(?:\\.[^"\\\n]*)*"?|(?<![\w:/])(?:\/\/.*|\/\*[\s\S]*?(?:\*\/|$))/g;

/** Values whose curly quotes are part of the text, and would end the value too early if they were straight. */
const QUOTES_IN_TEXT = new RegExp(
  `(?<=(?:^[ \\t>]{0,200}-|:) {1,20})(?:${[
    // title: “Buy now” button
    /“[^“”\n]*”(?![ \t]*(?:$|[#:,)\]}]))[^\n,\]}]*/,
    /‘[^‘\n]*’(?!\p{L}|[ \t]*(?:$|[#:,)\]}]))(?<!’[ \t]*[,)\]}].*’)[^\n,\]}]*/u,
    // title: ’90s classics
    /’[^’\n]*$/,
    // A value in straight quotes that goes on in the next line.
    /"[^"\n]*\n[^"]{0,5000}"(?=[ \t]*$)|'[^'\n]*\n[^']{0,5000}'(?=[ \t]*$)/,
  ]
    .map(({ source }) => source)
    .join("|")})`,
  "gmu",
);

function withStraightQuotes(source: Source, { start, end }: Range): string {
  const [straight, typed] = [source.text.slice(start, end), source.verbatim.slice(start, end)];
  if (straight === typed) return straight;
  let text = "";
  for (const { 0: value, index } of plainSpacing(typed).matchAll(QUOTES_IN_TEXT)) {
    text += straight.slice(text.length, index) + value;
  }
  return text + straight.slice(text.length);
}

/** A fence inside a quotation has `>` before each line. Spaces take their place, which keeps every offset. */
function unquoted(source: Source, range: Range): PlacedText {
  const lineStart = source.lineRange(source.spanAt(range.start, range.start).line).start;
  const start = /^[\s>]*$/.test(source.text.slice(lineStart, range.start)) ? lineStart : range.start;
  const part = { ...slice(source, start, range.end), text: withStraightQuotes(source, { ...range, start }) };
  const depth = start === 0 ? 0 : (/^[ \t>]*/.exec(part.text)?.[0] ?? "").split(">").length - 1;
  if (depth === 0) return part;
  const marks = new RegExp(`^(?:[ \\t]*>){1,${depth}}`, "gm");
  return { ...part, text: part.text.replace(marks, blanked) };
}

/** Editors allow comments in JSON. YAML would take one for part of the next key. */
function withoutJsonComments(passage: PlacedText): PlacedText {
  if (!/^\s*[{/]/.test(passage.text)) return passage;
  const json = passage.text.replace(STRING_OR_COMMENT, (part) => (part.startsWith('"') ? part : blanked(part)));
  if (/^\s*\{\s*"/.test(json)) return { ...passage, text: json };
  // Where text need not be quoted, `/*` may be part of a route.
  const text = passage.text.replace(/^[ \t]{0,200}\/\/.*/gm, blanked);
  return text.trimStart().startsWith("{") ? { ...passage, text } : passage;
}

const expanded = (text: string, width: number): string =>
  text.replace(/^[ \t]{1,200}/gm, (indent) => indent.replaceAll("\t", " ".repeat(width)));

/** How many lines go deeper where no block opens, stay out of one that does, or come back to no earlier depth. */
function misfitsIn(text: string): number {
  const depths = [0];
  let misfits = 0;
  let opener: number | undefined;
  for (const [line, { length: depth } = ""] of text.matchAll(/^( *)[^\s#].*/gm)) {
    const isDeeper = depth > (depths.at(-1) ?? 0);
    while (depth < (depths.at(-1) ?? 0)) depths.pop();
    const isItem = line.startsWith("-", depth);
    const fits = opener === undefined ? !isDeeper && depth === depths.at(-1) : isDeeper || (isItem && depth >= opener);
    if (!fits) misfits++;
    if (depth !== depths.at(-1)) depths.push(depth);
    // The keys of an item line up with its first one.
    if (isItem) depths.push(depth + 2);
    opener = /:[ \t|>+-]*(?: #.*)?$/.test(line.slice(-200)) ? depth : undefined;
  }
  return misfits;
}

/** YAML forbids tabs as indentation. Beside spaces, a tab is as wide as makes the lines fit best. */
function withoutTabs(passage: PlacedText): PlacedText {
  if (!/^ *\t/m.test(passage.text)) return passage;
  const texts = [4, 2, 8].map((width) => expanded(passage.text, width));
  const misfits = texts.map(misfitsIn);
  return rewritten(texts[misfits.indexOf(Math.min(...misfits))] ?? passage.text, passage);
}

export function asYaml(source: Source, range: Range): PlacedText {
  return withoutTabs(withoutJsonComments(unquoted(source, range)));
}
