import { patternFor } from "./letters.js";

/** "1 row", "12,000 rows". */
export function counted(count: number, one: string, many = `${one}s`): string {
  // Not toLocaleString, whose first call loads locale data and slows every start.
  return `${String(count).replace(/\B(?=(\d{3})+$)/g, ",")} ${count === 1 ? one : many}`;
}

/** "a", "a and b", "a, b and c". */
export function conjoined(parts: readonly string[], conjunction: "and" | "or" = "and"): string {
  return parts.length < 2 ? parts.join("") : `${parts.slice(0, -1).join(", ")} ${conjunction} ${parts.at(-1)}`;
}

export function capitalised(text: string): string {
  return text.charAt(0).toUpperCase() + text.slice(1);
}

export function uncapitalised(text: string): string {
  return text.charAt(0).toLowerCase() + text.slice(1);
}

/** An operation's name inside a sentence. One that is a phrase would run into the words around it, and so is quoted. */
export function inSentence(name: string): string {
  return name.includes(" ") && !/^[A-Z]+ \S+$/.test(name) ? `"${name}"` : name;
}

/** Quotes each of these names where a text has it whole, outside any quotation. */
export function withNamesQuoted(text: string, names: readonly string[]): string {
  const phrases = names
    .filter((name) => inSentence(name) !== name && text.includes(name))
    .sort((a, b) => b.length - a.length);
  if (phrases.length === 0) return text;
  const any = phrases.map((name) => name.replace(/[\\^$.*+?()[\]{}|/]/g, "\\$&")).join("|");
  const pattern = patternFor(`"[^"]*"|\`[^\`]*\`|(?<![\\p{L}\\p{N}_])(${any})(?![\\p{L}\\p{N}_])`, "gu");
  return text.replace(pattern(text), (match, name?: string) => (name ? `"${name}"` : match));
}
