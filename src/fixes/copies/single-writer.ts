import type { StepUse } from "../../analysis/access/of-tables.js";
import { foreignWrites, type Holding, holdingsOf, likelyOwner } from "../../analysis/state/owners.js";
import { variablesOfStep } from "../../analysis/statements.js";
import { isRowCountChecked } from "../../analysis/steps.js";
import type { Design, Queue } from "../../model/design.js";
import type { Edit } from "../../model/edit.js";
import { variable } from "../../sql/build.js";
import { freshName, newOperation, snakeCase } from "../editing/declarations.js";
import { editSteps } from "../editing/steps.js";
import type { Proposal, Technique } from "../technique.js";

/** A write can be handed over only when the request does not wait for its result. */
function canBeSent(use: StepUse): boolean {
  const { step } = use;
  const returnsRows = step.kind === "sql" && (step.statement.kind === "select" || step.statement.returning.length > 0);
  return !returnsRows && step.kind !== "forRows" && !isRowCountChecked(use);
}

/** Each write becomes a message, and the owner makes it. */
function handOver(
  design: Design,
  { name, entity, resource }: Holding,
  owner: string,
  writes: readonly StepUse[],
): Edit {
  const channels = writes.map(({ operation, step }, index) => {
    const { span } = step;
    const suffix = index === 0 ? [] : [String(index + 1)];
    const queueName = freshName(
      snakeCase([name, "change from", operation.service, ...suffix].join(" ")),
      design.queues,
    );
    const queue: Queue = { name: queueName, span, inferred: false, delivery: "at-least-once", ordered: true };
    const trigger = { kind: "queue", queue: queueName } as const;
    const consumer = newOperation(design, `apply ${queueName}`, trigger, [step], { span, service: owner });
    return { step, queue, consumer };
  });
  const senders = editSteps(writes, (step) => {
    const queue = channels.find((channel) => channel.step === step)?.queue.name ?? "";
    const fields = variablesOfStep(step).map((field) => ({ name: field, value: variable(field) }));
    return [{ kind: "publish", queue, fields, span: step.span }];
  });
  return {
    entities: entity && entity.owner === undefined ? [{ ...entity, owner }] : [],
    resources: resource && resource.owner === undefined ? [{ ...resource, owner }] : [],
    queues: channels.map(({ queue }) => queue),
    operations: [...senders, ...channels.map(({ consumer }) => consumer)],
  };
}

export const singleWriter: Technique = ({ subject, site: { operation } }, design) => {
  const holding = holdingsOf(design).find(({ name }) => name === subject);
  const owner = holding && likelyOwner(holding);
  if (!holding || owner === undefined) return [];
  const writes = foreignWrites(holding)
    .filter(([first]) => holding.owner === undefined || first.operation === operation)
    .flat();
  const byMessage: Proposal = {
    title: `Let only ${owner} write ${subject}; others ask it through an ordered queue`,
    tradeOff: "The change is made a moment later, and the sender does not learn whether it was refused.",
    edit: handOver(design, holding, owner, writes),
  };
  const byCall: Proposal = {
    title: `Let only ${owner} write ${subject}; others call its API`,
    tradeOff: `${operation?.name} then fails while ${owner} is down, and the call is outside its transaction.`,
    code: `call ${snakeCase(owner)}.change_${subject}(${writes
      .flatMap(({ step }) => variablesOfStep(step))
      .map((name) => `:${name}`)
      .join(", ")}) key :request_id`,
  };
  return writes.every(canBeSent) ? [byMessage, byCall] : [byCall];
};
