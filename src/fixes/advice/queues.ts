import type { Flaw } from "../flaw.js";
import type { Outline } from "./outline.js";

export function forOverrun(): Outline {
  return {
    title: "Let a late consumer's write be refused",
    tradeOff: "To extend the timeout while the work goes on makes this rarer, and cannot rule it out.",
    lines: [
      "-- a number that grows with each message, or with each delivery",
      "UPDATE ... SET version = :version",
      "  WHERE ... AND version < :version",
    ],
  };
}

export function forOldTimer(): Outline {
  return {
    title: "Have the delayed job check that it is still wanted",
    tradeOff: "Old jobs still run, and find nothing to do.",
    lines: [
      "-- send the time or a token with the message, and store it too",
      "SELECT due_at FROM ... WHERE id = :id",
      "require due_at = :sent_due_at",
    ],
  };
}

export function forDroppedPublish({ site: { step } }: Flaw): Outline {
  const queue = step?.kind === "publish" ? step.queue : "QUEUE";
  return {
    title: "Send only the key, and let the job read what is current",
    tradeOff: "For a delayed job, remove the waiting one first, or put the time into its key.",
    lines: [`publish ${queue}(id = :id)`, "-- and in the job:", "SELECT ... WHERE id = :id"],
  };
}

export function forEndlessMessage(): Outline {
  return {
    title: "Acknowledge on every path, and limit the deliveries",
    tradeOff: "Somebody has to watch the dead-letter queue.",
    lines: ["max_deliveries: 5", "dead_letter: QUEUE_dead"],
  };
}
