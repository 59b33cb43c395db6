/** Finds the words that an invariant or a scenario quotes under `says`. */
import type { Citation } from "../../model/reading.js";
import type { Source } from "../source.js";
import { child, textOf } from "../yaml/node.js";
import type { ReadingPart } from "./parts.js";

/** Markup, punctuation and wrapping may differ. */
function lettersOf(text: string): string {
  return text.toLowerCase().replace(/[^\p{L}\p{N}]/gu, "");
}

export function quoteOf({ node }: ReadingPart): string | undefined {
  return textOf(child(node, "says"));
}

/** The cited line on which the part's quote starts. A quote may leave words out with an ellipsis. */
export function quotedLine(part: ReadingPart, documents: readonly Source[]): Citation | undefined {
  const pieces = (quoteOf(part) ?? "")
    .split(/\.{3}|…/)
    .map(lettersOf)
    .filter(Boolean);
  const [opening] = pieces;
  if (opening === undefined) return undefined;
  const lines = part.citations.flatMap(({ file, first, last }) => {
    const all = documents.find((each) => each.file === file)?.text.split("\n") ?? [];
    return all.slice(first - 1, last).map((text, at) => ({ file, line: first + at, letters: lettersOf(text) }));
  });
  const whole = lines.map(({ letters }) => letters).join("");
  if (!pieces.every((piece) => whole.includes(piece))) return undefined;
  let left = whole.indexOf(opening);
  for (const { file, line, letters } of lines) {
    left -= letters.length;
    if (left < 0) return { file, first: line, last: line };
  }
  return undefined;
}
