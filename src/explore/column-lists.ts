import { columnSlot, type Slot } from "../analysis/dataflow/slots.js";
import type { Usage } from "../analysis/dataflow/usage.js";
import { memoised, remembered } from "../model/collections.js";
import { named } from "../model/design.js";
import type { Lab } from "./prepared-design.js";

/** Lists the columns of a table that the design uses in some way. Every row asks, so each list is made once. */
export function columnsWhere(
  fits: (usage: Usage, slot: Slot) => boolean,
): (lab: Lab, table: string) => readonly string[] {
  const listsIn = memoised((_: Lab) => new Map<string, string[]>());
  return (lab, table) =>
    remembered(listsIn(lab), table, () => {
      const names = named(lab.design.entities, table)?.columns.map(({ name }) => name) ?? [];
      return names.filter((name) => fits(lab.usage, columnSlot(table, name)));
    });
}
