export const EVENT_FIELDS = [
  "event_id",
  "entity",
  "operation",
  "worker_id",
  "previous_version",
  "new_version",
  "previous_value",
  "new_value",
  "result",
  "published_at",
  "consumed_at",
] as const;

export type EventField = (typeof EVENT_FIELDS)[number];

export const APPLIED = "applied";
export const REFUSED = "refused";

/** One row of an event log. Values are text; a structured one is JSON. Fields may be getters: do not spread one. */
export interface LoggedEvent {
  readonly file: string;
  readonly line: number;
  readonly id: string;
  readonly operation?: string;
  readonly worker?: string;
  /** APPLIED, REFUSED, or a word whose meaning is not known. */
  readonly result?: string;
  readonly previousValue?: string;
  readonly newValue?: string;
  readonly previousVersion?: number;
  readonly newVersion?: number;
  readonly publishedAt?: number;
  readonly consumedAt?: number;
}

export interface EventLog {
  readonly size: number;
  /** The fields that at least one event has. */
  readonly fields: ReadonlySet<EventField>;
  /** Each entity with its events, in the order logged. */
  byEntity(): Iterable<readonly [entity: string, events: readonly LoggedEvent[]]>;
}
