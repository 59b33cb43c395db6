import { memoised } from "../../model/collections.js";
import { Names } from "../../simulate/database/names.js";
import type { Snapshot } from "../../simulate/database/types.js";
import type { Machine } from "../../simulate/machine.js";
import { liveSlots } from "../../simulate/program/liveness.js";
import {
  type Actor,
  type Attempt,
  type Cells,
  NOTHING_SHOWN,
  singleSession,
  transactionSession,
  type World,
} from "../../simulate/world.js";
import type { Policy } from "./policy.js";

/** A list of messages or effects is long as text, and most worlds share it with many others. */
const listNamer = memoised((_: Machine) => {
  const names = new Names();
  return memoised((list: readonly unknown[]): string => names.of(JSON.stringify(list)));
});

const cellsKey = memoised((cells: Cells): string =>
  JSON.stringify(
    [...cells].map(([address, { value }]) => [address, value] as const).sort(([a], [b]) => (a < b ? -1 : 1)),
  ),
);

const historyKey = memoised((history: readonly Snapshot[]): string =>
  history.map((snapshot) => snapshot.key).join("/"),
);

/** Equal for requests that differ only in their seat. */
export const kinOf = memoised(({ program, params, instance }: Attempt): string =>
  JSON.stringify([program.operation.name, params, program.usesMemory ? instance : 0]),
);

/** Everything but the actors and their sessions. */
export function sharedKey(machine: Machine, world: World): string {
  const { cells, abandonedLocks, effects, refusals, messages, history } = world;
  let key = machine.database.sharedKey(world.database);
  if (cells.size > 0) key += cellsKey(cells);
  const nameOf = listNamer(machine);
  for (const list of [abandonedLocks, effects, refusals, messages]) key += list.length > 0 ? `;${nameOf(list)};` : ";;";
  return `${key}${world.clock},${world.ticks},${world.tokens},${world.deadlocked},${world.fault}${history ? historyKey(history) : ""}`;
}

function describe(actor: Actor, forgets: boolean): string {
  const { attempt, phase, pc, variables, shown, frames, transaction, locks, scratch, now, replicaFloor } = actor;
  let text = `${kinOf(attempt)}${attempt.number}${phase.kind}${"ending" in phase ? phase.ending : ""}`;
  if (shown !== NOTHING_SHOWN) text += JSON.stringify(shown);
  if (phase.kind === "ended") return text;
  const live =
    forgets && phase.kind !== "waiting" ? liveSlots(attempt.program)[pc]?.map((slot) => variables[slot]) : variables;
  text += `${pc},${phase.kind === "committing" ? phase.pc : ""},${transaction?.store},${now},${replicaFloor}${JSON.stringify(live)}`;
  return frames.length + locks.length + scratch.size > 0
    ? text + JSON.stringify([frames, locks, cellsKey(scratch)])
    : text;
}

/** The key of a world under a policy. Identical requests are interchangeable, so their order is left out. */
export function keyMaker(machine: Machine, { forgets = false, unreduced = false }: Policy): (world: World) => string {
  const { database } = machine;
  const names = new Names();
  const actorKey = memoised((actor: Actor): string => names.of(describe(actor, forgets && !unreduced)));
  return (world) => {
    const link = database.linkKey(world.database);
    const keys = world.actors.map((actor) => {
      const { kind } = actor.phase;
      let key = actorKey(actor);
      if (actor.transaction) key += `t${database.sessionKey(world.database, transactionSession(actor))}`;
      if (kind === "waiting" || kind === "committing")
        key += `s${database.sessionKey(world.database, singleSession(actor))}`;
      return unreduced || link ? `${actor.id}:${key}` : key;
    });
    return `${sharedKey(machine, world)}|${link}|${keys.sort().join(" ")}`;
  };
}
