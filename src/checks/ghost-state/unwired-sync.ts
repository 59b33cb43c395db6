import { insertsInto } from "../../analysis/access/of-tables.js";
import { relaysOf, soundsLikeOutbox } from "../../analysis/roles/outbox.js";
import { rolesOf } from "../../analysis/roles/roles.js";
import { type Copy, copiesOf, unheardPublish } from "../../analysis/state/mirrors.js";
import { evidenceOf } from "../../analysis/statements.js";
import { mirrorConsumer } from "../../fixes/copies/mirror-consumer.js";
import { outboxRelay } from "../../fixes/copies/outbox-relay.js";
import type { Flaw, Inquiry } from "../../fixes/flaw.js";
import type { Design } from "../../model/design.js";
import type { Entity } from "../../model/entity.js";
import type { Guide, Rule } from "../rule.js";

const guide: Guide = {
  level: "high",
  what: "An outbox has no relay, or the queue that should refresh a mirror has no consumer.",
  why: "Half of the mechanism is there, so reviewers take the whole for granted.",
  mend: "Add the relay or the consumer.",
  example: `
 entities:
   hires:
     fields: {id: serial primary key, name: text not null}
   outbox:
     fields: {id: serial primary key, name: text not null}
 operations:
   POST /hires: |
     BEGIN
     INSERT INTO hires (name) VALUES (:name)
     INSERT INTO outbox (name) VALUES (:name)
     COMMIT
+  relay:
+    trigger: poll
+    steps: |
+      for SELECT id, name FROM outbox ORDER BY id:
+        publish hired(name = :name)
+        DELETE FROM outbox WHERE id = :id`,
};

function askWhoRelays(entity: Entity): Inquiry {
  return {
    key: ["relay", entity.name],
    text: `Does something outside this design relay ${entity.name}?`,
    why: "If not, nobody ever hears of its rows.",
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
  if (!insert || entity.fedBy || !rolesOf(design).isMeantAsOutbox(entity) || relaysOf(design, entity).length > 0)
    return [];
  const { operation, step } = insert;
  const byShape =
    entity.role || soundsLikeOutbox(entity) ? [] : [`line ${entity.span.line}: ${entity.name} read as an outbox`];
  const readings = [...evidenceOf([insert]).readings, ...byShape];
  return [
    {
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

function unconsumedFlaws(design: Design, copy: Copy): Flaw[] {
  const use = unheardPublish(design, copy);
  if (use?.step.kind !== "publish") return [];
  const { entity, column, resource, name } = copy;
  return [
    {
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
  check: "ghost-state",
  guide,
  fixes: [outboxRelay, mirrorConsumer],
  find: ({ design }) => [
    ...design.entities.flatMap((entity) => unrelayedFlaws(design, entity)),
    ...copiesOf(design).flatMap((copy) => unconsumedFlaws(design, copy)),
  ],
};
