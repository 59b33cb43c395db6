import { publishesTo } from "../../analysis/access/of-resources.js";
import { type StepUse, statementsOf, stepsOf } from "../../analysis/access/of-tables.js";
import { textsOf } from "../../analysis/lifecycles/uses.js";
import { assignedTo, columnNamesIn, entityOf, pinsOf } from "../../analysis/statements.js";
import { isEffect } from "../../analysis/steps.js";
import { unique } from "../../model/collections.js";
import { type Design, named, type Operation } from "../../model/design.js";
import { type Entity, primaryKeyOf } from "../../model/entity.js";
import { isDelayed, queueOf, timersOf } from "../../model/queues.js";
import type { Expr } from "../../model/sql.js";
import type { Step, Steps } from "../../model/steps.js";
import { binary, column, literal, NOW, UUID, variable } from "../../sql/build.js";
import { equals, ROWS, selectFrom } from "../../sql/compose.js";
import { allExpressions, andAll, variablesIn } from "../../sql/walk.js";
import { textOf } from "../editing/conditions.js";
import { freshName, newColumn, withColumn } from "../editing/declarations.js";
import { isSql, replacing, type SqlStep, stepsBefore } from "../editing/flow.js";
import { checkingWrite } from "../editing/row-checks.js";
import { editSteps, sqlStep, withCondition } from "../editing/steps.js";
import { racersOf } from "../flaw.js";
import { offer, type Proposal, type Technique } from "../technique.js";

/** A delayed message cannot be taken back, so its consumer has to find out whether it is still wanted. */

interface Timer {
  readonly consumer: Operation;
  /** Its first write of a row. */
  readonly write: SqlStep<"update"> | SqlStep<"delete">;
  readonly entity: Entity;
  readonly senders: readonly StepUse[];
}

function sendersOf(design: Design, consumer: Operation): StepUse[] {
  return publishesTo(design, queueOf(design, consumer)?.name ?? "").filter(({ step }) => isDelayed(step));
}

function timerOf(design: Design, consumer: Operation): Timer[] {
  const write = stepsOf(consumer).find((step) => isSql(step, "update") || isSql(step, "delete"));
  const entity = write && entityOf(design, write.statement);
  return write && entity ? [{ consumer, write, entity, senders: sendersOf(design, consumer) }] : [];
}

/** The write to the timer's table that goes with a publish. */
function armingOf(
  { entity }: Pick<Timer, "entity">,
  { operation }: StepUse,
): (SqlStep<"update"> | SqlStep<"insert">)[] {
  const writes = statementsOf(operation).flatMap(({ step }) =>
    (isSql(step, "update") || isSql(step, "insert")) && step.statement.table === entity.name ? [step] : [],
  );
  return writes.slice(0, 1);
}

function storedBy({ statement }: SqlStep<"update"> | SqlStep<"insert">, name: string): Expr | undefined {
  return statement.kind === "insert"
    ? statement.values[0]?.[statement.columns.indexOf(name)]
    : assignedTo(statement, name);
}

/** The column in which a publisher stores the time that it sends the message for. */
function deadlineColumn(timer: Timer): string | undefined {
  const isTime = (value: Expr | undefined, { step }: StepUse): boolean =>
    value !== undefined &&
    step.kind === "publish" &&
    ((step.at && textOf(step.at) === textOf(value)) || allExpressions(value).some(({ kind }) => kind === "interval"));
  return timer.entity.columns.find(({ name }) =>
    timer.senders.some((use) => armingOf(timer, use).some((arming) => isTime(storedBy(arming, name), use))),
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

/** The state that every publisher leaves the row in, and that the timer changes without looking. */
function byState(design: Design, timer: Timer): Proposal[] {
  const { statement } = timer.write;
  const armings = timer.senders.flatMap((use) => armingOf(timer, use));
  const changes = statement.kind === "update" ? statement.set : [];
  return changes.flatMap(({ column: name, value: next }) => {
    const [state, other] = unique(armings.map((arming) => textsOf(storedBy(arming, name))[0]));
    if (!state || other || next.kind !== "literal" || columnNamesIn(statement.where).includes(name)) return [];
    return {
      title: `Have the delayed job act only while ${name} is '${state}'`,
      tradeOff: "A job that comes late, or twice, does nothing.",
      edit: { operations: [checking(design, timer, equals(column(name), literal(state)))] },
    };
  });
}

/** A value that every publisher both stores in the row and sends, such as the holder or the time. */
function byField(design: Design, timer: Timer): Proposal[] {
  const fieldFor = (name: string, use: StepUse): string | undefined => {
    const [value] = armingOf(timer, use).map((arming) => storedBy(arming, name));
    const fields = use.step.kind === "publish" && value?.kind === "variable" ? use.step.fields : [];
    return fields.find((field) => value && textOf(field.value) === textOf(value))?.name;
  };
  return timer.entity.columns.flatMap(({ name }) => {
    const [field, ...others] = unique(timer.senders.map((use) => fieldFor(name, use)));
    if (!field || others.length > 0 || columnNamesIn(timer.write.statement.where).includes(name)) return [];
    return {
      title: `Have the delayed job act only while ${name} is what it was sent for`,
      tradeOff: `Two waits with the same ${name} cannot be told apart.`,
      edit: { operations: [checking(design, timer, equals(column(name), variable(field)))] },
    };
  });
}

/** For a job that writes no row: it looks whether the time that it was sent for is still the row's. */
function byLooking(design: Design, consumer: Operation, entity: Entity | undefined): Proposal[] {
  const [sender, other] = sendersOf(design, consumer);
  const [arming] = entity && sender ? armingOf({ entity }, sender) : [];
  const publish = sender?.step;
  if (!entity || !sender || !arming || other || publish?.kind !== "publish" || !publish.at) return [];
  const given = variablesIn(publish.at);
  const time = entity.columns.find(({ name }) => {
    const value = storedBy(arming, name);
    return value?.kind === "variable" && given.includes(value.name);
  });
  const key = primaryKeyOf(entity).map((name) => ({ name, value: pinsOf(arming.statement).get(name) }));
  const parts = [...key, ...(time ? [{ name: time.name, value: storedBy(arming, time.name) }] : [])];
  const fields = parts.flatMap(({ name, value }) =>
    value ? { name: publish.fields.find((field) => textOf(field.value) === textOf(value))?.name ?? name, value } : [],
  );
  if (!time || fields.length < parts.length) return [];
  const where = andAll(parts.map(({ name }, at) => equals(column(name), variable(fields[at]?.name ?? name))));
  const span = consumer.steps[0]?.span ?? consumer.span;
  const look = sqlStep(selectFrom(entity.name, [literal(1)], where), span);
  const work = consumer.steps.filter(({ kind }) => kind !== "ack");
  const steps: Steps = [
    look,
    { kind: "if", condition: equals(ROWS, literal(1)), body: work, otherwise: [], span },
    ...consumer.steps.filter(({ kind }) => kind === "ack"),
  ];
  const missing = fields.filter(({ name }) => !named(publish.fields, name));
  const senders =
    missing.length > 0 ? editSteps([sender], () => [{ ...publish, fields: [...publish.fields, ...missing] }]) : [];
  return offer(
    `Have the delayed job check that ${time.name} is still the time that it was sent for`,
    "Old jobs still run, and find nothing to do.",
    [...senders, { ...consumer, steps }],
  );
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
  const uses = [...senders, ...armings];
  const publishers = editSteps(uses, (step, operation): Steps => {
    const isFirst = stepsOf(operation).find((each) => uses.some((use) => use.step === each)) === step;
    const made: Steps = isFirst ? [{ kind: "let", name, value: UUID, span: step.span }] : [];
    if (step.kind === "publish") return [...made, { ...step, fields: [...step.fields, { name, value: token }] }];
    return [...made, isSql(step, "update") || isSql(step, "insert") ? storing(step, name, token) : step];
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
    .flatMap((consumer) => [
      ...timerOf(design, consumer).flatMap((timer) =>
        [byState, byDeadline, byField, byToken].flatMap((way) => way(design, timer)),
      ),
      ...byLooking(design, consumer, site.entity),
    ]);
