import { flowOf } from "../../analysis/dataflow/flow.js";
import { columnSlot } from "../../analysis/dataflow/slots.js";
import type { Anomaly, AnomalyOf } from "../../explore/observed/anomaly.js";
import { isSameHome } from "../../explore/observed/differences.js";
import { historyOf, type Write } from "../../explore/observed/writes.js";
import { advice } from "../../fixes/advice/outline.js";
import { forRace } from "../../fixes/advice/races.js";
import { readPrimary } from "../../fixes/copies/read-primary.js";
import { fencedRow } from "../../fixes/delivery/fenced-row.js";
import { naturalKey } from "../../fixes/delivery/idempotency-key.js";
import { numberedKey } from "../../fixes/delivery/numbered-key.js";
import { orderedQueue } from "../../fixes/delivery/ordered-queue.js";
import { singleCron } from "../../fixes/locking/single-runner.js";
import { TAKING_TURNS } from "../../fixes/locking/taking-turns.js";
import { atomicStep } from "../../fixes/races/atomic-step.js";
import { atomicUpsert } from "../../fixes/races/atomic-upsert.js";
import { checkRows } from "../../fixes/races/check-rows.js";
import { drainMap } from "../../fixes/races/drain-map.js";
import { dropCursor } from "../../fixes/races/drop-cursor.js";
import { guardedUpdate } from "../../fixes/races/guarded-update.js";
import type { Guide, Rule } from "../rule.js";
import type { Diagnosis } from "../runs/diagnosis.js";
import { unsoundnessOf } from "../runs/events.js";
import { consequence, lineOf, other, placeText } from "../runs/phrases.js";
import {
  aboutStaleRead,
  causeOfRace,
  placeSite,
  type StaleRead,
  sawText,
  staleReadOf,
  staleReadsIn,
} from "../runs/stale-reads.js";
import { watchWrite } from "../runs/watched-values.js";

const guide: Guide = {
  level: "high",
  what: "A write that follows a read overwrites another request's write.",
  why: "Both callers are told that it worked, and one change is gone without a trace.",
  mend: "Compute the new value in the update, lock the row with FOR UPDATE, or check a version column.",
  example: `
 entities:
   songs:
     fields: {id: int primary key, plays: int not null}
 operations:
   POST /songs/:id/play: |
-    SELECT plays FROM songs WHERE id = :id
-    UPDATE songs SET plays = :plays + 1 WHERE id = :id
+    UPDATE songs SET plays = plays + 1 WHERE id = :id`,
};

/** The reader's later write over the very field that the other had changed. */
function overwriteOf(
  anomaly: Anomaly,
  { reader, spoiler, columns }: StaleRead,
): { write: Write; column: string } | undefined {
  const { assignments } = flowOf(reader.program.operation, anomaly.trial.lab.design);
  const later = historyOf(anomaly.trail).writes.filter(
    (write) =>
      write.by === reader && write.id === spoiler.id && write.subject === spoiler.subject && write.at > spoiler.at,
  );
  for (const write of later) {
    const column = columns.find((name) => {
      // A DEL that uses something up, such as a code, loses nothing unless the other was counting in it.
      if (write.event.exchange && !write.after) return spoiler.step.kind === "add";
      if (write.kind === "entry") return write.step.kind !== "add";
      const slot = columnSlot(write.subject, name);
      return assignments.some(
        ({ slot: target, step, term, how }) =>
          target === slot &&
          step === write.step &&
          how === "update" &&
          (term.reads.length > 0 ||
            !term.slots.includes(slot) ||
            (write.event.kind === "sql" && write.event.statement.kind === "insert")),
      );
    });
    if (column !== undefined) return { write, column };
  }
  return undefined;
}

function writtenBack({ trial: { lab }, loader, column, first, second }: AnomalyOf<"written back">): Diagnosis {
  const [{ operation }, editor] = [second.by.program, first.by.program.operation];
  const place = placeText(second, column);
  return {
    operation,
    detail: [second.subject],
    causes: [causeOfRace(operation, second.subject)],
    severity: "high",
    harmed: { kind: second.kind, subject: second.subject, column },
    watched: [watchWrite(lab.design, second, column, "overwritten")],
    message: `${loader.name} keeps a copy of ${place}, ${editor.name} then changes it, and ${lineOf(second.step)} writes the copy back: the change is gone, though nothing overlapped.`,
    test: `Run ${loader.name}, ${editor.name} and ${operation.name} in turn, and assert that ${place} keeps the change.`,
    site: { ...placeSite(lab, second, column), operation, rival: editor, step: second.step },
  };
}

export const lostUpdate: Rule = {
  id: "lost-update",
  check: "concurrency",
  guide,
  fixes: [
    singleCron,
    readPrimary,
    dropCursor,
    checkRows,
    orderedQueue,
    guardedUpdate,
    atomicUpsert,
    naturalKey,
    numberedKey,
    atomicStep,
    drainMap,
    ...TAKING_TURNS,
    fencedRow,
    advice(forRace),
  ],
  diagnose(anomaly) {
    if (anomaly.kind === "written back") return writtenBack(anomaly);
    const differences = unsoundnessOf(anomaly);
    // Where only the endings differ, both have passed a version check that one alone should have.
    const stales =
      anomaly.kind === "unsound"
        ? staleReadsIn(anomaly).filter(
            ({ columns, spoiler }) =>
              differences.length > 0 ||
              columns.some((name) => anomaly.trial.lab.roles.has(columnSlot(spoiler.subject, name), "version")),
          )
        : [];
    const candidates = anomaly.kind === "overwrite" ? [staleReadOf(anomaly)] : stales;
    const stale = candidates.find((each) => overwriteOf(anomaly, each));
    const overwrite = stale && overwriteOf(anomaly, stale);
    if (!stale || !overwrite) return undefined;
    const { write, column } = overwrite;
    // Both stored the same, and it is right: what went wrong rests on the check, not on the write.
    const isRight = !differences.some(
      (difference) => difference.kind === "changed" && isSameHome(difference.fact, write),
    );
    if (differences.length > 0 && isRight && write.after?.[column] === stale.spoiler.after?.[column]) return undefined;
    const { rival, ...about } = aboutStaleRead(anomaly, { ...stale, columns: [column], use: write.event });
    const place = placeText(write, column);
    const result = differences.length > 0 ? consequence(differences) : "both succeed, and the first write is lost";
    return {
      ...about,
      severity: "high",
      differences,
      watched: about.watched?.map((watched) => ({ ...watched, note: "overwritten" })),
      message: `It sees ${sawText(stale)} on ${lineOf(stale.read.step)}, and then overwrites a change that ${other(about.operation, rival)} made to ${place} in between. As a result ${result}.`,
      test: `Let ${other(about.operation, rival)} write between this read and this write, and assert that ${place} reflects both, or that one is turned away.`,
    };
  },
};
