import { unfilledBefore } from "../../analysis/unfilled-columns.js";
import { listed, listedNames } from "../../analysis/wording.js";
import type { Coverage, Cut, UnreachedStep } from "../../explore/observed/coverage.js";
import type { Observations } from "../../explore/observed/observations.js";
import { groupBy, unique } from "../../model/collections.js";
import { MOST_WHILE_LAPS } from "../../model/control.js";
import type { Operation } from "../../model/design.js";
import { counted } from "../../model/wording.js";
import { printStepLine } from "../../write/steps.js";
import { lineOf } from "./phrases.js";

/** What the runs covered, and what they did not. */

function cutText({ budget }: Coverage, cuts: readonly Cut[]): string[] {
  if (cuts.length === 0) return [];
  const experiments = listed(
    unique(
      cuts.map(({ operations }) =>
        operations.length > 2
          ? counted(operations.length, "operation")
          : operations.map(({ name }) => name).join(" with "),
      ),
    ),
  );
  if (budget.isLate) return [`the time ran out before the end of ${experiments}; raise --timeout, or split the design`];
  if (cuts.every(({ isSkipped }) => isSkipped))
    return [
      `so many operations share their data that the budget ran out before ${experiments}; raise --max-states, or split the design`,
    ];
  return [
    `${experiments} passed the budget of ${counted(budget.maxStates, "state")}: requests, loops, consumers and polls multiply the orders; raise --max-states, or lower --requests`,
  ];
}

/** The steps that no run reached, and that may yet be reachable: one for each guard. */
function unexaminedSteps({ unreached, budget }: Coverage): UnreachedStep[] {
  const open = budget.isLate ? [] : unreached.filter(({ isDead }) => !isDead);
  return [...groupBy(open, ({ guard }) => guard).values()].map(([first]) => first);
}

/** Operations of which some part was never run. */
export function unexamined(coverage: Coverage): Operation[] {
  return unique([...unexaminedSteps(coverage).map(({ operation }) => operation), ...coverage.beyondReach.operations]);
}

function stopText({ lab: { design } }: Observations, { operation, step, guard, holds }: UnreachedStep): string {
  if (guard.kind === "while")
    return `no run of ${operation.name} got through \`${printStepLine(guard, design.database)}\` on ${lineOf(guard)} within ${MOST_WHILE_LAPS} laps`;
  const unfilled = guard === step ? unfilledBefore(design, operation, step) : undefined;
  if (unfilled)
    return `no run of ${operation.name} got past the insert on ${lineOf(unfilled.insert)}, which gives no value for ${unfilled.table}.${unfilled.column}, a column with no default`;
  if (guard === step) return `no run of ${operation.name} made ${lineOf(step)} take effect`;
  const test = `\`${printStepLine(guard, design.database)}\` on ${lineOf(guard)}`;
  if (guard.kind === "if")
    return `no run of ${operation.name} found ${test} ${holds}, which it takes to get to ${lineOf(step)}`;
  return `no run of ${operation.name} got past ${test} to ${lineOf(step)}`;
}

/** Why a check that rests on these kinds of experiment cannot pass. */
export function gapsOf(behaviour: Observations, kinds: readonly Cut["kind"][]): string[] {
  const { coverage } = behaviour;
  const stops = unexaminedSteps(coverage).map((each) => stopText(behaviour, each));
  const { operations: far, mostRows } = coverage.beyondReach;
  return [
    ...cutText(
      coverage,
      coverage.cuts.filter(({ kind }) => kind === "alone" || kinds.includes(kind)),
    ),
    ...stops.map((stop) => `${stop}: check its condition, or give \`params\` or a scenario that meet it`),
    ...(kinds.includes("race") ? coverage.unstartable : []).map(
      ({ scenario: { name, span }, reason }) => `the scenario "${name}" on line ${span.line} cannot start: ${reason}`,
    ),
    ...(far.length > 0
      ? [`a limit in ${listedNames(far)} takes more than ${mostRows} rows to reach: give a scenario that is near it`]
      : []),
  ];
}

export function raceBounds({ coverage: { counts, requests, pairsStoodFor }, lab }: Observations): string[] {
  return [
    `every overlap of ${requests} at a time, on ${counted(lab.machine.instances.length, "instance")}, for ${counted(counts.pairs, "pair")} of operations`,
    ...(counts.trios > 0 ? [`and for ${counted(counts.trios, "set")} of three different operations`] : []),
    ...(pairsStoodFor > 0
      ? [
          `${pairsStoodFor} of the pairs were raced less, since they can only take turns or others of their kind stand for them`,
        ]
      : []),
  ];
}

export function faultBounds({ coverage: { counts } }: Observations): string[] {
  return [`one fault at a time in ${counted(counts.faulted, "operation")}, with the work that follows`];
}
