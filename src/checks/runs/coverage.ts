import { listed, listedNames } from "../../analysis/wording.js";
import { footprintOf } from "../../explore/access/footprint.js";
import type { Behaviour, Cut } from "../../explore/behaviour.js";
import { unique } from "../../model/collections.js";
import type { Operation } from "../../model/design.js";
import { counted } from "../../model/wording.js";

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

/** Operations that no run got through, because no start data that lets them was found. */
export function unexamined({ found, lab }: Behaviour): Operation[] {
  const mustAct = (operation: Operation): boolean =>
    operation.trigger.kind === "request" && footprintOf(operation, lab.design).updates.size > 0;
  const isIdle = ({ witnesses, search }: NonNullable<ReturnType<typeof found.get>>): boolean =>
    witnesses.length === 0 ||
    (search.unreached.size > 0 &&
      !witnesses.some(({ endsOk, acts }) => acts || (endsOk && !mustAct(search.operation))));
  return [...found].filter(([, each]) => isIdle(each)).map(([operation]) => operation);
}

/** Why a check that rests on these kinds of experiment cannot pass. */
export function gapsOf(behaviour: Behaviour, kinds: readonly Cut["kind"][]): string[] {
  const idle = behaviour.lab.budget.isLate ? [] : unexamined(behaviour);
  return [
    ...cutText(
      behaviour,
      behaviour.cuts.filter(({ kind }) => kind === "alone" || kinds.includes(kind)),
    ),
    ...(idle.length > 0
      ? [
          `no run of ${listedNames(idle)} ever ended ok with its work done: check its guards, or give \`params\` that pass them`,
        ]
      : []),
  ];
}

/** Steps that no run made take effect, in operations that did run. */
export function unreachedBounds(behaviour: Behaviour): string[] {
  const idle = unexamined(behaviour);
  const lines = unique(
    [...behaviour.found].flatMap(([operation, { search }]) =>
      idle.includes(operation) ? [] : [...search.unreached].map(({ span }) => String(span.line)),
    ),
  );
  return lines.length > 0
    ? [`run alone, nothing made ${lines.length > 1 ? "lines" : "line"} ${listed(lines)} take effect`]
    : [];
}

export function raceBounds({ counts, requests, lab }: Behaviour): string[] {
  return [
    `every overlap of ${requests} at a time, on ${counted(lab.machine.instances.length, "instance")}, for ${counted(counts.pairs, "pair")} of operations`,
  ];
}

export function faultBounds({ counts }: Behaviour): string[] {
  return [`one fault at a time in ${counted(counts.faulted, "operation")}, with the work that follows`];
}
