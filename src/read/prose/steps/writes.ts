import { unique } from "../../../model/collections.js";
import type { Assignment, Expr, Insert, Statement } from "../../../model/sql.js";
import { binary, column, literal } from "../../../sql/build.js";
import { andAll, mapExpr } from "../../../sql/walk.js";
import { headOf, isPlural, nounsOf, spaced } from "../language/phrases.js";
import { isQuantityName, type Table } from "../schema.js";
import { ANY_ROW, deleteFrom, equalities, isOneOf, updateOf } from "../statements.js";
import { assignmentsIn, marking } from "./assignments.js";
import { columnOf, type Field } from "./fields.js";
import { emitFallible } from "./outcome.js";
import type { Reading } from "./reading.js";
import { keyParameter, Row, rowOf } from "./row.js";

/** Prose that moves a row and tests nothing is taken to follow the lifecycle, which says where the move may start. */
function allowedSources(reading: Reading, row: Row, set: readonly Assignment[], text: string): string[] {
  const { table } = row;
  const stated = /\bfrom\s+(\S+)\s+to\b/i.exec(text)?.[1];
  if (stated && table.statesIn(stated).length > 0) return table.statesIn(stated);
  // By the time a delayed message arrives, nothing says what state the row is in.
  if (reading.flow.delayed) return [];
  const target = set.find((item) => item.column === table.stateField)?.value;
  if (target?.kind !== "literal" || row.has(table.stateField) || row.inserted) return [];
  const transitions = table.entity.lifecycles[0]?.transitions ?? [];
  const sources = unique(transitions.filter(({ to }) => to === target.value).map(({ from }) => from));
  if (sources.length > 0) {
    reading.assume(
      `${reading.flow.name} moves ${table.name} to ${target.value} only from ${sources.join(" or ")}, as the lifecycle says; its own text has no such test.`,
    );
  }
  return sources;
}

function emitUpdate(reading: Reading, row: Row, set: readonly Assignment[], guard?: Expr): void {
  const statement = updateOf(row.table, set, andAll([row.where, guard]));
  row.updated = { statement, step: emitFallible(reading, { kind: "sql", statement }, "update") };
  if (guard) reading.emit({ kind: "require", condition: ANY_ROW });
}

/** "Cancel the reservations" is not about the one that was just inserted. */
function rowChanged(reading: Reading, table: Table, text: string): Row {
  const noun = nounsOf(headOf(text)).at(-1) ?? "";
  const isOthers = table.endsIn(noun) && isPlural(noun) && !/^`?\w+`?$/.test(headOf(text));
  if (reading.focus.rows.get(table)?.inserted && isOthers) reading.focus.rows.delete(table);
  return rowOf(reading, table);
}

/** An update that gives no value. */
function updateSomehow(reading: Reading, row: Row, text: string): void {
  const { table } = row;
  const named =
    columnOf(table, headOf(text)) ?? table.columnsIn(reading.flow.name).find((each) => !table.key.includes(each));
  // A quantity changes by some amount: downwards, when it was just found to be enough.
  if (named && isQuantityName(named) && !/\b(?:to|with|new)\b/i.test(text)) {
    const sign = reading.checked.has(named) || /\(-/.test(text) ? "-" : "+";
    adjust(
      reading,
      { table, name: named },
      sign,
      reading.checked.get(named)?.amount ?? reading.parameter("amount"),
      false,
    );
    return;
  }
  // A new state that the text does not give is no move that could be judged.
  const name = named && named !== table.stateField ? named : table.content;
  emitUpdate(reading, row, [
    { column: name, value: name === named ? reading.parameter(name) : reading.standIn(table) },
  ]);
}

export function update(
  reading: Reading,
  table: Table,
  text: string,
  given = assignmentsIn(reading, table, text),
): void {
  const row = rowChanged(reading, table, text);
  if (given.length === 0) updateSomehow(reading, row, text);
  else emitUpdate(reading, row, given, isOneOf(column(table.stateField), allowedSources(reading, row, given, text)));
}

export function adjust(
  reading: Reading,
  { table, name }: Field,
  sign: "+" | "-",
  stated: Expr | undefined,
  guarded: boolean,
): void {
  const check = reading.checked.get(name);
  const amount = stated ?? check?.amount ?? literal(1);
  if (sign === "-") check?.settle?.(amount);
  const needsGuard = sign === "-" && (guarded || (reading.doubtful && !check));
  const set = [{ column: name, value: binary(column(name), sign, amount) }];
  emitUpdate(reading, rowOf(reading, table), set, needsGuard ? binary(column(name), ">=", amount) : undefined);
}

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
}

export function insert(reading: Reading, table: Table, text: string): void {
  const values = new Map(lookedFor(reading, table)?.key);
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
  if (values.size === 0) values.set(table.content, reading.parameter(table.content));
  emitInsert(reading, table, {
    kind: "insert",
    with: [],
    table: table.name,
    columns: [...values.keys()],
    values: [[...values.values()]],
    returning: [],
  });
}

/** "Save" writes back the values as the request holds them, so a change before it was made in memory. */
function writeBack(reading: Reading, row: Row): void {
  if (!row.loaded || !row.updated) return;
  const { step, statement } = row.updated;
  const asRead = (expr: Expr): Expr => (expr.kind === "column" ? row.value(expr.name) : expr);
  const set = statement.set.map((item) => ({ ...item, value: mapExpr(item.value, asRead) }));
  reading.revise(step, [{ kind: "sql", statement: { ...statement, set } }]);
}

/** An insert or an update, by what the flow has done with that table and what the flow is called. */
export function save(reading: Reading, table: Table, text: string): void {
  const row = reading.focus.rows.get(table);
  const given = assignmentsIn(reading, table, text);
  if (row && given.length === 0 && (row.updated || row.inserted)) {
    writeBack(reading, row);
    return;
  }
  const start = table.entity.lifecycles[0]?.initial[0];
  const isLaterState = given.some(
    ({ column: name, value }) =>
      name === table.stateField && start !== undefined && value.kind === "literal" && value.value !== start,
  );
  const isEdit = /^(?:PUT|PATCH)\b/.test(reading.flow.name) && reading.tablesIn(reading.flow.name).includes(table);
  const exists = row ? row.byPrimaryKey || row.inserted || isEdit : isEdit;
  if (exists || isLaterState) update(reading, table, text, given);
  else insert(reading, table, text);
}

export function remove(reading: Reading, table: Table, text: string): void {
  const mark = table.entity.softDelete ?? table.column("deleted_at");
  const parent = [...reading.tablesIn(`${text} / ${reading.flow.name}`), ...reading.recent].find(
    (other) => table.referenceTo(other) && other !== table,
  );
  const isAll = parent && !reading.focus.rows.has(table) && /s$/.test(headOf(text).replace(/\W+$/, ""));
  const where = isAll
    ? equalities(new Map([[table.referenceTo(parent) ?? "", rowOf(reading, parent).keyValue()]]))
    : rowOf(reading, table).where;
  const statement: Statement =
    mark !== undefined && !/\b(?:hard|permanent)/i.test(reading.prose)
      ? updateOf(table, [marking(mark)], where)
      : deleteFrom(table, where);
  reading.emit({ kind: "sql", statement });
}
