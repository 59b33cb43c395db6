import { named } from "../../model/design.js";
import type { Step } from "../../model/steps.js";
import type { Lab } from "../lab.js";
import type { Trail } from "../search/search.js";
import { columnSlot, resourceSlot } from "../slots.js";
import { type Difference, isNotification } from "./difference.js";
import { countsAttempts, isLog, isStatus } from "./roles.js";
import { GENERATED } from "./view.js";
import { columnsChanged, historyOf, type Write } from "./writes.js";

/** What runs that go well do. Whatever else a run writes is its failure path's doing. */
export interface HappyPath {
  readonly steps: ReadonlySet<Step>;
  /** `table`, `table.column`, and `table.column=value` for a status; a resource or an external by its name. */
  readonly marks: ReadonlySet<string>;
}

function statusMarks(lab: Lab, write: Write): string[] {
  const { subject, after } = write;
  return columnsChanged(write).flatMap((column) =>
    after && write.kind === "row" && isStatus(lab, subject, column) ? `${subject}.${column}=${after[column]}` : [],
  );
}

/** Without the runs of polls that only met rows which were there before. */
function ownWork(writes: readonly Write[]): Write[] {
  const isPoll = ({ by }: Write): boolean => by.program.operation.trigger.kind === "poll";
  if (writes.every(isPoll)) return [...writes];
  const own = new Set(writes.filter((write) => !isPoll(write)).map(({ by }) => by));
  for (const write of writes) {
    if (
      writes.some(
        (earlier) =>
          earlier.at < write.at && own.has(earlier.by) && earlier.id === write.id && earlier.subject === write.subject,
      ) ||
      !write.before
    )
      own.add(write.by);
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
      const columns = columnsChanged(write).map((column) => `${write.subject}.${column}`);
      for (const mark of [write.subject, ...columns, ...statusMarks(lab, write)]) marks.add(mark);
    }
    for (const event of events.slice(0, end < 0 ? undefined : end))
      if (event.kind === "call") marks.add(event.effect.external);
  }
  return { steps, marks };
}

export interface Residue {
  /** The run wrote its failure down, in a status or a row. */
  readonly isRecorded: boolean;
  /** The differences that a failure path may not leave. */
  harmful(differences: readonly Difference[], against: "all" | "none"): Difference[];
}

/**
 * Where the design's own failure path ran, a status, a log row or a notification may remain. Quantities of the
 * request's work must be restored, and its other effects undone.
 */
export function residueOf(lab: Lab, trail: Trail, happy: HappyPath): Residue {
  const { events, writes } = historyOf(trail);
  const recorded = writes.filter(
    (write) => !happy.steps.has(write.step) || statusMarks(lab, write).some((mark) => !happy.marks.has(mark)),
  );
  const recordedIn = new Set(recorded.map(({ subject }) => subject));
  const recordedColumns = new Set(
    recorded.flatMap((write) => columnsChanged(write).map((column) => `${write.subject}.${column}`)),
  );
  const isRejected = events.some(
    (event) =>
      event.kind === "end" && event.ending === "rejected" && event.by?.number === 1 && event.by.seat !== undefined,
  );
  const hasRun = recorded.length > 0 || isRejected || events.some(({ kind }) => kind === "catch");
  const hasFault = trail.world.fault !== undefined;

  const isRecord = (table: string): boolean =>
    recordedIn.has(table) && recorded.some((write) => write.subject === table && write.after);
  const mayRemain = (difference: Difference, all: readonly Difference[], against: "all" | "none"): boolean => {
    const { kind, subject, key } = difference.fact;
    if (kind === "message") return difference.kind === "extra" && recorded.length > 0;
    if (kind === "effect")
      return (
        (difference.kind === "extra" && isNotification(lab.design, difference)) ||
        (recorded.length > 0 && !happy.marks.has(subject))
      );
    if (difference.kind === "missing") return recordedIn.has(subject) && !happy.marks.has(subject);
    if (difference.kind === "extra") {
      const isNewRecord = (table: string): boolean =>
        isRecord(table) && all.some((other) => other.kind === "extra" && other.fact.subject === table);
      const isPart = named(lab.design.entities, subject)?.references.some(
        ({ parent, columns }) =>
          isNewRecord(parent) && columns.some((column) => difference.fact.values[column] === GENERATED),
      );
      const hasStatus = Object.keys(difference.fact.values).some(
        (column) => kind === "row" && isStatus(lab, subject, column),
      );
      return (
        (isRecord(subject) && !difference.repeats) ||
        isLog(subject) ||
        isPart === true ||
        (!hasFault && hasStatus && against === "none")
      );
    }
    const { column } = difference;
    const place = `${subject}.${column}`;
    if (recordedColumns.has(place) && !happy.marks.has(place)) return true;
    if (lab.usage.isQuantity(kind === "row" ? columnSlot(subject, column) : resourceSlot(subject))) {
      const isLimit =
        kind === "entry" &&
        isRejected &&
        lab.usage.testsOf(resourceSlot(subject)).length > 0 &&
        Number(difference.actual) > Number(difference.expected);
      return countsAttempts(kind === "row" ? column : subject) || (isLimit && !hasFault);
    }
    if (against === "all") return false;
    const isStatusCell = kind === "row" && isStatus(lab, subject, column);
    const isBesideRecord =
      !isStatusCell &&
      all.some(
        (other) =>
          other.kind === "changed" && other.fact.key === key && recordedColumns.has(`${subject}.${other.column}`),
      );
    return recordedColumns.has(place) || isBesideRecord || (isStatusCell && isRejected && !hasFault);
  };
  return {
    isRecorded: recorded.some(({ after }) => after !== undefined),
    harmful: (differences, against) =>
      differences.filter((difference) => !(hasRun && mayRemain(difference, differences, against))),
  };
}
