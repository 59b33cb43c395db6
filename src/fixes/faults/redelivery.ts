import { named } from "../../model/design.js";
import { interruptedOf } from "../flaw.js";
import type { Technique } from "../technique.js";

/** A queue that never delivers twice loses the message of a consumer that fails. */
export const redelivery: Technique = ({ site }, design) => {
  const trigger = interruptedOf(site)?.trigger;
  const sent = site.step?.kind === "publish" ? site.step.queue : "";
  const queue = named(design.queues, trigger?.kind === "queue" ? trigger.queue : sent);
  if (queue?.delivery !== "at-most-once") return [];
  return [
    {
      title: `Deliver ${queue.name} at least once: acknowledge a message only after its work`,
      tradeOff: "A message may come twice, so its consumers must be safe to repeat.",
      edit: { queues: [{ ...queue, delivery: "at-least-once" }] },
    },
  ];
};
