/** Requests that are sent at once compete for something. A consumer or a poll may rightly free it between them. */
import { footprintOfStatement } from "../../analysis/access/footprint.js";
import { groupBy } from "../../model/collections.js";
import { type Design, named } from "../../model/design.js";
import type { Event } from "../../simulate/events.js";
import type { Attempt } from "../../simulate/world.js";
import type { Trail } from "../observed/trail.js";
import { historyOf } from "../observed/writes.js";

/** The first `count` seats are a scenario's own requests. */
function isLaterWork(by: Attempt, count: number): boolean {
  return by.seat === undefined || by.seat >= count;
}

function readsAny(event: Event, subjects: readonly string[], design: Design): boolean {
  if (event.kind !== "sql") return "cell" in event && subjects.includes(event.cell.resource);
  const { reads, inserts } = footprintOfStatement(event.statement, design);
  return subjects.some((subject) => reads.has(subject) || inserts.has(subject));
}

/** Whether some request first came to the data that a consumer or a poll changes once that had done all its work. */
export function comesAfterLaterWork(trail: Trail, count: number, design: Design): boolean {
  const { events, writes } = historyOf(trail);
  const later = writes.filter(({ by }) => isLaterWork(by, count));
  return [...groupBy(later, ({ by }) => by).values()].some((own) => {
    const subjects = own.map(({ subject }) => subject);
    const doneAt = Math.max(...own.map(({ standsAt }) => standsAt));
    const firstLookOf = (seat: number): number =>
      events.findIndex((event) => event.by?.seat === seat && readsAny(event, subjects, design));
    return Array.from({ length: count }, (_, seat) => firstLookOf(seat)).some((at) => at > doneAt);
  });
}

/** Whether an external gave a consumer or a poll another answer than its first. */
export function hasLaterWorkTurned(trail: Trail, count: number, { externals }: Design): boolean {
  if (!externals.some(({ returns = [] }) => returns.length > 1)) return false;
  return historyOf(trail).events.some((event) => {
    if (event.kind !== "call" || !event.by || !isLaterWork(event.by, count)) return false;
    const answers = named(externals, event.effect.external)?.returns ?? [];
    return answers.indexOf(event.effect.result) > 0;
  });
}
