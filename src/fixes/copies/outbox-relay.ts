import { consumersOf, publishesTo } from "../../analysis/access/of-resources.js";
import type { Design, Operation, Queue } from "../../model/design.js";
import type { Entity } from "../../model/entity.js";
import { variable } from "../../sql/build.js";
import { freshName, newOperation } from "../editing/declarations.js";
import { relaying } from "../editing/outbox.js";
import type { Technique } from "../technique.js";

/** A queue that has a consumer and no publisher is waiting for this relay. */
function queueFor(design: Design, { name, span }: Entity): Queue {
  const waiting = design.queues.find(
    (queue) => consumersOf(design, queue.name).length > 0 && publishesTo(design, queue.name).length === 0,
  );
  return (
    waiting ?? {
      name: freshName(`${name}_messages`, design.queues),
      span,
      inferred: false,
      delivery: "at-least-once",
      ordered: false,
    }
  );
}

function relay(design: Design, outbox: Entity, queue: Queue): Operation {
  const { name, span } = outbox;
  const fields = outbox.columns.map((each) => ({ name: each.name, value: variable(each.name) }));
  const steps = relaying(outbox, { kind: "publish", queue: queue.name, fields, span });
  return { ...newOperation(design, `relay ${name}`, { kind: "poll" }, steps, { span }), singleton: true };
}

export const outboxRelay: Technique = ({ site: { entity, step } }, design) => {
  if (!entity || step?.kind === "publish") return [];
  const queue = queueFor(design, entity);
  return [
    {
      title: `Add a relay from ${entity.name} to ${queue.name}`,
      tradeOff: "A crash between the publish and the delete sends a message twice, so consumers must be idempotent.",
      edit: { operations: [relay(design, entity, queue)], queues: design.queues.includes(queue) ? [] : [queue] },
    },
  ];
};
