/** What a rival can see of an operation: its steps on what the two share, in their transactions and branches. */

import { footprintOfStep, resourcesTouched, tablesTouched } from "../analysis/access/footprint.js";
import { memoised, remembered } from "../model/collections.js";
import type { Operation } from "../model/design.js";
import type { Expr } from "../model/sql.js";
import { blocksOf, mapBlocks, type Step, type Steps } from "../model/steps.js";
import { variablesIn } from "../sql/walk.js";
import type { Lab } from "./prepared-design.js";
import { digest, withoutPlaces } from "./reuse/content-keys.js";

const RECKONING: readonly unknown[] = ["+", "-", "*"];
const COMPARING: readonly unknown[] = ["<", "<=", ">", ">="];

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

/** The literals that are reckoned with or inserted, and those that ask for just such an amount. Other thresholds differ in kind. */
function amountsIn(fact: unknown): Set<unknown> {
  const [amounts, compared] = [new Set<Expr>(), new Set<Expr>()];
  JSON.stringify(fact, (key, value) => {
    if (RECKONING.includes(value?.op)) amounts.add(value.left).add(value.right).add(value.operand);
    if (COMPARING.includes(value?.op)) compared.add(value.left).add(value.right);
    if (value?.kind === "insert") for (const each of value.values.flat()) amounts.add(each);
    return withoutPlaces(key, value);
  });
  const sizeOf = (expr: Expr | undefined): number => (expr?.kind === "literal" ? Math.abs(Number(expr.value)) : NaN);
  const sizes = [...amounts].map(sizeOf);
  return new Set([...amounts, ...[...compared].filter((expr) => sizes.some((size) => size === sizeOf(expr)))]);
}

/** Without the names of variables, and without the sizes of amounts. */
function blurred(fact: unknown): string {
  const variables = new Map<unknown, number>();
  const amounts = amountsIn(fact);
  return JSON.stringify(fact, (key, value) => {
    if (value?.kind === "literal" && typeof value.value === "number" && amounts.has(value))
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
    const parts = lab.scopeOf(operation).operations.flatMap(({ trigger, steps, clientRetries }) => {
      const own = sharedSteps(lab, steps, shared);
      const meets = own.some((step) => blocksOf(step).length > 0 || isShared(lab, step, shared));
      return meets ? blurred([trigger.kind, clientRetries, own]) : [];
    });
    return digest(`${shared} ${parts}`);
  });
}
