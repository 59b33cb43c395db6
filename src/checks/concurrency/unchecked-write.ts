import { flowOf } from "../../analysis/dataflow/flow.js";
import { takesAway } from "../../analysis/dataflow/usage.js";
import type { Anomaly } from "../../explore/observed/anomaly.js";
import { historyOf, isDeed } from "../../explore/observed/writes.js";
import { advice } from "../../fixes/advice/outline.js";
import { forUnchecked } from "../../fixes/advice/races.js";
import { type Inquiry, onlyIfAnswered } from "../../fixes/flaw.js";
import { singleCron, singleRunner } from "../../fixes/locking/single-runner.js";
import { checkRows } from "../../fixes/races/check-rows.js";
import { type Design, named, type Operation, type Severity } from "../../model/design.js";
import type { Event } from "../../simulate/events.js";
import type { Guide, Rule } from "../rule.js";
import { unsoundnessOf } from "../runs/events.js";
import { targetOf } from "../runs/names-at-issue.js";
import { lineOf, rowText, statementText } from "../runs/phrases.js";
import { causeOfRace } from "../runs/stale-reads.js";
import { WRONG, watchRows } from "../runs/watched-values.js";
import { type Miss, unnoticedMiss } from "./missed-writes.js";

const guide: Guide = {
  level: "high; low where its condition may only pick a kind of row",
  what: "A guarded write matches no row, nobody looks, and the request's other writes or effects stand as if it had.",
  why: "The guard protects one row, and the rest of the work is done regardless.",
  mend: "Check the row count straight after the write.",
  example: `
 entities:
   tours:
     fields: {id: int primary key, places: int not null}
   passes:
     fields: {id: serial primary key, tour: int not null}
 operations:
   POST /tours/:id/join: |
     BEGIN
     UPDATE tours SET places = places - 1 WHERE id = :id AND places > 0
+    require rows = 1
     INSERT INTO passes (tour) VALUES (:id)
     COMMIT`,
};

function workText(event: Event): string {
  if (event.kind === "sql" && event.statement.kind !== "select")
    return `the ${statementText(event.statement)} on ${lineOf(event.step)}`;
  if (event.kind === "call") return `the call to ${event.effect.external}`;
  return event.kind === "publish" ? `the message on ${event.message.queue}` : `the write on ${lineOf(event.step)}`;
}

function severityOfWork(design: Design, { trail }: Anomaly, work: Event): Severity {
  const effect = work.kind === "call" ? named(design.externals, work.effect.external)?.effect : undefined;
  if (effect === "payment") return "critical";
  const commits = historyOf(trail).events.some(
    (event) => event.by === work.by && event.kind === "commit" && isDeed(event),
  );
  return effect === "notification" && !commits ? "med" : "high";
}

function askWhetherMeant(operation: Operation, { event, statement, guards }: Miss): Inquiry {
  return {
    key: ["only-some-rows", operation.name, statement.table],
    text: `Is the ${statement.kind} on ${lineOf(event.step)} meant to do nothing where ${statement.table}.${guards[0]} has another value?`,
    why: `The rest of ${operation.name} goes through all the same.`,
    span: event.step?.span ?? operation.span,
    options: [
      { key: "A", label: "Yes: it is only for some rows, and the rest is for all", dismisses: true },
      { key: "B", label: "No: the request should be turned away" },
    ],
    recommended: "A",
  };
}

/** What it would have removed or taken is the price of the other work. */
function takesSomething(design: Design, operation: Operation, { event, statement }: Miss): boolean {
  const { assignments } = flowOf(operation, design);
  return statement.kind === "delete" || assignments.some(({ step, term }) => step === event.step && takesAway(term));
}

export const uncheckedWrite: Rule = {
  id: "unchecked-write",
  check: "concurrency",
  guide,
  fixes: [singleCron, checkRows, singleRunner, advice(forUnchecked)],
  diagnose(anomaly, { design }) {
    const differences = unsoundnessOf(anomaly);
    const found = anomaly.kind === "solo" || differences.length > 0 ? unnoticedMiss(anomaly) : undefined;
    if (!found) return undefined;
    const { miss, attempt, work, picksKind } = found;
    const { operation } = attempt.program;
    const { table, kind } = miss.statement;
    const { step } = miss.event;
    const [column] = miss.guards;
    const question = picksKind ? askWhetherMeant(operation, miss) : undefined;
    const isLikelyMeant = question && !onlyIfAnswered(question, design) && !takesSomething(design, operation, miss);
    return {
      operation,
      detail: [table],
      causes: [causeOfRace(operation, table)],
      severity: isLikelyMeant ? "low" : severityOfWork(design, anomaly, work),
      guesses: isLikelyMeant ? [`the condition on ${column} is taken for a check, though it may only pick rows`] : [],
      question,
      harmed: { subject: table, column },
      differences,
      watched: work.kind === "sql" && work.statement.kind === "insert" ? [watchRows(work.statement.table, WRONG)] : [],
      message: `When the ${kind} of ${rowText(design, table, miss.row)} matches nothing, no step notices. The request still succeeds, and ${workText(work)} goes through.`,
      mentions: targetOf(work.step),
      test: `Make the condition on ${lineOf(step)} false, and assert that the request is turned away and leaves nothing behind.`,
      site: { operation, step, missed: step, entity: named(design.entities, table), column },
    };
  },
};
