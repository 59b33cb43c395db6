/** What a rival can see of an operation: its steps on what the two share, in their transactions and branches. */

import { footprintOfStep, resourcesTouched, tablesTouched } from "../analysis/access/footprint.js";
import { flowOf } from "../analysis/dataflow/flow.js";
import { partsOf, type Slot } from "../analysis/dataflow/slots.js";
import { type Term, union } from "../analysis/dataflow/terms.js";
import type { SlotAssignment } from "../analysis/dataflow/tracer.js";
import { memoised, remembered, unique } from "../model/collections.js";
import type { Operation } from "../model/design.js";
import { allSteps, blocksOf, mapBlocks, type Step, type Steps } from "../model/steps.js";
import { variablesIn } from "../sql/walk.js";
import type { Lab } from "./prepared-design.js";
import { digest, withoutPlaces } from "./reuse/content-keys.js";

const RECKONING: readonly unknown[] = ["+", "-", "*", "<", "<=", ">", ">="];

const namesIn = memoised((lab: Lab) =>
  memoised((operation: Operation): ReadonlySet<string> => {
    const { tables, resources, externals, operations } = lab.scopeOf(operation);
    const queues = operations.flatMap(({ trigger }) => (trigger.kind === "queue" ? trigger.queue : []));
    const judged = lab.scopeOf(operation).invariants.map(({ name }) => name);
    return new Set([...tables, ...resources, ...externals, ...queues, ...judged]);
  }),
);

/** Undefined for a step that names nothing, such as a `require` or a `BEGIN`. */
function isShared({ design }: Lab, step: Step, shared: readonly string[]): boolean | undefined {
  const footprint = footprintOfStep(step, design);
  const { mutexes, calls, publishes } = footprint;
  const names = [...tablesTouched(footprint), ...resourcesTouched(footprint), ...calls, ...publishes];
  if (mutexes.size > 0) return true;
  return names.length === 0 ? undefined : names.some((name) => shared.includes(name));
}

function sharedSteps(lab: Lab, steps: Steps, shared: readonly string[]): Steps {
  let isAfterShared = false;
  return steps.flatMap((step): Step | Steps => {
    const own = isShared(lab, step, shared);
    const wasAfterShared = isAfterShared;
    isAfterShared = own ?? isAfterShared;
    if (step.kind === "require")
      return own || wasAfterShared || !variablesIn(step.condition).includes("rows") ? step : [];
    if (blocksOf(step).length === 0) return own === false || step.kind === "show" ? [] : step;
    const cut = mapBlocks(step, (block) => sharedSteps(lab, block, shared));
    if (own === true) return cut;
    if (blocksOf(cut).every(({ length }) => length === 0)) return [];
    return cut.kind === "forRows"
      ? { kind: "while", condition: { kind: "default" }, body: cut.body, span: cut.span }
      : cut;
  });
}

const numbersIn = ({ literals }: Term): number[] =>
  literals.flatMap(({ value }) => (typeof value === "number" ? value : []));

/** The numbers that a slot is set to, and those that it is compared with. */
const marksIn = memoised(({ usage }: Lab) => {
  const known = new Map<Slot, { readonly set: readonly number[]; readonly thresholds: readonly number[] }>();
  return (slot: Slot) =>
    remembered(known, slot, () => ({
      set: unique(usage.writesTo(slot).flatMap(({ term, how }) => (isSet(term, how) ? numbersIn(term) : []))),
      thresholds: unique(usage.testsOf(slot).flatMap(({ left, right }) => (isTotal(left) ? [] : numbersIn(right)))),
    }));
});

function isSet({ traits }: Term, how: SlotAssignment["how"]): boolean {
  return how !== "add" && !traits.includes("arithmetic");
}

function isTotal({ counts, sums }: Term): boolean {
  return counts.length + sums.length > 0;
}

/**
 * What matters of an operation's numbers, by their literals. Any count or total can be brought to its limit. But a number
 * that is set lies on one side of each threshold, and a value that is only ever set may cross one threshold and not another.
 */
function standingsOf(lab: Lab, operation: Operation): Map<unknown, unknown> {
  const { tests, assignments } = flowOf(operation, lab.design);
  const standings = new Map<unknown, unknown>();
  const place = ({ literals }: Term, among: readonly number[]): void => {
    for (const literal of literals)
      standings.set(literal, [standings.get(literal), among.map((mark) => Math.sign(Number(literal.value) - mark))]);
  };
  const isOnlySet = ({ slots }: Term): boolean =>
    slots.some((slot) => partsOf(slot).kind !== "parameter") &&
    slots.every((slot) => lab.usage.writesTo(slot).every(({ term, how }) => isSet(term, how)));
  const placeThreshold = (tested: Term, threshold: Term): void => {
    if (isTotal(tested)) return;
    for (const slot of tested.slots) place(threshold, marksIn(lab)(slot).set);
    for (const literal of isOnlySet(tested) ? threshold.literals : []) standings.set(literal, literal.value);
  };
  for (const { slot, term, how } of assignments) if (isSet(term, how)) place(term, marksIn(lab)(slot).thresholds);
  for (const { left, right } of tests) {
    placeThreshold(left, right);
    placeThreshold(right, left);
  }
  return standings;
}

/** Without the names of variables. Of the numbers that are reckoned with or inserted, only their signs and standings are left. */
function blurred(fact: unknown, standings: ReadonlyMap<unknown, unknown>): string {
  const variables = new Map<unknown, number>();
  const amounts = new Set<unknown>();
  return JSON.stringify(fact, (key, value) => {
    if (RECKONING.includes(value?.op)) amounts.add(value.left).add(value.right).add(value.operand);
    if (value?.kind === "insert") for (const each of value.values.flat()) amounts.add(each);
    if (value?.kind === "literal" && typeof value.value === "number" && amounts.has(value))
      return [Math.sign(value.value), standings.get(value)];
    if (value?.kind === "variable" && value.name !== "rows")
      return remembered(variables, value.name, () => variables.size);
    return withoutPlaces(key, value);
  });
}

/** For each shared step, whether what it reads goes into other work. A stale read does harm only then. */
function readsTakenAway(lab: Lab, operation: Operation, shared: readonly string[]): boolean[] {
  const { tests, assignments, outputs } = flowOf(operation, lab.design);
  const uses = [
    ...assignments,
    ...outputs,
    ...tests.map(({ step, left, right }) => ({ step, term: union([left, right]) })),
  ];
  const taken = uses.flatMap(({ step, term }) => (step && isShared(lab, step, shared) === false ? term.reads : []));
  return allSteps(operation.steps)
    .filter((step) => isShared(lab, step, shared))
    .map((step) => taken.includes(step));
}

const knownIn = memoised((_: Lab) => memoised((_: Operation) => new Map<string, string>()));

/** Equal for operations that, with the work that they set off, do the same to all that they share with this rival. */
export function sharedPartOf(lab: Lab, operation: Operation, rival: Operation): string {
  const theirs = namesIn(lab)(rival);
  const shared = [...namesIn(lab)(operation)].filter((name) => theirs.has(name)).sort();
  return remembered(knownIn(lab)(operation), shared.join(), () => {
    const parts = lab.scopeOf(operation).operations.flatMap((member) => {
      const { trigger, steps, clientRetries } = member;
      const own = sharedSteps(lab, steps, shared);
      const meets = own.some((step) => blocksOf(step).length > 0 || isShared(lab, step, shared));
      if (!meets) return [];
      return blurred([trigger.kind, clientRetries, own, readsTakenAway(lab, member, shared)], standingsOf(lab, member));
    });
    return digest(`${shared} ${parts}`);
  });
}
