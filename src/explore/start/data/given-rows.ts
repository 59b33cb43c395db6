import { columnSlot, type Slot } from "../../../analysis/dataflow/slots.js";
import { named } from "../../../model/design.js";
import { type Column, type Entity, primaryKeyOf, type Reference } from "../../../model/entity.js";
import type { Row, Value } from "../../../model/sql.js";
import type { Lab } from "../../prepared-design.js";
import { withUnknowns, withValidNumbers } from "../paths/unknowns.js";
import { nth } from "./column-values.js";
import { type Layers, rowsIn, slice, withRows } from "./data.js";
import { columnsLike } from "./given-tables.js";

/** Rows for tables that no operation fills. Two rows share their parents, so that the second parent has none. */

const ROWS = 2;
const MOST_REPAIRS = 200;

/** The columns that must differ from row to row: the last of each unique key, and those that a step copies between rows. */
function distinctColumns({ usage }: Lab, { name: table, keys, columns: all }: Entity): Set<string> {
  const isCopied = (slot: Slot): boolean =>
    !usage.isKeyColumn(slot) &&
    !usage.domainOf(slot).isMeasured &&
    usage
      .writesTo(slot)
      .some(({ how, term }) => how === "update" && term.reads.length > 0 && term.slots.join() === slot);
  const distinct = new Set<string>();
  for (const { kind, columns } of keys.toSorted((a, b) => a.columns.length - b.columns.length)) {
    if (kind !== "index" && !columns.some((column) => distinct.has(column))) distinct.add(columns.at(-1) ?? "");
  }
  for (const { name } of all) if (isCopied(columnSlot(table, name))) distinct.add(name);
  return distinct;
}

/** `index` picks one of a run of different values. Without it, every row gets the same. */
function ownValue(lab: Lab, entity: Entity, column: Column, index: number | undefined): Value {
  const domain = lab.usage.domainOf(columnSlot(entity.name, column.name));
  const kind = column.kind === "unknown" ? domain.kind : column.kind;
  const { seed } = lab.rangeOf(entity, column);
  if (index === undefined || (seed === null && !column.notNull && !primaryKeyOf(entity).includes(column.name)))
    return seed;
  const spelled = domain.isMeasured ? [] : domain.literals.filter((value) => value !== null);
  return (
    [...new Set([...spelled, ...Array.from({ length: ROWS }, (_, i) => nth(kind, i + domain.offset))])][index] ?? null
  );
}

/** Whether a reference starts out pointing at nothing, for an operation to set. */
function startsEmpty(lab: Lab, entity: Entity, { columns }: Reference): boolean {
  return columns.every((name) => {
    const column = named(entity.columns, name);
    return column !== undefined && !column.notNull && lab.rangeOf(entity, column).seed === null;
  });
}

function isRequired(entity: Entity, { columns }: Reference): boolean {
  return columns.some((name) => named(entity.columns, name)?.notNull || primaryKeyOf(entity).includes(name));
}

function seedRow(
  lab: Lab,
  entity: Entity,
  layers: Layers,
  index: number,
  pending: ReadonlySet<string>,
): Row | undefined {
  const distinct = distinctColumns(lab, entity);
  // Columns that hold the same sort of key start out different, so that one cannot serve for the other by chance.
  const positionOf = (columns: readonly string[]): number | undefined => {
    const alike = columns.length === 1 ? columnsLike(lab, entity, columns[0] ?? "") : [];
    const rank = Math.max(0, alike.indexOf(columns[0] ?? ""));
    const isDistinct = [...columns, ...alike].some((name) => distinct.has(name));
    return isDistinct || rank > 0 ? ((isDistinct ? index : 0) + rank) % ROWS : undefined;
  };
  const row = new Map(
    entity.columns.map((column) => [column.name, ownValue(lab, entity, column, positionOf([column.name]))]),
  );
  for (const reference of entity.references) {
    const { columns, parent, parentColumns } = reference;
    const parentIndex = positionOf(columns) ?? 0;
    const target = rowsIn(layers, parent)[parentIndex];
    const isEmpty = !isRequired(entity, reference) && (!target || startsEmpty(lab, entity, reference));
    // In a cycle of required references the parent's rows are made in the same go.
    const promised = parent === entity.name || pending.has(parent) ? named(lab.design.entities, parent) : undefined;
    if (!target && !isEmpty && !promised) return undefined;
    for (const [position, column] of columns.entries()) {
      const parentColumn = promised && named(promised.columns, parentColumns[position] ?? "");
      const value = target
        ? target[parentColumns[position] ?? ""]
        : promised && parentColumn && ownValue(lab, promised, parentColumn, parentIndex);
      row.set(column, isEmpty ? null : (value ?? null));
    }
  }
  return withUnknowns(
    lab,
    entity,
    Object.fromEntries(row),
    (name) => !lab.usage.isKeyColumn(columnSlot(entity.name, name)),
  );
}

/** The rows as they are, then with one or two columns changed, then fewer of them. */
function* repairsOf(lab: Lab, entity: Entity, rows: readonly Row[]): Generator<readonly Row[]> {
  yield rows;
  const changes = entity.columns.flatMap((column) => {
    const { free } = lab.rangeOf(entity, column);
    const values = lab.usage.isKeyColumn(columnSlot(entity.name, column.name)) ? [] : free;
    return [...values, ...(column.notNull ? [] : [null])].map((value) => ({ [column.name]: value }));
  });
  for (const change of changes) yield rows.map((row) => ({ ...row, ...change }));
  for (const change of changes) yield rows.map((row, index) => (index > 0 ? { ...row, ...change } : row));
  yield rows.slice(0, 1);
  for (const first of changes)
    for (const second of changes) yield rows.slice(0, 1).map((row) => ({ ...row, ...first, ...second }));
}

function seedRows(lab: Lab, entity: Entity, layers: Layers, pending: ReadonlySet<string> = new Set()): Row[] {
  return Array.from({ length: ROWS }, (_, index) => seedRow(lab, entity, layers, index, pending)).filter(
    (row) => row !== undefined,
  );
}

/** Undefined while a required parent has no rows, or when no valid rows are found. */
function seedTable(lab: Lab, entity: Entity, layers: Layers): Layers | undefined {
  const rows = seedRows(lab, entity, layers);
  if (rows.length === 0) return undefined;
  const scope = lab.scopeOfData([entity.name]);
  const base = slice(layers, scope);
  let tried = 0;
  for (const repaired of repairsOf(lab, entity, rows)) {
    const valid = withValidNumbers(lab, { top: withRows(base, entity.name, repaired), below: layers }, scope);
    if (valid) return valid;
    if (++tried === MOST_REPAIRS) break;
  }
  return undefined;
}

/** Tables that are valid only together: a cycle of references, or an invariant that wants children for each parent. */
function seedTogether(lab: Lab, entities: readonly Entity[], layers: Layers): Layers | undefined {
  const pending = new Set(entities.map(({ name }) => name));
  let seeded = layers;
  for (const entity of entities) {
    const rows = seedRows(lab, entity, seeded, pending).slice(0, 1);
    seeded = { top: { tables: { [entity.name]: rows }, resources: {} }, below: seeded };
  }
  const scope = lab.scopeOfData(pending);
  return withValidNumbers(lab, seeded, scope);
}

/** The data with rows in each of these tables that is empty and can have some. */
export function seed(lab: Lab, entities: readonly Entity[], from: Layers): Layers {
  let layers = from;
  let left = entities.filter(({ name }) => rowsIn(from, name).length === 0);
  // A table waits for its optional parents too, for as long as that helps.
  for (const isPatient of [true, false]) {
    for (let before = -1; left.length !== before; ) {
      before = left.length;
      const waiting = new Set(left.map(({ name }) => name));
      left = left.filter((entity) => {
        const waits =
          isPatient && entity.references.some(({ parent }) => parent !== entity.name && waiting.has(parent));
        const seeded = waits ? undefined : seedTable(lab, entity, layers);
        layers = seeded ?? layers;
        if (seeded) waiting.delete(entity.name);
        return !seeded;
      });
    }
  }
  return (left.length > 1 && seedTogether(lab, left, layers)) || layers;
}
