/** Reads and builds the conditions of statements. */

import { soundsLikeVersion } from "../../analysis/roles/version.js";
import { entityOf, hasColumns, pinsOf, tableOf } from "../../analysis/statements.js";
import type { Design } from "../../model/design.js";
import { type Entity, primaryKeyOf } from "../../model/entity.js";
import type { Delete, Expr, Select, Statement, Update } from "../../model/sql.js";
import { binary, column, literal } from "../../sql/build.js";
import { equals, selectFrom } from "../../sql/compose.js";
import { printExpr } from "../../sql/print/index.js";
import { allExpressions, andAll, conjuncts, equalitiesOf, mapExpr, variablesIn } from "../../sql/walk.js";
import type { SqlStep } from "./flow.js";

export function unqualified(expr: Expr): Expr {
  return mapExpr(expr, (part) => (part.kind === "column" ? column(part.name) : part));
}

/** Equal for expressions that differ only in how their names are written. */
export function textOf(expr: Expr): string {
  return printExpr(mapExpr(unqualified(expr), (part) => (part.kind === "variable" ? { ...part, bare: false } : part)));
}

export function substituted(expr: Expr, values: ReadonlyMap<string, Expr>): Expr {
  return mapExpr(expr, (part) => (part.kind === "variable" ? (values.get(part.name) ?? part) : part));
}

/** The update with the conditions that it lacks; the same step when nothing changes. */
export function guarded(
  step: SqlStep<"update">,
  guards: readonly Expr[],
  change: Partial<Pick<Update, "set">> = {},
): SqlStep<"update"> {
  const all = [step.statement.where, ...guards].flatMap(conjuncts);
  const where = andAll(all.filter((part, at) => all.findIndex((other) => textOf(other) === textOf(part)) === at));
  const isSame = conjuncts(where).length === conjuncts(step.statement.where).length && !change.set;
  return isSame ? step : { ...step, statement: { ...step.statement, where, ...change } };
}

/** How much `column = column + n` adds, or `column = column - n` takes. */
export function deltaOf(name: string, value: Expr): { readonly op: "+" | "-"; readonly amount: Expr } | undefined {
  if (value.kind !== "binary" || value.left.kind !== "column" || value.left.name !== name) return undefined;
  return value.op === "+" || value.op === "-" ? { op: value.op, amount: value.right } : undefined;
}

/** The columns that an update adds to or takes from, apart from versions and deadlines. */
export function amountsIn({ set }: Update): string[] {
  return set
    .filter(({ column: name, value }) => deltaOf(name, value) && !soundsLikeVersion(name))
    .filter(({ value }) => allExpressions(value).every(({ kind }) => kind !== "interval"))
    .map(({ column: name }) => name);
}

/** Whether the statement is written for several rows: it joins, lists keys, or names their parent or part of a key. */
export function matchesSeveral(design: Design, statement: Update | Delete): boolean {
  const entity = entityOf(design, statement);
  const pinned = equalitiesOf(statement.where)
    .filter(({ value }) => value.kind === "subquery" || !hasColumns(value))
    .map(({ column: own }) => own.name);
  const keys = entity?.keys.filter(({ kind }) => kind !== "index") ?? [];
  if (statement.limit || keys.some(({ columns }) => columns.every((name) => pinned.includes(name)))) return false;
  const groups = [...keys, ...(entity?.references ?? [])].flatMap(({ columns }) => columns);
  const listsKeys = conjuncts(statement.where).some(
    (part) => part.kind === "inQuery" || (part.kind === "in" && variablesIn(part).length > 1),
  );
  return statement.from.length > 0 || listsKeys || (!entity?.inferred && pinned.some((name) => groups.includes(name)));
}

export function increment(name: string, amount: Expr = literal(1)): Update["set"][number] {
  return { column: name, value: binary(column(name), "+", amount) };
}

export function locking(query: Select, strength: "update" | "share" = "update"): Select {
  return { ...query, lock: { strength, wait: "wait", of: [] } };
}

/** Locks rows and binds no name that a later step could be using. */
export function lockQuery(table: string, where: Expr | undefined): Select {
  return locking(selectFrom(table, [literal(1)], where));
}

/** Whether a query returns the rows of one table as they are, so that it can lock them. */
export function isLockable(query: Select): boolean {
  const isPlain = query.items.every(
    (item) =>
      item.kind === "all" ||
      allExpressions(item.expr).every((part) => part.kind !== "call" || part.name === "coalesce"),
  );
  return isPlain && tableOf(query) !== undefined && !query.distinct && query.groupBy.length === 0;
}

/** The condition that picks the one row of `anchor` which the statement is about: its own, or its rows' parent. */
export function anchorRow(design: Design, statement: Statement, anchor: Entity): Expr | undefined {
  const entity = entityOf(design, statement);
  const pins = pinsOf(statement);
  const key = primaryKeyOf(anchor);
  const own = entity === anchor && statement.kind !== "insert" ? [{ columns: key, parentColumns: key }] : [];
  const links = [...own, ...(entity?.references.filter(({ parent }) => parent === anchor.name) ?? [])];
  const link = links.find(({ columns }) => columns.length > 0 && columns.every((name) => pins.has(name)));
  const parts = link?.columns.flatMap((name, at) => {
    const value = pins.get(name);
    return value ? [equals(column(link.parentColumns[at] ?? name), value)] : [];
  });
  return andAll(parts ?? []);
}
