import { footprintOf } from "../../explore/footprint.js";
import { unique } from "../../model/collections.js";
import { type Design, named, type Operation } from "../../model/design.js";
import type { Entity } from "../../model/entity.js";
import { consumersOf, isPeriodic, queuesPublishedBy } from "../resources.js";
import { evidenceOf, type StepUse, stepsOf } from "../statements.js";
import type { Flaw, Inquiry, Rule } from "../types.js";
import { type Copy, copiesOf, keepersOf, writesUnder } from "./mirrors.js";
import { insertsInto, isNamedOutbox, isOutbox, relaysOf } from "./outbox.js";

function askWhoRelays(entity: Entity): Inquiry {
  return {
    key: ["relay", entity.name],
    text: `Does something outside this design relay ${entity.name}?`,
    span: entity.span,
    options: [
      { key: "A", label: "No: the relay is missing" },
      { key: "B", label: "Yes: change data capture, or another service", dismisses: true },
    ],
    recommended: "A",
  };
}

function unrelayedFlaws(design: Design, entity: Entity): Flaw[] {
  const [insert] = insertsInto(design, entity);
  if (!insert || entity.fedBy || !isOutbox(design, entity) || relaysOf(design, entity).length > 0) return [];
  const { operation, step } = insert;
  const byShape = isNamedOutbox(entity) ? [] : [`line ${entity.span.line}: ${entity.name} read as an outbox`];
  const readings = [...evidenceOf([insert]).readings, ...byShape];
  return [
    {
      rule: "unwired-sync",
      subject: entity.name,
      detail: [],
      span: step.span,
      severity: "high",
      confidence: readings.length > 0 ? "suspected" : "confirmed",
      readings,
      message: `${operation.name} writes to ${entity.name}, but no operation relays it. The rows pile up, and nobody ever hears of the change.`,
      test: `Run ${operation.name}, let the system settle, and assert that its message was delivered.`,
      site: { entity, operation, step },
      question: askWhoRelays(entity),
    },
  ];
}

/** The operation itself, and the relays of the outboxes that it fills. */
function withRelays(design: Design, operation: Operation): Operation[] {
  const outboxes = [...footprintOf(operation, design).inserts].flatMap((table) => named(design.entities, table) ?? []);
  return [operation, ...outboxes.filter((each) => isOutbox(design, each)).flatMap((each) => relaysOf(design, each))];
}

/** The publish that was meant to keep a copy fresh, when nothing consumes it and nothing else does the job. */
export function unheardPublish(design: Design, copy: Copy): StepUse | undefined {
  const keepers = keepersOf(design, copy);
  if (copy.entity?.fedBy || copy.resource?.ttl !== undefined || keepers.some(isPeriodic)) return undefined;
  const isKeptBy = (operation: Operation): boolean =>
    keepers.includes(operation) ||
    queuesPublishedBy(operation).some((queue) => consumersOf(design, queue).some((each) => keepers.includes(each)));
  return unique(writesUnder(design, copy.query).map(({ operation }) => operation))
    .map((operation) => withRelays(design, operation))
    .filter((chain) => !chain.some(isKeptBy))
    .flat()
    .flatMap((operation) => stepsOf(operation).map((step) => ({ operation, step })))
    .find(({ step }) => step.kind === "publish" && consumersOf(design, step.queue).length === 0);
}

function unconsumedFlaws(design: Design, copy: Copy): Flaw[] {
  const use = unheardPublish(design, copy);
  if (use?.step.kind !== "publish") return [];
  const { entity, column, resource, name } = copy;
  return [
    {
      rule: "unwired-sync",
      subject: entity?.name ?? name,
      detail: [...(column === undefined ? [] : [column]), use.step.queue],
      span: use.step.span,
      severity: "high",
      ...evidenceOf([use]),
      message: `${use.operation.name} publishes ${use.step.queue} when the source of ${name} changes, but nothing consumes that queue. ${name} keeps its old value for good.`,
      test: `Change the source, drain the queues, and assert that ${name} agrees with it.`,
      site: { entity, column, resource, ...use },
    },
  ];
}

export const unwiredSync: Rule = {
  id: "unwired-sync",
  check: ({ design }) => [
    ...design.entities.flatMap((entity) => unrelayedFlaws(design, entity)),
    ...copiesOf(design).flatMap((copy) => unconsumedFlaws(design, copy)),
  ],
};
