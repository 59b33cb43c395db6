import { consumersOf, publishesTo } from "../../analysis/access/of-resources.js";
import { insertsInto } from "../../analysis/access/of-tables.js";
import { operationNames } from "../../analysis/resources.js";
import { relaysOf } from "../../analysis/roles/outbox.js";
import { rolesOf } from "../../analysis/roles/roles.js";
import { copiesOf, keepersOf } from "../../analysis/state/mirrors.js";
import { listed, listedNames, spokenDuration } from "../../analysis/wording.js";
import type { Design, Queue } from "../../model/design.js";
import type { TableExhibit } from "../../model/exhibit.js";
import { ttlOf } from "../../model/lifetimes.js";
import { counted } from "../../model/wording.js";
import { tablesRead } from "../../sql/scope.js";

function promiseOf({ delivery, ordered, orderedBy, uniqueBy, maxDeliveries }: Queue): string {
  const order = orderedBy === undefined ? "in order" : `in order for each ${orderedBy}`;
  return [
    delivery,
    ordered || orderedBy !== undefined ? order : "in any order",
    ...(uniqueBy === undefined ? [] : [`one for each ${uniqueBy}`]),
    ...(maxDeliveries === undefined ? [] : [`up to ${counted(maxDeliveries, "time")}`]),
  ].join(", ");
}

/** Each way by which a change travels: an outbox, a queue, a mirror. */
export function propagationTable(design: Design): TableExhibit {
  const outboxes = design.entities
    .filter((entity) => rolesOf(design).isMeantAsOutbox(entity) && insertsInto(design, entity).length > 0)
    .map((entity) => [
      listed(operationNames(insertsInto(design, entity))),
      `outbox ${entity.name}`,
      listedNames(relaysOf(design, entity)) || (entity.fedBy ?? "nothing"),
    ]);
  const queues = design.queues.map((queue) => [
    listed([
      ...operationNames(publishesTo(design, queue.name)),
      ...design.queues.filter(({ deadLetter }) => deadLetter === queue.name).map(({ name }) => `queue ${name}`),
    ]) || "outside",
    `queue ${queue.name} (${promiseOf(queue)})`,
    listedNames(consumersOf(design, queue.name)) || "outside",
  ]);
  const mirrors = copiesOf(design).map((copy) => {
    const ttl = copy.resource && ttlOf(design, copy.resource.name);
    const ways = [
      listedNames(keepersOf(design, copy)),
      copy.entity?.fedBy,
      ttl && `expiry after ${spokenDuration(ttl)}`,
    ];
    return [listed(tablesRead(copy.query)), ways.filter(Boolean).join("; ") || "nothing", copy.name];
  });
  const rows = [...outboxes, ...queues, ...mirrors];
  return { kind: "table", title: "How changes propagate", columns: ["From", "Through", "To"], rows };
}
