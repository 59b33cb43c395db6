import { flowOf } from "../../analysis/dataflow/flow.js";
import { columnSlot, partsOf } from "../../analysis/dataflow/slots.js";
import { isOnFailurePath } from "../../analysis/roles/failure-steps.js";
import { named } from "../../model/design.js";
import { primaryKeyOf } from "../../model/entity.js";
import type { Step } from "../../model/steps.js";
import type { Event } from "../../simulate/events.js";
import type { Trail } from "../observed/trail.js";
import { columnsChanged, historyOf, type Write } from "../observed/writes.js";
import type { Lab } from "../prepared-design.js";

/** What runs that go well do. Whatever else a run writes is its failure path's doing. */
export interface HappyPath {
  readonly steps: ReadonlySet<Step>;
  /** `table`, `table.column`, and `table.column=value` for a status; a resource or an external by its name. */
  readonly marks: ReadonlySet<string>;
}

function columnMarks(write: Write): string[] {
  return columnsChanged(write).map((column) => `${write.subject}.${column}`);
}

function statusMarks(lab: Lab, write: Write): string[] {
  const { subject, after } = write;
  return columnsChanged(write).flatMap((column) =>
    after && write.kind === "row" && lab.roles.has(columnSlot(subject, column), "status")
      ? `${subject}.${column}=${after[column]}`
      : [],
  );
}

/** Without the runs of polls that only met rows which were there before. */
function ownWork(writes: readonly Write[]): Write[] {
  const isPoll = ({ by }: Write): boolean => by.program.operation.trigger.kind === "poll";
  if (writes.every(isPoll)) return [...writes];
  const own = new Set(writes.filter((write) => !isPoll(write)).map(({ by }) => by));
  for (const write of writes) {
    const isOwnEarlier = ({ at, by, id, subject }: Write): boolean =>
      at < write.at && own.has(by) && id === write.id && subject === write.subject;
    if (!write.before || writes.some(isOwnEarlier)) own.add(write.by);
  }
  return writes.filter(({ by }) => own.has(by));
}

/** What a sweeper does once deadlines have passed is no part of it. */
export function happyPathOf(lab: Lab, trails: readonly Trail[]): HappyPath {
  const steps = new Set<Step>();
  const marks = new Set<string>();
  for (const { events, writes } of trails.map(historyOf)) {
    const end = events.findIndex(({ kind }) => kind === "time");
    const early = writes.filter(({ at }) => end < 0 || at < end);
    for (const write of ownWork(early)) {
      steps.add(write.step);
      for (const mark of [write.subject, ...columnMarks(write), ...statusMarks(lab, write)]) marks.add(mark);
    }
    for (const event of events.slice(0, end < 0 ? undefined : end))
      if (event.kind === "call") marks.add(event.effect.external);
  }
  return { steps, marks };
}

/** What the design's own failure path did in one run. */
export interface FailurePath {
  readonly happy: HappyPath;
  /** It wrote something, if only by deleting. */
  readonly hasWritten: boolean;
  /** It wrote the failure down, in a status or a row. */
  readonly isRecorded: boolean;
  readonly isRejected: boolean;
  /** `table.column` for each that it changed. */
  readonly columns: ReadonlySet<string>;
  /** The tables whose keys a refused call of some later work was given, where the refusal is written down. */
  readonly declined: ReadonlySet<string>;
  touches(subject: string): boolean;
  records(subject: string): boolean;
}

/** A consumer chose to fail, so that its message came again, and then got through. */
function failsUntilLater(events: readonly Event[]): boolean {
  const ends = events.filter((event) => event.kind === "end");
  const failed = ends.find(({ ending, step }) => ending === "failed" && step?.kind === "end");
  return ends.some(({ ending, by }) => ending === "ok" && by?.program === failed?.by?.program && failed !== undefined);
}

function declinedTables({ design, usage }: Lab, events: readonly Event[]): string[] {
  const refusal = events.find((event) => event.kind === "error" && event.reason === "declined");
  if (!refusal?.by || refusal.by.seat !== undefined) return [];
  const sent = flowOf(refusal.by.program.operation, design).outputs.find(({ step }) => step === refusal.step);
  const columns = sent?.term.slots.flatMap((slot) => usage.domainOf(slot).slots).map(partsOf) ?? [];
  return columns.flatMap(({ owner, name }) => {
    const entity = named(design.entities, owner);
    return entity && primaryKeyOf(entity).join() === name && named(entity.columns, name)?.serial ? owner : [];
  });
}

/** Undefined where no such path ran. */
export function failurePathIn(lab: Lab, trail: Trail, happy: HappyPath): FailurePath | undefined {
  const { events, writes } = historyOf(trail);
  const own = writes.filter(
    (write) => !happy.steps.has(write.step) || statusMarks(lab, write).some((mark) => !happy.marks.has(mark)),
  );
  const isRejected = events.some(
    (event) =>
      event.kind === "end" && event.ending === "rejected" && event.by?.number === 1 && event.by.seat !== undefined,
  );
  const hasRun = own.length > 0 || isRejected || failsUntilLater(events) || events.some(({ kind }) => kind === "catch");
  if (!hasRun) return undefined;
  // An insert that finds its record there already has recorded the failure as well.
  const caught = events.findIndex(({ kind }) => kind === "catch");
  const findsRecord = (event: Event): boolean =>
    event.kind === "sql" &&
    event.statement.kind === "insert" &&
    event.answer.count === 0 &&
    event.step !== undefined &&
    event.by !== undefined &&
    isOnFailurePath(event.by.program.operation, event.step);
  const isRecorded =
    own.some(({ after }) => after !== undefined) || (caught >= 0 && events.slice(caught).some(findsRecord));
  return {
    happy,
    hasWritten: own.length > 0,
    isRecorded,
    isRejected,
    columns: new Set(own.flatMap(columnMarks)),
    declined: new Set(isRecorded ? declinedTables(lab, events) : []),
    touches: (name) => own.some(({ subject }) => subject === name),
    records: (name) => own.some(({ subject, after }) => subject === name && after),
  };
}
