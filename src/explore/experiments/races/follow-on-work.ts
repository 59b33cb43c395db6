/** The shape of the work that follows an operation: how it spreads, and where it meets a rival's. */
import { claimsOfFootprint, overlaps } from "../../../analysis/access/conflicts.js";
import { footprintOfStep } from "../../../analysis/access/footprint.js";
import { rowOf } from "../../../analysis/access/of-instructions.js";
import { memoised } from "../../../model/collections.js";
import { isLoop } from "../../../model/control.js";
import type { Operation } from "../../../model/design.js";
import { timersOf } from "../../../model/queues.js";
import { blocksOf, type Step, type Steps, statementOf } from "../../../model/steps.js";
import type { Lab } from "../../prepared-design.js";

/** The variable and the value of an `if name = 'value'` without an `else`. */
function caseOf(step: Step | undefined): readonly [string, unknown] | undefined {
  if (step?.kind !== "if" || step.otherwise.length > 0 || step.condition.kind !== "binary") return undefined;
  const { op, left, right } = step.condition;
  return op === "=" && left.kind === "variable" && right.kind === "literal" ? [left.name, right.value] : undefined;
}

/** The most of something that one run through the steps can do. Two stands for any number above one. */
function mostIn(steps: Steps, countOf: (step: Step) => number): number {
  let [before, last] = [0, 0];
  let cases: (readonly [string, unknown])[] = [];
  for (const step of steps) {
    const blocks = blocksOf(step).map((block) => mostIn(block, countOf));
    const inner = step.kind === "if" ? Math.max(...blocks) : blocks.reduce((sum, each) => sum + each, 0);
    const count = countOf(step) + inner * (isLoop(step) ? 2 : 1);
    const own = caseOf(step);
    // Of tests of one variable against different values, only one holds.
    const isOtherCase = own && cases.length > 0 && cases.every(([name, value]) => name === own[0] && value !== own[1]);
    [before, last] = isOtherCase ? [before, Math.max(last, count)] : [before + last, count];
    cases = own ? [...(isOtherCase ? cases : []), own] : [];
  }
  return before + last;
}

function setsOffSeveral({ design, conflicts, machine }: Lab, operation: Operation): boolean {
  const polls = conflicts.downstreamOf(operation).filter(({ trigger }) => trigger.kind === "poll");
  const countOf = (step: Step): number => {
    if (step.kind === "publish") return machine.consumersOf(step.queue).length;
    const { writes } = claimsOfFootprint(footprintOfStep(step, design), design);
    const statement = statementOf(step);
    const isOneRow =
      !statement || (statement.kind === "insert" ? statement.values.length === 1 : rowOf(statement, design));
    return polls.filter((poll) => overlaps(conflicts.claimsOf(poll).reads, writes)).length * (isOneRow ? 1 : 2);
  };
  const [only, ...rest] = operation.steps;
  // Each lap of a poll is for a row that was counted where it was written.
  const isSweep = operation.trigger.kind === "poll" && only?.kind === "forRows" && rest.length === 0;
  return mostIn(isSweep ? only.body : operation.steps, countOf) > 1;
}

/** Whether one request can have two pieces of work waiting at once. Otherwise each follows the last. */
export const fansOut = memoised((lab: Lab) =>
  memoised((operation: Operation): boolean =>
    lab.scopeOf(operation).operations.some((each) => timersOf(lab.design).includes(each) || setsOffSeveral(lab, each)),
  ),
);

/** The operation itself or, where only later work meets the rival's, the piece of that work with which all of it begins. */
export function frontOf(lab: Lab, operation: Operation, rival: Operation): Operation {
  const theirs = lab.scopeOf(rival).operations;
  const meeting = lab
    .scopeOf(operation)
    .operations.filter((own) => theirs.some((other) => lab.conflicts.collide(own, other)));
  const leadsToAll = (first: Operation): boolean =>
    meeting.every((each) => lab.scopeOf(first).operations.includes(each));
  return meeting.find(leadsToAll) ?? operation;
}
