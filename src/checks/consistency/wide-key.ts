/** An idempotency key that stays the same for new work makes the provider answer for the old work. */

import { stepsOf } from "../../analysis/access/of-tables.js";
import { isEffect } from "../../analysis/steps.js";
import type { Observations } from "../../explore/observed/observations.js";
import type { Branch, Played } from "../../explore/observed/probes.js";
import { columnsChanged } from "../../explore/observed/writes.js";
import { numberingTries } from "../../fixes/delivery/numbered-key.js";
import type { Inquiry } from "../../fixes/flaw.js";
import type { Design, Operation } from "../../model/design.js";
import type { StepOf } from "../../model/steps.js";
import { printStepExpr } from "../../sql/print/index.js";
import type { AuditContext } from "../context.js";

type Call = StepOf<"call">;

/** Requests, of which the last gets the answer that the first was given. */
type Replay = readonly [Branch, ...Branch[]];

function isDeclined({ events }: Played, call: Call): boolean {
  return events.some((event) => event.step === call && event.kind === "error" && event.reason === "declined");
}

function keysOf({ events }: Played, call: Call, result: "effect" | "repeat"): unknown[] {
  return events.flatMap((event) =>
    event.step === call && event.kind === "call" && event.result === result ? [event.effect.key] : [],
  );
}

/** A request that changes nothing is the repeat that the key is there for. */
function recordsWork({ events }: Played): boolean {
  return events.some((event) =>
    event.kind === "commit"
      ? event.changes.some((change) => columnsChanged(change).length > 0)
      : event.kind === "write" && event.before !== event.after,
  );
}

/** The shortest way from the first request to one that the test picks. */
function shortest(first: Branch, test: (played: Played) => boolean): Replay | undefined {
  const ways: Replay[] = [[first]];
  for (const way of ways) ways.push(...(way.at(-1)?.next ?? []).map((next): Replay => [...way, next]));
  return ways.slice(1).find((way) => test((way.at(-1) ?? first).played));
}

function replayOf(behaviour: Observations, operation: Operation, call: Call): Replay | undefined {
  const trees = behaviour.sequencesThrough(operation);
  const free = trees.map(({ branches: [first] }) => {
    const used = keysOf(first.played, call, "effect");
    return shortest(
      first,
      (played) => recordsWork(played) && keysOf(played, call, "repeat").some((key) => used.includes(key)),
    );
  });
  const declined = trees
    .flatMap(({ branches }) => branches.filter(({ played }) => isDeclined(played, call)))
    .map((first) => shortest(first, (played) => isDeclined(played, call)));
  return [...free, ...declined].find(Boolean);
}

function inquiryAbout(design: Design, operation: Operation, call: Call, key: string, replay: Replay): Inquiry {
  const [first, ...rest] = replay.map(({ order }) => order.operation);
  const wasDeclined = replay[0].order.declinedBy !== undefined;
  const story = [wasDeclined ? `${first} is declined` : first, ...rest].join(", then ");
  const result = wasDeclined
    ? `${call.external} repeats its decline, even once the cause is mended`
    : `${call.external} does nothing the second time, yet the work is recorded as done`;
  // A job that sends the same key to finish the work would have to change with it.
  const isOnlyCaller = design.operations
    .flatMap(stepsOf)
    .every((step) => step === call || step.kind !== "call" || step.external !== call.external);
  const [fix] = isOnlyCaller ? numberingTries(design, operation, call) : [];
  return {
    key: ["wide-key", operation.name, call.external],
    text: `${story}: both calls have the key ${key}, so ${result}. Should the second be a new call?`,
    span: call.span,
    options: [
      {
        key: "A",
        label: "Yes: give each try a key of its own, which its retries keep",
        tradeOff: fix ? `${fix.title}.` : "Store a number or an id for each try, and put it in the key.",
        ...(fix && "edit" in fix && { edit: fix.edit }),
      },
      {
        key: "B",
        label: "No: it is made once for each key",
        tradeOff: "A provider forgets its keys in time, often after a day, and then makes the call again.",
      },
    ],
    recommended: "A",
  };
}

export function askAboutWideKeys({ design, behaviour }: AuditContext): Inquiry[] {
  return design.operations.flatMap((operation) =>
    stepsOf(operation).flatMap((call) => {
      if (call.kind !== "call" || !call.key || !isEffect(design, call)) return [];
      const replay = replayOf(behaviour, operation, call);
      return replay ? [inquiryAbout(design, operation, call, printStepExpr(call.key, design.database), replay)] : [];
    }),
  );
}
