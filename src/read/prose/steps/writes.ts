import type { Assignment, Expr, Insert } from "../../../model/sql.js";
import { compact, literal } from "../../../sql/build.js";
import { deleteFrom, insertInto, isIn, updateOf } from "../../../sql/compose.js";
import { andAll, conjuncts, mapExpr } from "../../../sql/walk.js";
import { wordsOf } from "../../names.js";
import { headOf, nounsOf, spaced } from "../language/phrases.js";
import { WORDS } from "../language/vocabulary.js";
import type { FlowBuilder } from "./builder.js";
import { columnOf, isOfMany } from "./objects.js";
import { keysOf, scopeOf, valuesFor } from "./reads.js";
import type { HeldRow, RowTarget } from "./row.js";
import type { KnownTable } from "./schema.js";
import { equalities, NO_ROW } from "./statements.js";
import { assignmentsIn, marking } from "./values.js";

/** Where no schema lists a table's keys, a sentence may give one. Otherwise it is open whether there is one. */
function noteUniqueness(builder: FlowBuilder, table: KnownTable, columns: readonly string[]): void {
  const said = builder.facts.onUniqueness.find(({ text }) =>
    columns.every((name) => spaced(text).includes(spaced(name).replace(/ id$/, ""))),
  );
  const { span } = said ?? builder.at;
  const entity = { name: table.name, span, keys: [{ kind: "unique", span, columns }], inferred: true } as const;
  const what = `${table.name}(${columns.join(", ")})`;
  if (said && !/\b(?:no|not|without)\b/i.test(said.text)) builder.keys.push(entity);
  else if (!said && table.entity.inferred) {
    const name = wordsOf(`unique ${what}`).join("_");
    const sentences = { ifYes: `There is a unique index on ${what}.`, ifNo: `There is no unique index on ${what}.` };
    const yes = [{ rank: "loose", entities: [entity] }] as const;
    builder.silences.set(name, { name, span, ask: `Is there a unique index on ${what}?`, ...sentences, yes });
  }
}

/** The lookup that came before an insert, to see whether the row is there already. */
function lookedFor({ rows }: FlowBuilder, table: KnownTable): HeldRow | undefined {
  const row = rows.get(table);
  return row?.loaded && !row.updated && (row.sought || !row.byPrimaryKey) ? row : undefined;
}

/** Emits an insert, which takes the place of the row that a lookup did not find. */
export function emitInsert(builder: FlowBuilder, table: KnownTable, written: Insert): true {
  const earlier = lookedFor(builder, table);
  earlier?.expectAbsent();
  const target = [...(earlier?.key.keys() ?? [])].filter((name) => written.columns.includes(name));
  if (!written.onConflict && table.open && target.length > 0) noteUniqueness(builder, table, target);
  builder.hold(table, new Map()).comesFrom(written);
  if (written.onConflict && !written.onConflict.set) {
    builder.countRows(true);
    builder.latest.found = () => NO_ROW;
  }
  return true;
}

export function insert(builder: FlowBuilder, { table, text, onConflict, filter }: RowTarget): boolean {
  const { columns, references } = table.entity;
  const values = new Map(lookedFor(builder, table)?.key ?? builder.scopes.get(table));
  const required = columns.filter(({ name, notNull }) => notNull && references.some((to) => to.columns[0] === name));
  const held = builder.recent.flatMap((other) => table.referenceTo(other) ?? []);
  // A key that is generated never clashes.
  const clashing = onConflict?.target.length === 0 ? table.key.filter((name) => name !== "id") : onConflict?.target;
  for (const name of [...held, ...required.map(({ name }) => name), ...table.columnsInCode(text), ...(clashing ?? [])])
    if (!values.has(name)) values.set(name, builder.valueFor(table, name));
  for (const item of assignmentsIn(builder, table, text)) values.set(item.column, item.value);
  const row = [...values].map(([name, value]) => ({ column: name, value }));
  return !filter && emitInsert(builder, table, compact({ ...insertInto(table.name, row), onConflict }));
}

/** The row that a write is about, and the rest of its condition. With none in hand, an equality on a key says which. */
function rowMeeting(builder: FlowBuilder, table: KnownTable, filter: Expr | undefined): [HeldRow, Expr | undefined] {
  const { key, rest } = keysOf(filter);
  const picks = [...table.key, ...table.entity.keys.flatMap(({ columns }) => columns)].some((name) => key.has(name));
  return picks && !builder.rows.has(table) ? [builder.hold(table, key), rest] : [builder.rowOf(table), filter];
}

/** The rows of "all holds of the cart that have expired", which no key picks out. */
function allRowsMeeting(builder: FlowBuilder, table: KnownTable, text: string, filter?: Expr): Expr | undefined {
  return andAll([equalities(valuesFor(builder, table, scopeOf(builder, table, text))), filter]);
}

/** Changes to other columns of a row, told one after the other, are one statement. */
function withEarlierChanges(builder: FlowBuilder, row: HeldRow, set: readonly Assignment[]): readonly Assignment[] {
  const { step, statement } = row.updated ?? {};
  if (!step || !statement || builder.emitted.at(-1) !== step) return set;
  const isPlain = conjuncts(statement.where).length === conjuncts(row.where).length;
  const isOverlap = statement.set.some((earlier) => set.some((item) => item.column === earlier.column));
  if (!isPlain || isOverlap || !(row.loaded || step.span === builder.at.span)) return set;
  builder.revise(step, []);
  return [...statement.set, ...set];
}

/** "Update the name" stores what the request brings. A new state or quantity has to be given. */
function valueLeftOpen(builder: FlowBuilder, table: KnownTable, text: string): Assignment[] {
  const last = nounsOf(headOf(text)).at(-1) ?? "";
  const name =
    columnOf(table, headOf(text)) ?? (table.open && WORDS.attribute.test(last) ? table.learn(last) : undefined);
  const isPlain = name && name !== table.stateField && !table.holdsNumber(name);
  return isPlain ? [{ column: name, value: builder.parameter(name) }] : [];
}

/** False when the text does not say what is changed, or in which rows. */
export function update(builder: FlowBuilder, { table, text, filter }: RowTarget, given?: Assignment[]): boolean {
  const told = given ?? assignmentsIn(builder, table, text);
  const set = told.length > 0 ? told : valueLeftOpen(builder, table, text);
  if (set.length === 0) return false;
  const sources = table.statesIn(/\bfrom\s+(.+?)\s+to\b/i.exec(text)?.[1] ?? "");
  const condition = andAll([filter, sources.length > 0 ? isIn(table.stateField, sources) : undefined]);
  if (isOfMany(table, text)) {
    const where = allRowsMeeting(builder, table, text, condition);
    return !!where && !!builder.emit({ kind: "sql", statement: updateOf(table.name, set, where) });
  }
  const [row, stated] = rowMeeting(builder, table, condition);
  const statement = updateOf(table.name, withEarlierChanges(builder, row, set), andAll([row.where, stated]));
  row.updated = { statement, step: builder.emitFallible({ kind: "sql", statement }, "update") };
  if (stated) builder.countRows(true);
  return true;
}

/** "Save" writes back the values as the request holds them, so a change before it was made in memory. */
function writeBack(builder: FlowBuilder, row: HeldRow, filter: Expr | undefined): true {
  if (!row.loaded || !row.updated) return true;
  const { step, statement } = row.updated;
  const asRead = (expr: Expr): Expr => (expr.kind === "column" ? row.value(expr.name) : expr);
  const set = statement.set.map((item) => ({ ...item, value: mapExpr(item.value, asRead) }));
  builder.revise(step, [{ kind: "sql", statement: { ...statement, set, where: andAll([statement.where, filter]) } }]);
  if (filter) builder.countRows(true);
  return true;
}

/** An insert or an update, by what the flow has done with that table and whether its path names the row. */
export function save(builder: FlowBuilder, target: RowTarget): boolean {
  const { table, text, filter, onConflict } = target;
  const row = builder.rows.get(table);
  const given = assignmentsIn(builder, table, text);
  if (row && given.length === 0 && (row.updated || row.inserted)) return writeBack(builder, row, filter);
  const [start] = table.entity.lifecycles[0]?.initial ?? [];
  const state = given.find((item) => item.column === table.stateField)?.value;
  const isLater = start !== undefined && state?.kind === "literal" && state.value !== start;
  const exists = row?.byPrimaryKey || row?.inserted || builder.pathParameter(table) || isLater || filter;
  return (exists && !onConflict ? update : insert)(builder, target);
}

export function remove(builder: FlowBuilder, { table, text, filter }: RowTarget): boolean {
  const emptied = table.endsIn(nounsOf(headOf(text)).at(-1)) ? undefined : columnOf(table, headOf(text));
  // "Clear its `owner_id`" leaves the row.
  if (emptied) return update(builder, { table, text, filter }, [{ column: emptied, value: literal(null) }]);
  const [row, rest] = isOfMany(table, text) ? [] : rowMeeting(builder, table, filter);
  const where = row ? andAll([row.where, rest]) : allRowsMeeting(builder, table, text, filter);
  if (!where) return false;
  const mark = table.entity.softDelete ?? table.column("deleted_at");
  const isSoft = mark !== undefined && !/\b(?:hard|permanent)/i.test(builder.at.prose ?? "");
  const note = { span: builder.at.span, text: `Deleting from ${table.name} is read as setting ${mark}.` };
  if (isSoft) builder.assumptions.push(note);
  const statement = isSoft ? updateOf(table.name, [marking(mark)], where) : deleteFrom(table.name, where);
  return !!builder.emit({ kind: "sql", statement });
}
