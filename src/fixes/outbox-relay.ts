import { consumersOf, publishesTo } from "../checks/resources.js";
import { sqlStep } from "../checks/step-edits.js";
import type { Design, Operation, Queue } from "../model/design.js";
import { type Entity, primaryKeyOf } from "../model/entity.js";
import type { Step } from "../model/steps.js";
import { column, variable } from "../sql/build.js";
import { deleteFrom, equals, selectFrom } from "../sql/compose.js";
import { andAll } from "../sql/walk.js";
import type { Technique } from "./types.js";

/** A queue that has a consumer and no publisher is waiting for this relay. */
function queueFor(design: Design, { name, span }: Entity): Queue {
  const waiting = design.queues.find(
    (queue) => consumersOf(design, queue.name).length > 0 && publishesTo(design, queue.name).length === 0,
  );
  return waiting ?? { name: `${name}_messages`, span, inferred: false, delivery: "at-least-once", ordered: false };
}

function relay(outbox: Entity, queue: Queue): Operation {
  const { name, span } = outbox;
  const all = outbox.columns.map((each) => each.name);
  const key = primaryKeyOf(outbox).length > 0 ? primaryKeyOf(outbox) : all;
  const orderBy = key.map((each) => ({ expr: column(each), descending: false }));
  const query = {
    ...selectFrom(
      name,
      all.map((each) => column(each)),
    ),
    orderBy,
  };
  const body: Step[] = [
    { kind: "publish", queue: queue.name, fields: all.map((each) => ({ name: each, value: variable(each) })), span },
    sqlStep(deleteFrom(name, andAll(key.map((each) => equals(column(each), variable(each))))), span),
  ];
  const steps: Step[] = [{ kind: "forRows", query, body, span }];
  return { name: `relay ${name}`, span, confidence: "confirmed", trigger: { kind: "poll" }, singleton: true, steps };
}

export const outboxRelay: Technique = {
  rules: ["unwired-sync"],
  propose({ site: { entity, step } }, design) {
    if (!entity || step?.kind === "publish") return [];
    const queue = queueFor(design, entity);
    return [
      {
        title: `Add a relay from ${entity.name} to ${queue.name}`,
        tradeOff: "A crash between the publish and the delete sends a message twice, so consumers must be idempotent.",
        edit: { operations: [relay(entity, queue)], queues: design.queues.includes(queue) ? [] : [queue] },
      },
    ];
  },
};
