/** What a rival can see of an operation: its steps on what the two share, in their transactions and branches. */

import { footprintOfStep, resourcesTouched, tablesTouched } from "../analysis/access/footprint.js";
import { flowOf } from "../analysis/dataflow/flow.js";
import { partsOf } from "../analysis/dataflow/slots.js";
import type { Term } from "../analysis/dataflow/terms.js";
import { memoised, remembered } from "../model/collections.js";
import type { Operation } from "../model/design.js";
import { blocksOf, mapBlocks, type Step, type Steps } from "../model/steps.js";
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

/** Any count or total can be brought to its limit. A value that is only ever set may cross one threshold and not another. */
function thresholdsOf({ design, usage }: Lab, operation: Operation): Set<unknown> {
  const isOnlySet = ({ slots, counts, sums }: Term): boolean =>
    counts.length + sums.length === 0 &&
    slots.some((slot) => partsOf(slot).kind !== "parameter") &&
    slots.every((slot) =>
      usage.writesTo(slot).every(({ term, how }) => how !== "add" && !term.traits.includes("arithmetic")),
    );
  return new Set(
    flowOf(operation, design).tests.flatMap(({ left, right }) => [
      ...(isOnlySet(left) ? right.literals : []),
      ...(isOnlySet(right) ? left.literals : []),
    ]),
  );
}

/** Without the names of variables, and without the sizes of the numbers that are reckoned with or inserted, but for `exact`. */
function blurred(fact: unknown, exact: ReadonlySet<unknown>): string {
  const variables = new Map<unknown, number>();
  const amounts = new Set<unknown>();
  return JSON.stringify(fact, (key, value) => {
    if (RECKONING.includes(value?.op)) amounts.add(value.left).add(value.right).add(value.operand);
    if (value?.kind === "insert") for (const each of value.values.flat()) amounts.add(each);
    if (value?.kind === "literal" && typeof value.value === "number" && amounts.has(value) && !exact.has(value))
      return [Math.sign(value.value)];
    if (value?.kind === "variable" && value.name !== "rows")
      return remembered(variables, value.name, () => variables.size);
    return withoutPlaces(key, value);
  });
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
      return meets ? blurred([trigger.kind, clientRetries, own], thresholdsOf(lab, member)) : [];
    });
    return digest(`${shared} ${parts}`);
  });
}
