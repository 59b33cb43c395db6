import { remembered, uniqueBy } from "../../../model/collections.js";
import type { Row } from "../../../model/sql.js";
import { eventsOf, type Trail } from "../../observed/trail.js";
import type { Lab } from "../../prepared-design.js";
import { drain } from "../../run.js";
import { solveAnyWay } from "../../symbolic/alternatives.js";
import { formsOf, hasForms, revaluedRow, withForms } from "../../symbolic/data-formulas.js";
import { decisionKey, heldBy, type PathDecision } from "../../symbolic/decisions.js";
import { type Condition, type Conjunction, gapOf, plus, unknownsIn, type Values } from "../../symbolic/linear.js";
import { Trace } from "../../symbolic/trace.js";
import { pastOf } from "../data/data.js";
import { type Flip, hasPublisher, type Try, type Witness } from "../witness.js";
import { pathOf } from "./path-names.js";
import { runEveryWay, sentAgain } from "./single-run.js";
import { conditionsOf, type Sent, withOpenAmounts, withValues } from "./unknowns.js";

/** Solves for the numbers that flip each decision of a run, and of the same request sent again. */

const FIRST = "first";
const AGAIN = "again";
const MOST_RUNS_TRACED = 3;
const MOST_OF_ONE_DECISION = 3;
const MOST_KEPT_FOR_A_LIMIT = 2;

interface Traced {
  /** With their unknowns. */
  readonly params: Row;
  /** For each way that the request's choices can go: those of the start itself, and then those of the runs. */
  readonly runs: readonly (readonly PathDecision[])[];
}

function decisionsIn(lab: Lab, sent: Sent, params: Row, trails: readonly Trail[]): Traced["runs"] {
  const { operation, world, layers } = sent;
  const distinct = trails.length > 1 ? uniqueBy(trails, (trail) => pathOf(lab, eventsOf(trail))) : trails;
  return distinct.slice(0, MOST_RUNS_TRACED).map((trail) => {
    const first = drain(lab.machine, trail);
    const trace = new Trace(lab, lab.scopeOf(operation), sent, pastOf(layers).values).follow(first, FIRST, params);
    const hasChanged = first.world.database.committed !== world.database.committed || first.world.cells !== world.cells;
    const [again] = hasChanged ? runEveryWay(lab, first.world, operation, sentAgain(sent.params)) : [];
    return (again ? trace.follow(drain(lab.machine, again), AGAIN, params) : trace).decisions.made;
  });
}

/** With no unknowns, the decisions follow from the runs alone. */
const plainTraces = new WeakMap<readonly Trail[], { readonly runs: Traced["runs"]; readonly states: number }>();

export function traced(lab: Lab, sent: Sent): Traced {
  const { budget } = lab;
  const params = withOpenAmounts(lab, sent.operation, sent.params);
  const trails = runEveryWay(lab, sent.world, sent.operation, sent.params);
  const isPlain = !formsOf(params) && !hasForms(sent.start);
  const [known, before] = [isPlain ? plainTraces.get(trails) : undefined, budget.states];
  budget.spend(known?.states ?? 0);
  const runs = known?.runs ?? decisionsIn(lab, sent, params, trails);
  if (isPlain && !known) plainTraces.set(trails, { runs, states: budget.states - before });
  return { params, runs };
}

/** Without any, no other numbers can be chosen, and a trace only tells how far a limit is. */
function hasUnknowns(lab: Lab, { operation, params, start }: Sent): boolean {
  return hasForms(start) || formsOf(withOpenAmounts(lab, operation, params)) !== undefined;
}

export function isOfFirstRun({ stage }: PathDecision): boolean {
  return stage === FIRST;
}

export function isOfSecondRun({ stage }: PathDecision): boolean {
  return stage === AGAIN;
}

/** The key that a decision has in the request's second run, where it goes this way. */
export function whenSentAgain({ site }: PathDecision, holds: boolean): string {
  return decisionKey(AGAIN, site, holds);
}

/** The start's own decisions are never flipped: they keep it valid. */
export function canFlip({ stage, otherwise }: PathDecision): boolean {
  return otherwise.length > 0 && stage !== "";
}

/** A guard on nothing but one amount says itself how low that may be. */
export function solveWay(way: Conjunction, kept: Conjunction, values: Values): Values | undefined {
  const unknowns = unknownsIn(way);
  const isOneAmount = unknowns.size === 1 && [...unknowns].every(({ kind }) => kind === "parameter");
  return solveAnyWay(way, kept, values, isOneAmount ? unknowns : undefined);
}

/** An earlier decision of the run says the exact opposite, so no other data would help. */
function isRuledOut(way: Conjunction, earlier: readonly PathDecision[]): boolean {
  const opposes = (a: Condition, b: Condition): boolean => {
    const { constant, terms } = plus(a.form, b.form);
    return a.is === "not negative" && b.is === a.is && terms.size === 0 && constant === -1;
  };
  const guards = earlier.filter(canFlip).flatMap(({ held }) => held);
  // An amount that is held against an empty stock only looks like the opposite of its being above zero.
  const asksOfNothing = ({ form }: Condition): boolean =>
    form.constant === 0 && [...form.terms].every(([{ kind }, factor]) => kind === "parameter" && factor < 0);
  return way.some((wanted) => !asksOfNothing(wanted) && guards.some((held) => opposes(wanted, held)));
}

/** The parameters under a solution. Only a published message keeps its forms, which are part of its data. */
export function solvedParams(params: Row, values: Values): Row {
  const solved = revaluedRow(params, values);
  return hasPublisher({ params }) ? solved : withForms(solved, {});
}

/** What one operation's runs have decided so far. */
export class Flips {
  /** The keys of the decisions that some run has made. */
  readonly made = new Set<string>();
  /** For each decision that no solution flipped, some witnesses that came to it. */
  readonly stuck = new Map<string, Witness[]>();
  /** For those of a first run, the first witness that came to it and then did its work. */
  readonly passed = new Map<string, Witness>();
  /** For those of a first run, the same decision in the second. */
  readonly sentAgain = new Map<string, string>();
  /** The decisions that only more rows than a start can hold would flip. */
  readonly tooFar = new Set<string>();
  /** How far the latest of those that are stuck was from its decision. */
  private readonly gaps = new Map<string, number>();
  /** Flips that only ever led to a request that does nothing. */
  private readonly idle = new Set<string>();

  constructor(private readonly lab: Lab) {}

  /**
   * The witness, if it is worth keeping. One that takes a known path is, where it is the first to make some decision,
   * such as that a copy is wrong.
   */
  judged(witness: Witness, flipped: Flip | undefined, isKnown: boolean): Witness | undefined {
    if (flipped && !witness.acts && !witness.endsOk && this.made.has(flipped.key)) this.idle.add(flipped.from);
    if (!isKnown) return witness;
    if (!flipped?.isOfFirstRun || this.made.has(flipped.key)) return undefined;
    this.made.add(flipped.key);
    return { ...witness, signature: `${witness.signature}/${flipped.key}`, decision: flipped.key };
  }

  private noteStuck(decision: PathDecision, witness: Witness): void {
    const key = decision.otherKey;
    if (isOfFirstRun(decision)) this.sentAgain.set(key, whenSentAgain(decision, !decision.holds));
    if (isOfFirstRun(decision) && witness.acts && !this.passed.has(key)) this.passed.set(key, witness);
    const known = remembered(this.stuck, key, () => []);
    // The first has the least data, and the latest the most behind it. One that is further from the limit is no gain.
    const gap = Math.min(...decision.otherwise.map((way) => gapOf(way, pastOf(witness.layers).values)));
    if (known.length === MOST_KEPT_FOR_A_LIMIT && !witness.acts && gap > (this.gaps.get(key) ?? gap)) return;
    this.gaps.set(key, gap);
    if (known.length === MOST_KEPT_FOR_A_LIMIT) known.splice(MOST_KEPT_FOR_A_LIMIT / 2, 1);
    if (!known.includes(witness)) known.push(witness);
  }

  private tryWith(witness: Witness, params: Row, values: Values, flipped: Flip): Try {
    const all = solvedParams(params, values);
    const amounts = Object.keys(formsOf(params) ?? {}).map((name) => [name, all[name] ?? null]);
    const solved = hasPublisher(witness) ? all : { ...witness.solved, ...Object.fromEntries(amounts) };
    return { origin: withValues(this.lab, witness.origin, values), combination: witness.combination, solved, flipped };
  }

  /** A try for each way of flipping each of a witness's decisions, with all those before it as they were. */
  from(witness: Witness, after?: Flip): Try[] {
    const { lab } = this;
    if (!lab.weighsNumbers(witness.operation) || !(lab.meetsLimits(witness.operation) || hasUnknowns(lab, witness)))
      return [];
    const { params, runs } = traced(lab, witness);
    const { values } = pastOf(witness.layers);
    const all = runs.flat();
    for (const { key } of all) this.made.add(key);
    if (!all.some(canFlip)) return [];
    const past = conditionsOf(witness.layers);
    const counts = new Map<string, number>();
    return runs.flatMap((decisions) =>
      decisions.flatMap((decision, index) => {
        const key = decision.otherKey;
        const from = `${witness.signature} ${key}`;
        if (!canFlip(decision) || index <= (after?.index ?? -1) || this.idle.has(from)) return [];
        counts.set(key, (counts.get(key) ?? 0) + 1);
        if ((counts.get(key) ?? 0) > MOST_OF_ONE_DECISION) return [];
        const kept = [...past, ...heldBy(decisions.slice(0, index))];
        // That a negative amount would break a rule is no sign that one is ever sent.
        const solver = decision.isOfResult ? solveAnyWay : solveWay;
        const solutions = decision.otherwise.flatMap((way) => solver(way, kept, values) ?? []);
        const isOpen = (way: Conjunction): boolean => !isRuledOut(way, decisions.slice(0, index));
        if (solutions.length === 0 && !decision.isGoal && decision.otherwise.some(isOpen))
          this.noteStuck(decision, witness);
        return solutions.map((solution) =>
          this.tryWith(witness, params, solution, { key, index, from, isOfFirstRun: isOfFirstRun(decision) }),
        );
      }),
    );
  }
}
