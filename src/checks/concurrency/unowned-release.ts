import { spokenDuration } from "../../analysis/wording.js";
import type { AnomalyOf } from "../../explore/observed/anomaly.js";
import { historyOf } from "../../explore/observed/writes.js";
import { advice } from "../../fixes/advice/outline.js";
import type { Inquiry } from "../../fixes/flaw.js";
import { compareAndDelete } from "../../fixes/holds/compare-and-delete.js";
import { type Design, named, type Operation } from "../../model/design.js";
import { ttlOf } from "../../model/lifetimes.js";
import { resourceOf, type Step } from "../../model/steps.js";
import type { Guide, Rule } from "../rule.js";
import { lineOf } from "../runs/phrases.js";
import { watchEntry } from "../runs/watched-values.js";

const guide: Guide = {
  level: "med",
  what: "A request removes a lock or a hold that another request has taken since.",
  why: "The new holder goes on as if it were alone, and a third can take what it holds.",
  mend: "Store who holds it, and compare and delete in one step.",
  example: `
 resources:
   hold: {in: cache, ephemeral: true}
 operations:
   POST /desks/:desk/hold: |
     redis taken = SET hold:{desk} {member} NX EX 300
     require taken IS NOT NULL
   POST /desks/:desk/free: |
-    redis DEL hold:{desk}
+    atomic:
+      redis holder = GET hold:{desk}
+      if holder = :member:
+        redis DEL hold:{desk}`,
};

function openingOf({ lapse }: AnomalyOf<"unowned">, design: Design, name: string): string {
  if (lapse === "never held") return `Another request has ${name}, so this one does not get it`;
  const ttl = ttlOf(design, name);
  const end =
    lapse === "expiry" ? `runs out${ttl ? ` after ${spokenDuration(ttl)}` : ""}` : `is released by ${lapse.name}`;
  return `If ${name} ${end}, and another request takes it`;
}

function askWhetherMeant(operation: Operation, step: Step, name: string): Inquiry {
  const isMutex = step.kind === "unlock";
  return {
    key: ["frees-any", operation.name, name],
    text: isMutex
      ? `Does the unlock of ${name} in ${operation.name} remove the lock without checking whose it is?`
      : `Is ${operation.name} meant to free only its own ${name}?`,
    why: isMutex ? "A plain delete frees the next holder's." : "As written, it frees whoever holds it.",
    span: step.span,
    options: [
      { key: "A", label: isMutex ? "Yes: it is a plain delete" : "Yes: only the holder may free it" },
      {
        key: "B",
        label: isMutex ? "No: it compares a token first" : "No: it frees anyone's, as an operator's tool does",
        dismisses: true,
      },
    ],
    recommended: "A",
  };
}

export const unownedRelease: Rule = {
  id: "unowned-release",
  check: "concurrency",
  guide,
  fixes: [
    compareAndDelete,
    advice(({ site }) => ({
      title: "Store a token with the hold, and delete it only while it still has that token",
      tradeOff: "The comparison and the delete must be one step: a script, or a transaction with WATCH.",
      lines: [
        site.check,
        "-- store a value that no other holder has",
        site.step,
        "-- only where the entry still has that value",
      ],
    })),
  ],
  diagnose(anomaly, { design }) {
    if (anomaly.kind !== "unowned") return undefined;
    const { taken, release, lapse, trail } = anomaly;
    const [operation, rival] = [release.by?.program.operation, taken.by?.program.operation];
    const { step } = release;
    const resource = step && named(design.resources, resourceOf(step) ?? "");
    if (!operation || !rival || !step || !resource) return undefined;
    const { name } = resource;
    const { events } = historyOf(trail);
    const look = events
      .slice(0, events.indexOf(taken))
      .findLast((event) => event.by === release.by && event.kind === "get" && event.cell.resource === name);
    const deed = `${lineOf(step)} ${lapse === "never held" ? "removes it all the same" : `${step.kind === "set" ? "overwrites" : "removes"} the new holder's`}`;
    const late =
      look && lapse !== "never held"
        ? ` The check on ${lineOf(look.step)} is a step of its own, and comes too early.`
        : "";
    const result =
      step.kind === "set"
        ? "Both then take it for theirs."
        : `A third can then take ${name} while the second still relies on it.`;
    return {
      operation,
      detail: [name],
      // A delayed message that frees a later hold is an old timer, which is the worse finding.
      causes: [`release ${operation.name} of ${name}`, `timer ${operation.name} on ${name}`],
      severity: "med",
      message: `${openingOf(anomaly, design, name)}, ${lapse === "never held" ? "but " : ""}${deed}.${late} ${result}`,
      test: `Let ${rival.name} take ${name} just before ${lineOf(step)} of ${operation.name} runs, and assert that it still has it afterwards.`,
      guesses: step.kind === "unlock" ? [`the unlock on ${lineOf(step)} is taken to be a plain delete`] : [],
      watched:
        release.kind === "write"
          ? [watchEntry(design, name, release.cell.key, "not its own", release.cell.instance)]
          : [],
      gap: look && { check: look, stale: taken, use: release },
      site: { resource, operation, rival, step, check: taken.step, cause: "takeover" },
      question:
        step.kind !== "unlock" && (operation === rival || look) ? undefined : askWhetherMeant(operation, step, name),
    };
  },
};
