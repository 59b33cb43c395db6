import { isEdge } from "../../../analysis/steps.js";
import { allSteps, type Step, type Steps } from "../../../model/steps.js";
import { sentBy } from "../../../sql/stores.js";
import { changed, replacing, stepsBefore } from "../../editing/flow.js";
import { holdingFrom, mainWrites } from "../../editing/transactions.js";
import { racersOf } from "../../flaw.js";
import { offer, type Technique } from "../../technique.js";

const TITLE = "Take the write lock first, with BEGIN IMMEDIATE";
const TRADE_OFF = "Every other writer waits until it ends, so keep it short, and give each connection a busy timeout.";

export function immediate({ span }: Step): Step {
  return { kind: "begin", immediate: true, span };
}

/** Whether the transaction that a BEGIN opens asks for the write lock only after it has read. */
export function readsBeforeWriting(steps: Steps, begin: Step): boolean {
  const all = allSteps(steps);
  const rest = all.slice(all.indexOf(begin) + 1);
  const end = rest.findLastIndex((step, at) => isEdge(step) && !rest.slice(0, at).some(({ kind }) => kind === "begin"));
  const [first, ...later] = rest.slice(0, end < 0 ? undefined : end).flatMap(sentBy);
  return first?.kind === "select" && later.some(({ kind }) => kind !== "select");
}

/** The steps with one transaction from a step to the last write, which holds the write lock throughout. */
export function holdingWriteLock(steps: Steps, first: Step): Steps {
  const held = holdingFrom(steps, first);
  const begin = stepsBefore(held, first).findLast(isEdge);
  return begin?.kind === "begin" && !begin.immediate ? replacing(held, begin, immediate(begin)) : held;
}

export const beginImmediate: Technique = ({ site }) => {
  if (!site.operation || site.cause === "alone" || site.cause === "fault") return [];
  const holding = (steps: Steps): Steps | undefined => {
    const all = allSteps(steps);
    const last = mainWrites(steps).at(-1);
    const first = all.find((step) => step === site.check) ?? all.find((step) => sentBy(step).length > 0);
    return first && last && first !== last ? holdingWriteLock(steps, first) : undefined;
  };
  const [own, all] = [[site.operation], racersOf(site)].map((operations) =>
    changed(operations, ({ steps }) => holding(steps)),
  );
  const both = all && own && all.length > own.length ? offer(`${TITLE}, in both operations`, TRADE_OFF, all) : [];
  return [...offer(TITLE, TRADE_OFF, own ?? []), ...both];
};
