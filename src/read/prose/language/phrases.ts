import { wordSet } from "../../../sql/keywords.js";
import { singular, wordsOf } from "../../names.js";

export const DETERMINERS = wordSet(
  "a an the this that these those its their his her our each every new all any one same",
);
const AFTER_OBJECT =
  /\s`?(?:by|from|with|to|in|into|up|back|off|for|on|of|where|as|using|via|at|if|that|and|which|so|is|are|has|exists?)\b|\s[+&]\s|[(,;:=]|\.\s/i;

/** The words of an object up to its first preposition: "the order's status" of "the order's status to paid". */
export function headOf(object: string): string {
  return ` ${object.replace(/^(?:up|for|back|out)\s+/i, "")}`.split(AFTER_OBJECT)[0]?.trim() ?? "";
}

const FILLERS = new Set([
  ...DETERMINERS,
  ...wordSet(
    `s row rows record records entry entries entity table current existing given corresponding updated details data info object
    initial final latest old previous`,
  ),
]);

/** The words of a phrase that name something. */
export function nounsOf(phrase: string): string[] {
  return wordsOf(phrase).filter((word) => !FILLERS.has(word));
}

/** A name that SQL can use. */
export function identifier(phrase: string, fallback: string): string {
  const name = wordsOf(phrase)
    .filter((word) => !DETERMINERS.has(word))
    .slice(0, 5)
    .join("_");
  return /^\p{L}/u.test(name) ? name : fallback;
}

/** With camelCase and snake_case taken apart, so that word lists match inside names. */
export function spaced(text: string): string {
  return wordsOf(text).join(" ");
}

export const isPlural = (noun: string): boolean => noun.endsWith("s") && singular(noun) !== noun;

/** The text with code, quotes and brackets hidden, so that a split never lands inside them. */
export function masked(text: string): string {
  return text.replace(/`[^`]*`|"[^"]*"|\([^()]*\)/g, (found) => "\u0001".repeat(found.length));
}
