import { memoised, replacedAt } from "../../model/collections.js";
import { named } from "../../model/design.js";
import type { Row } from "../../model/sql.js";
import { Names } from "../../simulate/database/short-names.js";
import type { Snapshot } from "../../simulate/database/types.js";
import { START_TIME } from "../../simulate/generated.js";
import type { Machine } from "../../simulate/machine.js";
import { liveSlots, paramsSeenBy, unreadIdSlot } from "../../simulate/program/liveness.js";
import type { Program } from "../../simulate/program/types.js";
import {
  type Actor,
  type Attempt,
  type Cells,
  type Effect,
  type Message,
  messageWith,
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
    [...cells]
      .map(([address, { value, expiry }]) => [address, value, expiry?.at] as const)
      .sort(([a], [b]) => (a < b ? -1 : 1)),
  ),
);

const historyKey = memoised((history: readonly Snapshot[]): string =>
  history.map((snapshot) => snapshot.key).join("/"),
);

/** A message is delivered in many worlds, each time as a new attempt with the same fields. */
const kinsWith = memoised(
  (_: Row): { readonly program: Program; readonly instance: number; readonly kin: string }[] => [],
);

/** Equal for requests that differ only in their seat. */
export function kinOf({ program, params, instance }: Attempt): string {
  const known = kinsWith(params);
  for (const each of known) if (each.program === program && each.instance === instance) return each.kin;
  const kin = JSON.stringify([
    program.operation.name,
    paramsSeenBy(program, params),
    program.usesMemory ? instance : 0,
  ]);
  known.push({ program, instance, kin });
  return kin;
}

/** Names messages and effects without the orders among them that nothing can notice. */
const bagNamers = memoised((machine: Machine) => {
  const { queues, externals } = machine.design;
  const names = new Names();
  const laneOf = ({ queue, consumer, fields }: Message): string | undefined => {
    const { ordered, orderedBy } = named(queues, queue) ?? {};
    if (consumer === undefined || (!ordered && orderedBy === undefined)) return undefined;
    return JSON.stringify([consumer, orderedBy === undefined ? null : fields[orderedBy]]);
  };
  const nameBag = <Item extends object>(
    contentOf: (item: Item) => unknown,
    rankOf: (item: Item) => string | undefined,
  ): ((items: readonly Item[]) => string) => {
    const entryOf = memoised((item: Item) => {
      const name = names.of(JSON.stringify(contentOf(item)));
      return { name, rank: rankOf(item) ?? name };
    });
    return memoised((items: readonly Item[]): string =>
      items
        .map(entryOf)
        .sort((a, b) => Number(a.rank > b.rank) - Number(a.rank < b.rank))
        .map(({ name }) => name)
        .join(),
    );
  };
  return {
    messages: nameBag((message: Message) => {
      const consumer = message.consumer === undefined ? undefined : machine.program(message.consumer);
      return messageWith(message, { fields: paramsSeenBy(consumer, message.fields) });
    }, laneOf),
    // An undo takes the first effect that fits.
    effects: nameBag(
      (effect: Effect) => effect,
      ({ external }) => (named(externals, external)?.undo === undefined ? undefined : " "),
    ),
  };
});

/** Everything but the actors, the messages, the effects and the counts of tokens and times. */
function baseKey(machine: Machine, world: World): string {
  const { cells, abandonedLocks, refusals, clock, jumps, fault, history } = world;
  let key = machine.database.sharedKey(world.database);
  if (cells.size > 0) key += cellsKey(cells);
  if (abandonedLocks.length + refusals.length > 0) key += JSON.stringify([abandonedLocks, refusals]);
  if (clock !== START_TIME) key += `@${clock - START_TIME}`;
  if (jumps) key += `+${jumps}`;
  if (world.tokenMakers) key += "~";
  if (world.deadlocked) key += "!";
  if (fault) key += `?${fault}`;
  return history ? `${key}/${historyKey(history)}` : key;
}

/** Everything but the actors and their sessions. */
export function sharedKey(machine: Machine, world: World): string {
  const { effects, messages, tokens, ticks } = world;
  const nameOf = listNamer(machine);
  return `${baseKey(machine, world)};${messages.length > 0 ? nameOf(messages) : ""};${effects.length > 0 ? nameOf(effects) : ""};${tokens};${ticks}`;
}

/** The same where any message may be handled next. The tokens and times still to come are fresh, however many there have been. */
function looseKeyMaker(machine: Machine): (world: World) => string {
  const bags = bagNamers(machine);
  return (world) => {
    const { messages, effects } = world;
    return `${baseKey(machine, world)};${messages.length > 0 ? bags.messages(messages) : ""};${effects.length > 0 ? bags.effects(effects) : ""}`;
  };
}

function describe(actor: Actor, kin: string, forgets: boolean): string {
  const { attempt, phase, pc, variables, shown, frames, transaction, locks, scratch, now, replicaFloor } = actor;
  let text = `${kin} ${attempt.number}${phase.kind}${"ending" in phase ? phase.ending : ""}`;
  if (shown !== NOTHING_SHOWN) text += JSON.stringify(shown);
  if (phase.kind === "ended") return text;
  if (actor.message) text += `${actor.held.length}${actor.isOverdue ? "!" : ""}${JSON.stringify(attempt.batch) ?? ""};`;
  if (actor.stallsAt) text += `${actor.stallsAt};`;
  const unread = unreadIdSlot(attempt.program);
  const seen = unread === undefined ? variables : replacedAt(variables, unread, null);
  const live =
    forgets && phase.kind !== "waiting" ? liveSlots(attempt.program)[pc]?.map((slot) => variables[slot]) : seen;
  text += `${pc},${phase.kind === "committing" ? phase.pc : ""},${transaction?.store},${now},${replicaFloor}${JSON.stringify(live)}`;
  return frames.length + locks.length + scratch.size > 0
    ? text + JSON.stringify([frames, locks, cellsKey(scratch)])
    : text;
}

/** The key of a world under a policy. Identical requests are interchangeable, so their order is left out. */
export function keyMaker(machine: Machine, policy: Policy): (world: World) => string {
  const { forgets = false, unreduced = false, drains, inPublishOrder } = policy;
  const restKey =
    unreduced || drains || inPublishOrder ? (world: World) => sharedKey(machine, world) : looseKeyMaker(machine);
  const { database } = machine;
  const names = new Names();
  const nameOf = (actor: Actor): string => {
    if (actor.known?.by !== names || actor.known.of !== actor)
      actor.known = {
        of: actor,
        by: names,
        name: names.of(describe(actor, names.of(kinOf(actor.attempt)), forgets && !unreduced)),
      };
    return actor.known.name;
  };
  return (world) => {
    const link = database.linkKey(world.database);
    const keys: string[] = [];
    for (const actor of world.actors) {
      const { kind } = actor.phase;
      let key = nameOf(actor);
      if (actor.transaction) key += `.${database.sessionKey(world.database, transactionSession(actor))}`;
      if (kind === "waiting" || kind === "committing")
        key += `,${database.sessionKey(world.database, singleSession(actor))}`;
      if (unreduced || link) key = `${actor.id}:${key}`;
      // There are few, and `sort` takes long to set up.
      let at = keys.length;
      for (; at > 0 && (keys[at - 1] as string) > key; at--) keys[at] = keys[at - 1] as string;
      keys[at] = key;
    }
    keys.push(link, restKey(world));
    return keys.join(" ");
  };
}
