import { footprintOf } from "../../../analysis/access/footprint.js";
import { columnSlot } from "../../../analysis/dataflow/slots.js";
import { memoised } from "../../../model/collections.js";
import { type Column, type Entity, primaryKeyOf } from "../../../model/entity.js";
import type { Lab } from "../../prepared-design.js";

/** The tables that no operation inserts into. */
export const givenTables = memoised((lab: Lab): ReadonlySet<string> => {
  const { entities, operations } = lab.design;
  const created = new Set(operations.flatMap((operation) => [...footprintOf(operation, lab.design).inserts]));
  return new Set(
    entities.filter(({ name, fedBy }) => fedBy !== undefined || !created.has(name)).map(({ name }) => name),
  );
});

/** The table's columns that hold the same sort of key as this one, a row's own first. */
export function columnsLike({ usage }: Lab, entity: Entity, column: string): string[] {
  const { slots, isKey } = usage.domainOf(columnSlot(entity.name, column));
  const pointsAtSibling = (name: string): boolean =>
    entity.references.some(({ parent, columns }) => parent === entity.name && columns.includes(name));
  const isOwn = (name: string): number => Number(primaryKeyOf(entity).join() === name);
  // What starts at a stated number, and is moved on by the steps, is a position and names no row.
  const isPosition = ({ name, default: first }: Column): boolean =>
    first?.kind === "literal" &&
    typeof first.value === "number" &&
    usage.writesTo(columnSlot(entity.name, name)).length > 0;
  return entity.columns
    .filter((each) => !isPosition(each))
    .map(({ name }) => name)
    .filter((name) => isKey && slots.includes(columnSlot(entity.name, name)) && !pointsAtSibling(name))
    .sort((a, b) => isOwn(b) - isOwn(a));
}
