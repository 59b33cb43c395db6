import { type Entity, primaryKeyOf } from "../../model/entity.js";
import type { Expr, Select, Statement } from "../../model/sql.js";
import { expressionsOfStep, isOutwardStep, type Step, statementOf } from "../../model/steps.js";
import { printExpr } from "../print/index.js";
import { givenValueOf, leadingTable, pinsPrimaryKey, secondaryLookup, sentBy } from "../stores.js";
import { itemsOf, rowUpdateOf, statementsIn, variablesIn } from "../walk.js";
import { noLocks, refusedControl, relationalParts } from "./documents.js";
import { type EngineLimits, type EngineRefusal, isWhole, type Position, type RefusalTest } from "./refusal.js";

const MARKER = "Put a second item whose key is that value, in one TransactWriteItems with the first";

const join: RefusalTest = (statement, { isNested }) => {
  const isAlone = statementsIn(statement).length === 1;
  if (statement.kind === "select") {
    const joins = statement.from.length > 1 || (statement.from.length === 1 && !isAlone);
    return joins
      ? { cause: "join", reason: "has no join or subquery", remedy: "Read each table by itself" }
      : undefined;
  }
  if (isAlone && !isNested && (statement.kind === "insert" || statement.from.length === 0)) return undefined;
  return {
    cause: "write-reads",
    reason: "cannot look at other items in a write",
    remedy: "Test the other item with a ConditionCheck in one TransactWriteItems",
    outline: "BEGIN\nrequire EXISTS (SELECT 1 FROM other WHERE key = :key AND ...)\n...\nCOMMIT",
  };
};

const wholeKey: RefusalTest = (write, { entityOf }) => {
  const entity = write.kind === "select" ? undefined : entityOf(write.table);
  const key = entity ? primaryKeyOf(entity) : [];
  if (write.kind === "select" || !entity || key.length === 0) return undefined;
  const listed = `(${key.join(", ")})`;
  if (write.kind === "insert") {
    const target = write.onConflict?.target ?? [];
    if (target.length === 0 || !isWhole(entity) || target.toSorted().join() === key.toSorted().join()) return undefined;
    return {
      cause: "conflict-target",
      reason: `finds a conflict only on the key of ${entity.name} ${listed}`,
      remedy: MARKER,
    };
  }
  if (pinsPrimaryKey(write.where, entity)) return undefined;
  return {
    cause: "whole-key",
    reason: `writes one item, which it must be given by its whole key ${listed}`,
    remedy: "Find the items first, and write each by its key, with the rest as its ConditionExpression",
    outline: `for SELECT ${key.join(", ")} FROM ${entity.name} WHERE ...:\n  ${write.kind.toUpperCase()} ... WHERE ${key.map((name) => `${name} = :${name}`).join(" AND ")} AND ...`,
  };
};

const changedKey: RefusalTest = (write, { entityOf }) => {
  const entity = write.kind === "update" ? entityOf(write.table) : undefined;
  const key = entity && rowUpdateOf(write)?.set?.find(({ column }) => primaryKeyOf(entity).includes(column));
  const remedy = "Delete the item and put a new one, in one TransactWriteItems";
  return key && { cause: "changed-key", reason: `cannot change ${key.column}, which is part of the key`, remedy };
};

/** Where no index is declared, the same query may be a consistent Scan. */
const consistentIndex: RefusalTest = (query, { entityOf }) => {
  const entity = query.kind === "select" && query.consistent ? entityOf(leadingTable(query) ?? "") : undefined;
  if (query.kind !== "select" || !entity) return undefined;
  const lookup = secondaryLookup(query, entity);
  if (!entity.keys.some(({ kind, columns: [first = ""] }) => kind === "index" && lookup.includes(first)))
    return undefined;
  const remedy = "Read the item again by its key, or put what matters into the condition of the write";
  return { cause: "consistent-index", reason: "has no consistent read of a global secondary index", remedy };
};

/** Equal for two statements that are sure to be about one item. */
function itemOf(statement: Statement, { entityOf }: Position): string | undefined {
  const entity = entityOf(leadingTable(statement) ?? "");
  const givenFor = (name: string): Expr | undefined =>
    statement.kind === "insert"
      ? statement.values[0]?.[statement.columns.indexOf(name)]
      : givenValueOf(statement.where, name);
  const values = entity ? primaryKeyOf(entity).map(givenFor) : [];
  const texts = values.flatMap((value) => (value && value.kind !== "call" ? printExpr(value) : []));
  return texts.length > 0 && texts.length === values.length ? `${entity?.name} ${texts}` : undefined;
}

/** It answers only yes or no, which is all that a ConditionCheck tells. */
function isConditionCheck(step: Step, query: Select): boolean {
  return statementOf(step)
    ? itemsOf(query).every((item) => item.kind === "value" && item.expr.kind === "literal")
    : true;
}

function refusedInTransaction(step: Step, position: Position): EngineRefusal | undefined {
  const { transaction, entityOf } = position;
  const before = transaction.slice(0, transaction.indexOf(step));
  const writes = (each: Step): boolean => sentBy(each).some(({ kind }) => kind !== "select");
  if (isOutwardStep(step)) {
    const testsRows = (each: Step): boolean => expressionsOfStep(each).flatMap(variablesIn).includes("rows");
    if (!before.some((each, at) => testsRows(each) && before.slice(0, at).some(writes))) return undefined;
    const remedy = "Claim the item with a conditional write first, and undo that where the rest fails";
    return {
      cause: "open-transaction",
      reason: "tests a transaction's conditions only at COMMIT, and holds nothing open before",
      remedy,
    };
  }
  for (const statement of sentBy(step)) {
    const entity = entityOf(leadingTable(statement) ?? "");
    const isKeyed =
      statement.kind !== "select" ||
      !entity ||
      primaryKeyOf(entity).length === 0 ||
      pinsPrimaryKey(statement.where, entity);
    if (!isKeyed) {
      const remedy = "Read before BEGIN, and keep what must hold in one item that the transaction tests";
      return {
        cause: "query-in-transaction",
        reason: "takes an item into a transaction only by its whole key",
        remedy,
      };
    }
    if (statement.kind === "select" && transaction.some(writes) && !isConditionCheck(step, statement)) {
      const remedy = "Read before BEGIN, and put what must still hold into the conditions of the writes";
      return {
        cause: "read-in-transaction",
        reason: "has transactions that write and transactions that read, and none that does both",
        remedy,
      };
    }
    if (statement.kind !== "select" && statement.returning.length > 0 && rowUpdateOf(statement)?.set) {
      const remedy = "Read the item first, and write on condition that it is unchanged";
      return { cause: "returning", reason: "returns no values from a transaction", remedy };
    }
    const item = itemOf(statement, position);
    // Steps in different branches never meet.
    const isRepeated =
      item &&
      !before.some((each) => "body" in each) &&
      before.flatMap(sentBy).some((other) => itemOf(other, position) === item);
    if (isRepeated) {
      const remedy = "Make them one write, with the test as its ConditionExpression";
      return { cause: "item-twice", reason: "takes one action for each item in a transaction", remedy };
    }
  }
  return undefined;
}

function listsValues(condition: Expr): boolean {
  return condition.kind === "in" && condition.list.every(({ kind }) => kind === "literal");
}

function refusedKeys({ keys }: Entity): ReturnType<EngineLimits["definitions"]> {
  const own = keys.find(({ kind }) => kind === "primary") ?? keys.find(({ kind }) => kind === "unique");
  return keys
    .filter((key) => key.kind === "unique" && key !== own)
    .map(({ span, columns }) => ({
      span,
      columns,
      cause: "unique-key",
      reason: "has no unique key but the table's own",
      remedy: MARKER,
    }));
}

export const dynamodb: EngineLimits = {
  statements: [
    noLocks("Put what must still hold into the ConditionExpression of the write"),
    join,
    wholeKey,
    changedKey,
    consistentIndex,
  ],
  definitions: (entity) => [
    ...relationalParts(
      entity,
      "To keep the parent, test it with a ConditionCheck in the transaction that adds the child",
    ),
    ...refusedKeys(entity),
    ...entity.checks
      .filter(({ condition }) => !listsValues(condition))
      .map(({ span }) => ({
        span,
        columns: [],
        cause: "check",
        reason: "has no CHECK",
        remedy: "Put it into the ConditionExpression of each write",
      })),
  ],
  step: (step, position) =>
    refusedControl(step) ?? (position.transaction.includes(step) ? refusedInTransaction(step, position) : undefined),
};
