/** Requests that are sent at once compete for something. A consumer or a poll may rightly free it between them. */
import { footprintOfStatement } from "../../analysis/access/footprint.js";
import { groupBy } from "../../model/collections.js";
import { type Design, named } from "../../model/design.js";
import type { Event } from "../../simulate/events.js";
import type { Attempt } from "../../simulate/world.js";
import type { Trail } from "../observed/trail.js";
import { historyOf, type Write } from "../observed/writes.js";

/** The first `count` seats are a scenario's own requests. */
function isLaterWork(by: Attempt, count: number): boolean {
  return by.seat === undefined || by.seat >= count;
}

function reads(event: Event, subject: string, design: Design): boolean {
  if (event.kind !== "sql") return "cell" in event && event.cell.resource === subject;
  return footprintOfStatement(event.statement, design).reads.has(subject);
}

function isInsertInto(table: string, event: Event): boolean {
  return event.kind === "sql" && event.statement.kind === "insert" && event.statement.table === table;
}

/** Whether some request has seen what a consumer or a poll changed, and none of that as it was before. */
export function comesAfterLaterWork(trail: Trail, count: number, design: Design): boolean {
  const { events, writes } = historyOf(trail);
  const later = writes.filter(({ by }) => isLaterWork(by, count));
  const comesAfter = (seat: number, work: readonly Write[]): boolean => {
    const uses = (from: number, to: number, test: (event: Event) => boolean): boolean =>
      events.slice(from, to).some((event) => event.by?.seat === seat && test(event));
    const readsBefore = ({ subject, standsAt }: Write): boolean =>
      uses(0, standsAt, (event) => reads(event, subject, design));
    // An insert meets the change through its table's keys.
    const meetsAfter = ({ subject, standsAt }: Write): boolean =>
      uses(standsAt, events.length, (event) => reads(event, subject, design) || isInsertInto(subject, event));
    return work.some(meetsAfter) && !work.some(readsBefore);
  };
  const seats = Array.from({ length: count }, (_, seat) => seat);
  return [...groupBy(later, ({ by }) => by).values()].some((work) => seats.some((seat) => comesAfter(seat, work)));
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
