import { partsOf, type Slot } from "../../../analysis/dataflow/slots.js";
import { isConstant } from "../../../analysis/dataflow/terms.js";
import type { Usage } from "../../../analysis/dataflow/usage.js";
import { groupBy, unique } from "../../../model/collections.js";
import { type Design, named } from "../../../model/design.js";
import type { Expr, Statement } from "../../../model/sql.js";
import type { Step } from "../../../model/steps.js";
import { mapExpr, mapStatement, subExpressions } from "../../../sql/walk.js";

/** Limits on a count of rows are explored as they are up to here. */
const GREATEST_REAL = 120;
/** More rows than any race adds, so two limits that lie this far apart behave as if they lay further. */
const WIDEST_GAP = 12;

/** Limits on counts of rows that are too large to fill, moved down with their order and their near distances kept. */
export interface Scale {
  readonly thresholds: readonly { readonly table: string; readonly from: number; readonly to: number }[];
  step(step: Step): Step;
  statement<S extends Statement>(statement: S): S;
}

/** The table whose rows a mirror column counts. */
function countedBy(slot: Slot, design: Design): string[] {
  const { kind, owner, name } = partsOf(slot);
  const mirror =
    kind === "column" ? named(design.entities, owner)?.mirrors.find(({ column }) => column === name) : undefined;
  const [item] = mirror?.query.items ?? [];
  const from = mirror?.query.from[0]?.from;
  return item?.kind === "value" && item.expr.kind === "call" && item.expr.name === "count" && typeof from === "string"
    ? [from]
    : [];
}

/** The numbers that each table's count is held against: in the test itself, or in those of the column that holds it. */
function limitsOnCounts(design: Design, usage: Usage): { table: string; literal: Expr; from: number }[] {
  return usage.tests.flatMap(({ left, right }) => {
    const [table] = [...left.counts, ...left.slots.flatMap((slot) => countedBy(slot, design))];
    if (table === undefined || left.sums.length + right.sums.length > 0) return [];
    const bounds = right.slots.flatMap((slot) => [
      ...usage.testsOf(slot).map((test) => test.right),
      ...usage.writesTo(slot).map(({ term }) => term),
    ]);
    return [left, right, ...bounds.filter(isConstant)]
      .flatMap(({ literals }) => literals)
      .flatMap((literal) => (typeof literal.value === "number" ? [{ table, literal, from: literal.value }] : []));
  });
}

export function scaleOf(design: Design, usage: Usage): Scale {
  const replacements = new Map<Expr, Expr>();
  const isInCheck = (literal: Expr): boolean =>
    design.entities.some(({ checks }) => checks.some(({ condition }) => subExpressions(condition).includes(literal)));
  const thresholds = [...groupBy(limitsOnCounts(design, usage), ({ table }) => table)].flatMap(([table, uses]) => {
    // The database keeps its constraints as they are written.
    if (uses.some(({ from, literal }) => from > GREATEST_REAL && isInCheck(literal))) return [];
    const moved = new Map<number, number>();
    let [lastFrom, lastTo] = [0, 0];
    for (const from of unique(uses.map((use) => use.from)).sort((a, b) => a - b)) {
      lastTo = from > GREATEST_REAL ? lastTo + Math.min(from - lastFrom, WIDEST_GAP) : from;
      lastFrom = from;
      if (lastTo !== from) moved.set(from, lastTo);
    }
    for (const { literal, from } of uses)
      if (moved.has(from)) replacements.set(literal, { kind: "literal", value: moved.get(from) ?? from });
    return Array.from(moved, ([from, to]) => ({ table, from, to }));
  });
  const replace = (expr: Expr): Expr => replacements.get(expr) ?? expr;
  const statement = <S extends Statement>(source: S): S =>
    replacements.size > 0 ? mapStatement(source, replace) : source;
  const step = (source: Step): Step => {
    if (replacements.size === 0) return source;
    if (source.kind === "sql") return { ...source, statement: statement(source.statement) };
    if (source.kind === "forRows") return { ...source, query: statement(source.query) };
    if ("condition" in source) return { ...source, condition: mapExpr(source.condition, replace) };
    return "value" in source ? { ...source, value: mapExpr(source.value, replace) } : source;
  };
  return { thresholds, step, statement };
}
