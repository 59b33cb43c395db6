import type { Assignment, Expr } from "../../../model/sql.js";
import { binary, column, literal } from "../../../sql/build.js";
import { andAll, conjuncts, mapExpr } from "../../../sql/walk.js";
import { headOf, nounsOf } from "../language/phrases.js";
import { WORDS } from "../language/vocabulary.js";
import { isQuantityName, type Table } from "../schema.js";
import { deleteFrom, equalities, isOneOf, updateOf } from "../statements.js";
import { assignmentsIn, marking } from "./assignments.js";
import { columnOf, type Field } from "./fields.js";
import { insert } from "./inserts.js";
import { isOfMany } from "./objects.js";
import { countRows, emitFallible } from "./outcome.js";
import type { Reading } from "./reading.js";
import { keysOf, scopeOf, valueFor } from "./reads.js";
import { type Narrowing, Row, rowOf } from "./row.js";

/** Changes to other columns of a row, told one after the other, are one statement. */
function withEarlierChanges(reading: Reading, row: Row, set: readonly Assignment[]): readonly Assignment[] {
  const { step, statement } = row.updated ?? {};
  if (!step || !statement || reading.emitted.at(-1) !== step) return set;
  const isPlain = conjuncts(statement.where).length === conjuncts(row.where).length;
  const isOverlap = statement.set.some((earlier) => set.some((item) => item.column === earlier.column));
  if (!isPlain || isOverlap || !(row.loaded || step.span === reading.span)) return set;
  reading.revise(step, []);
  return [...statement.set, ...set];
}

function emitUpdate(reading: Reading, row: Row, set: readonly Assignment[], stated?: Expr): true {
  const statement = updateOf(row.table, withEarlierChanges(reading, row, set), andAll([row.where, stated]));
  row.updated = { statement, step: emitFallible(reading, { kind: "sql", statement }, "update") };
  if (stated) countRows(reading, true);
  return true;
}

/** The rows of "all holds of the cart that have expired", which no key picks out. Nothing for a single row. */
function allRowsMeeting(reading: Reading, table: Table, text: string, filter: Expr | undefined): Expr | undefined {
  if (!filter || !isOfMany(table, text)) return undefined;
  const scope = scopeOf(reading, table, text).map((name) => [name, valueFor(reading, table, name)] as const);
  return andAll([equalities(new Map(scope)), filter]);
}

/** With no row in hand, the equalities of a condition say which one is meant. Returns the rest of the condition. */
function takeRowMeeting(reading: Reading, table: Table, filter: Expr | undefined): Expr | undefined {
  const { key, rest } = keysOf(filter);
  const picks = [...key.keys()].some(
    (name) => table.key.includes(name) || table.entity.keys.some(({ columns }) => columns.includes(name)),
  );
  if (reading.focus.rows.has(table) || !picks) return filter;
  new Row(reading, table, key).take();
  return rest;
}

/** "Update the name" stores what the request brings. A new state or quantity has to be given. */
function valueLeftOpen(reading: Reading, table: Table, text: string): Assignment[] {
  const last = nounsOf(headOf(text)).at(-1) ?? "";
  const name =
    columnOf(table, headOf(text)) ?? (table.open && WORDS.attribute.test(last) ? table.learn(last) : undefined);
  const isPlain = name && name !== table.stateField && !isQuantityName(name) && !table.holdsNumber(name);
  return isPlain ? [{ column: name, value: reading.parameter(name) }] : [];
}

/** False when the text does not say what is changed, or in which rows. */
export function update(
  reading: Reading,
  table: Table,
  text: string,
  { filter }: Narrowing = {},
  given = assignmentsIn(reading, table, text),
): boolean {
  const set = given.length > 0 ? given : valueLeftOpen(reading, table, text);
  if (set.length === 0) return false;
  const sources = table.statesIn(/\bfrom\s+(.+?)\s+to\b/i.exec(text)?.[1] ?? "");
  const condition = andAll([filter, isOneOf(column(table.stateField), sources)]);
  const all = allRowsMeeting(reading, table, text, condition);
  if (all) reading.emit({ kind: "sql", statement: updateOf(table, set, all) });
  if (isOfMany(table, text)) return all !== undefined;
  const stated = takeRowMeeting(reading, table, condition);
  return emitUpdate(reading, rowOf(reading, table), set, stated);
}

export function adjust(reading: Reading, { table, name }: Field, sign: "+" | "-", amount: Expr, filter?: Expr): true {
  if (sign === "-") reading.checked.get(name)?.settle?.(amount);
  const stated = takeRowMeeting(reading, table, filter);
  return emitUpdate(
    reading,
    rowOf(reading, table),
    [{ column: name, value: binary(column(name), sign, amount) }],
    stated,
  );
}

/** "Save" writes back the values as the request holds them, so a change before it was made in memory. */
function writeBack(reading: Reading, row: Row, filter: Expr | undefined): void {
  if (!row.loaded || !row.updated) return;
  const { step, statement } = row.updated;
  const asRead = (expr: Expr): Expr => (expr.kind === "column" ? row.value(expr.name) : expr);
  const set = statement.set.map((item) => ({ ...item, value: mapExpr(item.value, asRead) }));
  reading.revise(step, [{ kind: "sql", statement: { ...statement, set, where: andAll([statement.where, filter]) } }]);
  if (filter) countRows(reading, true);
}

/** An insert or an update, by what the flow has done with that table and what the flow is called. */
export function save(reading: Reading, table: Table, text: string, narrowing: Narrowing = {}): boolean {
  const row = reading.focus.rows.get(table);
  const given = assignmentsIn(reading, table, text);
  if (row && given.length === 0 && (row.updated || row.inserted)) {
    writeBack(reading, row, narrowing.filter);
    return true;
  }
  const start = table.entity.lifecycles[0]?.initial[0];
  const isLaterState = given.some(
    ({ column: name, value }) =>
      name === table.stateField && start !== undefined && value.kind === "literal" && value.value !== start,
  );
  const isEdit = /^(?:PUT|PATCH)\b/.test(reading.flow.name) && reading.tablesIn(reading.flow.name).includes(table);
  const exists = row ? row.byPrimaryKey || row.inserted || isEdit : isEdit;
  return !narrowing.onConflict && (exists || isLaterState || narrowing.filter)
    ? update(reading, table, text, narrowing, given)
    : insert(reading, table, text, narrowing);
}

/** "The order's lines" are those of the order in hand. */
function rowsOfParent(reading: Reading, table: Table, text: string, filter: Expr | undefined): Expr | undefined {
  const parent = [...reading.tablesIn(`${text} / ${reading.flow.name}`), ...reading.recent].find(
    (other) => table.referenceTo(other) && other !== table,
  );
  const name = parent && table.referenceTo(parent);
  return name ? andAll([binary(column(name), "=", rowOf(reading, parent).keyValue()), filter]) : undefined;
}

export function remove(reading: Reading, table: Table, text: string, { filter }: Narrowing = {}): boolean {
  const emptied = table.endsIn(nounsOf(headOf(text)).at(-1) ?? "") ? undefined : table.columnsIn(headOf(text)).at(-1);
  // "Clear its `owner_id`" leaves the row.
  if (emptied && !table.key.includes(emptied))
    return update(reading, table, text, { filter }, [{ column: emptied, value: literal(null) }]);
  const one = (): Expr | undefined => {
    const rest = takeRowMeeting(reading, table, filter);
    return andAll([rowOf(reading, table).where, rest]);
  };
  const where = isOfMany(table, text)
    ? (allRowsMeeting(reading, table, text, filter) ?? rowsOfParent(reading, table, text, filter))
    : one();
  if (!where) return false;
  const mark = table.entity.softDelete ?? table.column("deleted_at");
  const isSoft = mark !== undefined && !/\b(?:hard|permanent)/i.test(reading.prose);
  if (isSoft) reading.assume(`Deleting from ${table.name} is read as setting ${mark}.`);
  reading.emit({ kind: "sql", statement: isSoft ? updateOf(table, [marking(mark)], where) : deleteFrom(table, where) });
  return true;
}
