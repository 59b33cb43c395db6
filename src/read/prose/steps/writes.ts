import { unique } from "../../../model/collections.js";
import type { Assignment, Expr, Insert } from "../../../model/sql.js";
import { binary, column, compact, literal, NOW } from "../../../sql/build.js";
import { andAll, mapExpr } from "../../../sql/walk.js";
import { headOf, nounsOf, spaced } from "../language/clause.js";
import type { Table } from "../schema.js";
import { columnOf, constantOf, type Field, valueNamed } from "./objects.js";
import { emitFallible } from "./outcome.js";
import type { Reading } from "./reading.js";
import { ANY_ROW, equalities, keyParameter, Row, rowOf, updateOf } from "./row.js";

const VALUE = String.raw`"[^"]*"|'[^']*'|\x60[^\x60]*\x60|now\(\)|-?[\w.:]+(?:\s*[-+]\s*[\w.]+)?`;
const PAIR = new RegExp(
  String.raw`(?<![\w.])(?:\w+\.)?(\w+)\x60?\s*(?:(?:=|:\s)\s*(${VALUE})|([-+])\s?(\d+)(?=\s*[,)]))`,
  "g",
);

function stateValue(table: Table, phrase: string): Expr | undefined {
  const known = table.stateNamedBy(phrase);
  const written = /^[`"']?([\p{L}][\p{L}_ -]*?)[`"']?(?:\s+(?:status|state))?$/u.exec(phrase.trim())?.[1];
  const state =
    known ?? (written && written.split(" ").length <= 2 && !/^(?:the|a|new)\b/.test(written) ? written : undefined);
  return state === undefined ? undefined : literal(state);
}

function assigned(reading: Reading, table: Table, name: string, phrase: string): Assignment {
  const state = name === table.stateField ? stateValue(table, phrase) : undefined;
  const word = /^[A-Z][A-Z_]+$/.test(phrase) ? literal(phrase) : undefined;
  return { column: name, value: state ?? constantOf(phrase) ?? word ?? valueNamed(reading, phrase) };
}

/** `status=PAID, attempts+1`, as diagrams abbreviate it. */
function pairsIn(reading: Reading, table: Table, text: string): Assignment[] {
  return [...text.matchAll(PAIR)].flatMap(([, written = "", value, sign, amount]) => {
    const name = table.column(written) ?? columnOf(table, `\`${written}\``);
    if (!name) return [];
    if (value !== undefined) return [assigned(reading, table, name, value)];
    return [{ column: name, value: binary(column(name), sign === "+" ? "+" : "-", literal(Number(amount))) }];
  });
}

/** "to `paid`", "as paid", "with status paid", or a state that the text simply names. */
function targetIn(reading: Reading, table: Table, written: string): Assignment[] {
  const text = written.replace(/(?<!\b(?:to|as|into|status|state|of))\s(?=`[A-Z_]{3,}`$)/, " as ");
  const [, before = "", target] =
    /^(.*?)(?:\b(?:to|as|into|with (?:the )?(?:status|state)(?: of)?)\s|(?:→|->)\s*)([^,;(]+?)(?=\s(?:and|in|with|if|where|for|on)\b|[,;(]|$)/i.exec(
      text,
    ) ?? [];
  const name = columnOf(table, headOf(before));
  if (target && name && !/\bas\b/.test(text.slice(before.length, before.length + 3)))
    return [assigned(reading, table, name, target)];
  const flagName =
    target && ["is_%", "%", "%_at"].map((form) => table.column(form.replace("%", spaced(target)))).find(Boolean);
  const known = target
    ? table.stateNamedBy(target)
    : nounsOf(text).length <= 3
      ? table.statesIn(text).at(-1)
      : undefined;
  if (known) return [{ column: table.stateField, value: literal(known) }];
  if (flagName) return [{ column: flagName, value: /_?at$/i.test(flagName) ? NOW : literal(true) }];
  const isState =
    target &&
    (/(?:status|state)\b|^\w*(?: \w+)? to `\w+`$/i.test(text) ||
      /^[`"']?(?:\w+ed|paid|sent|pending|active|done|complete|[A-Z_]{3,})[`"']?$/.test(target.trim()));
  const state =
    isState && (table.open || table.column(table.stateField)) && !/^(?:DB|SQL)$/.test(target)
      ? stateValue(table, target)
      : undefined;
  return state ? [{ column: table.learn(table.stateField), value: state }] : [];
}

export function assignmentsIn(reading: Reading, table: Table, text: string): Assignment[] {
  const [changes = ""] = text.split(/\bwhere\b/i);
  const pairs = pairsIn(reading, table, changes);
  return pairs.length > 0 ? pairs : targetIn(reading, table, changes);
}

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

export function update(
  reading: Reading,
  table: Table,
  text: string,
  given = assignmentsIn(reading, table, text),
): void {
  const row = rowOf(reading, table);
  const name =
    given.length > 0
      ? ""
      : (columnOf(table, headOf(text)) ??
        table.columnsIn(reading.flow.name).find((each) => !table.key.includes(each)) ??
        table.content);
  // A new state that the text does not give is no move that could be judged.
  const written = name === table.stateField ? table.content : name;
  const set = given.length > 0 ? given : [{ column: written, value: reading.parameter(written) }];
  const [first, ...others] = allowedSources(reading, row, set, text).map(literal);
  const field = column(table.stateField);
  const guard: Expr | undefined =
    first &&
    (others.length > 0
      ? { kind: "in", operand: field, list: [first, ...others], negated: false }
      : binary(field, "=", first));
  emitUpdate(reading, row, set, guard);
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
  return table.open && names.length > 0 && reading.setting.onUniqueness.some(covers);
}

/** The lookup that came before an insert, to see whether the row is there already. */
function lookedFor(reading: Reading, table: Table): Row | undefined {
  const row = reading.focus.rows.get(table);
  return row?.loaded && (row.sought || !row.byPrimaryKey) ? row : undefined;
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
  for (const {
    columns: [name, ...more],
    parent,
  } of table.entity.references) {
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
  const isSoft = mark !== undefined && !/\b(?:hard|permanent)/i.test(reading.prose);
  const marked = [{ column: mark ?? "", value: /_?at$/i.test(mark ?? "") ? NOW : literal(true) }];
  const deletion = compact({
    kind: "delete" as const,
    with: [],
    table: table.name,
    from: [],
    where,
    orderBy: [],
    returning: [],
  });
  reading.emit({ kind: "sql", statement: isSoft ? updateOf(table, marked, where) : deletion });
}
