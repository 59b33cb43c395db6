import { changesResource } from "../../analysis/access/of-resources.js";
import { statementsOf, stepsOf } from "../../analysis/access/of-tables.js";
import { isEffect } from "../../analysis/steps.js";
import { listed } from "../../analysis/wording.js";
import { unique } from "../../model/collections.js";
import { type Design, named, type Operation, type Queue, type Trigger } from "../../model/design.js";
import type { Step } from "../../model/steps.js";
import { writesRows } from "../../sql/writes.js";
import { contains } from "../editing/flow.js";
import { earlyMark } from "../faults/early-claim.js";
import { interruptedOf } from "../flaw.js";
import { type Adviser, type Outline, placeOf } from "./outline.js";

function storesOf(design: Design, operation: Operation): string[] {
  return unique(
    statementsOf(operation).flatMap(({ statement }) =>
      statement.kind === "select" ? [] : [named(design.entities, statement.table)?.store ?? "the main database"],
    ),
  );
}

/** The writes and effects, of which a few are enough to show what is meant. */
function deedsOf(design: Design, operation: Operation): Step[] {
  const steps = stepsOf(operation);
  // A command of Redis is shown as it was written, and not as the steps that stand for it.
  const commandOf = (step: Step): Step => steps.find((each) => each.redis && contains(each, step)) ?? step;
  const deeds = steps.filter((step) => writesRows(step) || isEffect(design, step) || changesResource(step));
  return unique(deeds.map(commandOf)).slice(0, 4);
}

/** For work that is run again after a failure. */
function forRetried(design: Design, operation: Operation): Outline {
  const early = earlyMark(operation);
  const deeds = deedsOf(design, operation);
  const mark = early?.mark ?? (deeds.some((step) => isEffect(design, step)) ? deeds.find(writesRows) : undefined);
  return {
    title: "Record the work as done only after it is, and make each step safe to repeat",
    tradeOff: "After a failure the steps run again, so calls need a key and writes a guard.",
    lines: [
      `-- in ${operation.name}; a second run must find these harmless:`,
      ...deeds.filter((step) => step !== mark),
      mark && "-- and this must not keep a second run from finishing them:",
      mark,
    ],
  };
}

function lossyQueueOf(design: Design, operation: Operation | undefined): Queue | undefined {
  const queue = operation?.trigger.kind === "queue" ? named(design.queues, operation.trigger.queue) : undefined;
  return queue?.delivery === "at-most-once" ? queue : undefined;
}

/** For work of which a part is never done. */
export const forUnfinished: Adviser = ({ site }, design) => {
  const operation = interruptedOf(site);
  const deeds = operation ? deedsOf(design, operation) : [site.step];
  const queue = lossyQueueOf(design, operation);
  if (queue) {
    return {
      title: `Deliver ${queue.name} at least once, and make its consumer safe to repeat`,
      tradeOff: "A message may come twice.",
      lines: ["-- acknowledge the message only after these, which must be harmless twice:", ...deeds],
    };
  }
  if (operation && (operation.trigger.kind !== "request" || earlyMark(operation))) return forRetried(design, operation);
  const stores = operation ? storesOf(design, operation) : [];
  if (stores.length > 1) {
    return {
      title: `Keep these tables in one database: no transaction covers ${listed(stores)}`,
      tradeOff: "Where they must stay apart, commit a row of an outbox in one, and let a relay write the other.",
      lines: ["-- these commit together only in one database:", ...deeds],
    };
  }
  const first = deeds.find((deed) => deed && writesRows(deed));
  const rest = deeds.filter((deed) => deed !== first);
  return {
    title: "Commit the intent first, and let a worker finish or undo the rest",
    tradeOff: "The work ends a little later, and the caller has to ask how it went.",
    lines: [
      `-- first store what is still to do${first ? ", in one transaction with:" : ""}`,
      first,
      "-- a poll then does the rest, under one key, until it succeeds or is undone",
      ...rest,
    ],
  };
};

export const forFault: Adviser = (flaw, design) => {
  const { fault, step, cause } = flaw.site;
  const operation = interruptedOf(flaw.site);
  const isTurnedDown = (!fault || fault.kind === "refusal") && cause !== "race";
  if (!isTurnedDown || lossyQueueOf(design, operation)) return forUnfinished(flaw, design);
  return {
    title: "When a step is turned down, take back the earlier ones and record the failure",
    tradeOff: "Others see the earlier changes until they are taken back, and each undo must be safe to repeat.",
    lines: [
      "-- when this does not go through:",
      fault?.step ?? step,
      `-- undo what ${operation?.name ?? flaw.subject} has done so far, and store that it failed`,
    ],
  };
};

const NAME_OF_WORK: Partial<Record<Trigger["kind"], string>> = {
  request: "a key that the client sends",
  queue: "an id that the publisher keeps when it sends again",
};

export const forRepeat: Adviser = ({ site: { operation, step } }) => {
  const name = (operation && NAME_OF_WORK[operation.trigger.kind]) ?? "the row that is worked on";
  const isCall = step?.kind === "call";
  return {
    title: isCall
      ? `Give ${step.external} a key that is the same on every attempt`
      : "Name each piece of work once, and record the name with the work",
    tradeOff: "The names must be kept for as long as a repeat can come.",
    lines: [
      `-- name the work by ${name}`,
      isCall ? "-- and pass that as the key of:" : "-- skip a name that is known; store a new one in one step with:",
      step,
    ],
  };
};

export const forStuck: Adviser = (flaw) => {
  const { state, step } = flaw.site;
  const claim = state === undefined ? placeOf(flaw) : `${placeOf(flaw)} = '${state}'`;
  return {
    title: "Give the claim a deadline, and let a sweeper finish or undo what is overdue",
    tradeOff: "The work must be safe to repeat.",
    lines: [
      "-- store a deadline with this:",
      step,
      `-- in a poll: where ${claim} is past its deadline, finish the work or undo it`,
    ],
  };
};
