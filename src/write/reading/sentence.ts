import { Document } from "../../read/markdown/document.js";
import type { Source, TextEdit } from "../../read/source.js";
import { linesAfter } from "../rewrite/text.js";

/** Outside code, where these marks would start HTML or a link. */
function asText(sentence: string): string {
  const line = sentence.replace(/\s+/g, " ").trim();
  return line.replace(/(`+).*?\1(?!`)|[<[\\`]/g, (match, code) => (code ? match : `\\${match}`));
}

/** A paragraph of its own, after the list, table or paragraph that holds the line; for a heading, after the next one. */
export function sentenceAfter(source: Source, line: number, sentence: string): TextEdit {
  const { blocks, headings } = new Document(source);
  const { start, end } = source.lineRange(line);
  const heading = headings.findLast(({ span }) => span.start <= end);
  const section = blocks.filter((block) => !block.item && block.headings[0] === heading);
  const block = section.find(({ span }) => span.end > start) ?? section.at(-1);
  const at = block ? block.span.end - 1 : Math.max(end, heading?.span.end ?? 0);
  const isTight = /^[^\n]*\n[^\n]*\S/.test(source.text.slice(at));
  return linesAfter(source.text, at, "", ["", `**Decided:** ${asText(sentence)}`, ...(isTight ? [""] : [])]);
}
