/**
 * In a large design most pairs are of two modules that meet only at a wallet or a stock, each in one transaction. No
 * overlap of those can go wrong, and what each does with its own later work is seen in its own races.
 */
import { footprintOf } from "../../../analysis/access/footprint.js";
import { memoised } from "../../../model/collections.js";
import type { Operation } from "../../../model/design.js";
import type { Lab } from "../../prepared-design.js";
import { runsTakeTurns } from "../../search/turn-taking.js";
import { rulesBetween } from "../../shared-rules.js";
import { fansOut } from "./follow-on-work.js";

const MOST_RIVALS = 12;

/** Whether an operation has so many rivals that those with which it takes turns are spared. */
export function areMany(rivals: number): boolean {
  return rivals > MOST_RIVALS;
}

const isConsumer = ({ trigger }: Operation): boolean => trigger.kind === "queue";

const turnsIn = memoised((lab: Lab) =>
  memoised((a: Operation) => memoised((b: Operation): boolean => runsTakeTurns(lab, a, b))),
);

/** Whether two messages could wait at once whose order the rival's work makes matter. */
function hasOrderAtStake(lab: Lab, own: Operation, rival: Operation): boolean {
  const consumers = lab.scopeOf(own).operations.filter(isConsumer);
  const hasTwo = consumers.length > 1 && fansOut(lab)(own);
  const theirs = lab.scopeOf(rival).operations.filter((each) => hasTwo || isConsumer(each));
  return consumers.some((one) => theirs.some((other) => lab.conflicts.collide(one, other)));
}

/** A racer, with the work that it sets off and the rival does not. */
function ownWorkOf(lab: Lab, racer: Operation, rival: Operation): Operation[] {
  const theirs = lab.scopeOf(rival).operations;
  return lab.scopeOf(racer).operations.filter((each) => each === racer || !theirs.includes(each));
}

/** Whether a poll has a part in the race of two operations, by itself or through its consumers. Each has raced its own polls. */
export function hasPartIn(lab: Lab, poll: Operation, a: Operation, b: Operation): boolean {
  const rivals = [
    ...(lab.scopeOf(a).operations.includes(poll) ? ownWorkOf(lab, b, a) : []),
    ...(lab.scopeOf(b).operations.includes(poll) ? ownWorkOf(lab, a, b) : []),
  ];
  const meet = (one: Operation, other: Operation): boolean =>
    isConsumer(one) && isConsumer(other) ? lab.conflicts.collide(one, other) : !turnsIn(lab)(one)(other);
  // Two new rows may commit in another order than that of their keys, and only a poll between them can tell.
  const bothAddTo = (table: string): boolean =>
    [a, b].every((each) => footprintOf(each, lab.design).inserts.has(table));
  if ([...footprintOf(poll, lab.design).reads.keys()].some(bothAddTo)) return true;
  return lab.conflicts.withConsumers(poll).some((one) => rivals.some((other) => meet(one, other)));
}

/**
 * Undefined unless each run that one sets off takes turns with each of the other's. Otherwise all that still ties them:
 * the work that both set off, and the rules that both could break.
 */
export function tiesOfTurnTakers(lab: Lab, a: Operation, b: Operation): string[] | undefined {
  if (hasOrderAtStake(lab, a, b) || hasOrderAtStake(lab, b, a)) return undefined;
  const [mine, theirs] = [lab.scopeOf(a).operations, lab.scopeOf(b).operations];
  const pairs = ownWorkOf(lab, a, b).flatMap((one) => ownWorkOf(lab, b, a).map((other) => [one, other] as const));
  if (!pairs.every(([one, other]) => turnsIn(lab)(one)(other))) return undefined;
  const ties = [
    ...mine.filter((each) => theirs.includes(each)),
    ...pairs.flatMap((pair) => rulesBetween(lab, ...pair)),
  ];
  return [...new Set(ties.map(({ name }) => name))].sort();
}
