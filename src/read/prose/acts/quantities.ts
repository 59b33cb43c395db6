import type { Expr } from "../../../model/sql.js";
import { literal } from "../../../sql/build.js";
import { singular, wordsOf } from "../../names.js";
import { headOf, nounsOf } from "../language/phrases.js";
import { placeIn, WORDS } from "../language/vocabulary.js";
import { isQuantityName, type Table } from "../schema.js";
import { type Field, fieldOf } from "../steps/fields.js";
import { insert } from "../steps/inserts.js";
import { tableOf } from "../steps/objects.js";
import type { Reading } from "../steps/reading.js";
import { takeRowOf } from "../steps/row.js";
import { valueNamed } from "../steps/values.js";
import { adjust } from "../steps/writes.js";
import type { Act, Said } from "./act.js";
import { narrowingOf } from "./narrowing.js";
import { onTable } from "./tables.js";

/** "by 2", "the amount to ...", "1 from ...": the amount, and what it is added to or taken from. */
export function amountIn(reading: Reading, object: string): { amount?: Expr; target: string } {
  const [formula = "", name, step] = /\s\(`(\w+) = \1 [-+] :?(\w+)`\)/.exec(object) ?? [];
  if (step)
    return {
      amount: valueNamed(reading, step),
      target: amountIn(reading, object.replace(formula, "")).target.replace(/$/, ` \`${name}\``),
    };
  const [, changed, by] = /^(.*?)\s+by\s+(.+)$/i.exec(object) ?? [];
  if (by) return { amount: valueNamed(reading, headOf(by) || by), target: changed ?? "" };
  const [, moved = "", target] = /^(.+?)\s+(?:to|from|off|out of)\s+(.+)$/i.exec(object) ?? [];
  const isTarget =
    target !== undefined &&
    !placeIn(target) &&
    (isQuantityName(target) || endsInNumber(reading, target) || reading.resourceIn(target) || !isQuantityName(moved));
  return isTarget ? { amount: valueNamed(reading, moved), target } : { target: object };
}

/** The column that a change goes to: the one named, else the table's own quantity. */
function quantityOf(reading: Reading, { lemma, object, place, hint }: Said, target: string): Field | undefined {
  const isOfMoney = /^(?:debit|credit)$/.test(lemma);
  const holder = place === "database" || isOfMoney ? tableOf(reading, target, { stored: true, hint }) : undefined;
  const [whole] = holder ? [holder] : reading.tablesIn(target);
  const namesTable =
    whole?.endsIn(nounsOf(headOf(target)).at(-1) ?? "") && !isQuantityName(target) && !endsInNumber(reading, target);
  const named = namesTable ? undefined : fieldOf(reading, holder ? `${holder.name}'s ${target}` : target);
  if (named && named.name !== named.table.stateField) return named;
  const table = named?.table ?? whole;
  const name = (table && numberNamed(table, headOf(object))) ?? table?.quantity();
  return table && name ? { table, name } : undefined;
}

/** The word that says whose row is meant: "sender" in "the sender's balance". */
function partyIn(target: string, { table, name }: Field): string | undefined {
  const own = [...wordsOf(name), ...wordsOf(table.name)].map(singular);
  const [first] = nounsOf(headOf(target));
  return first && !own.includes(singular(first)) && WORDS.party.test(first) ? first : undefined;
}

/** Whether something is added to a column that holds a number. */
function endsInNumber(reading: Reading, object: string): boolean {
  const { name = "", owners = [] } = reading.setting.schema.ownersOfColumnIn(object.replace(/^.*?\bto\s/, "")) ?? {};
  return owners.some((table) => table.holdsNumber(table.column(name) ?? ""));
}

/** "Add the units to the bin", where bins have units. */
function addsOwnColumn(reading: Reading, object: string): boolean {
  const [moved = "", target = ""] = object.split(/\sto\s/);
  return reading.tablesIn(target).some((table) => numberNamed(table, moved));
}

function numberNamed(table: Table, phrase: string): string | undefined {
  return table.columnsIn(phrase).find((name) => table.holdsNumber(name));
}

export function change(sign: "+" | "-"): Act {
  return (reading, said) => {
    const { lemma, object } = said;
    const isOfAmount =
      /\b(?:to|by)\b/.test(object) &&
      (isQuantityName(object) ||
        /\d|amount/.test(object) ||
        endsInNumber(reading, object) ||
        addsOwnColumn(reading, object));
    if (lemma === "add" && !isOfAmount) return onTable(insert)(reading, said);
    const { amount, target } = amountIn(reading, object);
    const field = quantityOf(reading, said, target);
    const narrowing = field && narrowingOf(reading, field.table, { ...said, object: target });
    if (!field || !narrowing) return false;
    const party = partyIn(target, field);
    if (party) takeRowOf(reading, field.table, party);
    const isByOne = /^(?:incr|decr|increment|decrement|bump)$/.test(lemma);
    const checked = reading.checked.get(field.name);
    // "Reserve" says that the taking can be refused, without saying how.
    if (lemma === "reserve" && !checked && !narrowing.filter) return false;
    const taken = amount ?? checked?.amount ?? (isByOne || checked ? literal(1) : reading.parameter("amount"));
    return adjust(reading, field, sign, taken, narrowing.filter);
  };
}
