import { unique } from "../../../model/collections.js";
import type { Expr } from "../../../model/sql.js";
import { bare, binary, call, column, compact, literal } from "../../../sql/build.js";
import { selectFrom } from "../../../sql/compose.js";
import { andAll, conjuncts } from "../../../sql/walk.js";
import { nameKey } from "../../names.js";
import { clauseOf } from "../language/clause.js";
import { textsOf } from "../language/outline.js";
import { headOf, identifier, nounsOf, spaced } from "../language/phrases.js";
import type { FlowBuilder } from "./builder.js";
import { columnOf, isOfMany, tableOf } from "./objects.js";
import type { HeldRow, RowTarget } from "./row.js";
import type { KnownTable } from "./schema.js";
import { equalities, FOR_UPDATE } from "./statements.js";

const BY = /\b(?:by|with (?:the )?(?:same|this|that|given))\s+(.+?)(?=\s(?:with|for|from|in|exists?)\b|[(.]|$)/i;
const NATURAL_KEY = /\b(?:email|username|slug|phone|idempotency key|code|sku|(?:event|message|request) id)\b/;

/** The columns after "by". */
function keyColumns(table: KnownTable, text: string): string[] {
  const listed = BY.exec(text)?.[1];
  return (listed?.split(/\s+and\s+|,/i) ?? []).flatMap((phrase) => {
    const name = identifier(nounsOf(phrase).join(" "), "id");
    if (!table.column(name) && (name === "id" || nameKey(name) === `${nameKey(table.name)}id`)) return table.key;
    return table.column(name) ?? table.columnsIn(phrase)[0] ?? (table.open ? table.learn(name) : []);
  });
}

/** The columns that say among which rows one is looked for: "at the site", "for that room", "the member's". */
export function scopeOf(builder: FlowBuilder, table: KnownTable, text: string): string[] {
  const phrases = text.split(/\s(?:at|for|in|of|on|over|and)\s/i).slice(1);
  const owner = /^(.*)['’]s\s/.exec(headOf(text))?.[1] ?? "";
  const names = [owner, ...phrases.map(headOf)].flatMap((phrase) => {
    const noun = nounsOf(phrase).join("_");
    const reference = builder.tablesIn(phrase).map((parent) => table.referenceTo(parent));
    return reference.find(Boolean) ?? table.column(`${noun}_id`) ?? table.column(noun) ?? [];
  });
  return unique(names).filter((name) => name !== table.stateField && table.key.join() !== name);
}

export function valuesFor(builder: FlowBuilder, table: KnownTable, names: readonly string[]): Map<string, Expr> {
  return new Map(names.map((name) => [name, builder.valueFor(table, name)]));
}

/** A condition as the values that it looks rows up by, and the rest of it. */
export function keysOf(filter: Expr | undefined): { key: Map<string, Expr>; rest?: Expr } {
  const key = new Map<string, Expr>();
  const others = conjuncts(filter).filter((part) => {
    if (part.kind !== "binary" || part.op !== "=" || part.left.kind !== "column" || part.right.kind !== "variable")
      return true;
    key.set(part.left.name, part.right);
    return false;
  });
  return { key, rest: andAll(others) };
}

export function loadRow(builder: FlowBuilder, target: RowTarget, by = keyColumns(target.table, target.text)): HeldRow {
  const { table, text, ...narrowing } = target;
  const { key: stated, rest } = keysOf(narrowing.filter);
  const isSearch = (rest !== undefined || narrowing.orderBy !== undefined) && !builder.pathParameter(table);
  const names = isSearch ? [...by, ...scopeOf(builder, table, text)] : by;
  const key = new Map([...valuesFor(builder, table, names), ...stated]);
  const held = key.size > 0 || isSearch ? undefined : builder.rowOf(table);
  // An inserted row has no key of its own to be picked out by.
  const own = held?.key.size === 0 ? new Map([[table.key[0] ?? "id", held.keyValue()]]) : held?.key;
  const row = builder.hold(table, own ?? key);
  const lock = narrowing.lock ?? (/\bfor update\b|\block/i.test(text) ? FOR_UPDATE : undefined);
  row.load({ ...narrowing, filter: rest, lock });
  return row;
}

/** "Is the email taken?" is asked of the table that the flow goes on to add a row to. */
function tableFilledLater(builder: FlowBuilder): KnownTable | undefined {
  const clauses = textsOf(builder.flow.nodes).map(clauseOf);
  const adding = clauses.find((each) => each?.meaning === "insert" || each?.meaning === "save");
  return adding && tableOf(builder, adding.object, { stored: true, fresh: true });
}

/** The lookup that a question such as "is the email already registered?" needs. */
export function lookUp(builder: FlowBuilder, text: string): HeldRow | undefined {
  const object = text.replace(/\b(?:no|not|unique(?:ness)?|duplicate|already|existing)\b/gi, "").trim();
  const natural = NATURAL_KEY.exec(spaced(text))?.[0].replace(" ", "_");
  const owner = builder.tablesIn(object)[0] ?? builder.facts.schema.ownerOfColumnIn(object);
  const isOfKey = natural && NATURAL_KEY.test(spaced(headOf(object)));
  const table = owner ?? (isOfKey ? (builder.subject ?? tableFilledLater(builder)) : tableOf(builder, object));
  if (!table) return undefined;
  const own = natural && (table.open ? table.learn(natural) : table.column(natural));
  const parents = [...builder.tablesIn(text), ...builder.recent].flatMap((other) => table.referenceTo(other) ?? []);
  const keys = [keyColumns(table, text), table.columnsInCode(text), own ? [own] : unique(parents)];
  return loadRow(builder, { table, text }, keys.find(({ length }) => length > 0) ?? []);
}

/** "Load the order", "read the balance". */
export function read(builder: FlowBuilder, target: RowTarget): boolean {
  const { table, text: object } = target;
  const row = loadRow(builder, target);
  const name = columnOf(table, headOf(object));
  if (name) row.value(name);
  // "The unsent messages" are not the one row that the request names.
  return !row.byPrimaryKey || !isOfMany(table, object);
}

/** "Count the member's loans", "sum `amount` over the order's refunds". */
export function aggregate(builder: FlowBuilder, { table, text, filter, lock }: RowTarget, summed?: string): true {
  const names = [...keyColumns(table, text), ...scopeOf(builder, table, text)].filter((name) => name !== summed);
  const key = valuesFor(builder, table, names);
  const expr = summed ? call("coalesce", call("sum", column(summed)), literal(0)) : call("count");
  const alias = builder.bind(summed ? "total" : "count");
  const query = selectFrom(table.name, [], andAll([equalities(key), filter]));
  builder.emit({ kind: "sql", statement: compact({ ...query, items: [{ kind: "value", expr, alias }], lock }) });
  Object.assign(builder.latest, { count: bare(alias), found: () => binary(bare(alias), ">", literal(0)) });
  builder.scopes.set(table, key);
  return true;
}
