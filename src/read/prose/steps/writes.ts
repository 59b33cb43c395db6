import { unique } from "../../../model/collections.js";
import type { Assignment, Expr, Statement } from "../../../model/sql.js";
import { binary, column, literal } from "../../../sql/build.js";
import { allExpressions, andAll, conjuncts, mapExpr } from "../../../sql/walk.js";
import { headOf, isPlural, nounsOf } from "../language/phrases.js";
import { isQuantityName, type Table } from "../schema.js";
import { ANY_ROW, deleteFrom, equalities, isOneOf, updateOf } from "../statements.js";
import { assignmentsIn, marking } from "./assignments.js";
import { columnOf, type Field } from "./fields.js";
import { insert } from "./inserts.js";
import { countRows, emitFallible, saysRowsAreCounted } from "./outcome.js";
import type { Reading } from "./reading.js";
import { keysOf, scopeOf, valueFor } from "./reads.js";
import { type Narrowing, Row, rowOf } from "./row.js";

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

interface Guards {
  /** One that the text gives. Only the text says what follows when no row meets it. */
  readonly stated?: Expr;
  /** One that is taken for granted, with the refusal when it does not hold. */
  readonly assumed?: Expr;
}

function emitUpdate(reading: Reading, row: Row, set: readonly Assignment[], { stated, assumed }: Guards = {}): void {
  const where = andAll([row.where, stated, assumed]);
  const statement = updateOf(row.table, withEarlierChanges(reading, row, set), where);
  row.updated = { statement, step: emitFallible(reading, { kind: "sql", statement }, "update") };
  if (stated) countRows(reading, assumed !== undefined || saysRowsAreCounted(reading));
  else if (assumed) reading.emit({ kind: "require", condition: ANY_ROW });
}

/** The rows of "all holds of the cart that have expired", which no key picks out. Nothing for a single row. */
function allRowsMeeting(reading: Reading, table: Table, text: string, filter: Expr | undefined): Expr | undefined {
  const head = headOf(text);
  const noun = nounsOf(head).at(-1) ?? "";
  const isMany =
    /^(?:all|every|each|any)\b/i.test(head) || (table.endsIn(noun) && isPlural(noun) && head.includes(" "));
  if (!filter || !isMany) return undefined;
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

/** "Cancel the reservations" is not about the one that was just inserted. */
function rowChanged(reading: Reading, table: Table, text: string): Row {
  const noun = nounsOf(headOf(text)).at(-1) ?? "";
  const isOthers = table.endsIn(noun) && isPlural(noun) && !/^`?\w+`?$/.test(headOf(text));
  if (reading.focus.rows.get(table)?.inserted && isOthers) reading.focus.rows.delete(table);
  return rowOf(reading, table);
}

/** An update that gives no value. */
function updateSomehow(reading: Reading, row: Row, text: string, stated?: Expr): void {
  const { table } = row;
  const named =
    columnOf(table, headOf(text)) ?? table.columnsIn(reading.flow.name).find((each) => !table.key.includes(each));
  // A quantity changes by some amount: downwards, when it was just found to be enough.
  if (named && isQuantityName(named) && !/\b(?:to|with|new)\b/i.test(text)) {
    const sign = reading.checked.has(named) || /\(-/.test(text) ? "-" : "+";
    adjust(reading, { table, name: named }, sign, reading.checked.get(named)?.amount ?? reading.parameter("amount"), {
      filter: stated,
    });
    return;
  }
  // A new state that the text does not give is no move that could be judged.
  const name = named && named !== table.stateField ? named : table.content;
  emitUpdate(
    reading,
    row,
    [{ column: name, value: name === named ? reading.parameter(name) : reading.standIn(table) }],
    { stated },
  );
}

export function update(
  reading: Reading,
  table: Table,
  text: string,
  { filter }: Narrowing = {},
  given = assignmentsIn(reading, table, text),
): void {
  const all = given.length > 0 ? allRowsMeeting(reading, table, text, filter) : undefined;
  if (all) {
    reading.emit({ kind: "sql", statement: updateOf(table, given, all) });
    return;
  }
  const stated = takeRowMeeting(reading, table, filter);
  const row = rowChanged(reading, table, text);
  if (given.length === 0) {
    updateSomehow(reading, row, text, stated);
    return;
  }
  const testsState =
    stated && allExpressions(stated).some((expr) => expr.kind === "column" && expr.name === table.stateField);
  const sources = testsState ? [] : allowedSources(reading, row, given, text);
  emitUpdate(reading, row, given, { stated, assumed: isOneOf(column(table.stateField), sources) });
}

export function adjust(
  reading: Reading,
  { table, name }: Field,
  sign: "+" | "-",
  stated: Expr | undefined,
  { guarded = false, filter }: { guarded?: boolean; filter?: Expr },
): void {
  const check = reading.checked.get(name);
  const amount = stated ?? check?.amount ?? literal(1);
  if (sign === "-") check?.settle?.(amount);
  const needsGuard = sign === "-" && !filter && (guarded || (reading.doubtful && !check));
  const set = [{ column: name, value: binary(column(name), sign, amount) }];
  const guards = {
    stated: takeRowMeeting(reading, table, filter),
    assumed: needsGuard ? binary(column(name), ">=", amount) : undefined,
  };
  emitUpdate(reading, rowOf(reading, table), set, guards);
}

/** "Save" writes back the values as the request holds them, so a change before it was made in memory. */
function writeBack(reading: Reading, row: Row, filter: Expr | undefined): void {
  if (!row.loaded || !row.updated) return;
  const { step, statement } = row.updated;
  const asRead = (expr: Expr): Expr => (expr.kind === "column" ? row.value(expr.name) : expr);
  const set = statement.set.map((item) => ({ ...item, value: mapExpr(item.value, asRead) }));
  reading.revise(step, [{ kind: "sql", statement: { ...statement, set, where: andAll([statement.where, filter]) } }]);
  if (filter) countRows(reading, saysRowsAreCounted(reading));
}

/** An insert or an update, by what the flow has done with that table and what the flow is called. */
export function save(reading: Reading, table: Table, text: string, narrowing: Narrowing = {}): void {
  const row = reading.focus.rows.get(table);
  const given = assignmentsIn(reading, table, text);
  if (row && given.length === 0 && (row.updated || row.inserted)) {
    writeBack(reading, row, narrowing.filter);
    return;
  }
  const start = table.entity.lifecycles[0]?.initial[0];
  const isLaterState = given.some(
    ({ column: name, value }) =>
      name === table.stateField && start !== undefined && value.kind === "literal" && value.value !== start,
  );
  const isEdit = /^(?:PUT|PATCH)\b/.test(reading.flow.name) && reading.tablesIn(reading.flow.name).includes(table);
  const exists = row ? row.byPrimaryKey || row.inserted || isEdit : isEdit;
  if (!narrowing.onConflict && (exists || isLaterState || narrowing.filter))
    update(reading, table, text, narrowing, given);
  else insert(reading, table, text, narrowing);
}

export function remove(reading: Reading, table: Table, text: string, { filter }: Narrowing = {}): void {
  const emptied = table.endsIn(nounsOf(headOf(text)).at(-1) ?? "") ? undefined : table.columnsIn(headOf(text)).at(-1);
  // "Clear its `owner_id`" leaves the row.
  if (emptied && !table.key.includes(emptied)) {
    update(reading, table, text, { filter }, [{ column: emptied, value: literal(null) }]);
    return;
  }
  const mark = table.entity.softDelete ?? table.column("deleted_at");
  const parent = [...reading.tablesIn(`${text} / ${reading.flow.name}`), ...reading.recent].find(
    (other) => table.referenceTo(other) && other !== table,
  );
  const isAll = parent && !reading.focus.rows.has(table) && /s$/.test(headOf(text).replace(/\W+$/, ""));
  const picked = (): Expr | undefined => {
    if (isAll)
      return andAll([
        equalities(new Map([[table.referenceTo(parent) ?? "", rowOf(reading, parent).keyValue()]])),
        filter,
      ]);
    const rest = takeRowMeeting(reading, table, filter);
    return andAll([rowOf(reading, table).where, rest]);
  };
  const where = allRowsMeeting(reading, table, text, filter) ?? picked();
  const statement: Statement =
    mark !== undefined && !/\b(?:hard|permanent)/i.test(reading.prose)
      ? updateOf(table, [marking(mark)], where)
      : deleteFrom(table, where);
  reading.emit({ kind: "sql", statement });
}
