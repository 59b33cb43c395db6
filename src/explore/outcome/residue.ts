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

function columnMarks(write: Write): string[] {
  return columnsChanged(write).map((column) => `${write.subject}.${column}`);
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

/** Whether a run is compared with all of the work or with none of it. */
type Baseline = "all" | "none";

type DifferenceOf<Kind extends Difference["kind"]> = Extract<Difference, { kind: Kind }>;

/**
 * Where the design's own failure path ran, a status, a log row or a notification may remain. Quantities of the
 * request's work must be restored, and its other effects undone.
 */
export class Residue {
  /** The run wrote its failure down, in a status or a row. */
  readonly isRecorded: boolean;
  /** The writes of the failure path. */
  private readonly recorded: readonly Write[];
  private readonly recordedColumns: ReadonlySet<string>;
  private readonly isRejected: boolean;
  private readonly hasFailurePathRun: boolean;
  private readonly hasFault: boolean;

  constructor(
    private readonly lab: Lab,
    trail: Trail,
    private readonly happy: HappyPath,
  ) {
    const { events, writes } = historyOf(trail);
    this.recorded = writes.filter(
      (write) => !happy.steps.has(write.step) || statusMarks(lab, write).some((mark) => !happy.marks.has(mark)),
    );
    this.recordedColumns = new Set(this.recorded.flatMap(columnMarks));
    this.isRecorded = this.recorded.some(({ after }) => after !== undefined);
    this.isRejected = events.some(
      (event) =>
        event.kind === "end" && event.ending === "rejected" && event.by?.number === 1 && event.by.seat !== undefined,
    );
    this.hasFailurePathRun = this.recorded.length > 0 || this.isRejected || events.some(({ kind }) => kind === "catch");
    this.hasFault = trail.world.fault !== undefined;
  }

  /** The differences that a failure path may not leave. */
  harmful(differences: readonly Difference[], against: Baseline): Difference[] {
    return differences.filter(
      (difference) => !(this.hasFailurePathRun && this.mayRemain(difference, differences, against)),
    );
  }

  private mayRemain(difference: Difference, all: readonly Difference[], against: Baseline): boolean {
    const { kind, subject } = difference.fact;
    const isExtra = difference.kind === "extra";
    const hasWritten = this.recorded.length > 0;
    const isOffHappyPath = !this.happy.marks.has(subject);
    if (kind === "message") return isExtra && hasWritten;
    if (kind === "effect")
      return (isExtra && isNotification(this.lab.design, difference)) || (hasWritten && isOffHappyPath);
    if (difference.kind === "missing")
      return isOffHappyPath && this.recorded.some((write) => write.subject === subject);
    return isExtra ? this.mayBeAdded(difference, all, against) : this.mayBeChanged(difference, all, against);
  }

  private isRecord(table: string): boolean {
    return this.recorded.some(({ subject, after }) => subject === table && after);
  }

  private mayBeAdded({ fact, repeats }: DifferenceOf<"extra">, all: readonly Difference[], against: Baseline): boolean {
    const { lab } = this;
    const { kind, subject, values } = fact;
    if ((this.isRecord(subject) && !repeats) || isLog(subject)) return true;
    const isNewRecord = (table: string): boolean =>
      this.isRecord(table) && all.some((other) => other.kind === "extra" && other.fact.subject === table);
    const isPartOfRecord = named(lab.design.entities, subject)?.references.some(
      ({ parent, columns }) => isNewRecord(parent) && columns.some((column) => values[column] === GENERATED),
    );
    const hasStatus = kind === "row" && Object.keys(values).some((column) => isStatus(lab, subject, column));
    return isPartOfRecord === true || (hasStatus && !this.hasFault && against === "none");
  }

  private mayBeChanged(difference: DifferenceOf<"changed">, all: readonly Difference[], against: Baseline): boolean {
    const { lab, recordedColumns } = this;
    const { fact, column, actual, expected } = difference;
    const { subject } = fact;
    const isRow = fact.kind === "row";
    const mark = `${subject}.${column}`;
    const slot = isRow ? columnSlot(subject, column) : resourceSlot(subject);
    const isTurnedAway = this.isRejected && !this.hasFault;
    if (recordedColumns.has(mark) && !this.happy.marks.has(mark)) return true;
    if (lab.usage.isQuantity(slot)) {
      const isRateLimit = !isRow && lab.usage.testsOf(slot).length > 0 && Number(actual) > Number(expected);
      return countsAttempts(isRow ? column : subject) || (isRateLimit && isTurnedAway);
    }
    if (against === "all") return false;
    if (recordedColumns.has(mark)) return true;
    if (isRow && isStatus(lab, subject, column)) return isTurnedAway;
    // It stands in the row that records the failure.
    return all.some(
      (other) =>
        other.kind === "changed" && other.fact.key === fact.key && recordedColumns.has(`${subject}.${other.column}`),
    );
  }
}
