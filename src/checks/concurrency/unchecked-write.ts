import { pinnedValue } from "../../analysis/statements.js";
import type { Anomaly } from "../../explore/experiments/anomaly.js";
import type { Lab } from "../../explore/lab.js";
import { workLens } from "../../explore/outcome/lenses.js";
import { isStatus, isVersion } from "../../explore/outcome/roles.js";
import { endingOf, historyOf } from "../../explore/outcome/writes.js";
import { movesOf } from "../../explore/search/search.js";
import { columnSlot } from "../../explore/slots.js";
import { isDeed } from "../../explore/start/probe.js";
import { advice } from "../../fixes/advice/outline.js";
import { forUnchecked } from "../../fixes/advice/races.js";
import { singleCron, singleRunner } from "../../fixes/locking/single-runner.js";
import { checkRows } from "../../fixes/races/check-rows.js";
import { named } from "../../model/design.js";
import type { Delete, Expr, Row, Update } from "../../model/sql.js";
import { allSteps } from "../../model/steps.js";
import type { Event, EventOf } from "../../simulate/events.js";
import { compileExpression } from "../../simulate/expression/index.js";
import { liveSlots } from "../../simulate/program/liveness.js";
import { allExpressions, conjuncts } from "../../sql/walk.js";
import type { Guide, Rule } from "../rule.js";
import { lineOf, rowText } from "../runs/phrases.js";
import { causeOfRace } from "../runs/stale.js";
import { watchRows } from "../runs/watched.js";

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

function isAlreadySo(lab: Lab, { statement, row, event }: Miss): boolean {
  if (statement.kind !== "update") return false;
  return statement.set.some(({ column, value }) => {
    const isPlain = value.kind === "literal" || value.kind === "variable";
    const isState = isStatus(lab, statement.table, column) || typeof row[column] === "boolean";
    const isMark =
      value.kind === "call" &&
      value.name === "now" &&
      row[column] !== null &&
      conjuncts(statement.where).some((part) => part.kind === "isNull");
    return isMark || (isPlain && isState && compileExpression(value)(event.environment) === row[column]);
  });
}

/** The request's other work that stands as if the write had matched. */
function workAround(anomaly: Anomaly, miss: Miss): Event | undefined {
  const { lab } = anomaly.trial;
  const { events, writes } = historyOf(anomaly.trail);
  const own = events.filter(({ by }) => by === miss.event.by);
  const at = own.indexOf(miss.event);
  const isInLoop = allSteps(miss.event.by?.program.operation.steps ?? []).some(
    (step) =>
      (step.kind === "forRows" || step.kind === "forEntries") &&
      allSteps(step.body).some((inner) => inner === miss.event.step),
  );
  const passes = isInLoop ? own.flatMap(({ kind }, index) => (kind === "pass" ? index : [])) : [];
  const lens = workLens(lab);
  const isWrite = (event: Event): boolean =>
    writes.some(
      (write) =>
        write.event === event &&
        !(write.kind === "row" ? lens.hidesTable(write.subject) : lens.hidesResource(write.subject)),
    );
  const isEffect = (event: Event): boolean => (event.kind === "call" || event.kind === "publish") && isDeed(event);
  const isOutboxed = (event: Event): boolean =>
    writes.some(
      (write) => write.event === event && !write.before && write.kind === "row" && /outbox/i.test(write.subject),
    );
  const before = own.slice(passes.findLast((index) => index < at) ?? 0, at);
  const after = own.slice(
    at,
    passes.find((index) => index > at),
  );
  const guardsQuantity = miss.guards.some(
    (column) =>
      lab.usage.isQuantity(columnSlot(miss.statement.table, column)) &&
      (anomaly.cause === "race" || !isVersion(column)),
  );
  return (
    after.find((event) => isWrite(event) || isEffect(event) || isOutboxed(event)) ??
    before.find(isEffect) ??
    (guardsQuantity ? before.find(isWrite) : undefined)
  );
}

function workText(event: Event): string {
  if (event.kind === "sql" && event.statement.kind !== "select")
    return `the ${event.statement.kind} of ${event.statement.table}`;
  return event.kind === "call"
    ? `the call to ${event.effect.external}`
    : event.kind === "publish"
      ? `the message on ${event.message.queue}`
      : `the write on ${lineOf(event.step)}`;
}

export const uncheckedWrite: Rule = {
  id: "unchecked-write",
  check: "concurrency",
  guide,
  fixes: [singleCron, checkRows, singleRunner, advice(forUnchecked)],
  diagnose(anomaly, { design }) {
    if (anomaly.kind !== "solo" && !(anomaly.kind === "unsound" && anomaly.differences.length > 0)) return undefined;
    const { events } = historyOf(anomaly.trail);
    for (const event of events) {
      const miss =
        event.by && (anomaly.kind !== "solo" || event.by === anomaly.attempt) ? missOf(anomaly, event) : undefined;
      if (
        !miss ||
        !event.by ||
        endingOf(events, event.by)?.ending !== "ok" ||
        isLookedAt(miss) ||
        isAlreadySo(anomaly.trial.lab, miss)
      )
        continue;
      const work = workAround(anomaly, miss);
      if (!work) continue;
      const { operation } = event.by.program;
      const { table, kind } = miss.statement;
      const isPayment = work.kind === "call" && named(design.externals, work.effect.external)?.effect === "payment";
      const isNotice = work.kind === "call" && named(design.externals, work.effect.external)?.effect === "notification";
      const inserted = work.kind === "sql" && work.statement.kind === "insert" ? work.statement.table : undefined;
      return {
        operation,
        detail: [table],
        causes: [causeOfRace(operation, table)],
        severity: isPayment
          ? "critical"
          : isNotice && !events.some((other) => other.by === event.by && other.kind === "commit" && isDeed(other))
            ? "med"
            : "high",
        harmed: { subject: table, column: miss.guards[0] },
        differences: anomaly.kind === "unsound" ? anomaly.differences : [],
        watched: inserted === undefined ? [] : [watchRows(inserted, "wrong")],
        message: `The ${kind} of ${rowText(design, table, miss.row)} matches nothing, and no step looks at its row count. The request ends ok, and ${workText(work)} stands as if it had matched.`,
        test: `Make the condition on ${lineOf(event.step)} false, and assert that the request is turned away and leaves nothing behind.`,
        site: {
          operation,
          step: event.step,
          missed: event.step,
          entity: named(design.entities, table),
          column: miss.guards[0],
        },
      };
    }
    return undefined;
  },
};
