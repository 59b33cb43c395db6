/** One request of a sequence, run with all the work that it sets off. */
import { drain, runOperation } from "../../explore/run.js";
import { eventsOf, trailFrom } from "../../explore/search/search.js";
import { timersIn } from "../../explore/search/timers.js";
import { afterEveryDeadline } from "../../explore/waits.js";
import type { Operation } from "../../model/design.js";
import type { Row } from "../../model/sql.js";
import type { Event } from "../../simulate/events.js";
import type { Machine } from "../../simulate/machine.js";
import { identityOf } from "../../simulate/steps/effects.js";
import type { World } from "../../simulate/world.js";

export interface SentRequest {
  readonly operation: string;
  readonly params: Row;
  /** Every deadline has passed when it comes. */
  readonly isLater?: boolean;
  /** The external that says no to it. */
  readonly declinedBy?: string;
  /** Which of its possible answers an external gives. The first by default. */
  readonly answer?: number;
}

export interface Played {
  readonly world: World;
  readonly events: readonly Event[];
  readonly endsOk: boolean;
  /** Delayed messages came first, which earlier requests may have put out of date. */
  readonly followsTimers?: boolean;
}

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
  const declined = run(stage, { ...world, refusals: [...world.refusals, identityOf(call.effect)] }, order);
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
