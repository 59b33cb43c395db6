import { historyOf } from "../../explore/outcome/writes.js";
import type { RunRule } from "../runs/diagnosis.js";
import { rowText } from "../runs/phrases.js";
import { causeOfRace, staleReadsIn } from "../runs/stale.js";
import { watchRows } from "../runs/watched.js";
import { lacksForeignKey } from "./orphan-records.js";
import { evidenceFrom } from "./relations.js";

/** The orphan-records that a run shows: a parent goes, and a child that points at it stays. */
export const orphaningDelete: RunRule = {
  id: "orphan-records",
  diagnose(anomaly, { design }) {
    if (anomaly.kind !== "orphan" || !lacksForeignKey(anomaly.referrer)) return undefined;
    const { referrer, deletion, cause, trail } = anomaly;
    const { child, reference } = referrer;
    const { operation } = deletion.by.program;
    const late = historyOf(trail).writes.find(
      ({ subject, before, by }) => subject === child.name && !before && by !== deletion.by && cause === "race",
    );
    const stale = late && staleReadsIn(anomaly).find(({ reader }) => reader === late.by);
    const how = late
      ? `, while ${late.by.program.operation.name} adds a row to ${child.name} for it`
      : cause === "fault"
        ? `, and is interrupted before it deals with ${child.name}`
        : ` and leaves its rows in ${child.name}`;
    return {
      operation,
      detail: [`${child.name}.${reference.columns.join(".")}`],
      claims: late
        ? [causeOfRace(late.by.program.operation, reference.parent), causeOfRace(operation, child.name)]
        : [],
      severity: "high",
      guesses: reference.inferred ? evidenceFrom(child, [reference]).readings : [],
      watched: [watchRows(reference.parent), watchRows(child.name, "orphaned")],
      gap: stale && { check: stale.read, stale: stale.spoiler.event, use: stale.use },
      message: `It deletes ${rowText(design, reference.parent, deletion.before)}${how}. No foreign key ties ${child.name}.${reference.columns.join(", ")} to it, so ${late ? "that row points" : "they point"} at nothing.`,
      test: `Run this timeline, and assert that every row of ${child.name} still has its row in ${reference.parent}.`,
      site: {
        operation,
        step: deletion.step,
        entity: child,
        reference,
        relations: [referrer],
        rival: late?.by.program.operation,
      },
    };
  },
};
