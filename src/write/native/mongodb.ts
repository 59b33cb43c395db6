import { named } from "../../model/design.js";
import { type CheckConstraint, type Entity, type Key, primaryKeyOf } from "../../model/entity.js";
import type { Statement } from "../../model/sql.js";
import { not } from "../../sql/build.js";
import { rowsOf } from "../../sql/known-values.js";
import { filterOf, translated } from "../../sql/mongodb/expressions.js";
import { partialFilterOf } from "../../sql/mongodb/partial-filter.js";
import { changesOf, sortOf, upsertOf } from "../../sql/mongodb/writes.js";
import { asFindAndModify } from "../../sql/refusals/mongodb.js";
import { pinsPrimaryKey } from "../../sql/stores.js";
import { constrainedColumns } from "../table-sql.js";
import { inWords } from "./in-words.js";
import { AS_CODE, Code } from "./mongodb-values.js";
import type { Native, SchemaChange } from "./native.js";

function shown(value: unknown): string {
  if (value instanceof Code) return value.text;
  if (Array.isArray(value)) return `[${value.map(shown).join(", ")}]`;
  if (value === null || typeof value !== "object") return JSON.stringify(value);
  const pairs = Object.entries(value).filter(([, each]) => each !== undefined);
  return `{${pairs.map(([name, each]) => `${/^[$\w]+$/.test(name) ? name : JSON.stringify(name)}: ${shown(each)}`).join(", ")}}`;
}

const LONGEST_CALL = 70;

/** On one line, or on one for each argument. */
function called({ name }: Entity, method: string, ...args: unknown[]): string[] {
  const collection = /^[a-z]\w*$/i.test(name) ? name : `getCollection(${JSON.stringify(name)})`;
  const texts = args.filter((arg) => arg !== undefined).map(shown);
  const whole = `db.${collection}.${method}(${texts.join(", ")})`;
  if (whole.length <= LONGEST_CALL) return [whole];
  return [`db.${collection}.${method}(`, ...texts.map((text, at) => text + (at < texts.length - 1 ? "," : ")"))];
}

function createIndex(entity: Entity, { kind, columns, where, parts }: Key): string[] {
  const options = {
    unique: kind !== "index" || undefined,
    partialFilterExpression: where && partialFilterOf(where, entity.columns),
    collation: parts && { locale: "en", strength: 2 },
  };
  return called(entity, "createIndex", Object.fromEntries(columns.map((name) => [name, 1])), options);
}

function requestOf(written: Statement, entity: Entity): string[] | undefined {
  if (written.kind === "select") return undefined;
  if (written.kind === "insert") {
    const [row] = rowsOf(written);
    const upsert = row && written.onConflict && upsertOf(written, row, entity, AS_CODE);
    return upsert && !Array.isArray(upsert.changes)
      ? called(entity, "updateOne", upsert.filter, upsert.changes, { upsert: true })
      : undefined;
  }
  const write = asFindAndModify(written, { entityOf: () => entity });
  const isOne = write.limit !== undefined || write.returning.length > 0 || pinsPrimaryKey(write.where, entity);
  const [filter, sort] = [filterOf(write.where, AS_CODE), sortOf(write.orderBy)];
  if (write.kind === "delete")
    return called(entity, isOne ? "findOneAndDelete" : "deleteMany", filter, sort && { sort });
  return called(
    entity,
    isOne ? "findOneAndUpdate" : "updateMany",
    filter,
    changesOf(write.set, entity, AS_CODE),
    sort && { sort },
  );
}

/** As in SQL, a check that is NULL passes. */
function validatorOf(check: CheckConstraint, { columns }: Entity): object {
  const isAlwaysKnown = constrainedColumns(check).every((name) => named(columns, name)?.notNull);
  return isAlwaysKnown ? filterOf(check.condition, AS_CODE) : { $nor: [filterOf(not(check.condition), AS_CODE)] };
}

function commandOf(change: Exclude<SchemaChange, { kind: "table" }>): string[] | undefined {
  const { entity } = change;
  if (change.kind === "column") {
    const { before, after } = change;
    if (before || !after?.default) return undefined;
    return called(entity, "updateMany", {}, { $set: { [after.name]: AS_CODE.value(after.default) } });
  }
  const { before, after } = change;
  if (after && "kind" in after)
    return [...(before ? ["-- in place of the index that it has"] : []), ...createIndex(entity, after)];
  if (!after || !("condition" in after)) return undefined;
  return [`db.runCommand(${shown({ collMod: entity.name, validator: validatorOf(after, entity) })})`];
}

export const mongodb: Native = {
  schema: (change) =>
    change.kind === "table"
      ? [`-- a new collection ${change.entity.name}, with ${primaryKeyOf(change.entity).join(", ")} as its _id`]
      : (translated(() => commandOf(change)) ?? inWords(change, "field")),
  request: (statement, entity) => translated(() => requestOf(statement, entity)),
  transaction: "session.withTransaction, which retries a write conflict",
};
