import { memoised, remembered, unique } from "../../../model/collections.js";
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
import { brokenInvariants } from "../data/data.js";
import { seated } from "../data/world.js";
import { eventCode } from "./path-names.js";

/** Running one request by itself, without the work that it sets off. */

const MOST_ENDINGS = 12;
/** A run is mostly asked for again at once: to be traced, or followed. Keeping more slows the collector. */
const MOST_WORLDS_REMEMBERED = 5000;

export interface Probe {
  readonly trails: readonly Trail[];
  /** Equal for runs that take the same path with the same kinds of result. */
  readonly path: string;
  readonly endsOk: boolean;
  readonly acts: boolean;
  /** Some statement matched no row. */
  readonly matchesNothing: boolean;
  /** What making the runs costs. */
  readonly states: number;
}

interface Runs {
  readonly trails: readonly Trail[];
  readonly states: number;
  probe: Probe | undefined;
}

function makeRuns({ machine }: Lab, world: World, operation: Operation, params: Row): Runs {
  const ready = seated(machine, world, [{ operation: operation.name, params }]);
  const message = ready.messages.find(({ seat }) => seat === 0);
  const ends: Trail[] = [];
  let states = 0;
  const follow = (trail: Trail): void => {
    const now = trail.world;
    const actor = now.actors[0];
    if (!actor || actor.phase.kind === "ended") {
      ends.push(trail);
      return;
    }
    states++;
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
  return { trails: ends, states, probe: undefined };
}

const runsIn = memoised((_: Lab) => new Map<World, Map<string, Runs>>());

function runsOf(lab: Lab, world: World, operation: Operation, params: Row): Runs {
  const known = runsIn(lab);
  if (known.size >= MOST_WORLDS_REMEMBERED) known.clear();
  const fromWorld = remembered(known, world, () => new Map<string, Runs>());
  return remembered(fromWorld, operation.name + JSON.stringify(params), () => makeRuns(lab, world, operation, params));
}

/** The parameters of the same request, or of a new message that says the same. */
export function sentAgain(params: Row): Row {
  // In Node 20, a field that is added after a spread gives each object a hidden class of its own.
  return Object.hasOwn(params, "message_id") ? { ...params, message_id: "again" } : { message_id: "again", ...params };
}

/** One trail for each way that its choices can go. It is charged each time, so that no budget depends on what is kept. */
export function runEveryWay(lab: Lab, world: World, operation: Operation, params: Row): readonly Trail[] {
  const { trails, states } = runsOf(lab, world, operation, params);
  lab.budget.spend(states);
  return trails;
}

function probeOf(lab: Lab, operation: Operation, { trails, states }: Runs): Probe {
  const all = { trails, path: "", endsOk: false, acts: false, matchesNothing: false, states };
  const paths = trails.map((trail) => {
    let path = "";
    let acts = false;
    for (const event of eventsOf(trail)) {
      path += eventCode(lab, event);
      acts ||= isDeed(event);
      all.endsOk ||= event.kind === "end" && event.ending === "ok";
      all.matchesNothing ||= event.kind === "sql" && event.answer.count === 0;
    }
    all.acts ||= acts;
    return acts ? path + brokenInvariants(lab, trail.world, lab.scopeOf(operation)).map(({ name }) => name) : path;
  });
  all.path = paths.length === 1 ? (paths[0] as string) : unique(paths).sort().join("|");
  return all;
}

/** What the runs come to. Without `isCharged` it is free, for requests that many pairs ask about. */
export function probe(lab: Lab, world: World, operation: Operation, params: Row, isCharged = true): Probe {
  const runs = runsOf(lab, world, operation, params);
  if (isCharged) lab.budget.spend(runs.states);
  runs.probe ??= probeOf(lab, operation, runs);
  return runs.probe;
}
