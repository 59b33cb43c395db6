import { consumersOf, publishesTo } from "../../analysis/access/of-resources.js";
import { statementsOf, stepsOf } from "../../analysis/access/of-tables.js";
import { entityOf, pinsOf } from "../../analysis/statements.js";
import { type Design, named, type Queue } from "../../model/design.js";
import { primaryKeyOf } from "../../model/entity.js";
import { parametersOf } from "../../read/complete/steps/parameters.js";
import { variablesIn } from "../../sql/walk.js";
import { racersOf } from "../flaw.js";
import type { Technique } from "../technique.js";

/** The field of every message that says which row or entry it is about. */
function partitionKey(design: Design, queue: Queue): string | undefined {
  const consumers = consumersOf(design, queue.name);
  const rowKeys = consumers.flatMap(statementsOf).flatMap(({ statement }) => {
    const entity = entityOf(design, statement);
    const pins = pinsOf(statement);
    const names = statement.kind === "insert" ? [] : [...pins.keys()];
    return [...(entity ? primaryKeyOf(entity) : []), ...names].flatMap((name) => pins.get(name) ?? []);
  });
  const entryKeys = consumers.flatMap(stepsOf).flatMap((step) => ("place" in step ? step.place.key : []));
  const fields = consumers.flatMap((consumer) => parametersOf(consumer, design));
  const isAlwaysSent = (name: string): boolean =>
    publishesTo(design, queue.name).every(
      ({ step }) => step.kind === "publish" && step.fields.some((field) => field.name === name),
    );
  return [...rowKeys, ...entryKeys].flatMap(variablesIn).find((name) => fields.includes(name) && isAlwaysSent(name));
}

export const orderedQueue: Technique = ({ site }, design) => {
  const [trigger] = racersOf(site).flatMap((operation) =>
    operation.trigger.kind === "queue" ? [operation.trigger] : [],
  );
  const queue = trigger && named(design.queues, trigger.queue);
  // The order of outside events, such as webhooks, is not the design's to choose.
  if (!queue || queue.ordered || queue.orderedBy || publishesTo(design, queue.name).length === 0) return [];
  const orderedBy = partitionKey(design, queue);
  const order = orderedBy === undefined ? { ordered: true } : { orderedBy };
  return [
    {
      title: `Deliver ${queue.name} in order${orderedBy === undefined ? "" : ` for each ${orderedBy}`}`,
      tradeOff: "One slow or failing message holds up those behind it.",
      edit: { queues: [{ ...queue, inferred: false, ...order }] },
    },
  ];
};
