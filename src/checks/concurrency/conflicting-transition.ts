import { columnSlot } from "../../analysis/dataflow/slots.js";
import type { Anomaly } from "../../explore/observed/anomaly.js";
import { haveSameTarget, historyOf, type Write } from "../../explore/observed/writes.js";
import { advice } from "../../fixes/advice/outline.js";
import { forRace } from "../../fixes/advice/races.js";
import { numberedKey } from "../../fixes/delivery/numbered-key.js";
import { statusGuard } from "../../fixes/lifecycles/status-guard.js";
import { singleCron } from "../../fixes/locking/single-runner.js";
import { TAKING_TURNS } from "../../fixes/locking/taking-turns.js";
import { atomicStep } from "../../fixes/races/atomic-step.js";
import { checkRows } from "../../fixes/races/check-rows.js";
import { guardedUpdate } from "../../fixes/races/guarded-update.js";
import { named } from "../../model/design.js";
import type { Event } from "../../simulate/events.js";
import type { Guide, Rule } from "../rule.js";
import { unsoundnessOf } from "../runs/events.js";
import { both, bothAsSubject, consequence, rowText } from "../runs/phrases.js";
import { aboutStaleRead, type StaleRead, staleReadOf, staleReadsIn } from "../runs/stale-reads.js";
import { valueText } from "../runs/value-text.js";

const guide: Guide = {
  level: "high",
  what: "Two requests both move one row out of the same state.",
  why: "Both callers believe that they won, and each goes on to act on its own outcome.",
  mend: "Name the old state in the update, and turn away the request that matched no row.",
  example: `
 entities:
   offers:
     fields: {id: int primary key, status: text not null}
     lifecycle:
       initial: open
       terminal: [taken, withdrawn]
       transitions: [open -> taken, open -> withdrawn]
 operations:
   POST /offers/:id/take: |
-    SELECT status FROM offers WHERE id = :id
-    require status = 'open'
-    UPDATE offers SET status = 'taken' WHERE id = :id
+    UPDATE offers SET status = 'taken'
+      WHERE id = :id AND status = 'open'
+    require rows = 1
   POST /offers/:id/withdraw: |
     UPDATE offers SET status = 'withdrawn'
       WHERE id = :id AND status = 'open'
     require rows = 1`,
};

/** A loop that has since read the row anew, as the other left it, acts on that. */
function looksAgain({ trail }: Anomaly, { reader, read, spoiler }: StaleRead, field: string, write: Write): boolean {
  const isFresh = (event: Event): boolean =>
    event.kind === "sql" &&
    event.answer.reads.some(
      ({ table, row }) =>
        table === spoiler.subject && row.id === spoiler.id && row.values[field] === spoiler.after?.[field],
    );
  return historyOf(trail)
    .events.slice(spoiler.standsAt, write.at)
    .some((event) => event.by === reader && event !== read && event.step === read.step && isFresh(event));
}

/** The reader's own write of the status that it had read before another changed it. */
function secondMove(anomaly: Anomaly, stale: StaleRead): { field: string; write: Write } | undefined {
  const { reader, spoiler, columns } = stale;
  const field =
    spoiler.kind === "row" && spoiler.before && spoiler.after
      ? columns.find((column) => anomaly.trial.lab.roles.has(columnSlot(spoiler.subject, column), "status"))
      : undefined;
  const setsField = ({ event }: Write): boolean =>
    event.kind === "sql" &&
    event.statement.kind === "update" &&
    event.statement.set.some(({ column }) => column === field);
  const write = historyOf(anomaly.trail).writes.find(
    (other) =>
      other.by === reader &&
      other.id === spoiler.id &&
      other.subject === spoiler.subject &&
      other.at > spoiler.at &&
      setsField(other),
  );
  return field !== undefined && write && !looksAgain(anomaly, stale, field, write) ? { field, write } : undefined;
}

export const conflictingTransition: Rule = {
  id: "conflicting-transition",
  check: "concurrency",
  guide,
  fixes: [singleCron, checkRows, guardedUpdate, numberedKey, statusGuard, atomicStep, ...TAKING_TURNS, advice(forRace)],
  diagnose(anomaly, { design }) {
    const differences = unsoundnessOf(anomaly);
    const stales = differences.length > 0 ? staleReadsIn(anomaly) : [];
    const candidates = anomaly.kind === "overwrite" ? [staleReadOf(anomaly)] : stales;
    const stale = candidates.find((each) => secondMove(anomaly, each));
    const move = stale && secondMove(anomaly, stale);
    if (!stale || !move) return undefined;
    const { field, write } = move;
    const { subject, by, before } = stale.spoiler;
    const { after } =
      historyOf(anomaly.trail).writes.findLast(
        (other) => other.by === by && haveSameTarget(other, stale.spoiler) && other.at < write.at,
      ) ?? stale.spoiler;
    const { rival, site, ...about } = aboutStaleRead(anomaly, { ...stale, columns: [field], use: write.event });
    const [from, first, second] = [before?.[field], after?.[field], write.after?.[field]];
    const moves =
      first === second
        ? `both move it to ${valueText(first)}`
        : `one moves it to ${valueText(first)}, and the other then overwrites that with ${valueText(second)}`;
    const result = first === second ? ` So ${consequence(differences)}.` : " Neither notices.";
    const lifecycle = named(design.entities, subject)?.lifecycles.find((each) => each.field === field);
    return {
      ...about,
      severity: "high",
      differences,
      site: { ...site, lifecycle, state: typeof from === "string" ? from : undefined },
      watched: about.watched?.map((watched) => ({ ...watched, note: first === second ? undefined : "overwritten" })),
      message: `${bothAsSubject(about.operation, rival)} both see ${rowText(design, subject, before)} as ${valueText(from)}: ${moves}.${result}`,
      test: `Run ${both(about.operation, rival)} so that both read the ${field} before either writes, and assert that exactly one succeeds.`,
    };
  },
};
