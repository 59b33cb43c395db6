/** A statement as calls of the driver. The server finds and changes the documents; the model works out what is selected. */
import type { ClientSession, Collection, Db, Document } from "mongodb";
import type { Delete, Insert, Row, Select, SelectItem, Statement, Update } from "../../../model/sql.js";
import { Committed, RowList } from "../../../simulate/database/snapshot.js";
import { compileStatement } from "../../../simulate/database/statements/statement.js";
import { inKeyOrder, NO_REQUEST, type Table } from "../../../simulate/database/table.js";
import { literal } from "../../../sql/build.js";
import { selectFrom } from "../../../sql/compose.js";
import { rowsOf, withProposed } from "../../../sql/known-values.js";
import { fieldName, filterOf, type Givens, Untranslatable } from "../../../sql/mongodb/expressions.js";
import { changesOf, documentOf, sortOf, upsertOf } from "../../../sql/mongodb/writes.js";
import { asFindAndModify } from "../../../sql/refusals/mongodb.js";
import { tablesNamed } from "../../../sql/triggered.js";
import { statementsIn } from "../../../sql/walk.js";
import type { Reply } from "../live.js";
import type { Layout } from "../scratch/layout.js";

interface MongoContext {
  readonly db: Db;
  readonly layout: Layout;
  readonly options: { readonly session?: ClientSession; readonly comment?: string };
  serial(table: Table): number;
}

type Answer = Omit<Extract<Reply, { status: "done" }>, "status">;

/** For a statement whose values have been worked out. */
export const VALUES: Givens = {
  value: (expr) => {
    if (expr.kind === "unary" && expr.operand.kind === "literal") return -Number(expr.operand.value);
    if (expr.kind !== "literal") throw new Untranslatable("a value is not known before it is sent");
    return expr.value;
  },
  list: (items) => items.map(VALUES.value),
};

export function collectionOf(db: Db, { position }: Table): Collection {
  return db.collection(`table ${position}`);
}

/** The server meets the documents in the order of their keys, as the model does. */
function inOrder({ identity }: Table): { hint?: Document } {
  return identity ? { hint: Object.fromEntries(identity.columns.map((name) => [name, 1])) } : {};
}

export function rowOf(table: Table, document: Document): Row {
  return Object.fromEntries(table.columnNames.map((name) => [name, document[name] ?? null]));
}

function evaluated({ schema }: Layout, query: Select, found: ReadonlyMap<Table, readonly Document[]>): readonly Row[] {
  const data = [...found].map(([table, documents]) => {
    const versions = documents.map((document, at) => table.version(String(at), rowOf(table, document)));
    return new RowList(table, versions.sort(inKeyOrder));
  });
  return compileStatement(query, schema, {}).query?.(new Committed(schema.names, data), NO_REQUEST).rows ?? [];
}

function returned(
  layout: Layout,
  table: Table,
  items: readonly SelectItem[],
  documents: readonly (Document | null)[],
  alias?: string,
): Answer {
  const found = documents.filter((document) => document !== null);
  const query: Select = { ...selectFrom(table.name, []), items, from: [{ from: table.name, alias, join: "inner" }] };
  return { rows: items.length > 0 ? evaluated(layout, query, new Map([[table, found]])) : [], count: found.length };
}

async function select({ db, layout, options }: MongoContext, query: Select): Promise<Answer> {
  const isPlain = query.from.length === 1 && statementsIn(query).length === 1;
  const found = new Map<Table, Document[]>();
  for (const table of tablesNamed(query).map((name) => layout.schema.table(name)))
    found.set(
      table,
      await collectionOf(db, table)
        .find(isPlain ? filterOf(query.where, VALUES) : {}, options)
        .toArray(),
    );
  const rows = evaluated(layout, isPlain ? { ...query, where: undefined } : query, found);
  return { rows, count: rows.length };
}

async function insertRow(
  context: MongoContext,
  insert: Insert,
  table: Table,
  given: ReturnType<typeof rowsOf>[0],
): Promise<Document | null> {
  const { db, layout, options } = context;
  const collection = collectionOf(db, table);
  const absent = table.entity.columns.filter(({ name }) => !insert.columns.includes(name));
  const row = [
    ...given,
    ...absent.map(({ name, serial }) => ({ column: name, value: literal(serial ? context.serial(table) : null) })),
  ];
  if (!insert.onConflict) {
    await collection.insertOne({ ...documentOf(row, VALUES) }, options);
    return documentOf(row, VALUES);
  }
  const { filter, changes } = upsertOf(insert, row, table.entity, VALUES);
  const { set, where } = insert.onConflict;
  if (where && insert.returning.length > 0)
    throw new Untranslatable("a conditional upsert with RETURNING is not sent to MongoDB");
  const returnDocument = where ? "before" : "after";
  const { value, lastErrorObject } = await collection.findOneAndUpdate(filter, changes, {
    ...options,
    ...inOrder(table),
    upsert: true,
    returnDocument,
    includeResultMetadata: true,
  });
  if (!lastErrorObject?.updatedExisting) return documentOf(row, VALUES);
  const test = where &&
    value && {
      ...selectFrom(table.name, [literal(1)], withProposed(where, row)),
      from: [{ from: table.name, alias: insert.alias, join: "inner" as const }],
    };
  return set && (!test || evaluated(layout, test, new Map([[table, [value]]])).length > 0) ? value : null;
}

async function insert(context: MongoContext, statement: Insert, done: readonly string[] | undefined): Promise<Answer> {
  const table = context.layout.schema.table(statement.table);
  const all = rowsOf(statement);
  const documents: (Document | null)[] = [];
  for (const row of done ? all.slice(done.length, done.length + 1) : all)
    documents.push(await insertRow(context, statement, table, row));
  const rest = done && done.length + 1 < all.length ? [...done, String(done.length)] : undefined;
  return { ...returned(context.layout, table, statement.returning, documents, statement.alias), rest };
}

/** With `done` it changes only the next document, as the server does between the pauses of an updateMany. */
async function change(
  { db, layout, options }: MongoContext,
  write: Update | Delete,
  done: readonly string[] | undefined,
): Promise<Answer> {
  const table = layout.schema.table(write.table);
  const [collection, ordered] = [collectionOf(db, table), { ...options, ...inOrder(table) }];
  let filter = filterOf(write.where, VALUES);
  const changes = write.kind === "update" ? changesOf(write.set, table.entity, VALUES) : undefined;
  if (write.limit || write.returning.length > 0) {
    const one = { ...ordered, sort: sortOf(write.orderBy) };
    const document = await (changes
      ? collection.findOneAndUpdate(filter, changes, { ...one, returnDocument: "after" })
      : collection.findOneAndDelete(filter, one));
    return returned(layout, table, write.returning, [document], write.alias);
  }
  let rest: readonly string[] | undefined;
  if (done) {
    const [next, another] = (await collection.find(filter, ordered).toArray()).filter(
      ({ _id }) => !done.includes(String(_id)),
    );
    if (!next) return { rows: [], count: 0 };
    [filter, rest] = [{ $and: [{ _id: next._id }, filter] }, another && [...done, String(next._id)]];
  }
  const count = changes
    ? (await collection.updateMany(filter, changes, ordered)).matchedCount
    : (await collection.deleteMany(filter, ordered)).deletedCount;
  return { rows: [], count, rest };
}

export function perform(
  context: MongoContext,
  statement: Statement,
  done: readonly string[] | undefined,
): Promise<Answer> {
  const entityOf = (name: string): Table["entity"] => context.layout.schema.table(name).entity;
  if (statementsIn(statement).some((part) => part.kind === "select" && part.lock))
    throw new Untranslatable("MongoDB has no locking read");
  if (statement.kind === "select") return select(context, statement);
  const write = statement.kind === "insert" ? statement : asFindAndModify(statement, { entityOf });
  if (statementsIn(write).length > 1 || (write.kind !== "insert" && write.from.length > 0))
    throw new Untranslatable("MongoDB cannot look at other documents in a write");
  for (const { name } of entityOf(write.table).columns) fieldName(name);
  return write.kind === "insert" ? insert(context, write, done) : change(context, write, done);
}
