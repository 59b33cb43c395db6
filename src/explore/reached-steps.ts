import type { Operation } from "../model/design.js";
import { allSteps, blocksOf, type Step, type Steps } from "../model/steps.js";
import { type Event, isGivenUp } from "../simulate/events.js";
import type { UnreachedStep } from "./observed/coverage.js";
import { isContradiction, type PathCondition } from "./symbolic/contradiction.js";

/** A step on the way to another, with the way that it has to go. */
interface Gate extends PathCondition {
  readonly step: Step;
}

/** Undefined where the step is not among these. */
function gatesTo(steps: Steps, wanted: Step): Gate[] | undefined {
  const gates: Gate[] = [];
  for (const step of steps) {
    if (step === wanted) return gates;
    for (const [index, block] of blocksOf(step).entries()) {
      const inner = gatesTo(block, wanted);
      if (inner) return [...gates, { step, holds: index === 0 }, ...inner];
    }
    const ends = (block: Steps): boolean => block.at(-1)?.kind === "end";
    const isEitherWay = step.kind === "while" || (step.kind === "if" && ends(step.body) === ends(step.otherwise));
    gates.push({ step, holds: isEitherWay ? undefined : !(step.kind === "if" && ends(step.body)) });
  }
  return undefined;
}

/** These are recorded under a step also where it fails, or matches no row. */
const WITHOUT_EFFECT: readonly Event["kind"][] = [
  "error",
  "fault",
  "rollback",
  "catch",
  "commit",
  "end",
  "wait",
  "hang",
];

export function takesEffect(event: Event): boolean {
  return event.kind === "sql" ? event.answer.count > 0 : !WITHOUT_EFFECT.includes(event.kind);
}

/** Which steps have taken effect in some run, and which ways each guard has gone. */
export class ReachedSteps {
  private readonly pending = new Set<Step>();
  private readonly passed = { true: new Set<Step>(), false: new Set<Step>() };

  /** From now on, notes whether these take effect. */
  await(steps: Iterable<Step>): void {
    for (const step of steps) this.pending.add(step);
  }

  get isWaiting(): boolean {
    return this.pending.size > 0;
  }

  /** `isWhole` for a run to its end. Only such a run shows that a `while` can be left. */
  note(events: readonly Event[], isWhole = true): void {
    const isUnbroken = isWhole && !events.some(({ kind }) => kind === "fault");
    for (const event of isGivenUp(events) ? [] : events) {
      const { step } = event;
      if (!step) continue;
      if (isUnbroken && step.kind === "while") this.pending.delete(step);
      if (event.kind === "branch" || event.kind === "pass")
        this.passed[`${event.kind === "pass" || event.taken}`].add(step);
      else if (takesEffect(event) || (event.kind === "sql" && event.statement.kind === "select"))
        this.pending.delete(step);
    }
  }

  /** Equal while runs have shown nothing more of the operation that was awaited. */
  keyOf(operation: Operation): string {
    const steps = this.isWaiting ? allSteps(operation.steps) : [];
    const sets = steps.some((step) => this.pending.has(step)) ? [this.pending, ...Object.values(this.passed)] : [];
    return sets.map((set) => steps.map((step) => Number(set.has(step))).join("")).join();
  }

  unreachedIn(operation: Operation): UnreachedStep[] {
    const stops = ({ step, holds }: Gate): boolean => {
      if (step.kind === "end") return true;
      if (step.kind === "while") return !this.passed[`${holds ?? false}`].has(step);
      const isGuard = step.kind === "require" || step.kind === "if";
      return isGuard && holds !== undefined && !this.passed[`${holds}`].has(step);
    };
    return allSteps(operation.steps)
      .filter((step) => this.pending.has(step))
      .map((step) => {
        const gates = gatesTo(operation.steps, step) ?? [];
        const isEmptyLoop = (gate: Gate): boolean =>
          /^for/.test(gate.step.kind) && allSteps([gate.step]).includes(step) && !this.passed.true.has(gate.step);
        const at = gates.findIndex((gate) => stops(gate) || isEmptyLoop(gate));
        const { step: guard = step, holds } = gates[at] ?? {};
        const isDead = guard.kind === "end" || isContradiction(gates.slice(0, at + 1));
        return { operation, step, guard, holds, isDead };
      });
  }
}
