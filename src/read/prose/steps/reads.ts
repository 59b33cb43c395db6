import { unique } from "../../../model/collections.js";
import type { Expr } from "../../../model/sql.js";
import { bare, binary, call, column, compact, literal } from "../../../sql/build.js";
import { andAll, conjuncts } from "../../../sql/walk.js";
import { nameKey } from "../../names.js";
import { clauseOf } from "../language/clause.js";
import { headOf, identifier, nounsOf, spaced } from "../language/phrases.js";
import { textsOf } from "../outline.js";
import type { Table } from "../schema.js";
import { equalities, FOR_UPDATE, selectFrom } from "../statements.js";
import { columnOf } from "./fields.js";
import { isOfMany, subjectOf, tableOf } from "./objects.js";
import type { Reading } from "./reading.js";
import { keyParameter, type Narrowing, pathParameterOf, Row, rowOf } from "./row.js";

const NATURAL_KEY =
  /\b(e-?mail|user ?name|slug|phone|idempotency key|code|url|name|sku|(?:event|message|transaction|request) id)\b/;
const LOCKING = /\bfor[ _](?:no key )?update\b|\block/i;

/** The value that a column is looked up by: the key of a row in hand that it points at, or a parameter. */
export function valueFor(reading: Reading, table: Table, name: string): Expr {
  const parent = reading.recent.find((other) => table.referenceTo(other) === name);
  if (parent) return rowOf(reading, parent).keyValue();
  const owner = reading.table(table.entity.references.find(({ columns }) => columns.join() === name)?.parent ?? "");
  return owner && pathParameterOf(reading, owner)
    ? keyParameter(reading, owner, "id")
    : keyParameter(reading, table, name);
}

/** The columns that pick a row out: those after "by", or else a natural key that the text names. */
function keyColumns(reading: Reading, table: Table, text: string, natural: boolean): string[] {
  const listed =
    /\b(?:by|where|with (?:the )?(?:same|this|that|given))\s+(.+?)(?=\s(?:with|for|from|in|using|exists?)\b|[(.]|$)/i.exec(
      text,
    )?.[1];
  const named = (listed?.split(/\s+and\s+|,/i) ?? []).flatMap((phrase) => {
    const name = identifier(nounsOf(phrase.split("=")[0] ?? "").join(" "), "id");
    if (!table.column(name) && (name === "id" || nameKey(name) === `${nameKey(table.name)}id`)) return table.key;
    return (
      table.column(name) ??
      table.columnsIn(phrase)[0] ??
      (table.open && name.split("_").length < 4 ? table.learn(name) : [])
    );
  });
  if (named.length > 0 || !natural) return named;
  const coded = table.open ? [] : table.columnsInCode(text);
  if (coded.length > 0) return coded;
  const parents = [...reading.tablesIn(text), ...reading.recent].flatMap((other) => table.referenceTo(other) ?? []);
  const word = NATURAL_KEY.exec(spaced(text))?.[1]?.replace("-", "").replace("user name", "username").replace(" ", "_");
  const own = word && (table.column(word) ?? (table.open ? table.learn(word) : undefined));
  return own ? [own] : unique(parents);
}

/** The columns that say among which rows one is looked for: "at the site", "for that room". */
export function scopeOf(reading: Reading, table: Table, text: string): string[] {
  const phrases = text
    .split(/\s(?:at|for|in|of|on|over|from|and|belonging to)\s/i)
    .slice(1)
    .map(headOf);
  const owner = /^(.*)['’]s\s/.exec(headOf(text))?.[1] ?? "";
  return unique(
    [owner, ...phrases].flatMap((phrase) => {
      const noun = nounsOf(phrase).join("_");
      const parent = reading.tablesIn(phrase).find((other) => other !== table);
      const name = (parent && table.referenceTo(parent)) ?? table.column(`${noun}_id`) ?? table.column(noun);
      return name && name !== table.stateField && !table.key.includes(name) ? name : [];
    }),
  );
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

interface Lookup {
  /** A natural key that the text names picks the row out, also without "by". */
  readonly natural?: boolean;
  readonly narrowing?: Narrowing;
}

export function loadRow(
  reading: Reading,
  table: Table,
  text: string,
  { natural = false, narrowing = {} }: Lookup = {},
): Row {
  const { key, rest } = keysOf(narrowing.filter);
  const isSearch = (rest !== undefined || narrowing.orderBy !== undefined) && !pathParameterOf(reading, table);
  const names = [...keyColumns(reading, table, text, natural), ...(isSearch ? scopeOf(reading, table, text) : [])];
  for (const name of names) if (!key.has(name)) key.set(name, valueFor(reading, table, name));
  const held = reading.focus.rows.get(table);
  // An inserted row has no key of its own to be picked out by.
  if (key.size === 0 && held?.key.size === 0 && !isSearch) key.set(table.key[0] ?? "id", held.keyValue());
  const row = new Row(reading, table, key.size > 0 || isSearch ? key : rowOf(reading, table).key);
  row.load({ ...narrowing, filter: rest, lock: narrowing.lock ?? (LOCKING.test(text) ? FOR_UPDATE : undefined) });
  return row;
}

/** "Is the email taken?" is asked of the table that the flow goes on to add a row to. */
function tableFilledLater(reading: Reading): Table | undefined {
  const clause = textsOf(reading.flow.nodes)
    .map(clauseOf)
    .find((each) => each?.meaning === "insert" || each?.meaning === "save");
  return clause && tableOf(reading, clause.object, { stored: true, fresh: true });
}

/** The lookup that a question such as "is the email already registered?" needs. */
export function lookUp(reading: Reading, text: string, hint = ""): Row | undefined {
  const isAboutKey = NATURAL_KEY.test(spaced(text));
  const object = text
    .replace(/\b(?:no|not|unique(?:ness)?|duplicate|already|existing|for|if|whether|that)\b/gi, "")
    .trim();
  const known = reading.tablesIn(object)[0] ?? reading.setting.schema.ownerOfColumnIn(object);
  const table =
    known ??
    (isAboutKey && !/\btable\b/.test(text) && NATURAL_KEY.test(spaced(headOf(object)))
      ? (reading.tablesIn(hint)[0] ?? subjectOf(reading) ?? tableFilledLater(reading))
      : tableOf(reading, object, { hint }));
  return table && loadRow(reading, table, text, { natural: true });
}

/** "Load the order", "read the balance". */
export function read(reading: Reading, table: Table, object: string, narrowing?: Narrowing): boolean {
  const row = loadRow(reading, table, object, { narrowing });
  const name = columnOf(table, headOf(object));
  if (name) row.value(name);
  // "The unsent messages" are not the one row that the request names.
  return !row.byPrimaryKey || !isOfMany(table, object);
}

/** "Count the member's loans", "sum `amount` over the order's refunds". */
export function aggregate(
  reading: Reading,
  table: Table,
  object: string,
  { filter, lock }: Narrowing = {},
  summed?: string,
): true {
  const names = [...keyColumns(reading, table, object, false), ...scopeOf(reading, table, object)].filter(
    (name) => name !== summed,
  );
  const key = new Map(names.map((name) => [name, valueFor(reading, table, name)]));
  const expr = summed ? call("coalesce", call("sum", column(summed)), literal(0)) : call("count");
  const alias = reading.bind(summed ? "total" : "count");
  const query = selectFrom(table, [{ kind: "value", expr, alias }], andAll([equalities(key), filter]));
  reading.emit({ kind: "sql", statement: compact({ ...query, lock }) });
  Object.assign(reading.focus, { count: bare(alias), found: () => binary(bare(alias), ">", literal(0)) });
  reading.scopes.set(table, key);
  return true;
}
