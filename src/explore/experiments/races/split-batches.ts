/** Each row of a poll's loop is a piece of work by itself, so a request may come between two of them. */

import { memoised, remembered } from "../../../model/collections.js";
import type { Operation } from "../../../model/design.js";
import type { Row } from "../../../model/sql.js";
import type { Attempt, World } from "../../../simulate/world.js";
import type { Trail } from "../../observed/trail.js";
import { historyOf } from "../../observed/writes.js";
import { BATCH } from "../../outcome/run-allowances.js";
import type { View } from "../../outcome/view.js";
import { runOperation } from "../../run.js";
import { trailFrom } from "../../search/search.js";
import type { Trial } from "../trial.js";

interface Run {
  readonly operation: Operation;
  readonly params: Row;
  readonly instance?: number;
}

/** The poll with a loop that finds only so many rows. A loop that other steps follow, such as a COMMIT, is one whole. */
const shortened = memoised((poll: Operation) => {
  const known = new Map<number, Operation | undefined>();
  const loop = poll.steps.at(-1);
  return (rows: number): Operation | undefined =>
    remembered(known, rows, () => {
      if (loop?.kind !== "forRows") return undefined;
      const query = { ...loop.query, limit: { kind: "literal", value: rows } as const };
      return { ...poll, steps: poll.steps.with(-1, { ...loop, query }) };
    });
});

/** How many rows the poll had begun whenever another's write came to stand, with more rows still to come. */
function splitsOf(run: Trail, poll: Attempt): Set<number> {
  const { events, writes } = historyOf(run);
  const loop = poll.program.operation.steps.at(-1);
  const laps = events.flatMap(({ kind, by, step }, at) => (kind === "pass" && by === poll && step === loop ? at : []));
  const begun = writes.filter(({ by }) => by !== poll).map(({ standsAt }) => laps.filter((at) => at < standsAt).length);
  // The write may have come before or after the look that the lap in hand takes.
  return new Set(begun.flatMap((count) => [count - 1, count]).filter((count) => count > 0 && count < laps.length));
}

function ordersOf(runs: readonly Run[]): Run[][] {
  if (runs.length < 2) return [[...runs]];
  return runs.flatMap((first, at) => ordersOf(runs.toSpliced(at, 1)).map((rest) => [first, ...rest]));
}

/** A scenario may have too many requests for every order of them. */
const MOST_RUNS = 4;

/** Whether one request at a time gives this outcome, once a poll leaves its later rows to its next run. */
export function isSplitBatch(trial: Trial, last: Trail, view: View, viewOf: (world: World) => View): boolean {
  const { lab, calls, operations, polls } = trial;
  if (calls.length > MOST_RUNS || last.world.fault) return false;
  const runs = operations.map((operation, seat): Run => ({ params: {}, ...calls[seat], operation }));
  const endsAlike = (order: readonly Run[]): boolean => {
    const end = order.reduce(
      (trail, { operation, params, instance }) => runOperation(lab.machine, trail, operation, params, instance),
      trailFrom(trial.world),
    );
    return viewOf(trial.settled(end).world).key === view.key;
  };
  return last.world.actors.some(({ attempt }) => {
    const { seat, params, program } = attempt;
    if (seat === undefined || !polls.includes(program.operation)) return false;
    const isSplit = [...splitsOf(last, attempt)].some((rows) => {
      const operation = shortened(program.operation)(rows);
      return operation !== undefined && ordersOf(runs.with(seat, { operation, params })).some(endsAlike);
    });
    if (isSplit) lab.allowed.note(BATCH, program.operation.name);
    return isSplit;
  });
}
