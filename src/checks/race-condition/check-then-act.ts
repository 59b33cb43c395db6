import type { RunRule } from "../runs/diagnosis.js";
import { consequence, lineOf, other } from "../runs/phrases.js";
import { aboutStaleRead, sawText, staleReadsIn } from "../runs/stale.js";

export const checkThenAct: RunRule = {
  id: "check-then-act",
  diagnose(anomaly) {
    if (anomaly.kind !== "unsound" || anomaly.differences.length === 0) return undefined;
    const [stale] = staleReadsIn(anomaly);
    if (!stale) return undefined;
    const { differences } = anomaly;
    const { rival, ...about } = aboutStaleRead(anomaly, stale);
    const meddler = other(about.operation, rival);
    return {
      ...about,
      severity: "high",
      differences,
      message: `It sees ${sawText(stale)} on ${lineOf(stale.read.step)}, and acts on that although ${meddler} changes ${stale.spoiler.subject} meanwhile. No one-at-a-time order gives the result: ${consequence(differences)}.`,
      test: `Run ${meddler} between this check and its use, and assert that one of the two waits or is turned away.`,
    };
  },
};
