import { uniqueBy } from "../../../model/collections.js";
import { queueOf, takesBatches } from "../../../model/queues.js";
import { deliver } from "../../../simulate/actors.js";
import type { Machine } from "../../../simulate/machine.js";
import { isDeliverable } from "../../../simulate/queues.js";
import type { Message } from "../../../simulate/world.js";
import { movesOf, type Trail } from "../../observed/trail.js";
import { historyOf } from "../../observed/writes.js";
import { failurePathIn, happyPathOf } from "../../outcome/failure-path.js";
import type { Lab } from "../../prepared-design.js";
import { carryOn, drain, runActor, runOperation } from "../../run.js";
import { batchesFrom } from "../../search/queue-coupling.js";
import { trailFrom } from "../../search/search.js";
import { seated } from "../../start/data/world.js";
import type { Found } from "../../start/find-witnesses.js";
import { rivalParams } from "../../start/pairs/rival-params.js";
import type { Witness } from "../../start/witness.js";
import { Trial } from "../trial.js";
import type { Watch } from "../watch-declared-rules.js";
import { strikesBefore } from "./fault-points.js";
import { WorkJudge } from "./work-judge.js";

/** Two messages wait at once, for a consumer of batches or of offsets: what befalls one must not befall the other. */

const MOST_ORIGINS = 2;
const MOST_COMPANIONS = 5;
const MOST_HANDOVERS = 4;

function tiesMessages({ design, machine }: Lab, name: string | undefined): boolean {
  const consumer = name === undefined ? undefined : machine.program(name).operation;
  return consumer !== undefined && (takesBatches(consumer) || queueOf(design, consumer)?.commits === "offset");
}

/** Each of the `origins`, a request or a message from outside, beside another of its kind. */
export function backlogLineups(lab: Lab, { search }: Found, origins: readonly Witness[]): Trial[] {
  const { name, trigger } = search.operation;
  if (!search.scope.operations.some((operation) => tiesMessages(lab, operation.name))) return [];
  if (trigger.kind !== "request" && trigger.kind !== "queue") return [];
  return origins.slice(0, MOST_ORIGINS).flatMap((first) => {
    const others = rivalParams(first, search, search, first.params, first.start);
    const idle = search.best().filter(({ acts }) => !acts);
    const pairs = [
      ...others.slice(0, MOST_COMPANIONS).map((other) => [first.params, other]),
      ...idle.slice(0, 1).map((other) => [search.aimed(first.start, other), first.params]),
    ];
    return uniqueBy(pairs, (pair) => JSON.stringify(pair)).map(
      (pair) =>
        new Trial(
          lab,
          first,
          first.layers,
          pair.map((params) => ({ operation: name, params })),
        ),
    );
  });
}

/** The requests and their relays have run, and all messages but the tied ones are handled. */
function backlogOf({ lab, world, calls, polls }: Trial): Trail {
  const { machine } = lab;
  const ready = seated(machine, world, calls);
  const others = (trail: Trail): Trail => drain(machine, trail, ({ consumer }) => tiesMessages(lab, consumer));
  const sent = ready.actors.reduce((trail, { id }) => others(carryOn(machine, trail, id)), others(trailFrom(ready)));
  const isWaiting = sent.world.messages.some(({ consumer }) => tiesMessages(lab, consumer));
  return isWaiting ? sent : polls.reduce((trail, poll) => others(runOperation(machine, trail, poll)), sent);
}

/** Each consumer gets as many at a time as it takes. */
function inBatches(machine: Machine, from: Trail): Trail {
  let trail = from;
  for (let count = 0; count < MOST_HANDOVERS; count++) {
    const { world } = trail;
    const first = world.messages.find((each) => each.deliveries === 0 && isDeliverable(machine, world, each));
    const batch = first && batchesFrom(machine, world, first).at(-1);
    if (!batch) break;
    trail = runActor(machine, trail, deliver(machine, world, batch[0], 0, batch.slice(1)));
  }
  return trail;
}

export function strikeBacklog(trial: Trial, watch: Watch): void {
  const { lab } = trial;
  const { machine } = lab;
  const backlog = backlogOf(trial);
  const waiting = backlog.world.messages.filter(({ consumer }) => tiesMessages(lab, consumer));
  if (waiting.length < 2) return;
  const lastOf = (held: Message | undefined): Trail => trial.settled(drain(machine, backlog, (each) => each === held));
  const wholes = [undefined, ...waiting].map(lastOf);
  const happy = happyPathOf(lab, wholes);
  const judge = new WorkJudge(trial, wholes, happy);
  const together = inBatches(machine, backlog);
  const struck = movesOf(together)
    .slice(movesOf(backlog).length)
    .flatMap((node) => node.world.actors.flatMap((actor) => (actor.message ? strikesBefore(trial, node, actor) : [])));
  for (const trail of [together, ...struck]) {
    if (!lab.budget.spend() || lab.budget.isLate) trial.isComplete = false;
    if (!trial.isComplete) return;
    const cause = trail.world.fault ? "fault" : "alone";
    watch.moves(trail, cause, backlog);
    const settled = watch.finish(trail, cause);
    const fault = historyOf(settled).events.find(({ kind }) => kind === "fault");
    // A failure that is written down is judged with its message alone.
    if (failurePathIn(lab, settled, happy)?.isRecorded) continue;
    watch.report(`backlog ${fault?.step?.span.start}`, settled, cause, () => judge.judge(settled));
  }
}
