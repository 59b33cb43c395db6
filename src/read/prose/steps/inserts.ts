import type { Insert, OnConflict } from "../../../model/sql.js";
import { wordsOf } from "../../names.js";
import { spaced } from "../language/phrases.js";
import type { Table } from "../schema.js";
import { NO_ROW } from "../statements.js";
import { assignmentsIn } from "./assignments.js";
import { countRows } from "./outcome.js";
import type { Reading } from "./reading.js";
import { keyParameter, type Narrowing, Row, rowOf } from "./row.js";

/** Where no schema lists a table's keys, a sentence may give one. Otherwise it is open whether there is one. */
function noteUniqueness(reading: Reading, table: Table, columns: readonly string[]): void {
  if (!table.open || columns.length === 0) return;
  const said = reading.setting.onUniqueness.find(({ text }) =>
    columns.every((name) => spaced(text).includes(spaced(name).replace(/ id$/, ""))),
  );
  const { span } = said ?? reading;
  const entity = { name: table.name, span, keys: [{ kind: "unique", span, columns }], inferred: true } as const;
  const what = `${table.name}(${columns.join(", ")})`;
  if (said && !/\b(?:no|not|without)\b/i.test(said.text)) reading.keys.push(entity);
  else if (!said && table.entity.inferred) {
    const name = wordsOf(`unique ${what}`).join("_");
    const sentences = { ifYes: `There is a unique index on ${what}.`, ifNo: `There is no unique index on ${what}.` };
    const yes = [{ rank: "loose", entities: [entity] }] as const;
    reading.silences.set(name, { name, span, ask: `Is there a unique index on ${what}?`, ...sentences, yes });
  }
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
  if (!written.onConflict) noteUniqueness(reading, table, target);
  new Row(reading, table, new Map()).comesFrom(written);
  if (!written.onConflict || written.onConflict.set) return;
  countRows(reading, true);
  reading.focus.found = () => NO_ROW;
}

/** The columns that an insert may clash on. A key that is generated never does. */
function conflictColumns({ key }: Table, { target }: OnConflict): readonly string[] {
  return target.length > 0 ? target : key.filter((name) => name !== "id");
}

export function insert(reading: Reading, table: Table, text: string, { onConflict }: Narrowing = {}): true {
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
  for (const name of given) if (!values.has(name)) values.set(name, reading.parameter(name));
  emitInsert(reading, table, {
    kind: "insert",
    with: [],
    table: table.name,
    columns: [...values.keys()],
    values: [[...values.values()]],
    returning: [],
    ...(onConflict && { onConflict }),
  });
  return true;
}
