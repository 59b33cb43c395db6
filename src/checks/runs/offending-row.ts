/** Why a row breaks a rule. A query often returns a bare key, so the values that its conditions test are asked for too. */
import { isDeepStrictEqual } from "node:util";
import { listed } from "../../analysis/wording.js";
import { unique } from "../../model/collections.js";
import { type Design, named } from "../../model/design.js";
import { primaryKeyOf } from "../../model/entity.js";
import { hasMembers, type KeyFamily } from "../../model/redis/keys.js";
import type { ColumnExpr, Expr, FromItem, Row, Select, Value } from "../../model/sql.js";
import { ask } from "../../simulate/ask.js";
import { compareValues } from "../../simulate/expression/index.js";
import type { Machine } from "../../simulate/machine.js";
import type { World } from "../../simulate/world.js";
import { column } from "../../sql/build.js";
import { printExpr } from "../../sql/print/index.js";
import { isAggregate } from "../../sql/refusals/refusal.js";
import { resourcesRead, tablesRead } from "../../sql/scope.js";
import { childrenOf, conjuncts, labelOf, mapExpr, subExpressions } from "../../sql/walk.js";
import { memberText } from "./redis/phrases.js";
import { entryText, pairsText, valueText } from "./value-text.js";

const MOST_FACTS = 4;

/** Something that a condition tests, and the value that the rule wants it to have. */
interface Tested {
  readonly expr: Expr;
  readonly wanted?: Value;
}

/** A table or a resource of the query, with the columns that name one of its rows. */
interface Subject {
  readonly name: string;
  readonly label: string | undefined;
  readonly key: readonly ColumnExpr[];
  readonly isResource: boolean;
  readonly family?: KeyFamily;
}

function nameOf({ from }: FromItem): string | undefined {
  return typeof from === "string" ? from : from.entries?.resource;
}

function subjectOf(source: FromItem | undefined, { entities, resources }: Design): Subject | undefined {
  const name = source && nameOf(source);
  if (!source || name === undefined) return undefined;
  const [label, { from }] = [labelOf(source), source];
  const entity = named(entities, name);
  if (typeof from === "string")
    return entity && { name, label, key: primaryKeyOf(entity).map((each) => column(each, label)), isResource: false };
  const key = from.items.slice(0, -1).flatMap((item) => (item.kind === "value" ? column(item.alias ?? "", label) : []));
  return { name, label, key, isResource: true, family: named(resources, name)?.redis };
}

function testedIn(expr: Expr | undefined): Tested[] {
  if (!expr) return [];
  if (["column", "exists", "inQuery", "subquery"].includes(expr.kind) || isAggregate(expr)) return [{ expr }];
  if (expr.kind !== "binary") return childrenOf(expr).flatMap(testedIn);
  const { op, left, right } = expr;
  if (op === "=" && left.kind === "column" && right.kind === "column") return [];
  const [only, ...others] = testedIn(left);
  const isWanted = op === "<>" && right.kind === "literal" && only?.expr === left && others.length === 0;
  return isWanted ? [{ expr: left, wanted: right.value }] : [left, right].flatMap(testedIn);
}

/** The columns in which a query that joins a table to itself wants two rows to agree. */
function sharedColumns({ from, where }: Select): string[] {
  const conditions = [...from.map(({ on }) => on), where].flatMap((each) => conjuncts(each));
  return conditions.flatMap((expr) => {
    const sides = expr.kind === "binary" && expr.op === "=" ? [expr.left, expr.right] : [];
    const [left, right] = sides.map((side) => (side.kind === "column" ? side.name : undefined));
    return left !== undefined && left === right ? left : [];
  });
}

function isGrouped({ groupBy, having }: Select): boolean {
  return groupBy.length > 0 || having !== undefined;
}

function rowsText(count: Value): string {
  return `${valueText(count)} row${count === 1 ? "" : "s"}`;
}

/** " with status <> 'signed'": what a subquery asks of its rows by themselves. */
function narrowing({ from, where }: Select): string {
  const own = conjuncts(where).flatMap((expr) => {
    const parts = subExpressions(expr);
    const [only, other] = parts.filter((part) => part.kind === "column");
    const isInner = only && (only.table === undefined || from.some((source) => labelOf(source) === only.table));
    const isOwn = isInner && !other && !parts.some((part) => "query" in part);
    return isOwn ? printExpr(mapExpr(expr, (part) => (part.kind === "column" ? column(part.name) : part))) : [];
  });
  return own.length > 0 ? ` with ${own.join(" AND ")}` : "";
}

function factText({ expr, wanted }: Tested, value: Value, joins: readonly FromItem[]): string {
  const instead = wanted === undefined ? "" : ` instead of ${valueText(wanted)}`;
  const inner = "query" in expr ? [...tablesRead(expr.query), ...resourcesRead(expr.query)][0] : undefined;
  if (expr.kind === "exists" || expr.kind === "inQuery") {
    const isThere = Boolean(value) !== (expr.kind === "inQuery" && expr.negated);
    return `${isThere ? "a" : "no"} matching row in ${inner}${narrowing(expr.query)}`;
  }
  if (expr.kind === "subquery") {
    const [item] = expr.query.items;
    const selected = item?.kind === "value" ? (testedIn(item.expr)[0]?.expr ?? item.expr) : expr;
    return `${factText({ expr: selected, wanted }, value, [])} in ${inner}`;
  }
  if (expr.kind === "call" && expr.name === "count") return rowsText(value) + instead;
  if (expr.kind !== "column") return `${printExpr(expr)} = ${valueText(value)}${instead}`;
  const joined = joins.find((source) => labelOf(source) === expr.table);
  const table = joined && nameOf(joined);
  if (table && joined?.join === "left" && value === null) return `no matching row in ${table}`;
  return `${table ? `${table}.` : ""}${expr.name} = ${valueText(value)}${instead}`;
}

/** A row that the query returns, with all that was asked about it. */
interface Offence {
  readonly subject: Subject;
  readonly valueAt: (expr: Expr) => Value;
  /** What makes it offend. */
  readonly reasons: readonly Tested[];
}

function factsText({ valueAt }: Offence, reasons: readonly Tested[], joins: readonly FromItem[]): string {
  const saysLess = ({ expr, wanted }: Tested): boolean =>
    wanted === undefined && reasons.some((other) => other.wanted !== undefined && isDeepStrictEqual(other.expr, expr));
  const facts = reasons.filter((each) => !saysLess(each)).map((each) => factText(each, valueAt(each.expr), joins));
  return listed(unique(facts).slice(0, MOST_FACTS));
}

function keyText({ valueAt }: Offence, { key }: Subject): string {
  return key.map((expr) => valueText(valueAt(expr))).join("/");
}

/** "subscriptions 1 and 2 have the same user_id, and status = 'active'". */
function twinsText(offence: Offence, twin: Subject, never: Select): string {
  const { subject, reasons } = offence;
  const others = never.from.slice(1).filter((source) => labelOf(source) !== twin.label);
  const isTwins = ({ expr }: Tested): boolean => expr.kind === "column" && expr.table === twin.label;
  const ofTwin = reasons.filter(isTwins);
  const ofFirst = reasons.filter((each) => !isTwins(each));
  const [own, theirs] = [factsText(offence, ofFirst, others), factsText(offence, ofTwin, others)];
  const shared = unique(sharedColumns(never));
  const tie = shared.length > 0 ? `have the same ${listed(shared)}` : "both exist";
  const pair = `${subject.name} ${keyText(offence, subject)} and ${keyText(offence, twin)} ${tie}`;
  if (own === theirs) return own ? `${pair}, and ${own}` : pair;
  return `${pair}; ${[own && `the first has ${own}`, theirs && `the second has ${theirs}`].filter(Boolean).join(", and ")}`;
}

function rowText(offence: Offence, never: Select, row: Row): string {
  const { subject, reasons, valueAt } = offence;
  const facts = factsText(offence, reasons, never.from.slice(1));
  if (isGrouped(never)) {
    const names = never.groupBy.flatMap((expr) => (expr.kind === "column" && expr.name in row ? expr.name : []));
    return `${subject.name} has ${facts || "rows"}${names.length > 0 ? ` with ${pairsText(row, names)}` : ""}`;
  }
  if (!subject.isResource && subject.key.length === 0) return `a row of ${subject.name} has ${facts || pairsText(row)}`;
  const name = subject.isResource
    ? entryText(subject.name, subject.key.map(valueAt))
    : `${subject.name} ${keyText(offence, subject)}`;
  const partner = never.from.slice(1).map(nameOf).find(Boolean);
  if (!facts && !partner && subject.family && hasMembers(subject.family))
    return memberText(subject.family, subject.key.map(valueAt));
  return facts || partner ? `${name} has ${facts || `a matching row in ${partner}`}` : `${name} exists`;
}

/** "orders has 2 rows instead of 1": a query that only tests one total of a table, as in `FROM (SELECT count(*) AS n ...)`. */
function totalText({ from: [source, other], where }: Select, row: Row): string | undefined {
  const inner = source && !other && typeof source.from !== "string" ? source.from : undefined;
  const [item, more] = inner?.items ?? [];
  const [table] = inner ? [...tablesRead(inner), ...resourcesRead(inner)] : [];
  if (!inner || item?.kind !== "value" || more || isGrouped(inner) || !table) return undefined;
  const [total] = testedIn(item.expr);
  const value = row[item.alias ?? ""];
  if (!total || !isAggregate(total.expr) || value === undefined) return undefined;
  return `${table} has ${factText({ expr: total.expr, wanted: testedIn(where)[0]?.wanted }, value, [])}${narrowing(inner)}`;
}

/** "orders 7 has status = 'paid' and no matching row in payments". `row` is the first that the query returns. */
export function offenceText(machine: Machine, world: World, never: Select, row: Row): string {
  const [source, ...joins] = never.from;
  const subject = subjectOf(source, machine.design);
  const second = joins.find((each) => each.join === "inner" && nameOf(each) === subject?.name);
  const twin = subject?.key.length && !isGrouped(never) ? subjectOf(second, machine.design) : undefined;
  const tested = testedIn(isGrouped(never) ? never.having : never.where);
  const keys = isGrouped(never) ? [] : [subject, twin].flatMap((each) => each?.key ?? []);
  const asked = [...keys, ...tested.map(({ expr }) => expr)];
  const items = [...never.items, ...asked.map((expr, at) => ({ kind: "value" as const, expr, alias: `$${at}` }))];
  const [full] = subject || !source ? ask(machine, world, { ...never, items }) : [];
  if (!full || (!subject && tested.length === 0)) return totalText(never, row) ?? `a row has ${pairsText(row)}`;
  const valueAt = (expr: Expr): Value => full[`$${asked.indexOf(expr)}`] ?? null;
  if (!subject) return `there is ${listed(tested.map((each) => factText(each, valueAt(each.expr), [])))}`;
  const isKey = (expr: Expr): boolean =>
    expr.kind === "column" &&
    keys.some(({ name, table }) => name === expr.name && table === (expr.table ?? subject.label));
  // Of several ways to break the rule, one that this row does not take says nothing.
  const reasons = tested.filter(
    ({ expr, wanted }) => !isKey(expr) && (wanted === undefined || compareValues(valueAt(expr), wanted) !== 0),
  );
  const offence = { subject, valueAt, reasons };
  return twin ? twinsText(offence, twin, never) : rowText(offence, never, row);
}
