import { type Entity, type Key, primaryKeyOf } from "../../model/entity.js";
import type { Expr, Insert, OnConflict, Select } from "../../model/sql.js";
import { column, compact } from "../build.js";
import { selectFrom } from "../compose.js";
import { printExpr } from "../print/index.js";
import { andAll, conjuncts, labelOf, mapExpr, subExpressions, withoutCasts } from "../walk.js";
import { foreignFunction } from "./functions.js";
import { aggregates, type EngineRefusal, isWhole, type RefusalTest } from "./refusal.js";
import { missingValue, SHARED, ungroupedColumn } from "./shared.js";

function summarises(query: Select): string | undefined {
  if (query.groupBy.length > 0 || query.having) return "GROUP BY";
  if (query.distinct) return "DISTINCT";
  return aggregates(query) ? "an aggregate" : undefined;
}

const lockedSummary: RefusalTest = (query) => {
  const what = query.kind === "select" && query.lock && summarises(query);
  if (!what) return undefined;
  const [source, second] = query.from;
  const rows: Select = {
    ...selectFrom("", [], query.where),
    items: [{ kind: "all" }],
    from: query.from,
    lock: query.lock,
  };
  const from = [{ from: rows, alias: source && labelOf(source), join: "inner" } as const];
  return {
    cause: "locked-summary",
    reason: `allows no FOR ${query.lock?.strength.toUpperCase()} with ${what}`,
    remedy: "Lock the rows in a subquery",
    caveat: "That keeps no new row out: lock their parent for that",
    rewritten: second ? undefined : compact({ ...query, from, where: undefined, lock: undefined }),
  };
};

/** A condition in WHERE on the joined table may make the join an inner one, which can be locked. */
const lockedOuterJoin: RefusalTest = (query) => {
  if (query.kind !== "select" || !query.lock) return undefined;
  const { lock, from, where } = query;
  const tested = conjuncts(where)
    .filter((part) => part.kind !== "isNull" || part.negated)
    .flatMap(subExpressions);
  const mayBeTested = (label: string | undefined): boolean =>
    tested.some((each) => each.kind === "column" && (each.table ?? label) === label);
  const optional = from.find(
    (each) =>
      each.join === "left" &&
      (lock.of.length === 0 || lock.of.includes(labelOf(each) ?? "")) &&
      !mayBeTested(labelOf(each)),
  );
  const of = from.flatMap((each) => (each.join === "inner" ? (labelOf(each) ?? []) : []));
  const reason = `cannot lock ${optional && labelOf(optional)}, which a LEFT JOIN may leave out`;
  return (
    optional && {
      cause: "locked-outer-join",
      reason,
      remedy: "Name the tables to lock",
      rewritten: { ...query, lock: { ...lock, of } },
    }
  );
};

const limitedWrite: RefusalTest = (write, { entityOf }) => {
  if (write.kind === "select" || write.kind === "insert" || (!write.limit && write.orderBy.length === 0))
    return undefined;
  const entity = entityOf(write.table);
  const key = (entity ? primaryKeyOf(entity) : []).map((name) => column(name));
  const { table, alias, where, orderBy, limit } = write;
  const lock = { strength: "update", wait: "wait", of: [] } as const;
  const query = compact({
    ...selectFrom(table, key, where),
    from: [compact({ from: table, alias, join: "inner" as const })],
    orderBy,
    limit,
    lock,
  });
  const operand: Expr = key.length === 1 && key[0] ? key[0] : { kind: "tuple", items: key };
  const chosen: Expr =
    limit?.kind === "literal" && limit.value === 1 && key.length === 1
      ? { kind: "binary", op: "=", left: operand, right: { kind: "subquery", query } }
      : { kind: "inQuery", operand, query, negated: false };
  return {
    cause: "limited-write",
    reason: `has no ${limit ? "LIMIT" : "ORDER BY"} on ${write.kind.toUpperCase()}`,
    remedy: "Choose the rows in a subquery that locks them",
    rewritten:
      key.length > 0 && write.from.length === 0
        ? compact({ ...write, where: chosen, orderBy: [], limit: undefined })
        : undefined,
    outline: `WHERE ctid IN (SELECT ctid FROM ${table} WHERE ... LIMIT n FOR UPDATE)`,
  };
};

export const joinedUpdate: RefusalTest = (write) =>
  write.kind === "update" && write.joinedSet
    ? {
        cause: "joined-update",
        reason: "updates one table in a statement",
        remedy: "Update each table by itself, in one transaction",
      }
    : undefined;

/** Equal for expressions that differ only in casts, in their tables' names and in how they test for truth. */
function textOf(expr: Expr): string {
  const plain = (node: Expr): Expr => {
    if (node.kind === "column") return column(node.name);
    const isTruthTest =
      node.kind === "binary" &&
      (node.op === "=" || node.op === "is not distinct from") &&
      node.right.kind === "literal" &&
      typeof node.right.value === "boolean";
    if (!isTruthTest) return withoutCasts(node);
    return node.right.kind === "literal" && node.right.value
      ? node.left
      : { kind: "unary", op: "not", operand: node.left };
  };
  return printExpr(mapExpr(expr, plain));
}

function partsText(columns: readonly string[], parts: readonly Expr[] | undefined): string {
  return [...new Set((parts ?? columns.map((name) => column(name))).map(textOf))].sort().join();
}

/** The server proves more than equality, so a condition on the same columns is given the benefit of the doubt. */
function mayImply(given: Expr | undefined, wanted: Expr | undefined): boolean {
  const namesIn = (expr: Expr): string[] =>
    subExpressions(expr).flatMap((each) => (each.kind === "column" ? each.name : []));
  const isOtherValue = (a: Expr, b: Expr): boolean =>
    a.kind === "binary" &&
    b.kind === "binary" &&
    a.op === "=" &&
    b.op === "=" &&
    textOf(a) !== textOf(b) &&
    textOf(a.left) === textOf(b.left);
  return conjuncts(wanted).every((part) =>
    conjuncts(given).some(
      (other) => !isOtherValue(part, other) && namesIn(other).some((name) => namesIn(part).includes(name)),
    ),
  );
}

function unmatchedTarget(insert: Insert, conflict: OnConflict, entity: Entity): EngineRefusal {
  const { target, targetParts: parts, targetWhere: where } = conflict;
  const listed = `(${(parts?.map((part) => printExpr(part)) ?? target).join(", ")})`;
  const near = entity.keys.find(
    ({ kind, columns }) => kind !== "index" && partsText(columns, undefined) === partsText(target, undefined),
  );
  const cause = "conflict-target";
  if (near) {
    const onConflict = compact({ ...conflict, target: near.columns, targetParts: near.parts, targetWhere: near.where });
    const reason = `finds no key for ON CONFLICT ${listed}: the one of ${entity.name} ${near.where ? "has a WHERE" : "is on other expressions"}`;
    return { cause, reason, remedy: "Name the key as it is declared", rewritten: { ...insert, onConflict } };
  }
  const key: Key = compact({ kind: "unique", span: entity.span, columns: target, parts, where: andAll([where]) });
  const reason = `finds no unique key of ${entity.name} for ON CONFLICT ${listed}`;
  return {
    cause,
    reason,
    remedy: `Add a unique key on ${entity.name} ${listed}`,
    entity: { ...entity, keys: [...entity.keys, key] },
  };
}

export const conflictTarget: RefusalTest = (insert, { entityOf }) => {
  const conflict = insert.kind === "insert" ? insert.onConflict : undefined;
  const entity = insert.kind === "insert" ? entityOf(insert.table) : undefined;
  if (insert.kind !== "insert" || !conflict || !isWhole(entity)) return undefined;
  const { target, targetParts, targetWhere, constraint, set } = conflict;
  if (constraint !== undefined) {
    return {
      cause: "conflict-target",
      reason: `finds no constraint ${constraint} on ${entity.name}`,
      remedy: "List the key's columns after ON CONFLICT",
    };
  }
  const unique = entity.keys.filter(({ kind }) => kind !== "index");
  if (target.length === 0 && set) {
    const key = unique.findLast(({ columns }) => columns.every((name) => insert.columns.includes(name)));
    const onConflict =
      key && compact({ ...conflict, target: key.columns, targetParts: key.parts, targetWhere: key.where });
    const reason = "updates on a conflict only where ON CONFLICT names the key";
    return {
      cause: "conflict-target",
      reason,
      remedy: "Name the key",
      rewritten: onConflict && { ...insert, onConflict: qualifiedSet(insert, onConflict) },
    };
  }
  const isNamed = ({ columns, parts, where }: Key): boolean =>
    partsText(columns, parts) === partsText(target, targetParts) && mayImply(targetWhere, where);
  const arbiters = target.length === 0 ? unique : unique.filter(isNamed);
  if (arbiters.some(({ deferred }) => deferred)) {
    const remedy = "Make the key NOT DEFERRABLE, or catch the refusal of a plain INSERT";
    return { cause: "conflict-target", reason: "cannot use a deferrable key for ON CONFLICT", remedy };
  }
  return target.length > 0 && arbiters.length === 0 ? unmatchedTarget(insert, conflict, entity) : undefined;
};

function isBare(expr: Expr): boolean {
  return expr.kind === "column" && expr.table === undefined;
}

function qualifiedSet({ table, alias }: Insert, conflict: OnConflict): OnConflict {
  const qualified = (expr: Expr): Expr => {
    const bare = new Set(subExpressions(expr).filter(isBare));
    return mapExpr(expr, (node) =>
      node.kind === "column" && bare.has(node) ? column(node.name, alias ?? table) : node,
    );
  };
  const set = conflict.set?.map((each) => ({ ...each, value: qualified(each.value) }));
  return compact({ ...conflict, set, where: conflict.where && qualified(conflict.where) });
}

const ambiguousUpsert: RefusalTest = (insert) => {
  if (insert.kind !== "insert" || !insert.onConflict) return undefined;
  const { set = [], where } = insert.onConflict;
  const bare = [...set.map(({ value }) => value), ...conjuncts(where)].flatMap(subExpressions).find(isBare);
  if (bare?.kind !== "column") return undefined;
  const reason = `cannot tell in DO UPDATE whether ${bare.name} is the stored value or the proposed one`;
  const rewritten = { ...insert, onConflict: qualifiedSet(insert, insert.onConflict) };
  return { cause: "ambiguous-column", reason, remedy: "Write the table's name before the column", rewritten };
};

const noReplace: RefusalTest = (insert) =>
  insert.kind === "insert" && insert.onConflict?.replaces
    ? {
        cause: "replace",
        reason: "has no REPLACE",
        remedy: "Use ON CONFLICT with the key",
        outline: "ON CONFLICT (key) DO UPDATE SET ...",
      }
    : undefined;

export const POSTGRES: readonly RefusalTest[] = [
  noReplace,
  ...[lockedSummary, lockedOuterJoin, limitedWrite, joinedUpdate, conflictTarget, ambiguousUpsert],
  ...[foreignFunction("postgres"), ungroupedColumn(true), missingValue(true), ...SHARED],
];
