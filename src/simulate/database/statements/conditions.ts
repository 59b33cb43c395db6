import { membersOf } from "../../../model/lists.js";
import { type ComparisonOperator, type Expr, MIRRORED, type Value } from "../../../model/sql.js";
import { boundsOf, type Evaluate, mayHoldList } from "../../expression/compile.js";
import { isOrderingOperator } from "../../expression/operators.js";
import { meetWithoutCase } from "../../expression/typing.js";
import { folded } from "../../expression/values.js";
import type { Frame } from "./frame.js";
import type { CompiledWithSlots, QueryScope } from "./scope.js";

/** A condition in a form that an index can look up. */
export interface Restriction {
  readonly slot: number;
  readonly column: string;
  /** "in" is equality with any of several values. */
  readonly op: Exclude<ComparisonOperator, "<>"> | "in" | "is null";
  readonly values: CompiledWithSlots<(frame: Frame) => readonly Value[]>;
  /** Its values are literals or variables, so working them out can neither fail nor change anything. */
  readonly isGiven?: boolean;
}

/** One of the parts that AND joins. */
export interface Conjunct extends CompiledWithSlots<Evaluate<Frame>> {
  readonly restrictions: readonly Restriction[];
}

function partsOf(expr: Expr, op: "and" | "or"): Expr[] {
  if (expr.kind === "between" && op === "and") return partsOf(boundsOf(expr), op);
  return expr.kind === "binary" && expr.op === op ? [...partsOf(expr.left, op), ...partsOf(expr.right, op)] : [expr];
}

function restrict(
  operand: Expr,
  op: Restriction["op"],
  scope: QueryScope,
  make: () => Restriction["values"]["compiled"],
): Restriction[] {
  if (operand.kind !== "column") return [];
  const binding = scope.resolve(operand);
  if (!binding) return [];
  const { compiled, slots } = scope.track(make);
  const asIndexed = (frame: Frame): Value[] => compiled(frame).map((value) => folded(value, scope.dialect));
  const values = { compiled: meetWithoutCase([operand], scope) ? asIndexed : compiled, slots };
  return [{ slot: binding.slot, column: operand.name, op, values }];
}

function restrictTo(operand: Expr, op: Restriction["op"], list: readonly Expr[], scope: QueryScope): Restriction[] {
  const isGiven = list.every(({ kind }) => kind === "literal" || kind === "variable");
  return restrict(operand, op, scope, () => {
    const items = list.map((item) => scope.compile(item));
    return (frame) => items.map((item) => item(frame));
  }).map((restriction) => ({ ...restriction, isGiven }));
}

/** `a = 1 OR a = 2` is `a IN (1, 2)`. */
function restrictToAny(expr: Expr, scope: QueryScope): Restriction[] {
  const options = partsOf(expr, "or").map((part) => restrictionsOf(part, scope)[0]);
  const [first] = options;
  const alike = options.filter(
    (option): option is Restriction =>
      (option?.op === "=" || option?.op === "in") && option.slot === first?.slot && option.column === first.column,
  );
  if (!first || alike.length < options.length) return [];
  const compiled = (frame: Frame): Value[] => alike.flatMap(({ values }) => values.compiled(frame));
  return [
    { ...first, op: "in", values: { compiled, slots: new Set(alike.flatMap(({ values }) => [...values.slots])) } },
  ];
}

function restrictionsOf(expr: Expr, scope: QueryScope): Restriction[] {
  if (expr.kind === "column") return restrictTo(expr, "=", [{ kind: "literal", value: true }], scope);
  if (expr.kind === "binary") {
    if (expr.op === "or") return restrictToAny(expr, scope);
    const { op } = expr;
    if (op !== "=" && !isOrderingOperator(op)) return [];
    return [
      ...restrictTo(expr.left, op, [expr.right], scope),
      ...restrictTo(expr.right, op === "=" ? op : MIRRORED[op], [expr.left], scope),
    ];
  }
  if (!("negated" in expr) || expr.negated) return [];
  if (expr.kind === "isNull") return restrictTo(expr.operand, "is null", [], scope);
  if (expr.kind === "in" && mayHoldList(expr)) {
    return restrict(expr.operand, "in", scope, () => {
      const lists = expr.list.map((list) => scope.compile(list));
      return (frame) => lists.flatMap((list) => membersOf(list(frame)));
    });
  }
  if (expr.kind === "in") return restrictTo(expr.operand, expr.list.length === 1 ? "=" : "in", expr.list, scope);
  return restrict(expr.operand, "in", scope, () => {
    const query = scope.subquery(expr.query);
    return (frame) => query.rows(frame).map(([value = null]) => value);
  });
}

export function compileConditions(expr: Expr | undefined, scope: QueryScope): Conjunct[] {
  return (expr ? partsOf(expr, "and") : []).map((part) => ({
    ...scope.track(() => scope.compile(part)),
    restrictions: restrictionsOf(part, scope),
  }));
}
