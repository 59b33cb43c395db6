import { randomBytes } from "node:crypto";
import type { Db, MongoClient } from "mongodb";
import type { Expr, Row } from "../../../model/sql.js";
import type { Table } from "../../../simulate/database/table.js";
import { column, literal } from "../../../sql/build.js";
import { isNotNull } from "../../../sql/compose.js";
import { fieldName, holds, Untranslatable } from "../../../sql/mongodb/expressions.js";
import { partialFilterOf } from "../../../sql/mongodb/partial-filter.js";
import { failureOf, ServerError } from "../failure.js";
import type { Host, Live, Tables } from "../live.js";
import { NotReplayable } from "../scratch/layout.js";
import { collectionOf, VALUES } from "./commands.js";
import { MongoSessions } from "./sessions.js";

const CONNECTING_MILLISECONDS = 10_000;
const STATEMENT_MILLISECONDS = 30_000;

/** The driver's words about a failed connection name the host, so only its cause's code is passed on. */
export async function connectMongo(url: string, limit = CONNECTING_MILLISECONDS): Promise<MongoClient> {
  const { MongoClient } = await import("mongodb");
  try {
    const timeouts = {
      serverSelectionTimeoutMS: limit,
      connectTimeoutMS: limit,
      socketTimeoutMS: STATEMENT_MILLISECONDS,
    };
    return await new MongoClient(url, { ...timeouts, readPreference: "primary" }).connect();
  } catch (error) {
    const { code, message } = error as { code?: unknown; message: string };
    if (code === 18) throw new ServerError("the login was refused");
    throw failureOf({ code: /\bE[A-Z_]{4,}\b/.exec(message)?.[0] }, url, "connecting");
  }
}

/** NOT NULL, listed values and CHECK, as a validator. As in SQL, a check that is NULL passes. */
function validatorOf(table: Table): object {
  const { columns, checks } = table.entity;
  const lists = columns.flatMap(({ name, allowed }): Expr[] =>
    allowed?.length ? [{ kind: "in", operand: column(name), list: allowed.map(literal), negated: false }] : [],
  );
  const fails = [...lists, ...checks.map(({ condition }) => condition)].map((operand) =>
    holds({ kind: "unary", op: "not", operand }, VALUES),
  );
  const required = columns
    .filter(({ name }) => table.requires(name))
    .map(({ name }) => holds(isNotNull(column(name)), VALUES));
  return { $expr: { $and: [...required, { $not: [{ $or: fails }] }] } };
}

async function create(db: Db, table: Table, rows: readonly Row[]): Promise<void> {
  const { entity, schema } = table;
  if (
    entity.triggers ||
    table.rivalries.length > 0 ||
    schema.keysFrom(table).length > 0 ||
    entity.columns.some(({ computed }) => computed)
  )
    throw new NotReplayable(`${table.name} has a foreign key, a trigger or a generated column, which MongoDB has not`);
  const collection = await db.createCollection(collectionOf(db, table).collectionName, {
    validator: validatorOf(table),
  });
  for (const index of table.indexes.filter(({ key }) => key.columns.join() !== "_id")) {
    const { kind, columns, where, parts } = index.key;
    if (parts) throw new NotReplayable(`${table.name} has an index on an expression`);
    await collection.createIndex(new Map(columns.map((name) => [fieldName(name), 1])), {
      name: `index ${table.indexes.indexOf(index)}`,
      unique: kind !== "index",
      // Times and ids are stored here as the model has them, so the columns' own types say nothing.
      ...(where && { partialFilterExpression: partialFilterOf(where, []) }),
    });
  }
  if (rows.length > 0) await collection.insertMany(rows.map((row) => ({ ...row })));
}

/** A replica set, on which scratch databases come and go. */
export class MongoHost implements Host {
  #leave: (() => Promise<void>) | undefined;
  #closed = false;

  constructor(private readonly url: string) {}

  async withTables<Result>({ layoutIn, rowsOf }: Tables, work: (live: Live) => Promise<Result>): Promise<Result> {
    const name = `logic_audit_${randomBytes(8).toString("hex")}`;
    const layout = layoutIn(name);
    const client = await connectMongo(this.url);
    const db = client.db(name);
    const sessions = new MongoSessions(layout, client, db, rowsOf);
    let leaving: Promise<void> | undefined;
    let making: Promise<unknown> = Promise.resolve();
    const drop = async (): Promise<void> => {
      await Promise.allSettled([making, sessions.close()]);
      await db
        .dropDatabase()
        .catch((error: unknown) => {
          throw new ServerError(`the scratch database ${name} could not be dropped: ${this.#explained(error).message}`);
        })
        .finally(() => client.close());
    };
    this.#leave = () => (leaving ??= drop());
    try {
      if (!(await db.command({ hello: 1 })).setName)
        throw new ServerError("it is no replica set, and so has no transactions");
      for (const table of layout.tables.values()) {
        if (this.#closed) throw new ServerError("it was interrupted");
        making = create(db, table, rowsOf(table.name));
        await making;
      }
      return await work(sessions);
    } catch (error) {
      throw this.#explained(error);
    } finally {
      await this.#leave();
    }
  }

  async close(): Promise<void> {
    this.#closed = true;
    await this.#leave?.();
  }

  /** What the server answered skips one finding. Any other failure of the driver ends the run. */
  #explained(thrown: unknown): Error {
    const error = thrown as Error & { codeName?: string };
    if (error instanceof Untranslatable) return new NotReplayable(error.message);
    if (!error.name.startsWith("Mongo")) return error;
    if (error.name !== "MongoServerError") return new ServerError("the connection was lost");
    if (error.codeName === "Unauthorized") return new ServerError("its user may not make a database");
    return failureOf({ code: `MONGO_${error.codeName}`, message: error.message }, this.url, "querying");
  }
}
