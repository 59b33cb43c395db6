import { type Given, named, type Request } from "../../../model/design.js";
import { newActor } from "../../../simulate/actors.js";
import { isRefusal } from "../../../simulate/database/index.js";
import type { Refusal } from "../../../simulate/database/types.js";
import { START_TIME } from "../../../simulate/generated.js";
import type { Machine } from "../../../simulate/machine.js";
import { timersIn } from "../../../simulate/queues.js";
import {
  type Actor,
  addressOf,
  type Cell,
  type Effect,
  type Message,
  NO_CELLS,
  SHARED,
  type World,
  withActors,
} from "../../../simulate/world.js";
import { outsideMessageId } from "./message-ids.js";
import { messagesOf, type Timers, waitingFor } from "./timers.js";

/** Plain data that a run can start from. */
export interface Start extends Given {
  readonly effects?: readonly Effect[];
  readonly timers?: Timers;
}

/** A request, on an instance. For a consumer it is a waiting message. */
export interface Call extends Request {
  readonly instance?: number;
}

const NONE: readonly never[] = [];

function cellsOf(machine: Machine, resources: Given["resources"]): World["cells"] {
  const cells = Object.entries(resources).flatMap(([resource, entries]) => {
    const instances = named(machine.design.resources, resource)?.in === "memory" ? machine.instances : [SHARED];
    return instances.flatMap((instance) =>
      entries.map(({ key, value, lifetime, left = lifetime ?? 0 }): Cell => {
        const cell = { resource, instance, key, value };
        return lifetime === undefined ? cell : { ...cell, expiry: { at: START_TIME + left, after: lifetime } };
      }),
    );
  });
  return cells.length > 0
    ? new Map(cells.map((cell) => [addressOf(cell.resource, cell.instance, cell.key), cell]))
    : NO_CELLS;
}

/** Every instance starts with the same memory. */
export function worldOf(machine: Machine, start: Start): World | Refusal {
  const database = machine.database.load(start.tables);
  if (isRefusal(database)) return database;
  return {
    database,
    cells: cellsOf(machine, start.resources),
    abandonedLocks: NONE,
    effects: start.effects ?? NONE,
    refusals: NONE,
    messages: messagesOf(machine, start.timers),
    clock: START_TIME,
    jumps: undefined,
    ticks: 0,
    tokens: 0,
    tokenMakers: undefined,
    history: undefined,
    actors: NONE,
    deadlocked: false,
    fault: undefined,
  };
}

export function isWorld(loaded: World | Refusal): loaded is World {
  return "actors" in loaded;
}

/** The world's data with these requests about to start, seated in their order, and no other actor or message but its timers. */
export function seated(machine: Machine, world: World, calls: readonly Call[]): World {
  const actors: Actor[] = [];
  const messages: Message[] = [];
  calls.forEach(({ operation, params, instance = 0 }, seat) => {
    const program = machine.program(operation);
    if (program.operation.trigger.kind === "queue")
      messages.push(
        waitingFor(program.operation, { message_id: outsideMessageId(world, program, seat), ...params }, seat),
      );
    else actors.push(newActor(seat, { program, params, batch: undefined, instance, seat, number: 1 }));
  });
  messages.push(...timersIn(world));
  return withActors(world, actors, messages.length > 0 ? messages : NONE);
}
