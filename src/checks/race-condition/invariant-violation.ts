import { historyOf } from "../../explore/outcome/writes.js";
import { tablesIn } from "../../explore/standards.js";
import { named } from "../../model/design.js";
import type { RunRule } from "../runs/diagnosis.js";
import { faultIn } from "../runs/faulted.js";
import { both, faultText, pairsText } from "../runs/phrases.js";
import { aboutStaleRead, staleReadsIn } from "../runs/stale.js";

export const invariantViolation: RunRule = {
  id: "invariant-violation",
  diagnose(anomaly, { design }) {
    if (anomaly.kind !== "invariant") return undefined;
    const { trail, trial, cause, rows } = anomaly;
    const invariant = named(design.invariants, anomaly.invariant.name);
    const tables = tablesIn(anomaly.invariant.never, design);
    const write = historyOf(trail).writes.findLast(({ subject }) => tables.includes(subject));
    const stale = cause === "race" ? staleReadsIn(anomaly).find(({ use }) => use) : undefined;
    const about = stale && aboutStaleRead(anomaly, stale);
    const fault = faultIn(anomaly);
    const operation =
      about?.operation ?? fault?.by?.program.operation ?? write?.by.program.operation ?? trial.operations[0];
    if (!operation || !invariant) return undefined;
    const rival = about?.rival ?? trial.operations.find((other) => other !== operation) ?? operation;
    const how =
      cause === "fault" && fault
        ? `If ${faultText(fault)}, it`
        : cause === "race"
          ? `When ${both(operation, rival)} overlap, it`
          : cause === "alone"
            ? "With no race and no fault, it"
            : "When a message or a replica is late, it";
    const own = `invariant ${invariant.name} ${operation.name}`;
    return {
      operation,
      detail: [invariant.name],
      causes: cause === "alone" ? [own] : [own, `invariant ${invariant.name}`],
      claims: [`invariant ${invariant.name}`, ...(about?.causes?.slice(0, 1) ?? [])],
      severity: invariant.severity,
      isFixedSeverity: true,
      gap: about?.gap,
      watched: about?.watched,
      message: `${how} breaks "${invariant.name}"${invariant.when === "settled" ? " for good" : ""}: the query finds ${pairsText(rows[0] ?? {})}.`,
      test: `Run this timeline, and assert that the query of "${invariant.name}" returns no row.`,
      site: {
        entity: write && named(design.entities, write.subject),
        operation,
        step: write?.by.program.operation === operation ? write.step : undefined,
        ...about?.site,
        invariant,
        rival: cause === "race" ? rival : undefined,
      },
    };
  },
};
