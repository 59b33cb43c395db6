import type { Anomaly } from "../../explore/observed/anomaly.js";
import { columnsChanged, historyOf, type Write } from "../../explore/observed/writes.js";
import { advice } from "../../fixes/advice/outline.js";
import { forRace } from "../../fixes/advice/races.js";
import { readPrimary } from "../../fixes/copies/read-primary.js";
import { naturalKey } from "../../fixes/delivery/idempotency-key.js";
import { numberedKey } from "../../fixes/delivery/numbered-key.js";
import { uniqueUntilStarted } from "../../fixes/delivery/queue-settings.js";
import { singleCron } from "../../fixes/locking/single-runner.js";
import { TAKING_TURNS } from "../../fixes/locking/taking-turns.js";
import { atomicStep } from "../../fixes/races/atomic-step.js";
import { atomicUpsert } from "../../fixes/races/atomic-upsert.js";
import { checkRows } from "../../fixes/races/check-rows.js";
import { drainMap } from "../../fixes/races/drain-map.js";
import { dropCursor } from "../../fixes/races/drop-cursor.js";
import { guardedUpdate } from "../../fixes/races/guarded-update.js";
import { uniqueKey } from "../../fixes/races/unique-key.js";
import { isGenerated } from "../../simulate/generated.js";
import type { Guide, Rule } from "../rule.js";
import { consequence, lineOf, other, placeText } from "../runs/phrases.js";
import { aboutStaleRead, sawText, staleReadsIn } from "../runs/stale-reads.js";

const guide: Guide = {
  level: "high",
  what: "A check is stale by the time that it is acted on, and no more specific rule fits: write skew, a double booking, a parent deleted meanwhile, a worker that goes on after a cancel, a delayed message that is no longer wanted.",
  why: "Each request obeys the rule, and together they break it.",
  mend: "Lock what was checked, state the rule as a constraint, or run at serializable.",
  example: `
 entities:
   keepers:
     fields: {id: int primary key, on_duty: boolean not null}
 operations:
   POST /keepers/:me/leave: |
-    BEGIN
+    BEGIN ISOLATION LEVEL SERIALIZABLE
     SELECT id FROM keepers WHERE on_duty AND id <> :me
     require rows > 0
     UPDATE keepers SET on_duty = false WHERE id = :me
     COMMIT`,
};

/** More requests end ok than in any order. That does harm where they stored different things in one place. */
function overwrittenByWinner({ trial, trail }: Anomaly): { write: Write; column: string } | undefined {
  const lens = trial.outcomeLens;
  const writes = historyOf(trail).writes.filter(
    ({ kind, subject, by }) =>
      by.seat !== undefined && !(kind === "row" ? lens.hidesTable(subject) : lens.hidesResource(subject)),
  );
  for (const second of writes) {
    const first = writes.find(
      ({ id, subject, by, at }) => id === second.id && subject === second.subject && by !== second.by && at < second.at,
    );
    const isLost = (name: string): boolean =>
      columnsChanged(second).includes(name) &&
      !lens.hidesColumn(second.subject, name) &&
      !isGenerated(second.after?.[name] ?? null);
    const column = first?.after && second.after && columnsChanged(first).find(isLost);
    if (column) return { write: second, column };
  }
  return undefined;
}

/** Each takes away what it read, and both have shown it: a value that was meant for one caller reaches two. */
function shownTwice(anomaly: Anomaly): string | undefined {
  const shows = historyOf(anomaly.trail).events.filter((event) => event.kind === "show");
  for (const { reader, spoiler } of staleReadsIn(anomaly).filter((stale) => !stale.spoiler.after)) {
    const taken = Object.entries(spoiler.before ?? {}).map(([, value]) => value);
    const isTaken = ({ value, by }: (typeof shows)[number]): boolean =>
      value !== null && taken.includes(value) && !Object.values(by?.params ?? {}).includes(value);
    const [first, second] = [spoiler.by, reader].map((who) => shows.find((show) => show.by === who && isTaken(show)));
    if (first && second) return `both succeed where only one should, and both are shown "${second.label}"`;
  }
  return undefined;
}

export const checkThenAct: Rule = {
  id: "check-then-act",
  check: "race-condition",
  guide,
  fixes: [
    uniqueUntilStarted,
    singleCron,
    readPrimary,
    dropCursor,
    checkRows,
    uniqueKey,
    guardedUpdate,
    atomicUpsert,
    naturalKey,
    numberedKey,
    atomicStep,
    drainMap,
    ...TAKING_TURNS,
    advice(forRace),
  ],
  diagnose(anomaly) {
    if (anomaly.kind !== "unsound") return undefined;
    const { differences } = anomaly;
    const lost = differences.length > 0 ? undefined : overwrittenByWinner(anomaly);
    const twoWinners =
      lost &&
      `both succeed where only one should, and the second overwrites the first's ${placeText(lost.write, lost.column)}`;
    const result = differences.length > 0 ? consequence(differences) : (twoWinners ?? shownTwice(anomaly));
    const [stale] = result === undefined ? [] : staleReadsIn(anomaly);
    if (!stale) return undefined;
    const { rival, ...about } = aboutStaleRead(anomaly, stale);
    const meddler = other(about.operation, rival);
    return {
      ...about,
      severity: "high",
      differences,
      message: `It sees ${sawText(stale)} on ${lineOf(stale.read.step)} and acts on that, but ${meddler} changes ${stale.spoiler.subject} in between. As a result ${result}.`,
      mentions: lost && [lost.write.subject, lost.column],
      test: `Run ${meddler} between this check and its use, and assert that one of the two waits or is turned away.`,
    };
  },
};
