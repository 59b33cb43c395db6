/** Two requests that name the same two rows in opposite orders, where the rows' keys differ in only one of their parts. */
import { footprintOf } from "../../../analysis/access/footprint.js";
import { columnSlot } from "../../../analysis/dataflow/slots.js";
import { named } from "../../../model/design.js";
import { primaryKeyOf } from "../../../model/entity.js";
import type { Row } from "../../../model/sql.js";
import type { Lab } from "../../prepared-design.js";
import { otherValue } from "../pairs/rival-params.js";
import { parameterDimensions } from "../paths/parameter-choices.js";
import type { Witness } from "../witness.js";
import { canDiffer, layoutOf, lookupsIn, type RowArrangement } from "./arranged-rows.js";
import { rowsOf, withRows } from "./data.js";
import { Filler } from "./placeholder-rows.js";

function tiedIn(lab: Lab, first: Witness, table: string): RowArrangement[] {
  const entity = named(lab.design.entities, table);
  const key = entity ? primaryKeyOf(entity) : [];
  const lookups = lookupsIn(lab, first, table);
  const pairs = key.map((column) => lookups.flatMap(([name, each]) => (each === column ? name : [])));
  const rows = rowsOf(first.start, table);
  const [own] = rows;
  if (!entity || !own || key.length < 2 || pairs.some(({ length }) => length !== 2)) return [];
  const naming = (...two: Row[]): Row =>
    Object.fromEntries(key.flatMap((column, at) => two.map((row, which) => [pairs[at]?.[which], row[column] ?? null])));
  const ownKeys = parameterDimensions(lab, first.operation)
    .filter(({ isCreated }) => isCreated)
    .map((dimension) => [dimension.name, otherValue(dimension, first.start, first.params[dimension.name])]);
  return key
    .filter((column) => canDiffer(lab, columnSlot(table, column)) && rows.every((row) => row[column] === own[column]))
    .flatMap((column) => {
      const filler = new Filler(lab, first.start);
      const twin = { ...own, [column]: filler.renewed(own[column] ?? null, 0) };
      filler.addParents(entity, own, twin, 0);
      const start = filler.into(withRows(first.start, table, [...rows, twin]));
      const forth = { ...first, params: { ...first.params, ...naming(own, twin) } };
      const back = { ...Object.fromEntries(ownKeys), ...naming(twin, own) };
      return layoutOf(lab, `tied ${table} ${column}`, forth, start, back);
    });
}

/** An order of locks that goes by a part of the key does not tell such rows apart. */
export function onTiedRows(lab: Lab, witnesses: readonly Witness[]): RowArrangement[] {
  const first = witnesses.find(({ endsOk }) => endsOk);
  if (!first) return [];
  const { updates, rowLocks } = footprintOf(first.operation, lab.design);
  return [...new Set([...updates.keys(), ...rowLocks])].flatMap((table) => tiedIn(lab, first, table));
}
