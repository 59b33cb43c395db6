/** Why a row breaks a rule. A query often returns a bare key, so the values that its conditions test are asked for too. */
import { listed } from "../../analysis/wording.js";
import { unique } from "../../model/collections.js";
import { named } from "../../model/design.js";
import { primaryKeyOf } from "../../model/entity.js";
import type { Expr, Row, Select, Value } from "../../model/sql.js";
import { ask } from "../../simulate/ask.js";
import type { Machine } from "../../simulate/machine.js";
import type { World } from "../../simulate/world.js";
import { printExpr } from "../../sql/print/index.js";
import { isAggregate } from "../../sql/refusals/refusal.js";
import { tablesRead } from "../../sql/scope.js";
import { childrenOf, labelOf } from "../../sql/walk.js";
import { pairsText, valueText } from "./value-text.js";

const MOST_FACTS = 4;

/** Something that a condition tests, and the value that the rule wants it to have. */
interface Tested {
  readonly expr: Expr;
  readonly wanted?: Value;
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

function rowsText(count: Value): string {
  return `${valueText(count)} row${count === 1 ? "" : "s"}`;
}

function factText({ expr, wanted }: Tested, value: Value, { from }: Select): string {
  const instead = wanted === undefined ? "" : ` instead of ${valueText(wanted)}`;
  if (expr.kind === "exists" || expr.kind === "inQuery") {
    const isThere = Boolean(value) !== (expr.kind === "inQuery" && expr.negated);
    return `${isThere ? "a" : "no"} matching row in ${tablesRead(expr.query)[0]}`;
  }
  if (expr.kind === "subquery") {
    const [[item], [table]] = [expr.query.items, tablesRead(expr.query)];
    const inner = item?.kind === "value" ? (testedIn(item.expr)[0]?.expr ?? item.expr) : expr;
    return `${factText({ expr: inner, wanted }, value, { ...expr.query, from: [] })} in ${table}`;
  }
  if (expr.kind === "call" && expr.name === "count") return rowsText(value) + instead;
  if (expr.kind !== "column") return `${printExpr(expr)} = ${valueText(value)}${instead}`;
  const joined = from.slice(1).find((source) => labelOf(source) === expr.table);
  const table = typeof joined?.from === "string" ? joined.from : undefined;
  if (table && joined?.join === "left" && value === null) return `no matching row in ${table}`;
  return `${table ? `${table}.` : ""}${expr.name} = ${valueText(value)}${instead}`;
}

/** "orders 7 has status = 'paid' and no matching row in payments". `row` is the first that the query returns. */
export function offenceText(machine: Machine, world: World, never: Select, row: Row): string {
  const [source] = never.from;
  const entity = typeof source?.from === "string" ? named(machine.design.entities, source.from) : undefined;
  const isGrouped = never.groupBy.length > 0 || never.having !== undefined;
  const table = source && labelOf(source);
  const key = entity && !isGrouped ? primaryKeyOf(entity).map((name): Expr => ({ kind: "column", table, name })) : [];
  const tested = testedIn(isGrouped ? never.having : never.where);
  const extra = [...key, ...tested.map(({ expr }) => expr)];
  const items = [...never.items, ...extra.map((expr, at) => ({ kind: "value" as const, expr, alias: `$${at}` }))];
  const [full] = entity ? ask(machine, world, { ...never, items }) : [];
  if (!entity || !full) return `a row has ${pairsText(row)}`;
  const valueAt = (at: number): Value => full[`$${at}`] ?? null;
  const isKey = ({ expr }: Tested): boolean =>
    expr.kind === "column" && (expr.table ?? table) === table && primaryKeyOf(entity).includes(expr.name);
  const facts = tested.flatMap((each, at) => (isKey(each) ? [] : factText(each, valueAt(key.length + at), never)));
  const said = listed(unique(facts).slice(0, MOST_FACTS));
  if (isGrouped) {
    const names = never.groupBy.flatMap((expr) => (expr.kind === "column" && expr.name in row ? expr.name : []));
    return `${entity.name} has ${said || "rows"}${names.length > 0 ? ` with ${pairsText(row, names)}` : ""}`;
  }
  const name = key.length > 0 ? `${entity.name} ${key.map((_, at) => valueText(valueAt(at))).join("/")}` : undefined;
  if (name) return said ? `${name} has ${said}` : `${name} exists`;
  return `a row of ${entity.name} has ${said || pairsText(row)}`;
}
