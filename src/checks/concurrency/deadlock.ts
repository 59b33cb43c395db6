import { listed } from "../../analysis/wording.js";
import { historyOf } from "../../explore/observed/writes.js";
import { advice } from "../../fixes/advice/outline.js";
import { forDeadlock } from "../../fixes/advice/races.js";
import { sortedList } from "../../fixes/control/sorted-list.js";
import { noGapLocks } from "../../fixes/locking/isolation-level.js";
import { lockOrder } from "../../fixes/locking/lock-order.js";
import { parentFirst } from "../../fixes/locking/parent-first.js";
import { singleCron, singleRunner } from "../../fixes/locking/single-runner.js";
import { unique } from "../../model/collections.js";
import { named } from "../../model/design.js";
import { isInFlight } from "../../simulate/world.js";
import type { Guide, Rule } from "../rule.js";
import { both, bothAsSubject } from "../runs/phrases.js";
import { lateWriteLock } from "./late-write-lock.js";

const guide: Guide = {
  level: "high",
  what: "Requests wait for each other's locks, or a SQLite transaction that has read is refused the write lock.",
  why: "The database ends one of them with an error. Locks outside a database wait for ever.",
  mend: "Take locks in the same order everywhere. On SQLite, use `BEGIN IMMEDIATE`.",
  example: `
 entities:
   pilots:
     fields: {id: int primary key, edits: int not null}
   planes:
     fields: {id: int primary key, edits: int not null}
 operations:
   POST /assign: |
     BEGIN
     UPDATE pilots SET edits = edits + 1 WHERE id = :pilot
     UPDATE planes SET edits = edits + 1 WHERE id = :plane
     COMMIT
   POST /ground: |
     BEGIN
-    UPDATE planes SET edits = edits + 1 WHERE id = :plane
     UPDATE pilots SET edits = edits + 1 WHERE id = :pilot
+    UPDATE planes SET edits = edits + 1 WHERE id = :plane
     COMMIT`,
};

export const deadlock: Rule = {
  id: "deadlock",
  check: "concurrency",
  guide,
  fixes: [singleCron, sortedList, parentFirst, noGapLocks, lockOrder, singleRunner, advice(forDeadlock)],
  diagnose(anomaly, { design }) {
    if (anomaly.kind !== "deadlock") return undefined;
    const atOnce = lateWriteLock(anomaly);
    if (atOnce) return atOnce;
    const { trail } = anomaly;
    const hangs = !trail.world.deadlocked;
    const stuck = (hangs ? trail.world : (trail.previous?.world ?? trail.world)).actors
      .filter((actor) => (hangs ? isInFlight(actor) : actor.phase.kind === "waiting"))
      .sort((a, b) => a.attempt.program.operation.name.localeCompare(b.attempt.program.operation.name));
    const [first, second = first] = stuck;
    if (!first || !second) return undefined;
    const [{ operation }, { operation: rival }] = [first.attempt.program, second.attempt.program];
    const step = first.attempt.program.instructions[first.pc]?.step;
    const waits = stuck.map(({ attempt, pc }) => attempt.program.instructions[pc]?.step);
    const tables = historyOf(trail).events.flatMap((event) => (event.kind === "wait" ? (event.table ?? []) : []));
    const locks = unique([...tables, ...waits.flatMap((wait) => (wait?.kind === "lock" ? wait.place.resource : []))]);
    const runsOut = locks.some((name) => named(design.resources, name)?.ttl !== undefined);
    const wait = runsOut ? "Both hang until a lock runs out." : "Nothing ends the wait, so both hang.";
    const ring = unique(stuck.map(({ attempt }) => attempt.program.operation.name));
    const who =
      ring.length > 2
        ? `${listed(ring)} each hold a lock that the next needs`
        : `${bothAsSubject(operation, rival)} each hold a lock that the other needs`;
    const result = hangs ? wait : "The database fails one of them.";
    return {
      operation,
      detail: operation === rival ? [] : [rival.name],
      causes: unique([
        `deadlock ${operation.name} ${rival.name}`,
        `deadlock ${operation.name} ${operation.name}`,
        `deadlock ${rival.name} ${rival.name}`,
      ]),
      severity: "high",
      message: `${who}${locks.length > 0 ? `, on ${listed(locks)}` : ""}. ${result}`,
      test: `Run ${both(operation, rival)} in this order on two connections, and assert that neither fails or hangs.`,
      site: {
        operation,
        rival,
        step,
        locks,
        entity: named(design.entities, tables[0] ?? ""),
        resource: step?.kind === "lock" ? named(design.resources, step.place.resource) : undefined,
      },
    };
  },
};
