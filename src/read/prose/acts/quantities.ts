import type { Expr } from "../../../model/sql.js";
import { headOf } from "../language/phrases.js";
import { placeIn } from "../language/vocabulary.js";
import { isQuantityName } from "../schema.js";
import { fieldOf } from "../steps/fields.js";
import { tableOf } from "../steps/objects.js";
import type { Reading } from "../steps/reading.js";
import { valueNamed } from "../steps/values.js";
import { adjust, insert } from "../steps/writes.js";
import { type Act, done } from "./act.js";
import { onTable } from "./tables.js";
/** "by 2", "the amount to ...", "1 from ...": the amount, and what it is added to or taken from. */
export function amountIn(reading: Reading, object: string): { amount?: Expr; target: string } {
  const [, changed, by] = /^(.*?)\s+by\s+(.+)$/i.exec(object) ?? [];
  if (by) return { amount: valueNamed(reading, headOf(by) || by), target: changed ?? "" };
  const [, moved = "", target] = /^(.+?)\s+(?:to|from)\s+(.+)$/i.exec(object) ?? [];
  const isTarget =
    target !== undefined &&
    !placeIn(target) &&
    (isQuantityName(target) || reading.resourceIn(target) || !isQuantityName(moved));
  return isTarget ? { amount: valueNamed(reading, moved), target } : { target: object };
}

export function change(sign: "+" | "-"): Act {
  return (reading, said) => {
    const { lemma, object, text, place, hint } = said;
    const isOfAmount = /\b(?:to|by)\b/.test(object) && (isQuantityName(object) || /\d|amount/.test(object));
    if (lemma === "add" && !isOfAmount) return onTable(insert)(reading, said);
    const { amount, target } = amountIn(reading, object);
    const holder =
      place === "database" || lemma === "debit" || lemma === "credit"
        ? tableOf(reading, target, { stored: true, hint })
        : undefined;
    const named = fieldOf(reading, holder ? `${holder.name}'s ${target}` : target);
    const table = named?.table ?? holder ?? reading.tablesIn(target)[0];
    const name =
      named && table?.stateField !== named.name
        ? named.name
        : (table?.quantity() ?? (table?.open && /debit|credit/.test(lemma) ? table.learn("balance") : undefined));
    // "Reserve" says that the taking can be refused, without saying how.
    const guarded =
      /atomic|conditional|only if/i.test(text) || (lemma === "reserve" && !reading.checked.has(name ?? ""));
    return table !== undefined && name !== undefined && done(adjust(reading, { table, name }, sign, amount, guarded));
  };
}
