import { footprintOfStatement } from "../../analysis/access/footprint.js";
import { rowOf } from "../../analysis/access/of-instructions.js";
import { columnSlot } from "../../analysis/dataflow/slots.js";
import type { Anomaly, AnomalyOf } from "../../explore/observed/anomaly.js";
import { isSameHome } from "../../explore/observed/differences.js";
import type { AnalysedDesign } from "../../explore/observed/setup.js";
import { movesOf } from "../../explore/observed/trail.js";
import {
  columnsChanged,
  haveSameTarget,
  historyOf,
  isDeed,
  type Write,
  wouldMoveAnyway,
} from "../../explore/observed/writes.js";
import type { Site } from "../../fixes/flaw.js";
import { memoised, unique } from "../../model/collections.js";
import { named, type Operation } from "../../model/design.js";
import type { Event, EventOf } from "../../simulate/events.js";
import { isGenerated } from "../../simulate/generated.js";
import { type Attempt, addressOf, isUnder, type World } from "../../simulate/world.js";
import { tablesRead } from "../../sql/scope.js";
import type { Diagnosis } from "./diagnosis.js";
import { namedColumns } from "./events.js";
import { answerSeen } from "./redis/phrases.js";
import { pairsText, valueText } from "./value-text.js";
import { watchRows, watchWrite } from "./watched-values.js";

/** A read that another's write made untrue before the reader had finished acting on it. */
export interface StaleRead {
  readonly reader: Attempt;
  readonly read: EventOf<"sql" | "get">;
  readonly spoiler: Write;
  /** The columns that the spoiler changed and the read depends on. */
  readonly columns: readonly string[];
  /** The reader's next deed. Absent where it did nothing because of what it read. */
  readonly use?: Event;
}

function spoils(
  lab: AnalysedDesign,
  read: EventOf<"sql" | "get">,
  at: number,
  write: Write,
  worlds: readonly (readonly [World, World])[],
): boolean {
  if (read.kind === "get" && read.whole) {
    const { event, standsAt } = write;
    return event.kind === "write" && isUnder(event.cell, read.cell.resource, read.cell.key) && standsAt > at;
  }
  if (read.kind === "get")
    return write.id === addressOf(read.cell.resource, read.cell.instance, read.cell.key) && write.standsAt > at;
  const { statement, environment, answer } = read;
  const missesNewRow =
    (statement.kind === "update" || statement.kind === "delete") &&
    statement.table === write.subject &&
    !write.before &&
    !rowOf(statement, lab.design);
  if (write.kind !== "row" || !(missesNewRow || tablesRead(statement).includes(write.subject))) return false;
  if (statement.kind !== "select") return write.standsAt > at || write.at < at;
  const [before, after] = (worlds[write.standsAt] ?? []).map(({ database }) =>
    JSON.stringify(lab.machine.database.query(database.committed, { ...statement, lock: undefined }, environment).rows),
  );
  return (
    before !== after &&
    after !== JSON.stringify(answer.rows) &&
    (write.standsAt > at || before === JSON.stringify(answer.rows))
  );
}

/** Whether the write touches what the read depends on, and does not merely share a commit with one that does. */
function concerns(lab: AnalysedDesign, read: EventOf<"sql" | "get">, write: Write): boolean {
  if (read.kind === "get" || !write.before || !write.after) return true;
  const depends = footprintOfStatement(read.statement, lab.design).reads.get(write.subject);
  return columnsChanged(write).some((column) => depends?.has(column));
}

/** A command whose answer nobody takes is no check, and nor is one that its own write has already followed. */
function isSpent({ exchange, by }: Event, at: number, spoiler: Write, writes: readonly Write[]): boolean {
  if (!exchange) return false;
  const own = writes.filter((write) => write.by === by && write.id === spoiler.id && write.at > at);
  return exchange.command.result === undefined || (own.length > 0 && own.every((write) => write.at < spoiler.at));
}

/** The reader has itself written the row since, so it cannot have missed that write. */
function isSuperseded(read: Event, at: number, write: Write, writes: readonly Write[]): boolean {
  if (read.kind !== "sql" || read.statement.kind !== "select") return false;
  return writes.some((own) => own.by === read.by && haveSameTarget(own, write) && write.at < own.at && own.at < at);
}

/** Of all that it read only a status has changed, and to one from which it would have made the same move. */
function isHarmless(lab: AnalysedDesign, { reader, read, spoiler }: StaleRead, writes: readonly Write[]): boolean {
  const move = writes.find((own) => own.by === reader && haveSameTarget(own, spoiler) && own.at > spoiler.at);
  if (!move || read.kind !== "sql") return false;
  const { reads } = footprintOfStatement(read.statement, lab.design);
  const others = writes.filter(({ by, at }) => by !== reader && spoiler.at <= at && at < move.at);
  return (
    others.every((write) =>
      columnsChanged(write)
        .filter((column) => reads.get(write.subject)?.has(column))
        .every(
          (column) =>
            haveSameTarget(write, move) && columnsChanged(move).includes(column) && wouldMoveAnyway(read, move, column),
        ),
    ) && columnsChanged(move).some((column) => wouldMoveAnyway(read, move, column))
  );
}

function isAct(event: Event): boolean {
  return event.kind === "sql" ? event.statement.kind !== "select" : event.kind !== "commit" && isDeed(event);
}

/** Those that were acted on first; of those, the reader that acted last first. */
export const staleReadsIn = memoised(({ trial: { lab }, trail }: Anomaly): StaleRead[] => {
  const { events, writes } = historyOf(trail);
  const worlds = movesOf(trail).flatMap(({ events: happened, world, previous }) =>
    happened.map((): [World, World] => [previous?.world ?? world, world]),
  );
  const lives = (attempt: Attempt): [number, number] => [
    events.findIndex(({ by }) => by === attempt),
    events.findLastIndex(({ by }) => by === attempt),
  ];
  const all = events.flatMap((read, at): StaleRead[] => {
    const reader = read.by;
    if (
      (read.kind !== "sql" && read.kind !== "get") ||
      !reader ||
      (read.kind === "get" && named(lab.design.resources, read.cell.resource)?.mirrors)
    )
      return [];
    const overlaps = (rival: Attempt): boolean =>
      rival !== reader && lives(rival)[0] < lives(reader)[1] && lives(reader)[0] < lives(rival)[1];
    const spoiler = writes.find(
      (write) =>
        overlaps(write.by) &&
        concerns(lab, read, write) &&
        !isSuperseded(read, at, write, writes) &&
        spoils(lab, read, at, write, worlds),
    );
    if (!spoiler || isSpent(read, at, spoiler, writes) || (read.exchange && spoiler.at > lives(reader)[1])) return [];
    const depends =
      read.kind === "sql" ? footprintOfStatement(read.statement, lab.design).reads.get(spoiler.subject) : undefined;
    const columns = columnsChanged(spoiler).filter((column) => read.kind === "get" || depends?.has(column));
    const acts = events.slice(at).filter((event) => event.by === reader && isAct(event));
    const use =
      acts.find((event) => writes.some((write) => write.event === event && isSameHome(write, spoiler))) ?? acts[0];
    // A loop that looks again acts on its later look.
    const between = use ? events.slice(Math.max(at, spoiler.standsAt) + 1, events.indexOf(use)) : [];
    const looksAgain = between.some(({ by, step, kind }) => by === reader && step === read.step && kind === read.kind);
    return looksAgain && read.kind === "sql" && read.answer.count === 0
      ? []
      : [{ reader, read, spoiler, columns, use }];
  });
  const found = all.filter((stale) => !isHarmless(lab, stale, writes));
  const rank = ({ use, spoiler }: StaleRead): number =>
    use ? events.indexOf(use) + (events.indexOf(use) > spoiler.at ? events.length : 0) : -1;
  const [last, ...others] = found.sort((a, b) => rank(b) - rank(a));
  if (!last) return [];
  // In a write skew each spoils the other's check, and the one that ends last completes the harm.
  const isLaterTwin = ({ reader, spoiler, use }: StaleRead): boolean =>
    use !== undefined &&
    reader === last.spoiler.by &&
    spoiler.by === last.reader &&
    !isSameHome(spoiler, last.spoiler) &&
    lives(reader)[1] > lives(last.reader)[1];
  return unique([others.find(isLaterTwin) ?? last, ...found]);
});

export function causeOfRace({ name }: Operation, subject: string): string {
  return `race ${name} ${subject}`;
}

/** A worker writes to a row without asking whether that is still its own. */
export function causeOfLostClaim({ name }: Operation, table: string): string {
  return `lost claim ${name} ${table}`;
}

/** What the reader saw: "remaining = 1". */
export function sawText({ read, spoiler, columns: changed }: StaleRead): string {
  if (read.kind === "get") return answerSeen(read) ?? `${read.cell.resource} = ${valueText(read.cell.value)}`;
  const old = read.answer.reads.find(({ table, row }) => table === spoiler.subject && row.id === spoiler.id)?.row
    .values;
  const isOnlyRow = read.answer.reads.filter(({ table }) => table === spoiler.subject).length === 1;
  if (old && spoiler.after && changed.length > 0 && isOnlyRow) return pairsText(old, changed.slice(0, 2));
  const [row] = read.statement.kind === "select" ? read.answer.rows : [];
  const columns = namedColumns(read).filter((column) => !isGenerated(row?.[column] ?? null));
  if (row && columns.length > 0) return pairsText(row, columns.slice(0, 2));
  return read.statement.kind === "select" && !row
    ? `no such row in ${spoiler.subject}`
    : `the rows of ${spoiler.subject}`;
}

export function placeSite(
  lab: AnalysedDesign,
  { kind, subject }: Pick<Write, "kind" | "subject">,
  column?: string,
): Site {
  return kind === "row"
    ? { entity: named(lab.design.entities, subject), column }
    : { resource: named(lab.design.resources, subject) };
}

/** What every rule about a stale read says alike. */
export function aboutStaleRead(
  anomaly: Anomaly,
  stale: StaleRead,
): Pick<Diagnosis, "operation" | "detail" | "causes" | "harmed" | "site" | "gap" | "watched"> & {
  readonly rival: Operation;
} {
  const { lab } = anomaly.trial;
  const { reader, read, spoiler, columns, use } = stale;
  const { operation } = reader.program;
  const rival = spoiler.by.program.operation;
  const rivalCheck = historyOf(anomaly.trail)
    .events.slice(0, spoiler.at)
    .findLast((event) => event.by === spoiler.by && event.step === read.step && event.kind === read.kind);
  const isRowChange = spoiler.before !== undefined && spoiler.after !== undefined;
  const column =
    isRowChange || spoiler.kind === "entry"
      ? (columns.find((name) => !lab.roles.has(columnSlot(spoiler.subject, name), "version")) ?? columns[0])
      : undefined;
  const others = staleReadsIn(anomaly)
    .filter((each) => each.use)
    .map((each) => causeOfRace(each.reader.program.operation, each.spoiler.subject));
  return {
    operation,
    rival,
    detail: [spoiler.subject],
    causes: unique([causeOfRace(operation, spoiler.subject), ...others]),
    harmed: { kind: spoiler.kind, subject: spoiler.subject, column },
    site: { ...placeSite(lab, spoiler, column), operation, rival, check: read.step, step: use?.step ?? read.step },
    gap: { check: read, rivalCheck, stale: spoiler.event, use },
    watched: [column === undefined ? watchRows(spoiler.subject) : watchWrite(lab.design, spoiler, column)],
  };
}

export function staleReadOf({ read, first, second, column }: AnomalyOf<"overwrite">): StaleRead {
  return { reader: second.by, read: read as StaleRead["read"], spoiler: first, columns: [column], use: second.event };
}

/** About the first stale read that was acted on, where a race is the cause. */
export function aboutRace(anomaly: Anomaly): ReturnType<typeof aboutStaleRead> | undefined {
  const stale = anomaly.cause === "race" ? staleReadsIn(anomaly).find(({ use }) => use) : undefined;
  return stale && aboutStaleRead(anomaly, stale);
}
