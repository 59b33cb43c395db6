import { listed, listedNames } from "../../analysis/wording.js";
import type { Behaviour } from "../../explore/behaviour.js";
import { lookAlikesIn } from "../../explore/experiments/races/similar-rivals.js";
import type { UnreachedStep } from "../../explore/reached-steps.js";
import type { Cut } from "../../explore/results.js";
import { unstartable } from "../../explore/start/data/scenario-data.js";
import { MOST_FILLERS } from "../../explore/start/limits/repetition.js";
import { groupBy, unique } from "../../model/collections.js";
import { MOST_WHILE_LAPS } from "../../model/control.js";
import type { Operation } from "../../model/design.js";
import { counted } from "../../model/wording.js";
import { printStepLine } from "../../write/steps.js";
import { lineOf } from "./phrases.js";

/** What the runs covered, and what they did not. */

function cutText({ lab: { budget } }: Behaviour, cuts: readonly Cut[]): string[] {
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
function unexaminedSteps({ unreached, lab }: Behaviour): UnreachedStep[] {
  const open = lab.budget.isLate ? [] : unreached.filter(({ isDead }) => !isDead);
  return [...groupBy(open, ({ guard }) => guard).values()].map(([first]) => first);
}

/** The operations with a limit that takes more rows than a start can hold. */
function beyondReach({ found }: Behaviour): Operation[] {
  return [...found].flatMap(
    ([
      operation,
      {
        search: { flips },
      },
    ]) => ([...flips.tooFar].some((key) => !flips.made.has(key)) ? operation : []),
  );
}

/** Operations of which some part was never run. */
export function unexamined(behaviour: Behaviour): Operation[] {
  return unique([...unexaminedSteps(behaviour).map(({ operation }) => operation), ...beyondReach(behaviour)]);
}

function stopText({ lab: { design } }: Behaviour, { operation, step, guard }: UnreachedStep): string {
  if (guard.kind === "while")
    return `no run of ${operation.name} got through \`${printStepLine(guard, design.database)}\` on ${lineOf(guard)} within ${MOST_WHILE_LAPS} laps`;
  if (guard === step) return `no run of ${operation.name} made ${lineOf(step)} take effect`;
  return `no run of ${operation.name} got past \`${printStepLine(guard, design.database)}\` on ${lineOf(guard)} to ${lineOf(step)}`;
}

/** Why a check that rests on these kinds of experiment cannot pass. */
export function gapsOf(behaviour: Behaviour, kinds: readonly Cut["kind"][]): string[] {
  const stops = unexaminedSteps(behaviour).map((each) => stopText(behaviour, each));
  const far = beyondReach(behaviour);
  return [
    ...cutText(
      behaviour,
      behaviour.cuts.filter(({ kind }) => kind === "alone" || kinds.includes(kind)),
    ),
    ...stops.map((stop) => `${stop}: check its condition, or give \`params\` or a scenario that meet it`),
    ...(kinds.includes("race") ? unstartable(behaviour.lab.machine) : []).map(
      ({ scenario: { name, span }, reason }) => `the scenario "${name}" on line ${span.line} cannot start: ${reason}`,
    ),
    ...(far.length > 0
      ? [
          `a limit in ${listedNames(far)} takes more than ${MOST_FILLERS} rows to reach: give a scenario that is near it`,
        ]
      : []),
  ];
}

export function raceBounds({ counts, requests, lab }: Behaviour): string[] {
  const { passedOver } = lookAlikesIn(lab);
  return [
    `every overlap of ${requests} at a time, on ${counted(lab.machine.instances.length, "instance")}, for ${counted(counts.pairs, "pair")} of operations`,
    ...(counts.trios > 0 ? [`and for ${counted(counts.trios, "set")} of three different operations`] : []),
    ...(passedOver > 0
      ? [`${passedOver} of the pairs can only take turns, and one that differs in names and numbers was run for each`]
      : []),
  ];
}

export function faultBounds({ counts }: Behaviour): string[] {
  return [`one fault at a time in ${counted(counts.faulted, "operation")}, with the work that follows`];
}
