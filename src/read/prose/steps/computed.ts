import { identifier } from "../language/phrases.js";
import type { Computed, Reading } from "./reading.js";

/** "`total + 1`", "the balance minus the amount". */
export function sumIn(phrase: string): { left: string; sign: "+" | "-"; right: string } | undefined {
  const text = phrase.trim().replace(/^`([^`]*)`$/, "$1");
  const [, left, sign = "", right = ""] =
    /^([\w.]+)\s*(\+|-(?=\s|\d))\s*:?([\w.]+)$/.exec(text) ??
    /^(.{1,60}?)\s(\+|-|plus|minus)\s(.{1,60})$/.exec(text) ??
    [];
  return left ? { left, sign: sign === "+" || sign === "plus" ? "+" : "-", right } : undefined;
}

/** The value that was last worked out, where a phrase means it: by its name, or as "the new value". */
export function computedIn({ focus: { computed } }: Reading, phrase: string): Computed | undefined {
  if (!computed || sumIn(phrase)) return undefined;
  const name = identifier(phrase, "");
  const isNew = /\b(?:new|updated|computed|result(?:ing)?|that)\b/i.test(phrase);
  const isMeant =
    name === computed.column
      ? isNew
      : name === computed.name || (isNew && /^(?:computed_)?(?:value|result)$/.test(name));
  return isMeant || (isNew && name === computed.name) ? computed : undefined;
}
