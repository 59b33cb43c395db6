import { memoised } from "../../../model/collections.js";
import type { Operation } from "../../../model/design.js";
import type { Row } from "../../../model/sql.js";
import { deliver } from "../../../simulate/actors.js";
import { advance, eachChoice } from "../../../simulate/advance.js";
import { waitUntil } from "../../../simulate/clock.js";
import type { World } from "../../../simulate/world.js";
import { eventsOf, type Trail } from "../../observed/trail.js";
import { isDeed } from "../../observed/writes.js";
import type { Lab } from "../../prepared-design.js";
import { hang } from "../../run.js";
import { extend, trailFrom } from "../../search/search.js";
import { sharedKey } from "../../search/world-key.js";
import { brokenInvariants } from "../data/data.js";
import { seated } from "../data/world.js";
import { eventCode } from "./path-names.js";

/** Running one request by itself, without the work that it sets off. */

const MOST_ENDINGS = 12;
const MOST_REMEMBERED = 500;

/** One trail for each way that its choices can go. */
export function runEveryWay(lab: Lab, world: World, operation: Operation, params: Row): Trail[] {
  const { machine } = lab;
  const ready = seated(machine, world, [{ operation: operation.name, params }]);
  const message = ready.messages.find(({ seat }) => seat === 0);
  const ends: Trail[] = [];
  const follow = (trail: Trail): void => {
    const now = trail.world;
    const [actor] = now.actors;
    if (!actor || actor.phase.kind === "ended") {
      ends.push(trail);
      return;
    }
    lab.budget.spend();
    const moves =
      actor.phase.kind === "waiting" ? [] : eachChoice((choose) => advance(machine, now, actor, { choose }));
    if (moves.length === 0) ends.push(hang(machine, trail, now, actor));
    for (const move of moves) if (ends.length < MOST_ENDINGS) follow(extend(trail, move));
  };
  if (!message) follow(trailFrom(ready));
  else if (message.dueAt === undefined) follow(trailFrom(deliver(machine, ready, message, 0).world));
  else {
    const due = extend(trailFrom(ready), waitUntil(ready, message.dueAt));
    follow(extend(due, { world: deliver(machine, due.world, message, 0).world, events: [] }));
  }
  return ends;
}

export interface Probe {
  readonly trails: readonly Trail[];
  /** Equal for runs that take the same path with the same kinds of result. */
  readonly path: string;
  readonly endsOk: boolean;
  readonly acts: boolean;
}

const probesIn = memoised((_: Lab) => new Map<string, Probe>());

/** As `probe`, remembered for equal data. The trails may start from an equal world, not this very one. */
export function rememberedProbe(lab: Lab, world: World, operation: Operation, params: Row): Probe {
  const key = operation.name + JSON.stringify(params) + sharedKey(lab.machine, world);
  const known = probesIn(lab).get(key) ?? probe(lab, world, operation, params);
  if (probesIn(lab).size >= MOST_REMEMBERED) probesIn(lab).clear();
  probesIn(lab).set(key, known);
  return known;
}

export function probe(lab: Lab, world: World, operation: Operation, params: Row): Probe {
  const trails = runEveryWay(lab, world, operation, params);
  const scope = lab.scopeOf(operation);
  const runs = trails.map((trail) => {
    const events = eventsOf(trail);
    const acts = events.some(isDeed);
    const broken = acts ? brokenInvariants(lab, trail.world, scope).map(({ name }) => name) : [];
    return {
      acts,
      endsOk: events.some((event) => event.kind === "end" && event.ending === "ok"),
      path: events.map((event) => eventCode(lab, event)).join("") + broken.join(),
    };
  });
  const path = [...new Set(runs.map((run) => run.path))].sort().join("|");
  return { trails, path, endsOk: runs.some((run) => run.endsOk), acts: runs.some((run) => run.acts) };
}
