import { named, type Queue } from "../model/design.js";
import { acksByStep, hasLanes, isUniqueWhileRunning } from "../model/queues.js";
import type { Ending } from "../model/steps.js";
import type { Event } from "./events.js";
import type { Runtime } from "./runtime.js";
import { type Actor, type Message, messageWith, type World } from "./world.js";

/** What a broker does with its messages. */

/** Consumers that publish to each other for ever are followed this many times round. */
const MOST_LAPS = 2;
/** A job that sends itself a delayed message often counts its tries, so it is followed further, one run at a time. */
const MOST_DELAYED_LAPS = 6;

function queueAt({ design }: Runtime, { queue }: Message): Queue | undefined {
  return named(design.queues, queue);
}

/** Whether they are in one partition or message group. */
function sharesLane(queue: Queue | undefined, a: Message, b: Message): boolean {
  const field = queue?.orderedBy;
  return hasLanes(queue) && a.consumer === b.consumer && (field === undefined || a.fields[field] === b.fields[field]);
}

function sharesKey(queue: Queue | undefined, a: Message, b: Message): boolean {
  const field = queue?.uniqueBy;
  const key = field === undefined ? null : (a.fields[field] ?? null);
  return key !== null && a.queue === b.queue && a.consumer === b.consumer && key === b.fields[field ?? ""];
}

/** The message for whose sake the queue drops this one. */
export function twinOf(machine: Runtime, messages: readonly Message[], message: Message): Message | undefined {
  const queue = queueAt(machine, message);
  if (queue?.uniqueBy === undefined) return undefined;
  const counts = ({ deliveries }: Message): boolean => queue.uniqueUntil !== "started" || deliveries === 0;
  return messages.find((other) => counts(other) && sharesKey(queue, other, message));
}

/** One copy for each consumer. Where there is none, the message stays as an effect. */
export function copiesOf(machine: Runtime, message: Message): Message[] {
  const consumers = machine.consumersOf(message.queue);
  return consumers.length > 0 ? consumers.map(({ name }) => messageWith(message, { consumer: name })) : [message];
}

export function lapsOf({ ancestry, queue }: Message): number {
  return ancestry.filter((each) => each === queue).length;
}

export function isCutOff(message: Message): boolean {
  return lapsOf(message) >= (message.dueAt === undefined ? MOST_LAPS : MOST_DELAYED_LAPS);
}

/** The time before which the queue hands it to nobody, while that is ahead. */
export function waitOf({ dueAt, hiddenUntil, consumer }: Message, clock: number): number | undefined {
  const until = hiddenUntil ?? dueAt;
  return until !== undefined && until > clock && consumer !== undefined ? until : undefined;
}

/** Whether the queue would hand this message over now, to a consumer that is being given those `beside` it. */
export function isDeliverable(
  machine: Runtime,
  { messages, clock }: World,
  message: Message,
  beside: readonly Message[] = [],
): boolean {
  if (message.consumer === undefined || message.taken || isCutOff(message)) return false;
  if (waitOf(message, clock) !== undefined) return false;
  const queue = queueAt(machine, message);
  const isKeyBusy = (other: Message): boolean => other.taken && sharesKey(queue, other, message);
  if (isUniqueWhileRunning(queue) && messages.some(isKeyBusy)) return false;
  if (!hasLanes(queue)) return true;
  // A delayed message joins its lane when it is due.
  const lane = messages.filter(
    (other) => sharesLane(queue, other, message) && !beside.includes(other) && (other.dueAt ?? clock) <= clock,
  );
  return !lane.some(({ taken }) => taken) && (lane.find(({ passed }) => !passed) ?? lane[0]) === message;
}

/** The message, and all that the queue would hand over with it. */
export function batchFrom(machine: Runtime, world: World, first: Message): Message[] {
  const batch = [first];
  for (const other of world.messages) {
    if (other !== first && other.consumer === first.consumer && isDeliverable(machine, world, other, batch))
      batch.push(other);
  }
  return batch;
}

/** What an acknowledgement takes with it on a queue of offsets: the earlier messages of its partition. */
export function passedOver(machine: Runtime, messages: readonly Message[], acked: readonly Message[]): Message[] {
  const covers = (last: Message, other: Message): boolean =>
    queueAt(machine, last)?.commits === "offset" &&
    other.deliveries > 0 &&
    sharesLane(queueAt(machine, last), other, last) &&
    messages.indexOf(other) < messages.indexOf(last);
  return messages.filter((other) => !acked.includes(other) && acked.some((last) => covers(last, other)));
}

/** What stands in the place of a message that has had its last delivery. */
function deadLetters(machine: Runtime, { queue, fields, ancestry }: Message, target: string | undefined): Message[] {
  if (target === undefined) return [];
  const letter = { queue: target, fields, ancestry: [...ancestry, queue], deliveries: 0, taken: false, isDead: true };
  return copiesOf(machine, letter);
}

function returned(queue: Queue | undefined, message: Message, clock: number, isPassed: boolean): Message {
  const wait = isPassed ? undefined : queue?.redeliveredAfter;
  return messageWith(message, {
    taken: false,
    ...(wait !== undefined && { hiddenUntil: clock + wait + 1 }),
    ...(queue?.commits === "offset" && { passed: isPassed }),
  });
}

/** The queues once a consumer has ended. What it has not acknowledged comes again, as long as the queue allows. */
export function released(machine: Runtime, world: World, actor: Actor, ending: Ending, events: Event[]): Message[] {
  const { held, attempt } = actor;
  const isDone = ending !== "failed" && !acksByStep(attempt.program.operation);
  if (isDone) return world.messages.filter((message) => !held.includes(message));
  const dead: Message[] = [];
  const left = world.messages.flatMap((message) => {
    if (!held.includes(message)) return message;
    const queue = queueAt(machine, message);
    if (queue?.delivery === "at-most-once") return [];
    // A reader of offsets that has not failed goes on to the next message.
    const isPassed = queue?.commits === "offset" && ending !== "failed";
    if (isPassed || message.deliveries < (queue?.maxDeliveries ?? Number.POSITIVE_INFINITY))
      return returned(queue, message, world.clock, isPassed);
    events.push({ kind: "dead letter", message, target: queue?.deadLetter, by: attempt });
    dead.push(...deadLetters(machine, message, queue?.deadLetter));
    return [];
  });
  return dead.length > 0 ? [...left, ...dead] : left;
}

/** The delayed messages that nobody has been given yet, in the order of their times. */
export function timersIn({ messages }: Pick<World, "messages">): Message[] {
  const timers = messages.filter((message) => isTimer(message) && !isCutOff(message));
  return timers.sort((a, b) => (a.dueAt ?? 0) - (b.dueAt ?? 0));
}

export function isTimer({ dueAt, deliveries, consumer }: Message): boolean {
  return dueAt !== undefined && deliveries === 0 && consumer !== undefined;
}
