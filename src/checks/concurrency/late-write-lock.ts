import type { Anomaly } from "../../explore/observed/anomaly.js";
import { historyOf } from "../../explore/observed/writes.js";
import { named } from "../../model/design.js";
import type { Event } from "../../simulate/events.js";
import { leadingTable, sentBy } from "../../sql/stores.js";
import type { Diagnosis } from "../runs/diagnosis.js";
import { lineOf } from "../runs/phrases.js";

function takesLock(event: Event): boolean {
  return event.kind === "sql" ? event.statement.kind !== "select" : event.kind === "control";
}

/** The deadlock that nobody waits in: a transaction has read, and is refused the store's one write lock at once. */
export function lateWriteLock({ trail, trial }: Anomaly): Diagnosis | undefined {
  const error = trail.events.find((event) => event.kind === "error" && event.reason === "deadlock");
  const waited = trail.previous?.world.actors.some(
    ({ attempt, phase }) => attempt === error?.by && phase.kind === "waiting",
  );
  if (!error?.by || !error.step || waited) return undefined;
  const { operation } = error.by.program;
  const { events } = historyOf(trail);
  const read = events.findLast((event) => event.by === error.by && event.kind === "sql");
  const write = events.findLast((event) => event.by !== error.by && takesLock(event));
  const rival = write?.by?.program.operation ?? operation;
  const [table = ""] = sentBy(error.step).map(leadingTable);
  return {
    operation,
    detail: ["write-lock"],
    severity: "high",
    message: `Its transaction reads before it writes. When ${rival === operation ? "a second request" : rival.name} writes anything in between, ${lineOf(error.step)} fails at once with "database is locked", whatever the busy timeout.`,
    test: `Let ${operation.name} read, commit any write on a second connection, let it go on, and assert that it does not fail.`,
    gap: read && { check: read, stale: write, use: error },
    site: { operation, rival, step: error.step, check: read?.step, entity: named(trial.lab.design.entities, table) },
  };
}
