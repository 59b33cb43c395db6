import type { AnomalyOf } from "../../explore/observed/anomaly.js";
import { historyOf, type Write } from "../../explore/observed/writes.js";
import { named } from "../../model/design.js";
import type { Diagnosis } from "../runs/diagnosis.js";
import { both, bothAsSubject } from "../runs/phrases.js";
import { causeOfRace } from "../runs/stale-reads.js";
import { watchRows } from "../runs/watched-values.js";

function filterOf({ event }: Write): readonly string[] {
  return (event.kind === "sql" && event.statement.kind === "insert" && event.statement.onConflict?.target) || [];
}

/** An upsert by columns that have no unique index misses another's new row, and adds its own. */
export function keylessUpsert({ trail, trial, differences }: AnomalyOf<"unsound">): Diagnosis | undefined {
  const { design, machine } = trial.lab;
  const inserts = historyOf(trail).writes.filter(({ kind, before }) => kind === "row" && !before);
  const twinOf = (write: Write): Write | undefined =>
    inserts.find(
      (other) =>
        other.by !== write.by &&
        other.subject === write.subject &&
        other.standsAt > write.at &&
        filterOf(write).every((name) => other.after?.[name] === write.after?.[name]),
    );
  const second = inserts.findLast(
    (write) =>
      write.event.kind === "sql" && machine.database.prepare(write.event.statement).manner?.looksFirst && twinOf(write),
  );
  const first = second && twinOf(second);
  if (!second || !first) return undefined;
  const [{ operation }, { operation: rival }] = [second.by.program, first.by.program];
  const { subject, step } = second;
  const entity = named(design.entities, subject);
  const columns = `(${filterOf(second).join(", ")})`;
  return {
    operation,
    detail: [subject],
    causes: [causeOfRace(operation, subject), causeOfRace(rival, subject)],
    harmed: { subject },
    severity: "high",
    differences,
    watched: [watchRows(subject)],
    guesses:
      entity?.sketched || entity?.inferred
        ? [`${subject} is taken to have no unique index that the design does not show`]
        : [],
    message: `${bothAsSubject(operation, rival)} both match no document in ${subject}, and both insert one. An upsert is safe only with a unique index on ${columns}.`,
    test: `Send ${both(operation, rival)} at once for new values of ${columns}, many times, and assert that each has one document.`,
    site: { operation, rival, step, entity },
  };
}
