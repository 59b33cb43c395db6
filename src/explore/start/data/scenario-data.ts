/** The data of a scenario, with what its author need not spell out. */

import { footprintOf } from "../../../analysis/access/footprint.js";
import { memoised } from "../../../model/collections.js";
import { type Design, type Given, named, type Scenario } from "../../../model/design.js";
import type { Column, Entity } from "../../../model/entity.js";
import type { Row, Value } from "../../../model/sql.js";
import type { Machine } from "../../../simulate/machine.js";
import { timeIn, timeOrText } from "../../../simulate/written-times.js";
import { nth } from "./column-values.js";
import { isWorld, worldOf } from "./world.js";

/** A column that must have a value, and whose value can decide nothing. */
function needsStandIn(design: Design, entity: Entity, { name, notNull, ...column }: Column): boolean {
  const isFilled = !notNull || column.default !== undefined || column.serial || column.computed !== undefined;
  const isKey = [...entity.references, ...entity.keys.filter(({ kind }) => kind === "primary")].some(({ columns }) =>
    columns.includes(name),
  );
  const isRead = design.operations.some((each) => footprintOf(each, design).reads.get(entity.name)?.has(name));
  return !isFilled && !isKey && !isRead;
}

function completed(design: Design, entity: Entity, row: Row, index: number): Row {
  const values = entity.columns.flatMap((column): [string, Value][] => {
    const { name, kind, allowed } = column;
    // SQLite keeps its times in columns of text.
    if (Object.hasOwn(row, name)) return [[name, (kind === "time" ? timeIn : timeOrText)(row[name] ?? null)]];
    return needsStandIn(design, entity, column) ? [[name, allowed?.[0] ?? nth(kind, index)]] : [];
  });
  return { ...row, ...Object.fromEntries(values) };
}

export function givenOf(design: Design, { given }: Scenario): Given {
  const tables = Object.entries(given.tables).map(([table, rows]): [string, readonly Row[]] => {
    const entity = named(design.entities, table);
    return [table, entity ? rows.map((row, index) => completed(design, entity, row, index)) : rows];
  });
  return { ...given, tables: Object.fromEntries(tables) };
}

/** The scenarios whose rows the database would refuse, each with the reason. */
export const unstartable = memoised(
  (machine: Machine): readonly { readonly scenario: Scenario; readonly reason: string }[] =>
    machine.design.scenarios.flatMap((scenario) => {
      const world = worldOf(machine, givenOf(machine.design, scenario));
      return isWorld(world) ? [] : { scenario, reason: world.detail };
    }),
);
