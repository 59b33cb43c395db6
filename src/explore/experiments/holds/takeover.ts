import type { Taking } from "../../../analysis/roles/holds.js";
import { uniqueBy } from "../../../model/collections.js";
import type { Row, Value } from "../../../model/sql.js";
import { spawn } from "../../../simulate/actors.js";
import { advance } from "../../../simulate/advance.js";
import type { Event } from "../../../simulate/events.js";
import { type Attempt, addressOf, type World } from "../../../simulate/world.js";
import { variablesIn } from "../../../sql/walk.js";
import type { Trail } from "../../observed/trail.js";
import { carryOn } from "../../run.js";
import { extend } from "../../search/search.js";
import type { Start } from "../../start/data/world.js";
import type { Found } from "../../start/find-witnesses.js";
import { otherValue } from "../../start/pairs/rival-params.js";

/** Somebody else, who comes for a hold that is free. */

const MOST_WITNESSES = 3;

/** One entry of a hold. A mutex has no key but its address. */
export interface HeldEntry {
  readonly address: string;
  readonly key: readonly Value[];
  /** What its earlier holder stored. */
  readonly value?: Value;
}

export interface Takeover {
  readonly trail: Trail;
  readonly taken: Event;
}

export function addressIn(event: Event): string | undefined {
  return "cell" in event ? addressOf(event.cell.resource, event.cell.instance, event.cell.key) : undefined;
}

/** Requests for the same entry: by another holder, then also with everything else different. */
export function newcomersOf({ search }: Found, { step }: Taking, target: HeldEntry, start: Start): Row[] {
  const { parameters } = search.dimensions;
  const keyNames = step.place.key.flatMap(variablesIn);
  const holderNames = step.kind === "set" ? variablesIn(step.value) : [];
  const pins = step.place.key.flatMap((part, at) =>
    part.kind === "variable" && at < target.key.length ? [[part.name, target.key[at] ?? null] as const] : [],
  );
  const requests = search
    .acting()
    .slice(0, MOST_WITNESSES)
    .flatMap(({ params }) => {
      const own: Row = { ...params, ...Object.fromEntries(pins.filter(([name]) => Object.hasOwn(params, name))) };
      const renewed = (isMeant: (name: string, role: string) => boolean): Row => {
        const changes = parameters
          .filter(({ name, role }) => !keyNames.includes(name) && isMeant(name, role))
          .map((one) => [
            one.name,
            otherValue(one, start, holderNames.includes(one.name) ? (target.value ?? own[one.name]) : own[one.name]),
          ]);
        return { ...own, ...Object.fromEntries(changes), ...("message_id" in own && { message_id: "message-2" }) };
      };
      return [
        renewed((name, role) => holderNames.includes(name) || role === "payload"),
        renewed((name, role) => holderNames.includes(name) || role === "payload" || role === "identity"),
      ];
    });
  return uniqueBy(requests, (params) => JSON.stringify(params));
}

function holdsMutex(world: World, attempt: Attempt, address: string): boolean {
  return world.actors.some(
    (actor) => actor.attempt === attempt && actor.locks.some((lock) => lock.address === address),
  );
}

/** Runs the request until it has the hold. One that keeps the hold past its own end is run to that end. */
export function takeOver(
  { search: { lab } }: Found,
  { operation, step }: Taking,
  from: Trail,
  params: Row,
  { address }: HeldEntry,
): Takeover | undefined {
  const { machine } = lab;
  const attempt = { program: machine.programOf(operation), params, instance: 0, number: 1 };
  const started = spawn(from.world, attempt);
  const { id } = started.actor;
  const isTaking = (event: Event, world: World): boolean =>
    event.kind === "write"
      ? event.step === step && addressIn(event) === address && event.before === undefined
      : event.kind === "lock" && holdsMutex(world, attempt, address);
  for (let trail = extend(from, { world: started.world, events: [] }); ; ) {
    const actor = trail.world.actors.find((other) => other.id === id && other.phase.kind !== "waiting");
    const move = actor && advance(machine, trail.world, actor, { choose: () => 0 });
    if (!move) return undefined;
    trail = extend(trail, move);
    const taken = move.events.find((event) => isTaking(event, move.world));
    if (!taken) continue;
    const whole = carryOn(machine, trail, id);
    const isKept =
      whole.world.cells.has(address) && whole.events.some((event) => event.kind === "end" && event.ending === "ok");
    return { trail: isKept ? whole : trail, taken };
  }
}
