import type { Range } from "./source.js";

const OPENING = /^\s*(```+|~~~+)[ \t]*(\S*).*\n/;

/** A file that was pasted from a page or a chat may still have a fence around it. `language` says which tags count. */
export function unwrapped(text: string, language: RegExp): Range {
  const [opening, marks = "", tag = ""] = OPENING.exec(text.slice(0, 200)) ?? [];
  const end = text.trimEnd().length;
  const isWrapped = opening && language.test(tag) && text.endsWith(`\n${marks}`, end);
  return isWrapped ? { start: opening.length, end: end - marks.length } : { start: 0, end: text.length };
}
