import { wordSet } from "../../../sql/parse/keywords.js";
import { parseDuration } from "../../duration.js";
import { wordsOf } from "../../names.js";

export const DETERMINERS = wordSet(
  "a an the this that these those its their his her our each every new all any one same",
);
const AFTER_OBJECT =
  /\s`?(?:by|from|with|to|in|into|back|for|on|of|where|as|using|via|at|if|that|and|which|so|is|are|has|exists?)\b|\s[+&]\s|[(,;:=]|\.\s/i;

/** The words of an object up to its first preposition: "the order's status" of "the order's status to paid". */
export function headOf(object: string): string {
  return ` ${object.replace(/^(?:up|for|back|out)\s+/i, "")}`.split(AFTER_OBJECT)[0]?.trim() ?? "";
}

const FILLERS = wordSet("s row rows record records entry entries entity table current existing given updated details");

/** The words of a phrase that name something. */
export function nounsOf(phrase: string): string[] {
  return wordsOf(phrase).filter((word) => !FILLERS.has(word) && !DETERMINERS.has(word));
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

/** The text with code, quotes and brackets hidden, so that a split never lands inside them. */
export function masked(text: string): string {
  return text.replace(/`[^`]*`|"[^"]*"|\([^()]*\)/g, (found) => "\u0001".repeat(found.length));
}

/** Splits at each separator for which `accepts` holds of the text after it. */
export function splitAt(text: string, separator: RegExp, accepts: (rest: string) => boolean = () => true): string[] {
  const parts: string[] = [];
  let start = 0;
  for (const match of masked(text).matchAll(separator)) {
    const end = match.index + match[0].length;
    if (!accepts(text.slice(end))) continue;
    parts.push(text.slice(start, match.index));
    start = end;
  }
  return [...parts, text.slice(start)].map((part) => part.trim()).filter(Boolean);
}

/** The queue that a text names: in quotes, or spelled as code. */
export function queueNamed(text: string): string | undefined {
  const quoted = /[`"']([\p{L}][\w.:-]*)[`"']/u.exec(text)?.[1];
  return (
    quoted ?? /\b(?:[a-z]+(?:[._][a-z][a-z\d]*)+|[A-Z][a-z]+(?:[A-Z][a-z]+)+|[A-Z]+(?:_[A-Z]+)+)\b/.exec(text)?.[0]
  );
}

export const WORD_NUMBERS = "zero one two three four five six seven eight nine ten".split(" ");
export const NUMBER = String.raw`\d[\d,_]{0,14}k?|${WORD_NUMBERS.join("|")}`;

export function numberOf(text: string): number {
  const word = text.toLowerCase();
  if (WORD_NUMBERS.includes(word)) return WORD_NUMBERS.indexOf(word);
  return Number(word.replace(/[,_k]/g, "")) * (word.endsWith("k") ? 1000 : 1);
}

const DURATION = new RegExp(String.raw`\b(${NUMBER}|an?(?= [a-z]{3}))[ -]?([a-z]+)\b`, "gi");

/** The first length of time that a text gives, in milliseconds. `EX 60` and `TTL 60` count seconds. */
export function durationIn(text: string): number | undefined {
  const worded = [...text.matchAll(DURATION)].map(([, amount = "", unit]) => `${numberOf(amount) || 1}${unit}`);
  const seconds = /\b(?:ex|ttl|expire)\W{1,3}(\d{1,9})\b/i.exec(text)?.[1];
  return [...worded, `${seconds}s`].map((each) => parseDuration(each)).find(Boolean);
}

/** Whether a text says that its commands of Redis run as one. */
export function saysOne(text: string): boolean {
  const isDenied = /\b(?:not|non|no|without|never)\b|n['’]t\b/i.test(text);
  return !isDenied && /\b(?:lua|script|atomic\w*|multi|eval(?:sha)?|transaction)\b/i.test(text);
}
