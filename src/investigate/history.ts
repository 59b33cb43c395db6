import { APPLIED, type LoggedEvent, REFUSED } from "../model/evidence/events.js";
import { hashOf, possibleCollisions } from "./collisions.js";
import type { EventKind } from "./event-kinds.js";

/** One entity's events, sorted out for the rules. Lists are in the order of time if `timed`, else as logged. */
export interface History {
  readonly entity: string;
  /** Everything but reads, refused events included. */
  readonly events: readonly LoggedEvent[];
  /** The applied events that change the entity, repeats included. */
  readonly writes: readonly LoggedEvent[];
  /** Each application of an event after its first. */
  readonly repeats: ReadonlySet<LoggedEvent>;
  readonly timed: boolean;
  kindOf(event: LoggedEvent): EventKind;
}

/** An unknown word counts, so that no fault hides behind it. */
export function isApplied({ result }: LoggedEvent): boolean {
  return result !== REFUSED;
}

export function hasUnknownResult({ result }: LoggedEvent): boolean {
  return result !== undefined && result !== APPLIED && result !== REFUSED;
}

export function timeOf(event: LoggedEvent): number | undefined {
  return event.consumedAt ?? event.publishedAt;
}

export function isUnconsumed(event: LoggedEvent): boolean {
  return event.publishedAt !== undefined && event.consumedAt === undefined;
}

function withPublication(consumption: LoggedEvent, publication: LoggedEvent): LoggedEvent {
  const { file, line, id, operation, worker, result, consumedAt } = consumption;
  return {
    ...{ file, line, id, operation, worker, result, consumedAt },
    publishedAt: consumption.publishedAt ?? publication.publishedAt,
    previousVersion: consumption.previousVersion ?? publication.previousVersion,
    newVersion: consumption.newVersion ?? publication.newVersion,
    previousValue: consumption.previousValue ?? publication.previousValue,
    newValue: consumption.newValue ?? publication.newValue,
  };
}

/** A producer and a consumer may each log a row for one event. Together those are one delivery, not two. */
function joinPublications(events: readonly LoggedEvent[]): readonly LoggedEvent[] {
  const publications = new Map(events.filter(isUnconsumed).map((event) => [event.id, event]));
  if (!publications.size) return events;
  const consumed = new Set<string>();
  const joined = events.map((event) => {
    const publication = event.consumedAt === undefined ? undefined : publications.get(event.id);
    if (!publication) return event;
    consumed.add(event.id);
    return withPublication(event, publication);
  });
  return joined.filter((event) => !(isUnconsumed(event) && consumed.has(event.id)));
}

function repeatsIn(applied: readonly LoggedEvent[], kindOf: History["kindOf"]): Set<LoggedEvent> {
  const seen = new Set<string>();
  const repeats = new Set<LoggedEvent>();
  for (const event of possibleCollisions(applied, ({ id }) => hashOf(id))) {
    // A write and the invalidation that it causes may share an id.
    const kind = kindOf(event);
    const key = kind === "write" ? event.id : `${kind}\n${event.id}`;
    if (seen.has(key)) repeats.add(event);
    seen.add(key);
  }
  return repeats;
}

/** The same list where nothing is left out of it. */
export function only(events: readonly LoggedEvent[], wanted: (event: LoggedEvent) => boolean): readonly LoggedEvent[] {
  return events.every(wanted) ? events : events.filter(wanted);
}

/** The same list where it is in order already, as most logs are. */
export function sortedBy<T>(events: readonly T[], compare: (a: T, b: T) => number): readonly T[] {
  const inOrder = events.every((event, index) => compare(events[index - 1] ?? event, event) <= 0);
  return inOrder ? events : events.toSorted(compare);
}

export function historyOf(entity: string, logged: readonly LoggedEvent[], kindOf: History["kindOf"]): History {
  const changes = only(joinPublications(logged), (event) => kindOf(event) !== "read");
  const timed = changes.every((event) => timeOf(event) !== undefined);
  const events = timed ? sortedBy(changes, (a, b) => (timeOf(a) ?? 0) - (timeOf(b) ?? 0)) : changes;
  const applied = only(events, isApplied);
  const writes = only(applied, (event) => kindOf(event) === "write");
  return { entity, events, writes, repeats: repeatsIn(applied, kindOf), timed, kindOf };
}
