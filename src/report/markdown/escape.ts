import { printable, printableLines } from "../printable.js";

const ENTITIES: Readonly<Record<string, string>> = { "&": "&amp;", "<": "&lt;", "|": "&#124;" };
/** An underscore inside a word marks nothing. */
const MARKS = /[\\`*[\]~$]|(?<![\p{L}\p{N}])_|_(?![\p{L}\p{N}])/gu;
/** GitHub finds mentions, references, addresses and emoji after it has undone escapes, so these are split instead. */
const LINK_STARTS = /@|#(?=\d)|\bgh-(?=\d)|:(?=\/\/)|\bwww(?=\.)|:(?=(?:(?!\d+:)[\w+-]{1,40}|100|1234):)/gi;
const ZERO_WIDTH_SPACE = "\u200b";

/** A design's text as Markdown that shows just that text, in a paragraph, a heading or a table's cell. */
export function text(raw: string): string {
  return printable(raw)
    .trim()
    .replace(LINK_STARTS, `$&${ZERO_WIDTH_SPACE}`)
    .replace(MARKS, "\\$&")
    .replace(/[&<|]/g, (character) => ENTITIES[character] ?? character)
    .replace(/^[#>+=-]|(?<=^\d+)[.)]/, "\\$&");
}

/** The same inside HTML, where Markdown's escapes would show. */
export function htmlText(raw: string): string {
  return printable(raw)
    .trim()
    .replace(LINK_STARTS, `$&${ZERO_WIDTH_SPACE}`)
    .replace(/[&<]/g, (character) => ENTITIES[character] ?? character);
}

function ticksAround(content: string, least: number): string {
  const longest = (content.match(/`+/g) ?? []).reduce((most, run) => Math.max(most, run.length), 0);
  return "`".repeat(Math.max(least, longest + 1));
}

/** A name that can be copied as it is. Not for a table's cell, which a `|` would end. */
export function code(raw: string): string {
  const content = printable(raw).trim() || " ";
  const ticks = ticksAround(content, 1);
  return ticks.length > 1 ? `${ticks} ${content} ${ticks}` : `${ticks}${content}${ticks}`;
}

export function fenced(raw: string, language = "text"): string {
  const content = printableLines(raw).join("\n");
  const ticks = ticksAround(content, 3);
  return `${ticks}${language}\n${content}\n${ticks}`;
}

/** A path as it stands in an address. */
export function encodePath(path: string): string {
  const encode = (part: string): string => encodeURIComponent(Buffer.from(part).toString());
  return path.split(/[\\/]/).map(encode).join("/").replaceAll("(", "%28").replaceAll(")", "%29");
}
