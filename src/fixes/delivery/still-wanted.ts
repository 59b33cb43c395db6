import { racersOf } from "../../analysis/flaw.js";
import { publishesTo } from "../../analysis/resources.js";
import { assignedTo, entityOf, type StepUse, statementsOf, stepsOf } from "../../analysis/statements.js";
import { isEffect } from "../../analysis/steps.js";
import type { Design, Operation } from "../../model/design.js";
import type { Entity } from "../../model/entity.js";
import { isDelayed, queueOf, timersOf } from "../../model/queues.js";
import type { Expr } from "../../model/sql.js";
import type { Step, Steps } from "../../model/steps.js";
import { binary, column, NOW, UUID, variable } from "../../sql/build.js";
import { equals } from "../../sql/compose.js";
import { allExpressions } from "../../sql/walk.js";
import { textOf } from "../editing/conditions.js";
import { freshName, newColumn, withColumn } from "../editing/declarations.js";
import { isSql, replacing, type SqlStep, stepsBefore } from "../editing/flow.js";
import { checkingWrite } from "../editing/row-checks.js";
import { editSteps, withCondition } from "../editing/steps.js";
import type { Proposal, Technique } from "../technique.js";

/** A delayed message cannot be taken back, so its consumer has to find out whether it is still wanted. */

interface Timer {
  readonly consumer: Operation;
  /** Its first write of a row. */
  readonly write: SqlStep<"update"> | SqlStep<"delete">;
  readonly entity: Entity;
  readonly senders: readonly StepUse[];
}

function timerOf(design: Design, consumer: Operation): Timer[] {
  const write = stepsOf(consumer).find((step) => isSql(step, "update") || isSql(step, "delete"));
  const entity = write && entityOf(design, write.statement);
  const senders = publishesTo(design, queueOf(design, consumer)?.name ?? "").filter(({ step }) => isDelayed(step));
  return write && entity ? [{ consumer, write, entity, senders }] : [];
}

/** The write to the timer's table that goes with a publish. */
function armingOf({ entity }: Timer, { operation }: StepUse): (SqlStep<"update"> | SqlStep<"insert">)[] {
  const writes = statementsOf(operation).flatMap(({ step }) =>
    (isSql(step, "update") || isSql(step, "insert")) && step.statement.table === entity.name ? [step] : [],
  );
  return writes.slice(0, 1);
}

/** The column in which a publisher stores the time that it sends the message for. */
function deadlineColumn(timer: Timer): string | undefined {
  const isTime = (value: Expr | undefined, { step }: StepUse): boolean =>
    value !== undefined &&
    step.kind === "publish" &&
    ((step.at && textOf(step.at) === textOf(value)) || allExpressions(value).some(({ kind }) => kind === "interval"));
  const stored = ({ statement }: SqlStep<"update"> | SqlStep<"insert">, name: string): Expr | undefined =>
    statement.kind === "insert" ? statement.values[0]?.[statement.columns.indexOf(name)] : assignedTo(statement, name);
  return timer.entity.columns.find(({ name }) =>
    timer.senders.some((use) => armingOf(timer, use).some((arming) => isTime(stored(arming, name), use))),
  )?.name;
}

function checking(design: Design, { consumer, write }: Timer, condition: Expr): Operation {
  const safe = withCondition(write, write.statement.table, () => condition);
  const steps = replacing(consumer.steps, write, safe);
  const goesOn = stepsOf(consumer).some(
    (step) =>
      step !== write &&
      !stepsBefore(consumer.steps, write).includes(step) &&
      (isEffect(design, step) || step.kind === "sql" || "place" in step),
  );
  return { ...consumer, steps: goesOn ? checkingWrite(design, consumer, steps, safe) : steps };
}

function byDeadline(design: Design, timer: Timer): Proposal[] {
  const name = deadlineColumn(timer);
  if (name === undefined) return [];
  return [
    {
      title: `Have the delayed job check that ${name} has come`,
      tradeOff: `An old job does nothing, so every change of ${name} must publish a new one.`,
      edit: { operations: [checking(design, timer, binary(column(name), "<=", NOW))] },
    },
  ];
}

function storing(step: SqlStep<"update"> | SqlStep<"insert">, name: string, value: Expr): Step {
  const { statement } = step;
  if (statement.kind === "update")
    return { ...step, statement: { ...statement, set: [...statement.set, { column: name, value }] } };
  const values = statement.values.map((row) => [...row, value]);
  return { ...step, statement: { ...statement, columns: [...statement.columns, name], values } };
}

function byToken(design: Design, timer: Timer): Proposal[] {
  const { entity, senders, consumer } = timer;
  const name = freshName("timer_token", entity.columns);
  const token = variable(name);
  const armings = senders.flatMap((use) => armingOf(timer, use).map((step) => ({ ...use, step })));
  if (armings.length < senders.length || senders.some(({ operation }) => operation === consumer)) return [];
  const publishers = editSteps([...senders, ...armings], (step): Steps => {
    if (step.kind === "publish") return [{ ...step, fields: [...step.fields, { name, value: token }] }];
    const isArming = isSql(step, "update") || isSql(step, "insert");
    return isArming ? [{ kind: "let", name, value: UUID, span: step.span }, storing(step, name, token)] : [step];
  });
  return [
    {
      title: "Give each delayed job a token, and let only the latest act",
      tradeOff: `One more column in ${entity.name}. Old jobs still run, and find nothing to do.`,
      edit: {
        entities: [withColumn(entity, newColumn(name, "text", entity.span))],
        operations: [...publishers, checking(design, timer, equals(column(name), token))],
      },
    },
  ];
}

export const stillWanted: Technique = ({ site }, design) =>
  racersOf(site)
    .filter((operation) => timersOf(design).includes(operation))
    .flatMap((consumer) => timerOf(design, consumer))
    .flatMap((timer) => [...byDeadline(design, timer), ...byToken(design, timer)]);
