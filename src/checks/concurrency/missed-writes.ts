/** Guarded writes that match no row while the rest of the request goes through. */
import { flowOf } from "../../analysis/dataflow/flow.js";
import { columnSlot } from "../../analysis/dataflow/slots.js";
import { isConstant, valuesOf } from "../../analysis/dataflow/terms.js";
import type { Test } from "../../analysis/dataflow/tracer.js";
import { assignedTo, columnNamesIn, pinnedValue } from "../../analysis/statements.js";
import type { Anomaly } from "../../explore/observed/anomaly.js";
import type { AnalysedDesign } from "../../explore/observed/setup.js";
import { movesOf } from "../../explore/observed/trail.js";
import { columnsChanged, endingOf, historyOf, isDeed, type Write } from "../../explore/observed/writes.js";
import { isLoop } from "../../model/control.js";
import { named, type Operation } from "../../model/design.js";
import type { Delete, Expr, Row, Update } from "../../model/sql.js";
import { isStatusName } from "../../model/status-names.js";
import { allSteps } from "../../model/steps.js";
import type { Event, EventOf } from "../../simulate/events.js";
import { compileExpression } from "../../simulate/expression/index.js";
import { liveSlots } from "../../simulate/program/liveness.js";
import type { Attempt } from "../../simulate/world.js";
import { allExpressions, conjuncts } from "../../sql/walk.js";
import { isOutward } from "../runs/events.js";

/** A write of one row that its condition, beyond the key, kept from matching. */
export interface Miss {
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

/** It asks only what kind of row this is, as `tier = 'gold'` does. The request neither changes that nor has checked it before. */
function onlyPicksKind({ design, usage }: AnalysedDesign, operation: Operation, miss: Miss): boolean {
  const { tests, assignments } = flowOf(operation, design);
  const namesKinds = ({ step, op, right }: Test): boolean =>
    step?.kind === "sql" &&
    step.statement.kind === miss.statement.kind &&
    (op === "=" || op === "<>") &&
    isConstant(right) &&
    valuesOf(right).every((value) => value !== null && typeof value !== "boolean");
  return miss.guards.every((column) => {
    const slot = columnSlot(miss.statement.table, column);
    const isState = usage.lifecycleAt(slot) !== undefined || isStatusName(column) || usage.isAmount(slot);
    const own = tests.filter(({ left, right }) => [...left.slots, ...right.slots].includes(slot));
    return !isState && own.length > 0 && own.every(namesKinds) && !assignments.some((each) => each.slot === slot);
  });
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

/** Where several statements each deal with one kind of row, all but one are meant to miss. */
function isOtherKind({ event, statement, guards }: Miss, events: readonly Event[]): boolean {
  return events.some(
    (other) =>
      other.kind === "sql" &&
      other.by === event.by &&
      other.step !== event.step &&
      other.answer.count > 0 &&
      other.statement.kind === statement.kind &&
      other.statement.table === statement.table &&
      guards.every((column) => columnNamesIn(other.statement).includes(column)),
  );
}

interface Unnoticed {
  readonly miss: Miss;
  readonly attempt: Attempt;
  /** What stands beside it. */
  readonly work: Event;
  /** Its condition may be meant as an `if`. */
  readonly picksKind: boolean;
}

/** A write of a request that ends ok which matches nothing, unnoticed: the first that is surely a guard, or else the first. */
export function unnoticedMiss(anomaly: Anomaly): Unnoticed | undefined {
  const { lab } = anomaly.trial;
  const { events } = historyOf(anomaly.trail);
  let doubtful: Unnoticed | undefined;
  for (const event of events) {
    const attempt = event.by;
    if (!attempt || (anomaly.kind === "solo" && attempt !== anomaly.attempt)) continue;
    const miss = missOf(anomaly, event);
    if (!miss || endingOf(events, attempt)?.ending !== "ok") continue;
    const work = isLookedAt(miss) || isAlreadySo(lab, miss) ? undefined : workAround(anomaly, miss);
    if (!work) continue;
    if (!onlyPicksKind(lab, attempt.program.operation, miss)) return { miss, attempt, work, picksKind: false };
    // Such a write misses without any rival, so it explains no race.
    if (anomaly.kind === "solo" && !isOtherKind(miss, events)) doubtful ??= { miss, attempt, work, picksKind: true };
  }
  return doubtful;
}
