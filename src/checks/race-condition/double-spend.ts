import { isOrdering } from "../../analysis/dataflow/comparisons.js";
import { flowOf } from "../../analysis/dataflow/flow.js";
import { columnSlot, partsOf, resourceSlot, type Slot } from "../../analysis/dataflow/slots.js";
import { isConstant, valuesOf } from "../../analysis/dataflow/terms.js";
import type { Test } from "../../analysis/dataflow/tracer.js";
import { soundsLikeMoney } from "../../analysis/roles/names.js";
import type { AnomalyOf } from "../../explore/observed/anomaly.js";
import type { Difference } from "../../explore/observed/differences.js";
import type { AnalysedDesign } from "../../explore/observed/setup.js";
import type { Trail } from "../../explore/observed/trail.js";
import { historyOf, isDeed } from "../../explore/observed/writes.js";
import { advice } from "../../fixes/advice/outline.js";
import { forRace } from "../../fixes/advice/races.js";
import { readPrimary } from "../../fixes/copies/read-primary.js";
import { naturalKey } from "../../fixes/delivery/idempotency-key.js";
import { numberedKey } from "../../fixes/delivery/numbered-key.js";
import { singleCron } from "../../fixes/locking/single-runner.js";
import { TAKING_TURNS } from "../../fixes/locking/taking-turns.js";
import { atomicStep } from "../../fixes/races/atomic-step.js";
import { atomicUpsert } from "../../fixes/races/atomic-upsert.js";
import { checkRows } from "../../fixes/races/check-rows.js";
import { guardedUpdate } from "../../fixes/races/guarded-update.js";
import { type Design, named } from "../../model/design.js";
import type { Guide, Rule } from "../rule.js";
import { both, consequence, runnerOf } from "../runs/phrases.js";
import { aboutStaleRead, type StaleRead, sawText, staleReadsIn } from "../runs/stale-reads.js";

const guide: Guide = {
  level: "critical",
  what: "Two requests pass a check on a quantity and both consume it, where one at a time only one could.",
  why: "A double click is enough, and whoever notices can do it on purpose.",
  mend: "Check and take in one statement, or lock the row first.",
  example: `
 entities:
   passes:
     fields: {id: int primary key, rides: int not null}
 operations:
   POST /passes/:id/ride: |
-    SELECT rides FROM passes WHERE id = :id
-    require rides > 0
-    UPDATE passes SET rides = rides - 1 WHERE id = :id
+    UPDATE passes SET rides = rides - 1 WHERE id = :id AND rides > 0
+    require rows = 1`,
};

/** `count(*) = 0` and `count(*) < 1` ask whether a row exists, not how many there are. */
function asksExistence({ left, op, right }: Test): boolean {
  return [left, right].some((term, side) => {
    const [limit] = isConstant(term) ? valuesOf(term) : [];
    const excludes = side === 1 ? op === "<" || op === ">=" : op === ">" || op === "<=";
    return limit === 0 || (limit === 1 && (excludes || op === "="));
  });
}

function isEmptiedIntoAnother({ design, usage }: AnalysedDesign, slot: Slot): boolean {
  return design.operations.some((operation) => {
    const { assignments } = flowOf(operation, design);
    return (
      assignments.some((write) => write.slot === slot && write.how === "update" && isConstant(write.term)) &&
      assignments.some(
        (write) => write.slot !== slot && usage.isQuantity(write.slot) && write.term.slots.includes(slot),
      )
    );
  });
}

/** A quantity, or a sum that is taken all at once. */
function isSpendable(lab: AnalysedDesign, slot: Slot): boolean {
  const { name, owner } = partsOf(slot);
  return (
    (lab.usage.isQuantity(slot) && !lab.roles.has(slot, "version")) ||
    lab.roles.has(slot, "money") ||
    soundsLikeMoney(name || owner) ||
    isEmptiedIntoAnother(lab, slot)
  );
}

function checksQuantity(lab: AnalysedDesign, { reader, read, spoiler, columns }: StaleRead): boolean {
  const slots = columns.map((column) =>
    spoiler.kind === "row" ? columnSlot(spoiler.subject, column) : resourceSlot(spoiler.subject),
  );
  return flowOf(reader.program.operation, lab.design).tests.some((test) =>
    [test.left, test.right].some((term) => {
      if (test.step !== read.step && !(read.step && term.reads.includes(read.step))) return false;
      const isLimit = isOrdering(test) || isConstant(test.left) || isConstant(test.right);
      if (spoiler.before || spoiler.kind === "entry")
        return isLimit && term.slots.some((slot) => slots.includes(slot) && isSpendable(lab, slot));
      return term.sums.includes(spoiler.subject) || (term.counts.includes(spoiler.subject) && !asksExistence(test));
    }),
  );
}

/** One at a time, fewer requests end ok or less gets done. */
function onlyOneCould({ trail, orders }: AnomalyOf<"unsound">): boolean {
  const tally = (run: Trail): [number, number] => {
    const { events, writes } = historyOf(run);
    const successes = events.filter(
      (event) => event.kind === "end" && event.ending === "ok" && event.by?.seat !== undefined,
    );
    return [successes.length, writes.length + events.filter((event) => event.kind === "call" && isDeed(event)).length];
  };
  const [successes, deeds] = tally(trail);
  return orders.map(tally).every(([fewer, less]) => fewer < successes || less < deeds);
}

/** One at a time, the loser is turned away before it gets to this read, so there may well be enough for both. */
function losesEarlier({ orders }: AnomalyOf<"unsound">, { reader, read }: StaleRead): boolean {
  const losesIn = (order: Trail): boolean => {
    const { events } = historyOf(order);
    const losers = events.flatMap((event) =>
      event.kind === "end" && event.ending === "rejected" && event.by?.program === reader.program ? event.by : [],
    );
    return losers.length > 0 && !events.some(({ by, step }) => step === read.step && by && losers.includes(by));
  };
  return orders.length > 0 && orders.every(losesIn);
}

function harmOf(design: Design, differences: readonly Difference[]): string {
  const charge = differences.find(
    ({ kind, fact }) =>
      kind === "extra" && fact.kind === "effect" && named(design.externals, fact.subject)?.effect === "payment",
  );
  const others = differences.filter(({ fact }) => fact.subject !== charge?.fact.subject);
  if (charge)
    return `Money moves for both (${charge.fact.subject})${others.length ? `, and ${consequence(others)}` : ""}.`;
  return others.length ? `As a result ${consequence(others)}.` : "It is used twice, and only one use is counted.";
}

export const doubleSpend: Rule = {
  id: "double-spend",
  check: "race-condition",
  guide,
  fixes: [
    singleCron,
    readPrimary,
    checkRows,
    guardedUpdate,
    atomicUpsert,
    naturalKey,
    numberedKey,
    atomicStep,
    ...TAKING_TURNS,
    advice(forRace),
  ],
  diagnose(anomaly) {
    if (anomaly.kind !== "unsound" || !onlyOneCould(anomaly)) return undefined;
    const { lab } = anomaly.trial;
    const checks = staleReadsIn(anomaly).filter((each) => each.use && checksQuantity(lab, each));
    const stale = checks.find(({ spoiler }) =>
      flowOf(spoiler.by.program.operation, lab.design).tests.some(({ left, right }) =>
        [left, right].some(
          ({ slots, counts, sums }) =>
            [...counts, ...sums].includes(spoiler.subject) || slots.some((slot) => isSpendable(lab, slot)),
        ),
      ),
    );
    if (!stale) return undefined;
    const { rival, watched = [], ...about } = aboutStaleRead(anomaly, stale);
    const { differences } = anomaly;
    const wrong = losesEarlier(anomaly, stale)
      ? "checks and go ahead, though one at a time the second is turned away"
      : "check and go ahead, though there is enough for only one";
    const result = harmOf(lab.design, differences);
    return {
      ...about,
      severity: "critical",
      differences,
      watched: watched.map((each) => ({ ...each, note: differences.length > 0 ? undefined : "used twice" })),
      message: `With ${sawText(stale)}, ${about.operation === rival ? `both ${runnerOf(rival).many}` : `${both(about.operation, rival)} both`} pass the ${wrong}. ${result}`,
      test: `Start with enough for one, run ${both(about.operation, rival)} so that both check before either writes, and assert that exactly one succeeds.`,
    };
  },
};
