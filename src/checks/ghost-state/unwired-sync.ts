import { insertsInto } from "../../analysis/access/of-tables.js";
import { partsOf } from "../../analysis/dataflow/slots.js";
import { relaysOf, soundsLikeOutbox } from "../../analysis/roles/outbox.js";
import { rolesOf } from "../../analysis/roles/roles.js";
import { type SkippingCursor, skippingCursorsOf } from "../../analysis/state/cursors.js";
import { type Copy, copiesOf, unheardPublish } from "../../analysis/state/mirrors.js";
import { evidenceOf } from "../../analysis/statements.js";
import { mirrorConsumer } from "../../fixes/copies/mirror-consumer.js";
import { outboxRelay } from "../../fixes/copies/outbox-relay.js";
import { pagedCursor } from "../../fixes/copies/paged-cursor.js";
import type { Flaw, Inquiry } from "../../fixes/flaw.js";
import type { Design } from "../../model/design.js";
import type { Entity } from "../../model/entity.js";
import { printExpr } from "../../sql/print/index.js";
import type { Guide, Rule } from "../rule.js";
import { lineOf } from "../runs/phrases.js";

const guide: Guide = {
  level: "high",
  what: "An outbox has no relay, the queue that should refresh a mirror has no consumer, or a sync takes one page of changes and moves its cursor past them all.",
  why: "Half of the mechanism is there, so reviewers take the whole for granted.",
  mend: "Add the relay or the consumer, or move the cursor only to the last row that was read.",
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

/** No run shows it, since no start has as many rows as a page. */
function skippedRowsFlaw({ operation, read, table, limit, cursor, advance }: SkippingCursor): Flaw {
  const { kind, owner, name } = partsOf(cursor);
  const place = kind === "column" ? `${owner}.${name}` : owner;
  return {
    subject: operation.name,
    detail: [table],
    span: read.span,
    severity: "high",
    ...evidenceOf([{ operation, step: read }]),
    message: `${operation.name} reads at most ${printExpr(limit)} rows of ${table} that are newer than ${place}, and ${lineOf(advance)} then sets that to the present time. Where more have changed, the rest are never read.`,
    test: `Change more rows of ${table} than one read takes, run ${operation.name} twice, and assert that it has handled them all.`,
    site: { operation, check: read, step: advance },
    involved: [{ role: "what moves the cursor", span: advance.span }],
  };
}

export const unwiredSync: Rule = {
  id: "unwired-sync",
  check: "ghost-state",
  guide,
  fixes: [outboxRelay, mirrorConsumer, pagedCursor],
  find: ({ design }) => [
    ...design.entities.flatMap((entity) => unrelayedFlaws(design, entity)),
    ...copiesOf(design).flatMap((copy) => unconsumedFlaws(design, copy)),
    ...skippingCursorsOf(design).map(skippedRowsFlaw),
  ],
};
