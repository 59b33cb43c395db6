import { uniqueBy } from "../../../model/collections.js";
import type { Operation } from "../../../model/design.js";
import { allSteps } from "../../../model/steps.js";
import type { Call } from "../../start/data/world.js";
import { overrunDeliveries } from "../faults/slow-consumer.js";
import type { Trial } from "../trial.js";
import type { Watch } from "../watch-declared-rules.js";
import { deliverInEveryOrder } from "./delivery.js";
import { lagReplicas, lagsIn } from "./lag.js";
import { swapOutsideEvents } from "./outside-events.js";
import { letMessagesWait } from "./waiting-messages.js";

/** A relay that loops over its rows passes on the messages of both requests in one run. */
function takesAllRows({ steps }: Operation): boolean {
  return allSteps(steps).some((step) => step.kind === "while" || (step.kind === "forRows" && !step.query.limit));
}

/** The experiments in which the requests take turns, in both orders, while messages or replicas fall behind. */
export function runInTurns(trial: Trial, watch: Watch): void {
  swapOutsideEvents(trial, watch);
  overrunDeliveries(trial, watch);
  const { operations } = trial.scope;
  const requests = trial.calls.filter(
    (_, seat) => trial.operations[seat]?.trigger.kind !== "poll" || trial.operations.length < 3,
  );
  const relays = trial.calls.filter((call) => !requests.includes(call));
  const isOneByOne = ({ operation }: Call): boolean => !takesAllRows(trial.lab.machine.program(operation).operation);
  const furtherRuns = requests.slice(1).flatMap(() => relays.filter(isOneByOne));
  // Which instance serves a request matters only where it has a memory.
  const hasMemory = operations.some((operation) => trial.lab.machine.programOf(operation).usesMemory);
  const orders = uniqueBy([requests, requests.toReversed()], (calls) =>
    JSON.stringify(hasMemory ? calls : calls.map(({ operation, params }) => [operation, params])),
  );
  const hasMessages = operations.some(
    (operation) => operation.trigger.kind === "queue" && !trial.operations.includes(operation),
  );
  for (const calls of orders.map((order) => [...order, ...relays])) {
    if (hasMessages && trial.operations.every(({ trigger }) => trigger.kind !== "queue"))
      deliverInEveryOrder(trial, watch, [...calls, ...furtherRuns]);
    letMessagesWait(trial, watch, calls);
    // A poll's next run may not see what its last one wrote.
    const isLonePoll = calls.length === 1 && trial.operations[0]?.trigger.kind === "poll";
    if (operations.some(lagsIn(trial.lab.design))) lagReplicas(trial, watch, isLonePoll ? [...calls, ...calls] : calls);
  }
}
