import { parseList, valueOfItem } from "../../model/lists.js";
import { type ComparisonOperator, type Expr, OPPOSITES, type Value } from "../../model/sql.js";
import { boundsOf, compile, type ExprOf, mayHoldList } from "../../simulate/expression/compile.js";
import { isOrderingOperator, OPERATORS } from "../../simulate/expression/operators.js";
import { isTime } from "../../simulate/generated.js";
import { functionNamed } from "../../sql/functions.js";
import { childrenOf, sameName } from "../../sql/walk.js";
import { compared, isOpen, linearOf, NULL, negated, siteOf, type Tracked, type TrackedRow } from "./decisions.js";
import type { RunContext, Sources, TrackedFrame } from "./frames.js";
import { constantOf, formOf, type Linear, notNegative, plus, positive, scaled, unknownOf } from "./linear.js";

function firstOf(row: TrackedRow | undefined): Tracked {
  return Object.values(row ?? {})[0] ?? NULL;
}

/** Computes expressions as the simulator does, and with each number its form. */
export class Calculator {
  constructor(private readonly context: RunContext) {}

  holds(condition: Expr | undefined, frame: TrackedFrame): boolean {
    return !condition || this.context.decisions.decide(this.of(condition, frame), siteOf(condition));
  }

  of(expr: Expr, frame: TrackedFrame): Tracked {
    const { context } = this;
    switch (expr.kind) {
      case "literal":
        return expr;
      case "variable":
        return context.variable(expr.name);
      case "column": {
        const fits = ({ label, row }: Sources[number]): boolean =>
          Object.hasOwn(row, expr.name) && (expr.table === undefined || sameName(label, expr.table));
        return frame.sources.find(fits)?.row[expr.name] ?? NULL;
      }
      case "unary": {
        const operand = this.of(expr.operand, frame);
        return expr.op === "not" ? negated(operand) : this.sum({ value: 0 }, "-", operand);
      }
      case "binary":
        return this.binary(expr, frame);
      case "between":
        return this.and(boundsOf(expr).left, boundsOf(expr).right, frame);
      case "isNull":
        return { value: (this.of(expr.operand, frame).value === null) !== expr.negated };
      case "in":
      case "inQuery":
        return this.among(expr, frame);
      case "exists":
        return { value: context.select(expr.query, frame).length > 0 };
      case "subquery":
        return firstOf(context.select(expr.query, frame)[0]);
      case "case": {
        const result = expr.branches.find(({ when }) => this.holds(when, frame))?.result ?? expr.otherwise;
        return result ? this.of(result, frame) : NULL;
      }
      case "call":
        return functionNamed(expr.name)?.aggregate ? this.aggregate(expr, frame) : this.call(expr, frame);
      case "cast": {
        const operand = this.of(expr.operand, frame);
        const value = this.plainly(expr, [operand.value]);
        // A cast may cut a time to its day.
        return context.decisions.confirm(isTime(value) ? { value: context.decisions.fix(operand) } : operand, value);
      }
      default:
        return this.opaque(expr, frame);
    }
  }

  /** The simulator's own answer, given the values of the expression's parts. */
  private plainly(expr: Expr, values: readonly Value[]): Value {
    const { dialect, environment } = this.context;
    const parts = childrenOf(expr);
    const special = (part: Expr): (() => Value) | undefined =>
      parts.includes(part) ? () => values[parts.indexOf(part)] ?? null : undefined;
    return compile(expr, { dialect, special })(environment);
  }

  private opaque(expr: Expr, frame: TrackedFrame): Tracked {
    const values = childrenOf(expr).map((part) => this.context.decisions.fix(this.of(part, frame)));
    return { value: this.plainly(expr, values) };
  }

  private and(left: Expr, right: Expr, frame: TrackedFrame): Tracked {
    const first = this.of(left, frame);
    return first.value === false && !first.sides ? first : this.context.decisions.and(first, this.of(right, frame));
  }

  private among(expr: ExprOf<"in" | "inQuery">, frame: TrackedFrame): Tracked {
    const { context } = this;
    const partsOf = (item: Expr): Tracked[] =>
      (item.kind === "tuple" ? item.items : [item]).map((part) => this.of(part, frame));
    const own = partsOf(expr.operand);
    const listed = expr.kind === "in" ? expr.list.map(partsOf) : context.select(expr.query, frame).map(Object.values);
    const items = expr.kind === "in" && mayHoldList(expr) ? parseList(listed[0]?.[0]?.value) : undefined;
    const rows = items?.map((item) => [{ value: valueOfItem(item) }]) ?? listed;
    const found = rows
      .map((row) => own.map((part, at) => compared(part, "=", row[at] ?? NULL)))
      .map((parts) => parts.reduce((all, part) => context.decisions.and(all, part)))
      .reduce((any, one) => context.decisions.or(any, one), { value: false });
    return expr.negated ? negated(found) : found;
  }

  sum(left: Tracked, op: "+" | "-", right: Tracked): Tracked {
    const value = OPERATORS[op](left.value, right.value);
    const [a, b] = [linearOf(left), linearOf(right)];
    return { value, form: a && b && (left.form || right.form) ? plus(a, b, op === "+" ? 1 : -1) : undefined };
  }

  /** A whole number that lies less than `span` below the form, once it is taken `span` times. */
  private roundedDown(form: Linear, span: number, value: number): Linear {
    if (form.terms.size === 0) return constantOf(value);
    const whole = formOf(unknownOf("derived", value, Number.NEGATIVE_INFINITY));
    const rest = plus(form, whole, -span);
    this.context.decisions.keep(notNegative(rest), positive(plus(constantOf(span), rest, -1)));
    return whole;
  }

  /** Of two numbers that are both open, one is held where it is. */
  private product(expr: Expr, op: string, left: Tracked, right: Tracked): Tracked {
    const { decisions } = this.context;
    const value = this.plainly(expr, [left.value, right.value]);
    if (typeof value !== "number" || !(left.form || right.form)) return { value };
    const isSent = ({ form }: Tracked): boolean =>
      [...(form?.terms.keys() ?? [])].some(({ kind }) => kind !== "stored");
    const keepsRight = op === "*" && right.form && (!isOpen(left) || (isSent(right) && left.value !== 0));
    const [kept, factor] = keepsRight ? [right, left] : [left, right];
    const [form, times, whole] = [linearOf(kept), Number(decisions.fix(factor)), Number(kept.value)];
    if (!form) return { value };
    if (op === "*") return { value, form: scaled(form, times) };
    const isWhole = Number.isInteger(whole) && Number.isInteger(times) && this.context.dialect === "postgres";
    if (op === "/" && !(isWhole && Number.isInteger(value))) return { value, form: scaled(form, 1 / times) };
    if (whole < 0 || times <= 0) return decisions.confirm(kept, value);
    decisions.keep(notNegative(form));
    const quotient = this.roundedDown(form, times, Math.floor(whole / times));
    return { value, form: op === "/" ? quotient : plus(form, quotient, -times) };
  }

  /** A quotient held against a known limit. Multiplied out, it leaves the divisor open too. */
  private share(quotient: ExprOf<"binary">, op: ComparisonOperator, limit: Tracked, frame: TrackedFrame): Tracked {
    const [top, bottom] = [this.of(quotient.left, frame), this.of(quotient.right, frame)];
    if (!bottom.form || !isOpen(bottom) || isOpen(limit) || limit.value === null || !(Number(bottom.value) > 0))
      return compared(this.product(quotient, "/", top, bottom), op, limit);
    const value = OPERATORS[op](this.plainly(quotient, [top.value, bottom.value]), limit.value);
    this.context.decisions.keep(positive(bottom.form));
    const { form } = bottom;
    const sidesAt = (test: ComparisonOperator, times: number): Tracked["sides"] =>
      compared(top, test, { value: null, form: scaled(form, times) }).sides;
    const exact = sidesAt(op, Number(limit.value));
    // A division of whole numbers rounds down, so it is surely above the limit only from the next one on.
    const above = sidesAt(">=", Number(limit.value) + 1)?.holds;
    if (!exact || !above || op === "<" || op === ">=") return { value, sides: exact };
    return { value, sides: op === ">" ? { ...exact, holds: above } : { ...exact, fails: above } };
  }

  private binary(expr: ExprOf<"binary">, frame: TrackedFrame): Tracked {
    const { op } = expr;
    if (op === "and") return this.and(expr.left, expr.right, frame);
    if (expr.left.kind === "tuple" || op === "||" || op.endsWith("like")) return this.opaque(expr, frame);
    if (isOrderingOperator(op) && expr.left.kind === "binary" && expr.left.op === "/")
      return this.share(expr.left, op, this.of(expr.right, frame), frame);
    const left = this.of(expr.left, frame);
    const right = this.of(expr.right, frame);
    if (op === "or") return this.context.decisions.or(left, right);
    if (op === "+" || op === "-") return this.sum(left, op, right);
    if (op === "*" || op === "/" || op === "%") return this.product(expr, op, left, right);
    if (Object.hasOwn(OPPOSITES, op)) return compared(left, op as ComparisonOperator, right);
    const { sides } = compared(left, op === "is distinct from" ? "<>" : "=", right);
    return { value: this.plainly(expr, [left.value, right.value]), sides };
  }

  private extreme(expr: Expr, all: readonly Tracked[], op: ">" | "<"): Tracked {
    const [first = NULL, ...rest] = all.filter(({ value }) => value !== null);
    const beats = (one: Tracked, best: Tracked): boolean =>
      this.context.decisions.decide(compared(one, op, best), siteOf(expr));
    return rest.reduce((best, one) => (beats(one, best) ? one : best), first);
  }

  private call(expr: ExprOf<"call">, frame: TrackedFrame): Tracked {
    const { decisions } = this.context;
    const { name } = expr;
    const args = expr.args.map((arg) => this.of(arg, frame));
    const [first = NULL, second] = args;
    if (name === "coalesce") {
      const found = args.find(({ value }) => value !== null) ?? NULL;
      // A sum of no rows yet is still a total.
      return first.form && first.value === null ? { ...found, form: linearOf(found) } : found;
    }
    if (name === "greatest" || name === "least") return this.extreme(expr, args, name === "least" ? "<" : ">");
    if (name === "abs") return this.extreme(expr, [first, this.sum({ value: 0 }, "-", first)], ">");
    if (name === "mod" && second) return this.product(expr, "%", first, second);
    // The key of a lock steers no run that is alone.
    if (name.includes("advisory")) return { value: true };
    const value = this.plainly(
      expr,
      args.map((arg) => arg.value),
    );
    const shift = { floor: 0, round: 0.5, ceil: 0.999 }[name];
    if (shift !== undefined && first.form && !second && typeof value === "number" && value >= 0)
      return { value, form: this.roundedDown(plus(first.form, constantOf(shift)), 1, value) };
    for (const arg of args) decisions.fix(arg);
    return { value };
  }

  private aggregate(expr: ExprOf<"call">, { group = [] }: TrackedFrame): Tracked {
    const { decisions } = this.context;
    const [arg] = expr.args;
    const known = group.map((row) => (arg ? this.of(arg, row) : { value: 1 })).filter(({ value }) => value !== null);
    const all = expr.distinct ? [...new Map(known.map((one) => [decisions.fix(one), one])).values()] : known;
    if (expr.name === "count") return { value: all.length, form: constantOf(all.length) };
    if (expr.name === "min" || expr.name === "max") return this.extreme(expr, all, expr.name === "min" ? "<" : ">");
    if (all.length === 0) return { value: null, form: expr.name === "sum" ? constantOf(0) : undefined };
    if (expr.name === "bool_and") return all.reduce((every, one) => decisions.and(every, one));
    if (expr.name === "bool_or") return all.reduce((any, one) => decisions.or(any, one));
    if (expr.name !== "sum" && expr.name !== "avg") return { value: all.map((one) => decisions.fix(one)).join() };
    const total = all.reduce((sum, one) => this.sum(sum, "+", one), { value: 0, form: constantOf(0) });
    if (expr.name === "sum" || !total.form) return total;
    return { value: OPERATORS["/"](total.value, all.length), form: scaled(total.form, 1 / all.length) };
  }
}
