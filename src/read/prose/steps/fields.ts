import { nameKey } from "../../names.js";
import { nounsOf, spaced } from "../language/phrases.js";
import { WORDS } from "../language/vocabulary.js";
import { isQuantityName, type Table } from "../schema.js";
import { ownerOfNamedColumn, subjectOf, tableOf } from "./objects.js";
import type { Reading } from "./reading.js";

export interface Field {
  readonly table: Table;
  readonly name: string;
}

/** The column that a phrase names. In a table that the design does not list in full, code and quantities name new ones. */
export function columnOf(table: Table, phrase: string): string | undefined {
  const own = phrase.replace(/^\W*(?:the\s+)?[\w-]+(?:['’]s\s+|\.(?=\w))/i, "");
  const exact = /^`?([a-z]+[A-Z_]\w*)`?$/.exec(own)?.[1];
  if (exact && table.open && nameKey(exact) !== nameKey(table.name)) return table.learn(exact);
  const known = table.columnsIn(own).at(-1) ?? table.column(own.replace(/s$/, ""));
  if (known) return known;
  if (WORDS.state.test(spaced(own))) return table.learn(table.stateField);
  const nouns = nounsOf(own).filter((noun) => nameKey(noun) !== table.singular);
  if (isQuantityName(own) && table.quantity() && !/[`_]|[a-z][A-Z]/.test(own)) return table.quantity();
  if (!table.open || nouns.length === 0) return undefined;
  const code = /`(\w+)`|\b([a-z]+(?:_\w+|[A-Z]\w*))/.exec(own)?.slice(1).find(Boolean);
  if (code && nameKey(code) !== nameKey(table.name)) return table.learn(code);
  const quantity = nouns.findLast((noun) => isQuantityName(noun) && noun !== "available");
  if (quantity) return table.learn(quantity === "count" ? nouns.slice(-2).join("_") : quantity);
  return own === phrase || nouns.length > 2 ? undefined : table.learn(nouns.join("_"));
}

/** The column that a phrase names, in whichever table has it. */
export function fieldOf(reading: Reading, phrase: string, { infer = true } = {}): Field | undefined {
  const listed = (table: Table | undefined): Table | undefined => (table?.columnsIn(phrase).length ? table : undefined);
  const owner = ownerOfNamedColumn(reading, phrase);
  const table =
    (owner && (infer || reading.focus.rows.has(owner)) ? owner : undefined) ??
    reading.tablesIn(phrase).at(-1) ??
    reading.recent.find(listed) ??
    (infer
      ? (listed(subjectOf(reading)) ?? reading.setting.schema.ownerOfColumnIn(phrase) ?? tableOf(reading, phrase))
      : undefined);
  if (!table) return undefined;
  const name = columnOf(table, phrase) ?? (isQuantityName(table.name) ? table.quantity() : undefined);
  return name === undefined ? undefined : { table, name };
}
