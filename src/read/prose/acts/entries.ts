import type { Expr } from "../../../model/sql.js";
import { literal } from "../../../sql/build.js";
import { WORDS } from "../language/vocabulary.js";
import { emitFallible } from "../steps/outcome.js";
import type { Entry, Reading } from "../steps/reading.js";
import { getEntry, setEntry } from "../steps/resources.js";
import { done, type Said } from "./act.js";
import { amountIn } from "./quantities.js";

/** An act on a cache or a map in memory. */
export function inResource(reading: Reading, { meaning, lemma, object }: Said, entry: Entry): boolean {
  const { place } = entry;
  if (meaning === "read" || meaning === "check") {
    reading.focus.value = getEntry(reading, entry);
    // A test of the value that no branch spells out must not vanish.
    const isLost =
      meaning === "check" &&
      !reading.beforeBranch &&
      !entry.table &&
      (lemma !== "check" || WORDS.stateful.test(object));
    return !isLost;
  }
  if (meaning === "delete" || meaning === "invalidate") return done(reading.emit({ kind: "remove", place }));
  if (meaning === "increase" || meaning === "decrease") {
    const amount = amountIn(reading, object).amount ?? literal(1);
    const negative: Expr =
      amount.kind === "literal" ? literal(-Number(amount.value)) : { kind: "unary", op: "-", operand: amount };
    return done(
      emitFallible(reading, { kind: "add", place, value: meaning === "increase" ? amount : negative }, lemma),
    );
  }
  if (!["write", "save", "insert", "cache"].includes(meaning)) return false;
  // An expiry whose time is not given would be left out.
  if (WORDS.bound.test(object) && !/\b(?:no|without|never)\b/i.test(object) && entry.resource.ttl === undefined)
    return false;
  return done(setEntry(reading, entry, object, lemma === "reset" ? literal(0) : undefined));
}
