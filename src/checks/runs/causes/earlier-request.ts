/** In a scenario in turn, the request that sets the stage for the last: a pause before a send, a delete before a sync. */
import { footprintOfStatement } from "../../../analysis/access/footprint.js";
import { columnNamesIn } from "../../../analysis/statements.js";
import { listed } from "../../../analysis/wording.js";
import type { AnomalyOf } from "../../../explore/observed/anomaly.js";
import { columnsChanged, haveSameTarget, historyOf, type Write } from "../../../explore/observed/writes.js";
import type { Involved } from "../../../fixes/flaw.js";
import { unique } from "../../../model/collections.js";
import type { Design } from "../../../model/design.js";
import type { Step } from "../../../model/steps.js";
import type { Event } from "../../../simulate/events.js";
import { lineOf } from "../phrases.js";

type Broken = AnomalyOf<"unmet" | "unwanted end">;

/** So near, a promise and a step stand in one passage. */
const PASSAGE_LINES = 20;

/** What the latest request of another operation wrote before the one in `seat`. */
function stagingWrites({ scenario, trial, trail }: Broken, seat: number): Write[] {
  const earlier = historyOf(trail).writes.filter(
    ({ by }) => (by.seat ?? seat) < seat && by.program.operation !== trial.operations[seat],
  );
  return scenario.inTurn ? earlier.filter(({ by }) => by === earlier.at(-1)?.by) : [];
}

/** Whether a later step saw the write, or was kept from its row by it. */
function heeds(event: Event, write: Write, design: Design): boolean {
  if (event.kind !== "sql") return event.kind === "get" && event.cell.resource === write.subject;
  const read = footprintOfStatement(event.statement, design).reads.get(write.subject);
  if (!read || !write.before || !write.after) return read !== undefined;
  const changed = columnsChanged(write).filter((column) => read.has(column));
  const isSeen = event.answer.reads.some(({ table, row }) => table === write.subject && row.id === write.id);
  const selected = event.statement.kind === "select" ? event.statement.items : [];
  const handedOn = selected.flatMap((item) =>
    item.kind === "value" && item.expr.kind === "column" ? item.expr.name : [],
  );
  const count = (names: readonly string[], column: string): number => names.filter((name) => name === column).length;
  return changed.some((column) => isSeen || count(columnNamesIn(event.statement), column) > count(handedOn, column));
}

/** Says so where the request in `seat` goes on as if the one before it had not changed a row. */
export function unheededText(anomaly: Broken, seat: number, design: Design): string | undefined {
  const writes = stagingWrites(anomaly, seat);
  const [write, operation] = [
    writes.findLast(({ kind, before, after }) => kind === "row" && before && after),
    anomaly.trial.operations[seat],
  ];
  const columns = write ? columnsChanged(write) : [];
  if (!write || !operation || columns.length === 0) return undefined;
  const later = historyOf(anomaly.trail)
    .events.slice(write.standsAt)
    .filter(({ by }) => by && by !== write.by);
  if (writes.some((each) => later.some((event) => heeds(event, each, design)))) return undefined;
  const deed = `${write.by.program.operation.name} sets ${listed(columns.map((name) => `${write.subject}.${name}`))} on ${lineOf(write.step)}`;
  const miss = later.find(
    (event) =>
      event.kind === "sql" &&
      event.by?.seat === seat &&
      columns.some((column) => footprintOfStatement(event.statement, design).reads.get(write.subject)?.has(column)),
  );
  const tested = miss?.kind === "sql" && miss.statement.kind === "select" ? columnNamesIn(miss.statement.where) : [];
  return tested.length > 0
    ? `The cause: ${deed}, but the read on ${lineOf(miss?.step)} picks its rows by ${listed(unique(tested))}, and misses that one.`
    : `The cause: ${deed}, but ${operation.name} does not read that.`;
}

/** The earlier request's write, where the document makes the promise in that passage and not in the one of `step`. */
export function promisedWrite(anomaly: Broken, seat: number, step: Step | undefined): Involved | undefined {
  const { file, line } = anomaly.scenario.span;
  const distanceTo = (other: Step | undefined): number =>
    other?.span.file === file ? Math.abs(other.span.line - line) : Number.POSITIVE_INFINITY;
  const write = stagingWrites(anomaly, seat).at(-1);
  if (!write?.by.program.operation.isTranslated) return undefined;
  // The earlier request did its part, and the fault is with the one that writes over it.
  const isOverwritten = historyOf(anomaly.trail).writes.some(
    (later) => later.by.seat === seat && haveSameTarget(later, write) && later.step.kind !== "add",
  );
  if (isOverwritten) return undefined;
  const isPromised = distanceTo(write.step) <= PASSAGE_LINES && distanceTo(step) > PASSAGE_LINES;
  return isPromised ? { span: write.step.span, role: "what the promise is made of" } : undefined;
}
