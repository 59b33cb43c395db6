import { groupBy, unique } from "../../model/collections.js";
import { type Design, named } from "../../model/design.js";
import type { Expr, Statement } from "../../model/sql.js";
import type { Step } from "../../model/steps.js";
import { mapExpr, mapStatement } from "../../sql/walk.js";
import { partsOf, type Slot } from "../slots.js";
import type { Usage } from "../usage.js";

/** The least that a threshold is scaled to: one row leaves room for one more, and not for two. */
const SMALL = 2;

/** Large thresholds on counts of rows, made small so that a few rows reach them. */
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

export function scaleOf(design: Design, usage: Usage): Scale {
  const large = usage.tests.flatMap(({ left, right }) => {
    const [table] = [...left.counts, ...left.slots.flatMap((slot) => countedBy(slot, design))];
    if (table === undefined) return [];
    return right.literals.flatMap((literal) =>
      typeof literal.value === "number" && literal.value > SMALL ? [{ table, literal, from: literal.value }] : [],
    );
  });
  const replacements = new Map<Expr, Expr>();
  const thresholds = [...groupBy(large, ({ table }) => table)].flatMap(([table, uses]) => {
    const sorted = unique(uses.map(({ from }) => from)).sort((a, b) => a - b);
    for (const { literal, from } of uses)
      replacements.set(literal, { kind: "literal", value: SMALL + sorted.indexOf(from) });
    return sorted.map((from, index) => ({ table, from, to: SMALL + index })).filter(({ from, to }) => from !== to);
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
