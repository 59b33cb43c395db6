import { type Constraint, solve as simplex } from "yalps";
import { isWholeEquation, withoutEquations } from "./equations.js";
import { cheapestMoves, type ProgramRow } from "./integer-program.js";
import {
  type Condition,
  type Conjunction,
  constantOf,
  evaluate,
  formOf,
  gapOf,
  notNegative,
  plus,
  type Unknown,
  unknownOf,
  unknownsIn,
  type Values,
} from "./linear.js";

/** Linear conditions over whole numbers, by branch and cut. Each answer is checked against the conditions. */

/** Below the range of generated keys. */
const GREATEST = 2_000_000_000;
/** The cost of moving by one. Stored values move before what a caller sends, so that amounts stay small. */
const COSTS: Readonly<Record<Unknown["kind"], number>> = { stored: 1, parameter: 1.5, derived: 0.01 };
const COST_OF_A_GAP = 10_000;

/** Those of `kept` that share unknowns with `wanted`, directly or through others. The rest cannot be broken. */
function connected(wanted: Conjunction, kept: Conjunction): Condition[] {
  const unknowns = unknownsIn(wanted);
  const found = new Set<Condition>();
  for (let before = -1; before !== found.size; ) {
    before = found.size;
    for (const condition of kept) {
      if (found.has(condition) || !sharesAny(condition, unknowns)) continue;
      found.add(condition);
      for (const unknown of condition.form.terms.keys()) unknowns.add(unknown);
    }
  }
  return [...found];
}

function sharesAny({ form }: Condition, unknowns: ReadonlySet<Unknown>): boolean {
  for (const unknown of form.terms.keys()) if (unknowns.has(unknown)) return true;
  return false;
}

function divisorOf(a: number, b: number): number {
  return b === 0 ? Math.abs(a) : divisorOf(b, a % b);
}

/** The bound on how far the unknowns move, rounded as whole numbers allow. Undefined where none can meet it. */
function rowOf({ form, is }: Condition, from: Values, unknowns: readonly Unknown[]): ProgramRow | undefined {
  const all = [...form.terms.values()];
  const [needed, isExact] = [-evaluate(form, from), is === "zero"];
  const isWhole = all.every(Number.isInteger);
  const divisor = (isWhole && all.reduce(divisorOf, 0)) || 1;
  if (isWhole && isExact && needed % divisor !== 0) return undefined;
  const factors: [number, number][] = [];
  form.terms.forEach((factor, unknown) => void factors.push([unknowns.indexOf(unknown), factor / divisor]));
  return { factors, bound: isWhole ? Math.ceil(needed / divisor) : needed, isExact };
}

/** For where branching gives up on equations with large factors. The values need not be the nearest. */
function byElimination(
  conditions: Conjunction,
  from: Values,
  costOf: (unknown: Unknown) => number,
  unbounded: ReadonlySet<Unknown>,
): Values | undefined {
  const floors = [...unknownsIn(conditions)]
    .filter((unknown) => !unbounded.has(unknown) && Number.isFinite(unknown.least))
    .map((unknown) => {
      const least = Math.min(unknown.least, from.get(unknown) ?? unknown.initial);
      return notNegative(plus(formOf(unknown), constantOf(least), -1));
    });
  const reduced = conditions.some(isWholeEquation) ? withoutEquations([...conditions, ...floors], from) : undefined;
  const open = reduced?.conditions.filter(({ form }) => form.terms.size > 0) ?? [];
  const found = reduced && cheapest(open, from, costOf, unknownsIn(open));
  if (!reduced || !found) return undefined;
  const own = [...reduced.forms].map(([unknown, form]): [Unknown, number] => [unknown, evaluate(form, found)]);
  const values = new Map([...from, ...own]);
  const isInRange = own.every(([, value]) => Math.abs(value) <= GREATEST);
  return isInRange && gapOf([...conditions, ...floors], values) === 0 ? values : undefined;
}

function cheapest(
  conditions: Conjunction,
  from: Values,
  costOf: (unknown: Unknown) => number,
  unbounded: ReadonlySet<Unknown>,
): Values | undefined {
  const unknowns = [...unknownsIn(conditions)];
  const now = (unknown: Unknown): number => from.get(unknown) ?? unknown.initial;
  const rows: ProgramRow[] = [];
  for (const condition of conditions) {
    const row = rowOf(condition, from, unknowns);
    if (!row) return undefined;
    rows.push(row);
  }
  for (const [at, unknown] of unknowns.entries()) {
    if (!unbounded.has(unknown) && Number.isFinite(unknown.least))
      rows.push({ factors: [[at, 1]], bound: Math.min(unknown.least - now(unknown), 0), isExact: false });
  }
  const moves = cheapestMoves(rows, unknowns.map(costOf));
  if (moves === "gave up") return byElimination(conditions, from, costOf, unbounded);
  if (!moves) return undefined;
  const values = new Map(from);
  for (const [at, unknown] of unknowns.entries()) if (moves[at]) values.set(unknown, now(unknown) + moves[at]);
  const isInRange = unknowns.every((unknown) => Math.abs(values.get(unknown) ?? 0) <= GREATEST);
  return isInRange && gapOf(conditions, values) === 0 ? values : undefined;
}

/**
 * The values nearest to `from` under which `wanted` holds and `kept` still does. Undefined where there are none.
 * The `unbounded` unknowns may go below their least.
 */
export function solve(
  wanted: Conjunction,
  kept: Conjunction,
  from: Values,
  unbounded: ReadonlySet<Unknown> = new Set(),
): Values | undefined {
  const open = wanted.filter(({ form }) => form.terms.size > 0);
  if (wanted.some((condition) => !open.includes(condition) && gapOf([condition], from) > 0)) return undefined;
  if (gapOf(open, from) === 0) return from;
  return cheapest([...open, ...connected(open, kept)], from, ({ kind }) => COSTS[kind], unbounded);
}

/** The values that come as close to `wanted` as `kept` allows. */
export function approach(wanted: Conjunction, kept: Conjunction, from: Values): Values {
  const gap = unknownOf("derived", 0, 0);
  const loosened = wanted
    .filter(({ form }) => form.terms.size > 0)
    .flatMap(({ form, is }) =>
      (is === "zero" ? [1, -1] : [1]).map((sign) => notNegative(plus(formOf(gap), form, sign))),
    );
  if (loosened.length === 0) return from;
  const costOf = (unknown: Unknown): number => (unknown === gap ? COST_OF_A_GAP : COSTS[unknown.kind]);
  return cheapest([...loosened, ...connected(loosened, kept)], from, costOf, new Set()) ?? from;
}

/** Whether no numbers at all meet the conditions, not even fractions. Unlike a failure of `solve`, it is a proof. */
export function isImpossible(conditions: Conjunction): boolean {
  const constraints = conditions.map(({ form, is }, index): [number, Constraint] => [
    index,
    is === "zero" ? { equal: -form.constant } : { min: -form.constant },
  ]);
  const variables = [...unknownsIn(conditions)].flatMap((unknown) =>
    [1, -1].map((sign): [number, [number, number][]] => [
      sign,
      conditions.map(({ form }, index) => [index, sign * (form.terms.get(unknown) ?? 0)]),
    ]),
  );
  return simplex<number, number>({ constraints, variables }).status === "infeasible";
}
