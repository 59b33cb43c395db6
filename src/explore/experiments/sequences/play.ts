/** One request of a sequence, run with all the work that it sets off. */

import type { Operation } from "../../../model/design.js";
import type { Machine } from "../../../simulate/machine.js";
import { timersIn } from "../../../simulate/queues.js";
import { identityOf } from "../../../simulate/steps/effects.js";
import { type World, worldWith } from "../../../simulate/world.js";
import type { Played, SentRequest } from "../../observed/probes.js";
import { eventsOf } from "../../observed/trail.js";
import { drain, runOperation } from "../../run.js";
import { trailFrom } from "../../search/search.js";
import { afterEveryDeadline } from "../../waits.js";

/** A design that runs, with the polls that finish a request's work. */
export interface RunningDesign {
  readonly machine: Machine;
  readonly relays: readonly Operation[];
}

function run(
  { machine, relays }: RunningDesign,
  world: World,
  { operation: name, params, answer = 0 }: SentRequest,
): Played {
  const { operation } = machine.program(name);
  const own = runOperation(machine, trailFrom(world), operation, params, 0, { choose: (count) => answer % count });
  const endsOk = eventsOf(own).some((event) => event.kind === "end" && event.ending === "ok");
  const rest = relays.reduce((at, relay) => drain(machine, runOperation(machine, at, relay)), drain(machine, own));
  return { world: rest.world, events: eventsOf(rest), endsOk };
}

export function play(stage: RunningDesign, from: World, order: SentRequest): Played {
  const world = order.isLater ? afterEveryDeadline(stage.machine, trailFrom(from)).world : from;
  const plain = run(stage, world, order);
  const call = plain.events.find((event) => event.kind === "call" && event.effect.external === order.declinedBy);
  if (call?.kind !== "call") return { ...plain, followsTimers: order.isLater && timersIn(from).length > 0 };
  const declined = run(stage, worldWith(world, { refusals: [...world.refusals, identityOf(call.effect)] }), order);
  // The cause of a decline passes, as when the card is replaced. Only a key makes the provider repeat its answer.
  return call.effect.key === undefined
    ? { ...declined, world: { ...declined.world, refusals: world.refusals } }
    : declined;
}

/** Whether a row or an entry was written. */
export function changesData({ events }: Played): boolean {
  return events.some((event) =>
    event.kind === "commit" ? event.changes.length > 0 : event.kind === "write" && event.before !== event.after,
  );
}

export function acts(played: Played): boolean {
  return (
    changesData(played) ||
    played.events.some((event) => event.kind === "publish" || (event.kind === "call" && event.result !== "nothing"))
  );
}
