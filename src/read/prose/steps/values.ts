import type { Expr } from "../../../model/sql.js";
import { bare, binary, literal, NOW } from "../../../sql/build.js";
import { numberOf, WORD_NUMBERS } from "../language/amounts.js";
import { identifier, nounsOf } from "../language/phrases.js";
import { fieldOf } from "./fields.js";
import type { Computed, Reading } from "./reading.js";
import { rowOf } from "./row.js";

/** A number, a truth value, NULL, now, or text in quotes. */
export function constantOf(phrase: string): Expr | undefined {
  const text = phrase.trim().replace(/^`(.*)`$/, "$1");
  const quoted = /^(["'])(.*)\1$/.exec(text)?.[2];
  if (quoted !== undefined) return literal(quoted);
  const word = text.toLowerCase();
  if (/^-?\d{1,15}(?:\.\d+)?$/.test(word)) return literal(Number(word));
  if (WORD_NUMBERS.includes(word)) return literal(numberOf(word));
  if (word === "true" || word === "false") return literal(word === "true");
  if (/^(?:null|nil|none)$/.test(word)) return literal(null);
  return /^(?:(?:the )?current[ _]time(?:stamp)?|today|now(?:\(\))?)$/.test(word) ? NOW : undefined;
}

/** A constant, a value that was read, a column of a row, or else something that the request brings. */
export function valueNamed(reading: Reading, phrase: string): Expr {
  const constant = constantOf(phrase);
  if (constant) return constant;
  const computed = computedIn(reading, phrase);
  if (computed) return computed.value;
  // "200 EUR" is an example of an amount.
  if (/^[$€£]?\d[\d.,]* ?[A-Z]{3}$|^[$€£]\d/.test(phrase.trim())) return reading.parameter("amount");
  const sum = sumIn(phrase);
  if (sum) return binary(valueNamed(reading, sum.left), sum.sign, valueNamed(reading, sum.right));
  const name = identifier(
    nounsOf(phrase)
      .filter((word) => !/^(?:requested|request|req|dto|input)$/.test(word))
      .join(" "),
    "value",
  );
  const bound = reading.boundAs(name);
  if (bound) return bare(bound);
  const isOwned = /['’]s\s|\w\.\w/.test(phrase) && reading.tablesIn(phrase).length > 0;
  const field = /\b(?:request(?:ed)?|req|dto|input|new)\b/i.test(phrase)
    ? undefined
    : fieldOf(reading, phrase, { infer: false });
  const row = field && (isOwned ? rowOf(reading, field.table) : reading.focus.rows.get(field.table));
  return field && row && (isOwned || row.loaded) ? row.value(field.name) : reading.parameter(name);
}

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
