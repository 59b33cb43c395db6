import { parseDuration } from "../../duration.js";

export const WORD_NUMBERS = "zero one two three four five six seven eight nine ten".split(" ");

export const NUMBER = String.raw`\d[\d,_]{0,14}k?|${WORD_NUMBERS.join("|")}`;

export function numberOf(text: string): number {
  const word = text.toLowerCase();
  if (WORD_NUMBERS.includes(word)) return WORD_NUMBERS.indexOf(word);
  return Number(word.replace(/[,_k]/g, "")) * (word.endsWith("k") ? 1000 : 1);
}

const DURATION = new RegExp(String.raw`\b(${NUMBER}|an?)[ -]?([a-z]+)\b`, "gi");

/** The first length of time that a text gives, in milliseconds. `EX 60` and `TTL 60` count seconds. */
export function durationIn(text: string): number | undefined {
  for (const [, amount = "", unit = ""] of text.matchAll(DURATION)) {
    const isArticle = /^an?$/i.test(amount);
    const length =
      isArticle && unit.length < 3 ? undefined : parseDuration(`${isArticle ? 1 : numberOf(amount)}${unit}`);
    if (length) return length;
  }
  const seconds = /\b(?:ex|ttl|expire|setex \S+)\W{1,3}(\d{1,9})\b/i.exec(text)?.[1];
  return seconds ? Number(seconds) * 1000 : undefined;
}
