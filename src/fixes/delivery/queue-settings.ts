import { queuesPublishedBy } from "../../analysis/access/of-resources.js";
import { isWrite, statementsOf, stepsOf } from "../../analysis/access/of-tables.js";
import { spokenDuration } from "../../analysis/wording.js";
import { type Design, named, type Operation, type Queue } from "../../model/design.js";
import { lifetimeGivenBy } from "../../model/lifetimes.js";
import { hasLanes, isUniqueWhileRunning, queueOf } from "../../model/queues.js";
import { UNIT_MILLISECONDS } from "../../model/sql.js";
import { allExpressions } from "../../sql/walk.js";
import { freshName } from "../editing/declarations.js";
import { interruptedOf, racersOf } from "../flaw.js";
import type { Proposal, Technique } from "../technique.js";

const DELIVERIES = 5;

function uniqueQueuesOf(design: Design, operations: readonly Operation[]): Queue[] {
  const names = operations.flatMap((each) => [queueOf(design, each)?.name ?? [], queuesPublishedBy(each)].flat());
  return design.queues.filter(({ name, uniqueBy }) => uniqueBy !== undefined && names.includes(name));
}

/** A job that has started may have read the old data, so it must keep no later one out. */
export const uniqueUntilStarted: Technique = ({ site }, design) =>
  uniqueQueuesOf(design, racersOf(site))
    .filter(isUniqueWhileRunning)
    .map((queue): Proposal => {
      const order = hasLanes(queue) ? {} : { orderedBy: queue.uniqueBy };
      const inTurn = hasLanes(queue) ? "" : `, and run those of one ${queue.uniqueBy} in turn`;
      return {
        title: `Drop a publish to ${queue.name} only while its twin has not started${inTurn}`,
        tradeOff:
          "The job may run twice in a row. This is keepLastIfActive in BullMQ, and unique_until: :start in Sidekiq.",
        edit: { queues: [{ ...queue, uniqueUntil: "started", ...order }] },
      };
    });

/** Messages that say different things are no duplicates. */
export const keepEveryMessage: Technique = ({ site: { step } }, design) => {
  const queue = step?.kind === "publish" ? named(design.queues, step.queue) : undefined;
  if (queue?.uniqueBy === undefined) return [];
  const { uniqueBy, uniqueUntil: _, ...plain } = queue;
  const title = `Keep every message of ${queue.name}`;
  const tradeOff = "Every publish is a job. To keep the key, send only that and let the job read the rest.";
  const inOrder = {
    title: `${title}, in order for each ${uniqueBy}`,
    tradeOff,
    edit: { queues: [{ ...plain, orderedBy: uniqueBy }] },
  };
  return [{ title, tradeOff, edit: { queues: [plain] } }, ...(hasLanes(queue) ? [] : [inOrder])];
};

/** The longest time for which a consumer claims its work, in a row or in an entry. */
function longestClaim(operation: Operation): number {
  const stored = statementsOf(operation)
    .filter(isWrite)
    .flatMap(({ statement }) => allExpressions(statement));
  const lengths = stored.flatMap((expr) =>
    expr.kind === "interval" && expr.amount.kind === "literal"
      ? Number(expr.amount.value) * UNIT_MILLISECONDS[expr.unit]
      : [],
  );
  return Math.max(0, ...lengths, ...stepsOf(operation).flatMap((step) => lifetimeGivenBy(step) ?? []));
}

/** A message that is back before a dead consumer's claim has ended is taken for a duplicate. */
export const outlastTheClaim: Technique = ({ site }, design) => {
  const operation = interruptedOf(site);
  const queue = operation && queueOf(design, operation);
  const claim = operation ? longestClaim(operation) : 0;
  if (queue?.redeliveredAfter === undefined || queue.redeliveredAfter > claim) return [];
  return [
    {
      title: `Deliver a message again only when the claim of ${spokenDuration(claim)} is over`,
      tradeOff: "Work that was cut short waits that long. In SQS this is the visibility timeout.",
      edit: { queues: [{ ...queue, redeliveredAfter: 2 * claim }] },
    },
  ];
};

export const deadLetterQueue: Technique = ({ site }, design) => {
  const operation = interruptedOf(site);
  const queue = operation && queueOf(design, operation);
  if (!queue || queue.deadLetter !== undefined || queue.delivery === "at-most-once") return [];
  const deadLetter = freshName(`${queue.name}_dead`, design.queues);
  const letters: Queue = {
    name: deadLetter,
    span: queue.span,
    inferred: false,
    delivery: "at-least-once",
    ordered: false,
  };
  const maxDeliveries = queue.maxDeliveries ?? DELIVERIES;
  return [
    {
      title: `Move a message that keeps failing to ${deadLetter}`,
      tradeOff: `Somebody has to watch ${deadLetter}, and to send its messages back once the cause is mended.`,
      edit: { queues: [{ ...queue, inferred: false, maxDeliveries, deadLetter }, letters] },
    },
  ];
};
