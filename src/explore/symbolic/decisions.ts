import type { ComparisonOperator, Value } from "../../model/sql.js";
import { OPERATORS } from "../../simulate/expression/operators.js";
import { isTrue } from "../../simulate/expression/values.js";
import {
  type Condition,
  type Conjunction,
  constantOf,
  evaluate,
  gapOf,
  type Linear,
  notNegative,
  plus,
  positive,
  scaled,
  type Values,
  zero,
} from "./linear.js";

/** The ways in which a condition can hold, and those in which it can fail. */
interface Sides {
  readonly holds: readonly Conjunction[];
  readonly fails: readonly Conjunction[];
}

/** A value of a run, with how it depends on the unknowns. A count or a total has a form even without any. */
export interface Tracked {
  readonly value: Value;
  readonly form?: Linear;
  /** For a truth value that other numbers would change. */
  readonly sides?: Sides;
}

export type TrackedRow = Readonly<Record<string, Tracked>>;

export const NULL: Tracked = { value: null };

/** A point where a run went one way because of its numbers. */
export interface PathDecision {
  /** The same for each time that this place in the design goes this way. */
  readonly key: string;
  /** The key of the other way. */
  readonly otherKey: string;
  /** The run that made it. Empty for the start's own, and for a value that is merely fixed. */
  readonly stage: string;
  /** The place in the design that asks, and whether its condition held. */
  readonly site: string;
  readonly holds: boolean;
  /** What kept it this way. */
  readonly held: Conjunction;
  /** Any of these sends it the other way. Empty for a value that is merely fixed. */
  readonly otherwise: readonly Conjunction[];
  /** It steers nothing: it tells whether the result is right. */
  readonly isGoal: boolean;
  /** It asks whether what the run has left is right. No step makes it. */
  readonly isOfResult?: boolean;
}

const MOST_WAYS = 8;

export function decisionKey(stage: string, site: string, holds: boolean): string {
  return `${stage} ${site} ${holds}`;
}

export function linearOf({ value, form }: Tracked): Linear | undefined {
  return form ?? (typeof value === "number" ? constantOf(value) : undefined);
}

export function isOpen({ form }: Tracked): boolean {
  return form !== undefined && form.terms.size > 0;
}

export function compared(left: Tracked, op: ComparisonOperator, right: Tracked): Tracked {
  const value = OPERATORS[op](left.value, right.value);
  const a = left.form || right.form ? linearOf(left) : undefined;
  const b = a && linearOf(right);
  if (!a || !b) return { value };
  if (op === "=" || op === "<>") {
    const [same, apart] = [[[zero(plus(a, b, -1))]], [[positive(plus(a, b, -1))], [positive(plus(b, a, -1))]]];
    return { value, sides: op === "=" ? { holds: same, fails: apart } : { holds: apart, fails: same } };
  }
  const lead = op[0] === ">" ? plus(a, b, -1) : plus(b, a, -1);
  const lag = scaled(lead, -1);
  const isStrict = op.length === 1;
  const holds = [[isStrict ? positive(lead) : notNegative(lead)]];
  return { value, sides: { holds, fails: [[isStrict ? notNegative(lag) : positive(lag)]] } };
}

export function negated({ value, sides }: Tracked): Tracked {
  return { value: value === null ? null : !isTrue(value), sides: sides && { holds: sides.fails, fails: sides.holds } };
}

/** The decisions of some runs, in their order. */
export class Decisions {
  readonly made: PathDecision[] = [];
  /** Tells one run's decisions from those of the next. */
  stage = "";

  constructor(readonly values: Values) {}

  private sidesOf({ value, sides }: Tracked): Sides {
    return sides ?? (isTrue(value) ? { holds: [[]], fails: [] } : { holds: [], fails: [[]] });
  }

  /** The ways that hold now come first, so that cutting the list never drops them all. */
  private fewOf(ways: readonly Conjunction[]): readonly Conjunction[] {
    if (ways.length <= MOST_WAYS) return ways;
    return ways.toSorted((a, b) => gapOf(a, this.values) - gapOf(b, this.values)).slice(0, MOST_WAYS);
  }

  and(left: Tracked, right: Tracked): Tracked {
    const value = OPERATORS.and(left.value, right.value);
    const isSettled = [left, right].some((side) => !side.sides && !isTrue(side.value));
    if (isSettled || !(left.sides || right.sides)) return { value };
    const [a, b] = [this.sidesOf(left), this.sidesOf(right)];
    const holds = a.holds.flatMap((one) => b.holds.map((other) => [...one, ...other]));
    return { value, sides: { holds: this.fewOf(holds), fails: this.fewOf([...a.fails, ...b.fails]) } };
  }

  or(left: Tracked, right: Tracked): Tracked {
    const known = (side: Tracked): Tracked => (side.value === null ? { value: false } : side);
    const { sides } = negated(this.and(negated(known(left)), negated(known(right))));
    return { value: OPERATORS.or(left.value, right.value), sides };
  }

  /** Whether the condition holds. `site` names the place that asks. */
  decide({ value, sides }: Tracked, site: string, isGoal = false): boolean {
    const holds = isTrue(value);
    if (!sides) return holds;
    const own = holds ? sides.holds : sides.fails;
    const otherwise = holds ? sides.fails : sides.holds;
    const way = own.find((each) => gapOf(each, this.values) === 0) ?? [];
    const held = own.length > 1 ? way.map(({ form, is }) => ({ form, is, among: own })) : way;
    const { stage } = this;
    const key = decisionKey(stage, site, holds);
    const otherKey = decisionKey(stage, site, !holds);
    this.made.push({ key, otherKey, stage, site, holds, held, otherwise, isGoal });
    return holds;
  }

  /** Marks the decisions that `ask` makes as being about the run's result. */
  ofResult(ask: () => void): void {
    const first = this.made.length;
    ask();
    this.made.push(...this.made.splice(first).map((decision) => ({ ...decision, isOfResult: true })));
  }

  keep(...held: readonly Condition[]): void {
    this.made.push({ key: "", otherKey: "", stage: "", site: "", holds: true, held, otherwise: [], isGoal: false });
  }

  /** Holds a value where it is, for a use that is not linear. */
  fix(tracked: Tracked): Value {
    const { value, form, sides } = tracked;
    if (form && isOpen(tracked)) this.keep(zero(plus(form, constantOf(evaluate(form, this.values)), -1)));
    const own = sides && (isTrue(value) ? sides.holds : sides.fails);
    if (own) this.keep(...(own.find((way) => gapOf(way, this.values) === 0) ?? []));
    return value;
  }

  /** What the run really had. A form that gives something else is fixed and dropped. */
  confirm(tracked: Tracked | undefined, value: Value): Tracked {
    if (tracked?.value === value) return tracked;
    if (tracked) this.fix(tracked);
    return { value };
  }
}

const sites = new WeakMap<object, string>();
let lastSite = 0;

/** A short name for a part of the design. */
export function siteOf(part: object): string {
  if (!sites.has(part)) sites.set(part, String(++lastSite));
  return sites.get(part) as string;
}

export function heldBy(decisions: readonly PathDecision[]): Condition[] {
  const open: Condition[] = [];
  for (const { held } of decisions)
    for (const condition of held) if (condition.form.terms.size > 0) open.push(condition);
  return open;
}
