import type { Delete, Expr, Insert, Select, Statement, Update } from "../../model/sql.js";
import { binary, call, column, compact } from "../build.js";
import { joinedUpdatesOf } from "../columns.js";
import { isNull, selectFrom } from "../compose.js";
import { outputName } from "../output-names.js";
import { printExpr } from "../print/index.js";
import { statementsOfTriggers } from "../triggered.js";
import { andAll, conjuncts, expressionsOf, mapStatement, queriesOf, sourceNames, subExpressions } from "../walk.js";
import { foreignFunction } from "./functions.js";
import { type EngineRefusal, type RefusalContext, type RefusalTest, selectedBy } from "./refusal.js";
import { missingValue, SHARED, ungroupedColumn } from "./shared.js";

/** One new row can be found again by its generated key. */
function readBack(insert: Insert, { entityOf, isNested }: RefusalContext): Pick<EngineRefusal, "rewritten" | "sequel"> {
  const key = entityOf(insert.table)?.columns.find(({ serial }) => serial)?.name;
  const isOneRow = insert.values.length === 1 && !insert.onConflict && insert.columns.length > 0;
  if (!key || !isOneRow || isNested || insert.columns.includes(key)) return {};
  const [id, [first, ...rest]] = [call("last_insert_id"), insert.returning];
  const isKeyAlone = first?.kind === "value" && first.expr.kind === "column" && first.expr.name === key && !rest.length;
  const sequel: Select = isKeyAlone
    ? { ...selectFrom("", []), from: [], items: [{ kind: "value", expr: id, alias: first.alias ?? key }] }
    : { ...selectFrom(insert.table, [], binary(column(key), "=", id)), items: insert.returning };
  return { rewritten: { ...insert, returning: [] }, sequel };
}

const returning: RefusalTest = (write, context) => {
  if (write.kind === "select" || write.returning.length === 0) return undefined;
  const refusal = { cause: "returning", reason: "has no RETURNING" };
  if (write.kind === "insert") {
    const remedy = "Ask for the generated key after the INSERT";
    const caveat = "Both must use one connection";
    return { ...refusal, remedy, caveat, outline: "SELECT LAST_INSERT_ID() AS id", ...readBack(write, context) };
  }
  const listed = selectedBy(write).map((expr) => printExpr(expr, "mysql"));
  const where = write.where ? printExpr(write.where, "mysql") : "...";
  const read = `SELECT ${listed.join(", ") || "*"} FROM ${write.table} WHERE ${where} FOR UPDATE`;
  return {
    ...refusal,
    remedy: "Test `rows`, or lock and read the row in the same transaction",
    outline: `BEGIN\n${read}\n-- the ${write.kind.toUpperCase()}, without RETURNING\nCOMMIT`,
  };
};

/** The tables that a subquery reads itself. One in its FROM is made first, and so does not count. */
function tablesIn(query: Select): string[] {
  return [...sourceNames(query), ...expressionsOf(query).flatMap(queriesOf).flatMap(tablesIn)];
}

/** The query as a derived table, which MySQL works out before it writes. LIMIT keeps it from being merged back. */
function madeFirst(query: Select): Select {
  const limit = query.limit ?? { kind: "literal", value: 1_000_000_000 };
  return {
    ...selectFrom("", []),
    items: [{ kind: "all" }],
    from: [{ from: { ...query, limit }, alias: "found", join: "inner" }],
  };
}

function withMadeFirst(statement: Statement, queries: readonly Select[]): Statement {
  const texts = new Set(queries.map((query) => JSON.stringify(query)));
  return mapStatement(statement, (expr) =>
    "query" in expr && texts.has(JSON.stringify(expr.query)) ? { ...expr, query: madeFirst(expr.query) } : expr,
  );
}

/** `WHERE id = (SELECT id FROM the same table ... LIMIT 1)` is a write with an order and a limit of its own. */
function asLimitedWrite(write: Update | Delete): Statement | undefined {
  const [part, ...others] = conjuncts(write.where);
  const [operand, query] =
    (part?.kind === "inQuery" && !part.negated && ([part.operand, part.query] as const)) ||
    (part?.kind === "binary" &&
      part.op === "=" &&
      part.right.kind === "subquery" &&
      ([part.left, part.right.query] as const)) ||
    [];
  const [item, second] = query ? selectedBy(query) : [];
  const isPlain =
    query?.from.length === 1 &&
    query.from[0]?.from === write.table &&
    query.from[0].alias === write.alias &&
    !query.offset;
  if (
    !isPlain ||
    !operand ||
    item?.kind !== "column" ||
    second ||
    outputName(operand) !== item.name ||
    others.length > 0
  )
    return undefined;
  const { where, orderBy, limit } = query;
  return tablesIn(query).length > 1 ? undefined : compact({ ...write, where: andAll([where]), orderBy, limit });
}

const subqueryOnTarget: RefusalTest = (write) => {
  if (write.kind === "select" || (write.kind === "insert" && write.query)) return undefined;
  const targets = [write.table, ...joinedUpdatesOf(write).map(({ table }) => table)];
  const queries = expressionsOf(write)
    .flatMap(queriesOf)
    .filter((query) => tablesIn(query).some((table) => targets.includes(table)));
  if (queries.length === 0) return undefined;
  const limited = write.kind === "insert" ? undefined : asLimitedWrite(write);
  return {
    cause: "subquery-on-target",
    reason: `allows no subquery on ${write.table} in a statement that writes ${write.table} (error 1093)`,
    remedy: limited
      ? `Put ORDER BY and LIMIT on the ${write.kind.toUpperCase()} itself`
      : "Make the subquery a derived table",
    rewritten: limited ?? withMadeFirst(write, queries),
  };
};

const limitedMembership: RefusalTest = (statement) => {
  const queries = expressionsOf(statement)
    .flatMap(subExpressions)
    .flatMap((expr: Expr) => (expr.kind === "inQuery" && expr.query.limit ? expr.query : []));
  const remedy = "Make the subquery a derived table";
  return (
    queries[0] && {
      cause: "limit-in-subquery",
      reason: "allows no LIMIT in a subquery of IN (error 1235)",
      remedy,
      rewritten: withMadeFirst(statement, queries),
    }
  );
};

const lockStrength: RefusalTest = (query) => {
  const lock = query.kind === "select" ? query.lock : undefined;
  if (query.kind !== "select" || !lock?.strength.includes("key")) return undefined;
  const strength = lock.strength === "key share" ? "share" : "update";
  const [reason, remedy] = [`has no FOR ${lock.strength.toUpperCase()}`, `Lock FOR ${strength.toUpperCase()}`];
  return { cause: "lock-strength", reason, remedy, rewritten: { ...query, lock: { ...lock, strength } } };
};

const nullsOrder: RefusalTest = (statement) => {
  if (statement.kind === "insert" || !statement.orderBy.some(({ nulls }) => nulls)) return undefined;
  const orderBy = statement.orderBy.flatMap(({ nulls, ...own }) =>
    nulls ? [{ expr: isNull(own.expr), descending: nulls === "first" }, own] : own,
  );
  return {
    cause: "nulls-order",
    reason: "has no NULLS FIRST or NULLS LAST",
    remedy: "Sort by IS NULL first",
    rewritten: { ...statement, orderBy },
  };
};

const writeInWith: RefusalTest = (statement) => {
  const remedy = "Make it a statement of its own, in one transaction with this";
  if (statement.with.some((common) => common.statement.kind !== "select"))
    return { cause: "with", reason: "allows no write inside WITH", remedy };
  return statement.kind === "insert" && statement.with.length > 0
    ? { cause: "with", reason: "allows no WITH before INSERT", remedy: "Put the WITH just before the SELECT" }
    : undefined;
};

const limitedJoin: RefusalTest = (write) =>
  (write.kind === "update" || write.kind === "delete") &&
  write.from.length > 0 &&
  (write.limit || write.orderBy.length > 0)
    ? {
        cause: "limited-write",
        reason: "has no ORDER BY or LIMIT on a write that joins tables",
        remedy: "Choose the rows in a derived table, and join that",
      }
    : undefined;

const conditionalUpsert: RefusalTest = (insert) =>
  insert.kind === "insert" && insert.onConflict?.where
    ? {
        ...{
          cause: "conditional-upsert",
          reason: "has no WHERE on an upsert",
          remedy: "Put the condition into each assignment",
        },
        outline: "ON DUPLICATE KEY UPDATE column = IF(condition, VALUES(column), column)",
      }
    : undefined;

const triggerOnOwnTable: RefusalTest = (write, { entityOf }) => {
  if (write.kind === "select") return undefined;
  const fired = entityOf(write.table)?.triggers?.filter(({ events }) => events.includes(write.kind)) ?? [];
  const writesIt = (statement: Statement): boolean => statement.kind !== "select" && statement.table === write.table;
  const trigger = fired.find((each) =>
    statementsOfTriggers([{ ...each, body: each.body.filter(({ kind }) => kind === "sql") }]).some(writesIt),
  );
  const reason = `does not let the trigger ${trigger?.name} write ${write.table}, the table that fires it (error 1442)`;
  return (
    trigger && {
      cause: "trigger-on-own-table",
      reason,
      remedy: "Set the row's own columns in a BEFORE trigger",
      outline: "SET NEW.column = value",
    }
  );
};

export const MYSQL: readonly RefusalTest[] = [
  ...[
    returning,
    subqueryOnTarget,
    limitedMembership,
    lockStrength,
    nullsOrder,
    writeInWith,
    limitedJoin,
    conditionalUpsert,
  ],
  ...[triggerOnOwnTable, foreignFunction("mysql"), ungroupedColumn(false), missingValue(false), ...SHARED],
];
