import { listed } from "../../analysis/wording.js";
import { historyOf } from "../../explore/outcome/writes.js";
import type { RunRule } from "../runs/diagnosis.js";
import { other, valueText } from "../runs/phrases.js";
import { placeSite } from "../runs/stale.js";

export const inconsistentRead: RunRule = {
  id: "inconsistent-read",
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
