import { spokenDuration } from "../../analysis/wording.js";
import { type Design, named } from "../../model/design.js";
import { UNIT_MILLISECONDS } from "../../model/sql.js";
import { counted } from "../../model/wording.js";
import type { Event, EventOf } from "../../simulate/events.js";
import { isGenerated, START_TIME } from "../../simulate/generated.js";
import { pairsText, valueText } from "./value-text.js";

/** What queues and the clock do, in a few words. */

const MOST_FIELDS = 2;

function waitText(milliseconds: number): string | undefined {
  const { second } = UNIT_MILLISECONDS;
  const rounded = Math.round(milliseconds / second) * second;
  return rounded > 0 ? spokenDuration(rounded) : undefined;
}

/** A date that a caller chose, as against a wait that the design names. */
function isDate(time: number): boolean {
  return !isGenerated(time) && time - START_TIME > UNIT_MILLISECONDS.year;
}

/** "in 10 minutes", or "on 2032-01-01". */
export function dueText(time: number, clock: number): string {
  return isDate(time) ? `on ${valueText(time)}` : `in ${waitText(time - clock) ?? "a moment"}`;
}

function passingText({ from, until }: EventOf<"due">): string {
  return isDate(until) ? `it is now ${valueText(until)}` : `${waitText(until - from) ?? "a moment"} later`;
}

export function batchText({ by }: Event): string | undefined {
  const size = by?.batch?.length ?? 0;
  return size > 1 ? `get ${counted(size, "message")}${by?.number === 1 ? "" : " again"}` : undefined;
}

/** With the fields that tell it from the others of its batch. */
function takeText({ fields, by }: EventOf<"pass">): string | undefined {
  const batch = by?.batch ?? [];
  if (!fields || batch.length < 2) return undefined;
  const differing = Object.keys(fields).filter(
    (name) => name !== "message_id" && batch.some((other) => other[name] !== fields[name]),
  );
  const said = pairsText(fields, differing.slice(0, MOST_FIELDS));
  return `take message ${batch.indexOf(fields) + 1}${said && ` (${said})`}`;
}

function ackText(design: Design, { acked, skipped }: EventOf<"ack">): string {
  const [first] = acked;
  if (!first) return "acknowledge, to no effect";
  if (skipped.length > 0) return "commit the offset, past the earlier message";
  return named(design.queues, first.queue)?.commits === "offset" ? "commit the offset" : "acknowledge";
}

function deadText({ message: { deliveries }, target }: EventOf<"dead letter">): string {
  const tries = deliveries === 1 ? "its one delivery" : `${deliveries} deliveries`;
  return `the message ${target === undefined ? "is dropped" : `moves to ${target}`} after ${tries}`;
}

export function queueMoment(
  design: Design,
  event: EventOf<"pass" | "cancel" | "ack" | "dead letter" | "due">,
): string | undefined {
  if (event.kind === "pass") return takeText(event);
  if (event.kind === "cancel") return event.count > 0 ? `cancel ${event.queue}` : `find no ${event.queue} to cancel`;
  if (event.kind === "ack") return ackText(design, event);
  return event.kind === "due" ? passingText(event) : deadText(event);
}

/** What follows "publish QUEUE": when it is for, and whether the queue took it. */
export function fateText({ message: { dueAt }, droppedFor, step }: EventOf<"publish">): string {
  const delay = step?.kind === "publish" && step.delay ? ` in ${spokenDuration(step.delay)}` : undefined;
  const when = dueAt === undefined ? "" : (delay ?? ` ${isDate(dueAt) ? `for ${valueText(dueAt)}` : "for later"}`);
  return droppedFor ? `${when}: dropped, as one is ${droppedFor.taken ? "running" : "waiting"}` : when;
}

export function overdueText({ queues }: Design, queue: string): string {
  return `stall for ${spokenDuration(named(queues, queue)?.redeliveredAfter ?? 0)}: the message is due again`;
}
