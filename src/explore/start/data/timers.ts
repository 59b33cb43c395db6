import { named, type Operation } from "../../../model/design.js";
import { queueOf } from "../../../model/queues.js";
import { type Row, UNIT_MILLISECONDS, type Value } from "../../../model/sql.js";
import { isGenerated, isTime, START_TIME } from "../../../simulate/generated.js";
import type { Machine } from "../../../simulate/machine.js";
import { agesOf } from "../../../simulate/outside-events.js";
import { timersIn } from "../../../simulate/queues.js";
import type { Message, World } from "../../../simulate/world.js";

/** Delayed messages are part of the data that a run starts from: a hold comes with the timer that ends it. */

/** By consumer, the fields of each message that waits for it. */
export type Timers = Readonly<Record<string, readonly Row[]>>;

/** Among a message's fields, outside a run: when it is due. No step can name it. */
const DUE = "$due";

/** A start holds no more of them, since each multiplies its races. */
export const MOST_TIMERS = 2;

const NONE: readonly never[] = [];

/** What a message says, with when it is due. */
export function fieldsWithTime({ fields, dueAt }: Pick<Message, "fields" | "dueAt">, plain: (fields: Row) => Row): Row {
  return dueAt === undefined ? plain(fields) : { ...plain(fields), ...plain({ [DUE]: dueAt }) };
}

/** The inverse, for a consumer. */
export function waitingFor({ name, trigger }: Operation, said: Row, seat?: number): Message {
  const { [DUE]: dueAt, ...fields } = said;
  const queue = trigger.kind === "queue" ? trigger.queue : "";
  const message = { queue, consumer: name, fields, seat, ancestry: NONE, deliveries: 0, taken: false };
  return typeof dueAt === "number" ? { ...message, dueAt } : message;
}

export function messagesOf({ design }: Machine, timers: Timers | undefined): readonly Message[] {
  if (!timers) return NONE;
  return Object.entries(timers).flatMap(([name, all]) => {
    const consumer = named(design.operations, name);
    return consumer && queueOf(design, consumer) ? all.map((fields) => waitingFor(consumer, fields)) : [];
  });
}

/** Those of a world, with an empty list for each consumer that only `before` has. */
export function timersLeft(
  world: World,
  before: Timers | undefined,
  plain: (message: Message) => Row,
): { timers?: Timers } {
  const timers = timersIn(world).slice(-MOST_TIMERS);
  const consumers = [...Object.keys(before ?? {}), ...timers.map(({ consumer = "" }) => consumer)];
  const own = (name: string): Row[] => timers.filter(({ consumer }) => consumer === name).map(plain);
  return consumers.length > 0 ? { timers: Object.fromEntries(consumers.map((name) => [name, own(name)])) } : {};
}

/** A time as a later run sees it, whose clock starts again. One that was given moves only where the clock has jumped. */
export function rewound(world: World, value: Value): Value {
  const elapsed = world.clock - START_TIME;
  if (elapsed === 0 || !isTime(value) || agesOf(world) > 0) return value;
  return isGenerated(value) || elapsed > UNIT_MILLISECONDS.second ? value - elapsed : value;
}
