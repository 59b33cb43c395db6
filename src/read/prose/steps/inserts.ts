import type { Insert, OnConflict } from "../../../model/sql.js";
import { spaced } from "../language/phrases.js";
import type { Table } from "../schema.js";
import { ANY_ROW, NO_ROW } from "../statements.js";
import { assignmentsIn } from "./assignments.js";
import { countRows } from "./outcome.js";
import type { Reading } from "./reading.js";
import { keyParameter, type Narrowing, Row, rowOf } from "./row.js";

function isSaidUnique(reading: Reading, table: Table, names: readonly string[]): boolean {
  const covers = (sentence: string): boolean =>
    names.every((name) => spaced(sentence).includes(spaced(name).replace(/ id$/, "")));
  // An idempotency key is unique by its purpose, where no schema says otherwise.
  const isIdempotencyKey = table.entity.inferred && names.some((name) => /idempotency/i.test(name));
  return isIdempotencyKey || (table.open && names.length > 0 && reading.setting.onUniqueness.some(covers));
}

/** The lookup that came before an insert, to see whether the row is there already. */
function lookedFor(reading: Reading, table: Table): Row | undefined {
  const row = reading.focus.rows.get(table);
  return row?.loaded && !row.updated && (row.sought || !row.byPrimaryKey) ? row : undefined;
}

/** Emits an insert, which takes the place of the row that a lookup did not find. */
export function emitInsert(reading: Reading, table: Table, written: Insert): void {
  const earlier = lookedFor(reading, table);
  earlier?.expectAbsent();
  const target = [...(earlier?.key.keys() ?? [])].filter((name) => written.columns.includes(name));
  const isUnique = !written.onConflict && isSaidUnique(reading, table, target);
  new Row(reading, table, new Map()).comesFrom(isUnique ? { ...written, onConflict: { target } } : written);
  if (isUnique) reading.emit({ kind: "require", condition: ANY_ROW });
  if (!written.onConflict || written.onConflict.set) return;
  countRows(reading, false);
  reading.focus.found = () => NO_ROW;
}

/** The columns that an insert may clash on. A key that is generated never does. */
function conflictColumns({ key }: Table, { target }: OnConflict): readonly string[] {
  return target.length > 0 ? target : key.filter((name) => name !== "id");
}

/** An insert has to list a column, also where its text names none. */
function someColumn(table: Table): string {
  if (table.open || table.column(table.content)) return table.content;
  const names = table.entity.columns.map(({ name }) => name);
  return (
    names.find((name) => !table.key.includes(name) && name !== table.stateField) ??
    names.find((name) => name !== "id" && name !== table.stateField) ??
    table.content
  );
}

export function insert(reading: Reading, table: Table, text: string, { onConflict }: Narrowing = {}): void {
  const values = new Map(lookedFor(reading, table)?.key ?? reading.scopes.get(table));
  for (const other of reading.recent) {
    const name = table.referenceTo(other);
    if (name && other !== table) values.set(name, rowOf(reading, other).keyValue());
  }
  for (const { columns, parent } of table.entity.references) {
    const [name, ...more] = columns;
    const owner = reading.table(parent);
    const isRequired = table.entity.columns.some((each) => each.name === name && each.notNull);
    if (name && owner && isRequired && more.length === 0 && !values.has(name))
      values.set(name, keyParameter(reading, owner, "id"));
  }
  for (const item of assignmentsIn(reading, table, text)) values.set(item.column, item.value);
  const given = [...table.columnsInCode(text), ...(onConflict ? conflictColumns(table, onConflict) : [])];
  for (const name of values.size + given.length > 0 ? given : [someColumn(table)])
    if (!values.has(name)) values.set(name, reading.parameter(name));
  emitInsert(reading, table, {
    kind: "insert",
    with: [],
    table: table.name,
    columns: [...values.keys()],
    values: [[...values.values()]],
    returning: [],
    ...(onConflict && { onConflict }),
  });
}
