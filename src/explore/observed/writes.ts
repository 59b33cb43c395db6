import { admitsState } from "../../analysis/lifecycles/admitted-states.js";
import { memoised } from "../../model/collections.js";
import { type Design, named } from "../../model/design.js";
import { primaryKeyOf } from "../../model/entity.js";
import type { Row, Value } from "../../model/sql.js";
import type { Step } from "../../model/steps.js";
import type { Event, EventOf } from "../../simulate/events.js";
import { type Attempt, addressOf } from "../../simulate/world.js";
import { type Fact, isSameHome, masked } from "./differences.js";
import { eventsOf, type Trail } from "./trail.js";

/** A change to one row or entry that came to stand. An entry is a row with the one column `value`. */
export interface Write {
  readonly kind: "row" | "entry";
  /** The table or resource. */
  readonly subject: string;
  /** The same for every write to one row or entry. */
  readonly id: string;
  readonly before?: Row;
  readonly after?: Row;
  readonly by: Attempt;
  readonly step: Step;
  readonly event: EventOf<"sql" | "write">;
  /** The positions among the run's events where it was made, and where others could first see it. */
  readonly at: number;
  readonly standsAt: number;
}

function asRow(value: Value | undefined): Row | undefined {
  return value === undefined ? undefined : { value };
}

function writesOfEvent(event: EventOf<"sql" | "write">, at: number, standsAt: number): Write[] {
  const { by, step } = event;
  if (!by || !step) return [];
  const made = { by, step, event, at, standsAt };
  if (event.kind === "sql")
    return event.answer.changes.map(({ table, id, before, after }) => ({
      kind: "row",
      subject: table,
      id,
      before,
      after,
      ...made,
    }));
  const { resource, instance, key } = event.cell;
  if (event.before === undefined && event.after === undefined) return [];
  return [
    {
      kind: "entry",
      subject: resource,
      id: addressOf(resource, instance, key),
      before: asRow(event.before),
      after: asRow(event.after),
      ...made,
    },
  ];
}

/** A run's events with the writes that stand, in the order in which they came to. */
interface History {
  readonly events: readonly Event[];
  readonly writes: readonly Write[];
}

export const historyOf = memoised((trail: Trail): History => {
  const events = eventsOf(trail);
  const writes: Write[] = [];
  const open = new Map<Attempt | undefined, { event: EventOf<"sql">; at: number }[]>();
  events.forEach((event, at) => {
    const pending = open.get(event.by) ?? [];
    if (event.kind === "write") writes.push(...writesOfEvent(event, at, at));
    else if (event.kind === "sql") open.set(event.by, [...pending, { event, at }]);
    else if (event.kind === "rollback" || (event.kind === "error" && !event.survived)) open.delete(event.by);
    else if (event.kind === "control" && event.control.kind === "rollback to") {
      const { name } = event.control;
      const isMark = (other: Event, when: number): boolean =>
        when < at &&
        other.by === event.by &&
        other.kind === "control" &&
        other.control.kind === "savepoint" &&
        other.control.name === name;
      open.set(
        event.by,
        pending.filter((made) => made.at < events.findLastIndex(isMark)),
      );
    } else if (event.kind === "commit") {
      for (const made of pending.splice(event.single ? -1 : 0)) writes.push(...writesOfEvent(made.event, made.at, at));
    }
  });
  return { events, writes };
});

/** Rows with generated keys, and the entries of one resource, are not told apart. */
export function isWriteOf(design: Design, fact: Fact, write: Write): boolean {
  const entity = write.kind === "row" ? named(design.entities, write.subject) : undefined;
  const key = entity && primaryKeyOf(entity).map((column) => masked((write.after ?? write.before)?.[column] ?? null));
  return isSameHome(fact, write) && (!key || key.join() === fact.key.join());
}

/** The columns that a write gives a new value; all of them for an insert or a delete. */
export function columnsChanged({ before, after }: Pick<Write, "before" | "after">): string[] {
  return Object.keys(after ?? before ?? {}).filter((column) => !before || !after || before[column] !== after[column]);
}

/** Whether both are to one row, or to one entry. */
export function haveSameTarget(a: Write, b: Write): boolean {
  return a.subject === b.subject && a.id === b.id;
}

/** Whether the writer's check of a status would also have passed for the one that its write found. */
export function wouldMoveAnyway(read: Event, { by, step, before }: Write, field: string): boolean {
  const move = { operation: by.program.operation, step };
  return read.step !== undefined && admitsState(move, read.step, field, before?.[field] ?? null);
}

export function endingOf(events: readonly Event[], attempt: Attempt): EventOf<"end"> | undefined {
  return events.find((event): event is EventOf<"end"> => event.kind === "end" && event.by === attempt);
}

/** Whether an event leaves a mark. */
export function isDeed(event: Event): boolean {
  if (event.kind === "commit") return event.changes.some((change) => columnsChanged(change).length > 0);
  if (event.kind === "write") return event.before !== event.after;
  return event.kind === "publish" || (event.kind === "call" && (event.result === "effect" || event.result === "undo"));
}
