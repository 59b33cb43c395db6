import { flowOf } from "../../analysis/dataflow/flow.js";
import { columnSlot } from "../../analysis/dataflow/slots.js";
import type { Test } from "../../analysis/dataflow/tracer.js";
import { assignedTo, pinnedValue } from "../../analysis/statements.js";
import type { Anomaly } from "../../explore/observed/anomaly.js";
import type { AnalysedDesign } from "../../explore/observed/setup.js";
import { movesOf } from "../../explore/observed/trail.js";
import { columnsChanged, endingOf, historyOf, isDeed, type Write } from "../../explore/observed/writes.js";
import { advice } from "../../fixes/advice/outline.js";
import { forUnchecked } from "../../fixes/advice/races.js";
import { singleCron, singleRunner } from "../../fixes/locking/single-runner.js";
import { checkRows } from "../../fixes/races/check-rows.js";
import { isLoop } from "../../model/control.js";
import { type Design, named, type Severity } from "../../model/design.js";
import type { Delete, Expr, Row, Update } from "../../model/sql.js";
import { allSteps } from "../../model/steps.js";
import type { Event, EventOf } from "../../simulate/events.js";
import { compileExpression } from "../../simulate/expression/index.js";
import { liveSlots } from "../../simulate/program/liveness.js";
import type { Attempt } from "../../simulate/world.js";
import { allExpressions, conjuncts } from "../../sql/walk.js";
import type { Guide, Rule } from "../rule.js";
import { isOutward, unsoundnessOf } from "../runs/events.js";
import { lineOf, rowText, statementText } from "../runs/phrases.js";
import { causeOfRace } from "../runs/stale-reads.js";
import { WRONG, watchRows } from "../runs/watched-values.js";

const guide: Guide = {
  level: "high",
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

/** A write of one row that its condition, beyond the key, kept from matching. */
interface Miss {
  readonly event: EventOf<"sql">;
  readonly statement: Update | Delete;
  readonly row: Row;
  /** The columns of the condition. */
  readonly guards: readonly string[];
}

function missOf(anomaly: Anomaly, event: Event): Miss | undefined {
  if (
    event.kind !== "sql" ||
    event.answer.count > 0 ||
    (event.statement.kind !== "update" && event.statement.kind !== "delete")
  )
    return undefined;
  const { statement, environment } = event;
  const isPlain = (expr: Expr | undefined): expr is Expr => expr?.kind === "variable" || expr?.kind === "literal";
  const key = named(anomaly.trial.lab.design.entities, statement.table)?.keys.find(
    ({ kind, columns }) => kind !== "index" && columns.every((column) => isPlain(pinnedValue(statement.where, column))),
  );
  if (!key || conjuncts(statement.where).length <= key.columns.length) return undefined;
  const world = movesOf(anomaly.trail).find(({ events }) => events.includes(event))?.world;
  const isTarget = (values: Row): boolean =>
    key.columns.every(
      (column) => values[column] === compileExpression(pinnedValue(statement.where, column) as Expr)(environment),
    );
  const row = world?.database.committed.rows(statement.table).find(({ values }) => isTarget(values))?.values;
  const guards = conjuncts(statement.where)
    .flatMap(allExpressions)
    .flatMap((expr) => (expr.kind === "column" && !key.columns.includes(expr.name) ? expr.name : []));
  return row && { event, statement, row, guards };
}

/** Whether a later step reads its row count or what it returns. */
function isLookedAt({ event: { by, step } }: Miss): boolean {
  const instructions = by?.program.instructions ?? [];
  const pc = instructions.findLastIndex((instruction) => instruction.step === step);
  const live = by ? liveSlots(by.program)[pc + 1] : [];
  return instructions[pc]?.binds.some((slot) => live?.includes(slot)) === true;
}

function isAlreadySo(lab: AnalysedDesign, { statement, row, event }: Miss): boolean {
  if (statement.kind !== "update") return false;
  return statement.set.some(({ column, value }) => {
    const isPlain = value.kind === "literal" || value.kind === "variable";
    const isState = lab.roles.has(columnSlot(statement.table, column), "status") || typeof row[column] === "boolean";
    const isMark =
      value.kind === "call" &&
      value.name === "now" &&
      row[column] !== null &&
      conjuncts(statement.where).some((part) => part.kind === "isNull");
    return isMark || (isPlain && isState && compileExpression(value)(event.environment) === row[column]);
  });
}

/** It takes nothing, and asks whether the request's own earlier write has brought a number to some mark. */
function isMeantAsIf(lab: AnalysedDesign, { statement, guards, event }: Miss, earlier: readonly Write[]): boolean {
  const operation = event.by?.program.operation;
  const takes = guards.some(
    (column) => assignedTo(statement, column) && lab.usage.isQuantity(columnSlot(statement.table, column)),
  );
  const written = earlier.flatMap((write) => columnsChanged(write).map((column) => columnSlot(write.subject, column)));
  const asksOwnWork = ({ step, left, right }: Test): boolean =>
    step === event.step &&
    [left, right].some(
      ({ slots, counts }) =>
        slots.some((slot) => written.includes(slot) && lab.usage.isAmount(slot) && !lab.roles.has(slot, "version")) ||
        earlier.some(({ subject }) => counts.includes(subject)),
    );
  return !takes && operation !== undefined && flowOf(operation, lab.design).tests.some(asksOwnWork);
}

/** The request's other work that stands as if the write had matched. */
function workAround(anomaly: Anomaly, miss: Miss): Event | undefined {
  const { lab } = anomaly.trial;
  const { events, writes } = historyOf(anomaly.trail);
  const own = events.filter(({ by }) => by === miss.event.by);
  const at = own.indexOf(miss.event);
  const isInLoop = allSteps(miss.event.by?.program.operation.steps ?? []).some(
    (step) => isLoop(step) && allSteps([step]).some((inner) => inner === miss.event.step),
  );
  const passes = isInLoop ? own.flatMap(({ kind }, index) => (kind === "pass" ? index : [])) : [];
  const lens = anomaly.trial.workLens;
  const isWrite = (event: Event): boolean =>
    writes.some(
      (write) =>
        write.event === event &&
        !(write.kind === "row" ? lens.hidesTable(write.subject) : lens.hidesResource(write.subject)),
    );
  const isEffect = (event: Event): boolean => isOutward(event) && isDeed(event);
  const isOutboxed = (event: Event): boolean =>
    writes.some(
      (write) =>
        write.event === event && !write.before && write.kind === "row" && lab.roles.ofTable(write.subject) === "outbox",
    );
  const before = own.slice(passes.findLast((index) => index < at) ?? 0, at);
  const after = own.slice(
    at,
    passes.find((index) => index > at),
  );
  if (
    isMeantAsIf(
      lab,
      miss,
      writes.filter(({ event }) => before.includes(event)),
    )
  )
    return after.find(isEffect);
  // A mark that the missed write would have replaced, such as 'checking', is no work of its own.
  const isMark = (event: Event): boolean =>
    writes.every(
      (write) =>
        write.event !== event ||
        (write.before !== undefined &&
          write.subject === miss.statement.table &&
          columnsChanged(write).every(
            (column) =>
              miss.guards.includes(column) &&
              assignedTo(miss.statement, column) &&
              !lab.usage.isQuantity(columnSlot(write.subject, column)),
          )),
    );
  const guardsQuantity = miss.guards.some(
    (column) =>
      lab.usage.isQuantity(columnSlot(miss.statement.table, column)) &&
      (anomaly.cause === "race" || !lab.roles.has(columnSlot(miss.statement.table, column), "version")),
  );
  return (
    after.find((event) => isWrite(event) || isEffect(event) || isOutboxed(event)) ??
    before.find(isEffect) ??
    (guardsQuantity ? before.find((event) => isWrite(event) && !isMark(event)) : undefined)
  );
}

function workText(event: Event): string {
  if (event.kind === "sql" && event.statement.kind !== "select")
    return `the ${statementText(event.statement)} on ${lineOf(event.step)}`;
  if (event.kind === "call") return `the call to ${event.effect.external}`;
  return event.kind === "publish" ? `the message on ${event.message.queue}` : `the write on ${lineOf(event.step)}`;
}

/** The first write of a request that ends ok which matches nothing, unnoticed, with the work that stands beside it. */
function unnoticedMiss(anomaly: Anomaly): { miss: Miss; attempt: Attempt; work: Event } | undefined {
  const { events } = historyOf(anomaly.trail);
  for (const event of events) {
    const attempt = event.by;
    if (!attempt || (anomaly.kind === "solo" && attempt !== anomaly.attempt)) continue;
    const miss = missOf(anomaly, event);
    if (!miss || endingOf(events, attempt)?.ending !== "ok") continue;
    const work = isLookedAt(miss) || isAlreadySo(anomaly.trial.lab, miss) ? undefined : workAround(anomaly, miss);
    if (work) return { miss, attempt, work };
  }
  return undefined;
}

function severityOfWork(design: Design, { trail }: Anomaly, work: Event): Severity {
  const effect = work.kind === "call" ? named(design.externals, work.effect.external)?.effect : undefined;
  if (effect === "payment") return "critical";
  const commits = historyOf(trail).events.some(
    (event) => event.by === work.by && event.kind === "commit" && isDeed(event),
  );
  return effect === "notification" && !commits ? "med" : "high";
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
    const { miss, attempt, work } = found;
    const { operation } = attempt.program;
    const { table, kind } = miss.statement;
    const { step } = miss.event;
    const [column] = miss.guards;
    return {
      operation,
      detail: [table],
      causes: [causeOfRace(operation, table)],
      severity: severityOfWork(design, anomaly, work),
      harmed: { subject: table, column },
      differences,
      watched: work.kind === "sql" && work.statement.kind === "insert" ? [watchRows(work.statement.table, WRONG)] : [],
      message: `When the ${kind} of ${rowText(design, table, miss.row)} matches nothing, no step notices. The request still succeeds, and ${workText(work)} goes through.`,
      test: `Make the condition on ${lineOf(step)} false, and assert that the request is turned away and leaves nothing behind.`,
      site: { operation, step, missed: step, entity: named(design.entities, table), column },
    };
  },
};
