import { type Entity, type Key, primaryKeyOf } from "../../model/entity.js";
import type { Expr, Statement } from "../../model/sql.js";
import { rowsOf } from "../../sql/known-values.js";
import { filterOf, type Givens, Untranslatable } from "../../sql/mongodb/expressions.js";
import { changesOf, sortOf, upsertOf } from "../../sql/mongodb/writes.js";
import { printExpr } from "../../sql/print.js";
import { asFindAndModify } from "../../sql/refusals/mongodb.js";
import { pinsPrimaryKey } from "../../sql/stores.js";
import { mapExpr } from "../../sql/walk.js";
import type { Native } from "./native.js";

/** Code that stands for a value. */
class Code {
  constructor(readonly text: string) {}
}

function textOf(expr: Expr): string {
  if (expr.kind === "literal") return JSON.stringify(expr.value);
  return printExpr(mapExpr(expr, (part) => (part.kind === "variable" ? { ...part, bare: true } : part)));
}

const AS_CODE: Givens = {
  value: (expr) => (expr.kind === "literal" ? expr.value : new Code(textOf(expr))),
  list: ([only, ...rest]) =>
    new Code(
      only?.kind === "variable" && rest.length === 0
        ? textOf(only)
        : `[${[only ?? [], rest].flat().map(textOf).join(", ")}]`,
    ),
};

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

function translated<Result>(translate: () => Result): Result | undefined {
  try {
    return translate();
  } catch (error) {
    if (error instanceof Untranslatable) return undefined;
    throw error;
  }
}

function createIndex(entity: Entity, { kind, columns, where, parts }: Key): string[] {
  const options = {
    unique: kind !== "index" || undefined,
    partialFilterExpression: where && translated(() => filterOf(where, AS_CODE)),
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

export const mongodb: Native = {
  schema: (change) => {
    const { entity } = change;
    if (change.kind === "table")
      return [`-- a new collection ${entity.name}, with ${primaryKeyOf(entity).join(", ")} as its _id`];
    if (change.kind === "column") {
      const { before, after } = change;
      if (before || !after?.default)
        return after && !before ? [`-- a new field of ${entity.name}: ${after.name}`] : undefined;
      return called(entity, "updateMany", {}, { $set: { [after.name]: AS_CODE.value(after.default) } });
    }
    const { before, after } = change;
    if (after && "kind" in after)
      return [...(before ? ["-- in place of the index that it has"] : []), ...createIndex(entity, after)];
    const validator = after && "condition" in after && translated(() => filterOf(after.condition, AS_CODE));
    return validator ? [`db.runCommand(${shown({ collMod: entity.name, validator })})`] : undefined;
  },
  request: (statement, entity) => translated(() => requestOf(statement, entity)),
  transaction: "session.withTransaction, which retries a write conflict",
};
