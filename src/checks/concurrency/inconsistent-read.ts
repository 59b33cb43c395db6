import { listed } from "../../analysis/wording.js";
import { historyOf } from "../../explore/observed/writes.js";
import { advice } from "../../fixes/advice/outline.js";
import { forSkew } from "../../fixes/advice/races.js";
import { oneTransaction } from "../../fixes/faults/one-transaction.js";
import { oneSnapshot } from "../../fixes/locking/isolation-level.js";
import type { Guide, Rule } from "../rule.js";
import { other } from "../runs/phrases.js";
import { placeSite } from "../runs/stale-reads.js";
import { valueText } from "../runs/value-text.js";

const guide: Guide = {
  level: "med",
  what: "A request shows values that never held together.",
  why: "A page or an export counts one thing twice, or not at all, although the data is right.",
  mend: "Read the values in one statement, or in one transaction at repeatable read.",
  example: `
 entities:
   docks:
     fields: {id: int primary key, free: int not null, used: int not null}
 operations:
   POST /docks/:id/park: |
     UPDATE docks SET free = free - 1, used = used + 1
       WHERE id = :id AND free > 0
     require rows = 1
   GET /docks/:id: |
-    SELECT free FROM docks WHERE id = :id
-    SELECT used FROM docks WHERE id = :id
+    SELECT free, used FROM docks WHERE id = :id
     show "Free" = free
     show "Used" = used`,
};

export const inconsistentRead: Rule = {
  id: "inconsistent-read",
  check: "concurrency",
  guide,
  fixes: [oneSnapshot, oneTransaction, advice(forSkew)],
  diagnose(anomaly) {
    if (anomaly.kind !== "torn") return undefined;
    const { events, writes } = historyOf(anomaly.trail);
    const [first, last] = [anomaly.reads[0], anomaly.reads.at(-1)];
    const reader = first?.by;
    const write = last && writes.findLast(({ by, standsAt }) => by !== reader && standsAt < events.indexOf(last));
    if (!first || !reader || !write) return undefined;
    const [{ operation }, rival] = [reader.program, write.by.program.operation];
    const shown = events.flatMap((event) =>
      event.kind === "show" && event.by === reader ? `${event.label} = ${valueText(event.value)}` : [],
    );
    return {
      operation,
      detail: [],
      severity: "med",
      message: `It shows ${listed(shown)}, from reads that never held together: ${other(operation, rival)} commits between them.`,
      test: `Commit ${other(operation, rival)} between the reads, and assert that what is shown comes from one moment.`,
      site: { ...placeSite(anomaly.trial.lab, write), operation, rival, check: first.step, step: last.step },
      gap: { check: first, stale: write.event, use: last },
    };
  },
};
