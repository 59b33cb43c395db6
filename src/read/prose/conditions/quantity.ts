import type { Comparison, Expr } from "../../../model/sql.js";
import { bare, binary, literal } from "../../../sql/build.js";
import { wordsOf } from "../../names.js";
import { NUMBER, numberOf } from "../language/amounts.js";
import { identifier, spaced } from "../language/phrases.js";
import { WORDS } from "../language/vocabulary.js";
import { isQuantityName } from "../schema.js";
import { fieldOf } from "../steps/fields.js";
import { subjectOf } from "../steps/objects.js";
import type { Reading } from "../steps/reading.js";
import { readResource } from "../steps/resources.js";
import { computedIn, constantOf, sumIn, valueNamed } from "../steps/values.js";
import { currentValue, NEGATION, type Reader, unless } from "./reader.js";

const COMPARISONS: readonly (readonly [Comparison, RegExp])[] = [
  [">=", />=|≥|\b(?:at least|(?:greater|more) than or equal to|covers?|(?:has )?reache[sd])\b/i],
  ["<=", /<=|≤|\b(?:at most|less than or equal to|within)\b/i],
  ["<>", /!==?|<>|≠|\bdiffers from\b/i],
  [">", /(?<![-=])>|\b(?:(?:greater|more|larger|higher) than|exceeds?|above|over)\b/i],
  ["<", /<|\b(?:(?:less|fewer|lower|smaller) than|below|under)\b/i],
  ["=", /={1,3}|\b(?:equals?(?: to)?|match(?:es)?)\b|\bis(?= (?:not )?(?:\d|zero|null|true|false|["'`]))/i],
];
const ENOUGH = /\b(?:enough|sufficient|available|availability|in stock|left|remain(?:s|ing)?|positive)\b/i;
const REQUESTED = /\b(?:request(?:ed)?|req|dto|input)\b/i;
const SHORT = /\b(?:insufficient|out of stock|sold out|exhausted|unavailable|depleted)\b/i;

function sharedValue(reading: Reading, phrase: string): { value: Expr; name: string } | undefined {
  const computed = computedIn(reading, phrase);
  if (computed) return { value: computed.value, name: computed.name };
  const bound = reading.boundAs(identifier(phrase, ""));
  if (bound) return { value: bare(bound), name: bound };
  const resource = reading.resourceIn(phrase);
  if (resource) return { value: readResource(reading, resource, phrase), name: resource.name };
  if (REQUESTED.test(phrase) || constantOf(phrase)) return undefined;
  if (reading.holdsOnlyEntry && reading.tablesIn(phrase).length === 0) return undefined;
  const field = fieldOf(reading, phrase);
  return field && { value: currentValue(reading, field), name: field.name };
}

/** The two sides of a comparison in symbols or words. */
export function comparedIn(
  whole: string,
): { left: string; op: Comparison; right: string; negated: boolean } | undefined {
  const text = (/\(([^()]*[=<>][^()]*)\)/.exec(whole)?.[1] ?? whole).replace(/^`([^`]*)`$/, "$1");
  const [op, pattern] = COMPARISONS.find(([, each]) => each.test(text)) ?? [];
  const match = pattern?.exec(text);
  if (!op || !match) return undefined;
  const sides = [text.slice(0, match.index), text.slice(match.index + match[0].length)];
  const [left = "", right = ""] = sides.map((side) =>
    side
      .replace(/\b(?:is|are|does|do|not|still|has|would)\b|n['’]t\b/gi, "")
      .replace(/^[^(]*\(|\)[^)]*$/g, "")
      .trim(),
  );
  return left && right ? { left, op, right, negated: NEGATION.test(sides.join(" ")) } : undefined;
}

/** "`stock < quantity`", "is at least 1". */
export const comparison: Reader = (reading, text) => {
  const { left = "", op, right = "", negated = false } = comparedIn(text) ?? {};
  const sum = sumIn(left);
  const base = op && sum && sharedValue(reading, sum.left);
  if (op && sum && base) {
    const amount = valueNamed(reading, sum.right);
    reading.checked.set(base.name, { amount });
    return unless(negated, binary(binary(base.value, sum.sign, amount), op, valueNamed(reading, right)));
  }
  if (!op || (WORDS.stateless.test(spaced(left)) && !isQuantityName(left) && !REQUESTED.test(left))) return undefined;
  const isColumn = (side: string): boolean => reading.recent.some((table) => table.columnsIn(side).length > 0);
  const flipped =
    REQUESTED.test(left) ||
    (right.includes("`") && isColumn(right) && !isColumn(left) && !reading.boundAs(identifier(left, ""))) ||
    (!isQuantityName(left) && isQuantityName(right) && !/\b(?:total|max|limit)/i.test(right));
  const shared = sharedValue(reading, flipped ? right : left);
  if (!shared) return undefined;
  const other = valueNamed(reading, flipped ? left : right);
  if (other.kind === "literal" && other.value === null)
    return { kind: "isNull", operand: shared.value, negated: negated !== (op === "<>") };
  reading.checked.set(shared.name, { amount: other.kind === "variable" && !other.bare ? other : undefined });
  return unless(negated, flipped ? binary(other, op, shared.value) : binary(shared.value, op, other));
};

const BOUNDED = new RegExp(
  String.raw`\b(${NUMBER}) or (more|higher|greater|above|fewer|less|lower|below)\b|\b(?:already (?:ha(?:s|ve) )?|there are )(${NUMBER})\b`,
  "i",
);

/** "There are 5 or more", "the count has reached `capacity`": a test of what the last step counted. */
export const counted: Reader = (reading, text) => {
  const { count } = reading.focus;
  if (!count) return undefined;
  const [, bound, side = "more", reached] = BOUNDED.exec(text) ?? [];
  const limit = bound ?? reached;
  if (limit)
    return unless(
      NEGATION.test(text),
      binary(count, /fewer|less|low/i.test(side) ? "<=" : ">=", literal(numberOf(limit))),
    );
  const { left = "", op, right = "", negated = false } = comparedIn(text) ?? {};
  if (!op || !/\b(?:count|number|total|sum|it|that|there|result)\b/i.test(left)) return undefined;
  const sum = sumIn(left);
  const tested = sum ? binary(count, sum.sign, valueNamed(reading, sum.right)) : count;
  const other = /`|['’]s\s/.test(right) || isQuantityName(right) ? sharedValue(reading, right)?.value : undefined;
  return unless(negated, binary(tested, op, other ?? valueNamed(reading, right)));
};

const FILLER =
  /\b(?:that|has|have|is|are|there|not|no|enough|(?:in)?sufficient|available|availability|left|out of|in)\b/gi;

/** The quantity that a text names, else that of a row which it is about. */
function quantityIn(reading: Reading, text: string): { value: Expr; name: string } | undefined {
  const isNamed = isQuantityName(text.replace(/\bavailab\w+/gi, ""));
  const named = isNamed ? sharedValue(reading, text.replace(FILLER, "").trim()) : undefined;
  if (named) return named;
  const table = [...reading.tablesIn(text), ...reading.recent, subjectOf(reading)].find((each) => each?.quantity());
  const name = table?.quantity();
  return table && name ? { name, value: currentValue(reading, { table, name }) } : undefined;
}

/** "Enough stock", "sold out". */
export const sufficiency: Reader = (reading, text) => {
  if (/\b(?:exists?|missing|found)\b/i.test(text)) return undefined;
  const short = SHORT.test(text);
  if (!short && !ENOUGH.test(text) && !(isQuantityName(text) && wordsOf(text).length <= 3)) return undefined;
  const { value, name } = quantityIn(reading, text) ?? {};
  if (!value || !name || !isQuantityName(name)) return undefined;
  // How much is enough shows only when the amount is taken, so the tree's leaf is filled in then.
  const needed = literal(1);
  const settle = (amount: Expr): void => {
    Reflect.deleteProperty(needed, "value");
    Object.assign(needed, amount);
  };
  reading.checked.set(name, { settle });
  return unless(short !== NEGATION.test(text), binary(value, ">=", needed));
};
