import { isOrdering } from "../../analysis/dataflow/comparisons.js";
import { flowOf } from "../../analysis/dataflow/flow.js";
import { partsOf } from "../../analysis/dataflow/slots.js";
import type { AnomalyOf } from "../../explore/observed/anomaly.js";
import { isEcho } from "../../explore/observed/setup.js";
import { historyOf, isDeed } from "../../explore/observed/writes.js";
import { advice } from "../../fixes/advice/outline.js";
import { forCreation } from "../../fixes/advice/races.js";
import { readPrimary } from "../../fixes/copies/read-primary.js";
import { naturalKey } from "../../fixes/delivery/idempotency-key.js";
import { numberedKey } from "../../fixes/delivery/numbered-key.js";
import { advisoryLock } from "../../fixes/locking/advisory-lock.js";
import { serializable } from "../../fixes/locking/isolation-level.js";
import { rowLock } from "../../fixes/locking/row-lock.js";
import { sharedLock } from "../../fixes/locking/shared-lock.js";
import { singleCron, singleRunner } from "../../fixes/locking/single-runner.js";
import { atomicStep } from "../../fixes/races/atomic-step.js";
import { atomicUpsert } from "../../fixes/races/atomic-upsert.js";
import { uniqueKey } from "../../fixes/races/unique-key.js";
import { type Design, named } from "../../model/design.js";
import type { Guide, Rule } from "../rule.js";
import type { Diagnosis } from "../runs/diagnosis.js";
import { both, bothAsSubject, consequence } from "../runs/phrases.js";
import { aboutStaleRead, causeOfRace, type StaleRead, staleReadsIn } from "../runs/stale-reads.js";
import { keylessUpsert } from "./keyless-upsert.js";

const guide: Guide = {
  level: "high",
  what: "Two requests both find nothing and both insert, or one `cron` run happens on two instances.",
  why: "Code that expects one row finds two, and later changes reach only one of them.",
  mend: "Add a unique key and an upsert. Make a `cron` a singleton, or key its work by period.",
  example: `
 entities:
   devices:
-    fields: {id: serial primary key, serial_no: text not null}
+    fields: {id: serial primary key, serial_no: text not null unique}
 operations:
   POST /devices: |
-    SELECT id FROM devices WHERE serial_no = :serial_no
-    require rows = 0
     INSERT INTO devices (serial_no) VALUES (:serial_no)
+      ON CONFLICT DO NOTHING
+    require rows = 1`,
};

/** A search for an overlap of two ranges is a double booking: no key could stop it. */
function looksForEquals(design: Design, { reader, read, spoiler }: StaleRead): boolean {
  const ranges = flowOf(reader.program.operation, design).tests.filter(
    (test) => test.step === read.step && isOrdering(test),
  );
  return !ranges.some(
    ({ left, right }) =>
      left.slots.length > 0 &&
      right.slots.length > 0 &&
      [...left.slots, ...right.slots].some((slot) => partsOf(slot).owner === spoiler.subject),
  );
}

function bothInsert(anomaly: AnomalyOf<"unsound">, design: Design): Diagnosis | undefined {
  const { writes } = historyOf(anomaly.trail);
  const { differences } = anomaly;
  const creates = ({ reader, spoiler, read }: StaleRead): boolean => {
    const foundNothing =
      read.kind === "get"
        ? !read.present
        : read.statement.kind !== "select" || !read.answer.reads.some(({ table }) => table === spoiler.subject);
    const isSurplus = differences.some(
      ({ kind, fact }) => kind === "extra" && (fact.subject === spoiler.subject || spoiler.kind === "entry"),
    );
    return (
      foundNothing &&
      isSurplus &&
      !spoiler.before &&
      writes.some(
        (write) =>
          write.by === reader && write.subject === spoiler.subject && (!write.before || write.kind === "entry"),
      )
    );
  };
  const stale = staleReadsIn(anomaly).find(
    (each) => each.spoiler.kind === "row" && creates(each) && looksForEquals(design, each),
  );
  if (!stale) return undefined;
  const { rival, ...about } = aboutStaleRead(anomaly, stale);
  const { subject } = stale.spoiler;
  const entity = named(design.entities, subject);
  return {
    ...about,
    severity: "high",
    isEvident: true,
    differences,
    guesses:
      entity?.sketched || entity?.inferred
        ? [`${subject} is taken to have no unique key that the design does not show`]
        : [],
    message: `${bothAsSubject(about.operation, rival)} both find no such row in ${subject}, and both insert one. No unique key stops the second.`,
    test: `Run ${both(about.operation, rival)} so that both look before either inserts, and assert that ${subject} gains one row.`,
  };
}

function cronRunsTwice({ trial, trail, differences }: AnomalyOf<"unsound">, design: Design): Diagnosis | undefined {
  const [operation] = trial.operations;
  const subject = differences[0]?.fact.subject;
  if (operation?.trigger.kind !== "cron" || !isEcho(trial) || subject === undefined) return undefined;
  const { events, writes } = historyOf(trail);
  const step = writes.findLast((write) => write.subject === subject)?.step ?? events.findLast(isDeed)?.step;
  return {
    operation,
    detail: [subject],
    causes: [causeOfRace(operation, subject), `cron ${operation.name}`],
    claims: [`cron ${operation.name}`],
    severity: "high",
    differences,
    site: { operation, rival: operation, step, entity: named(design.entities, subject) },
    message: `Every instance runs this job in the same period, so its work is done twice: ${consequence(differences)}.`,
    test: `Start ${operation.name} on two instances for one period, and assert that the result is that of one run.`,
  };
}

export const duplicateCreation: Rule = {
  id: "duplicate-creation",
  check: "concurrency",
  guide,
  fixes: [
    singleCron,
    readPrimary,
    uniqueKey,
    atomicUpsert,
    naturalKey,
    numberedKey,
    atomicStep,
    rowLock,
    advisoryLock,
    singleRunner,
    serializable,
    sharedLock,
    advice(forCreation),
  ],
  diagnose: (anomaly, { design }) =>
    anomaly.kind === "unsound"
      ? (keylessUpsert(anomaly) ?? bothInsert(anomaly, design) ?? cronRunsTwice(anomaly, design))
      : undefined,
};
