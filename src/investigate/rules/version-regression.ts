import type { LoggedEvent } from "../../model/evidence/events.js";
import { type History, isUnconsumed, timeOf } from "../history.js";
import { type Claim, type EvidenceRule, kindOfEntity, placeOf } from "../rule.js";
import { andOthers, eventName } from "../words.js";

interface Regression {
  readonly write: LoggedEvent;
  readonly from: number;
  /** False when it rests on the order of lines alone. */
  readonly proven: boolean;
}

/** A write's own previous version is trusted; without one, it is the version of the write before. */
function regressionsIn({ writes, timed }: History): Regression[] {
  const regressions: Regression[] = [];
  const logsConsumption = writes.some(({ consumedAt }) => consumedAt !== undefined);
  let last: LoggedEvent | undefined;
  for (const write of writes) {
    const { previousVersion, newVersion } = write;
    if (newVersion === undefined) continue;
    const neverArrived = logsConsumption && isUnconsumed(write);
    const from = previousVersion ?? (neverArrived ? undefined : last?.newVersion);
    if (from !== undefined && newVersion < from) {
      const ordered = timed && last !== undefined && timeOf(last) !== timeOf(write);
      regressions.push({ write, from, proven: previousVersion !== undefined || ordered });
    }
    if (!neverArrived) last = write;
  }
  return regressions;
}

function inEvents(history: History): Claim | undefined {
  const regressions = regressionsIn(history);
  const regression = regressions.find(({ proven }) => proven) ?? regressions[0];
  if (!regression) return undefined;
  const { write, from, proven } = regression;
  const [{ entity }, kind] = [history, kindOfEntity(history.entity)];
  return {
    ...placeOf(history, write),
    version: from,
    confidence: proven ? "confirmed" : "suspected",
    message: `${eventName(write)} lowered the version from ${from} to ${write.newVersion}${proven ? "" : ", if the lines are in the order of the writes"}.${andOthers(regressions.length, "write")}`,
    hypotheses: [`${write.id} came late and was applied without a check.`, `${write.id} restored an old checkpoint.`],
    settledBy: proven ? `Where ${write.id} got its data.` : `The previous_version or consumed_at of ${write.id}.`,
    fix: { title: `Refuse a write to ${kind} whose version is not above the stored one`, effort: "minutes" },
    repair: `Bring back what ${entity} held at version ${from}, with any later changes, as a new version.`,
    test: `With ${entity} at version ${from}, apply ${write.id}: it must be refused.`,
    monitor: `Alert on any write to ${kind} whose new version is below its previous one.`,
  };
}

export const versionRegression: EvidenceRule = {
  id: "version-regression",
  inEvents,
  question: (subjects) => `Did anyone restore or roll back ${subjects} on purpose?`,
};
