import { spokenDuration } from "../../analysis/wording.js";
import { historyOf } from "../../explore/outcome/writes.js";
import { columnSlot } from "../../explore/slots.js";
import type { RunRule } from "../runs/diagnosis.js";
import { faultIn } from "../runs/faulted.js";
import { mirroredOf } from "../runs/mirrored.js";
import { faultText } from "../runs/phrases.js";

export const staleCache: RunRule = {
  id: "stale-cache",
  diagnose(anomaly, { design }) {
    if (anomaly.kind !== "mirror" || anomaly.cause === "alone") return undefined;
    const {
      name,
      subject,
      ttl,
      site,
      watched,
      state,
      sourceWrite,
      copyWrite,
      operation: writer,
    } = mirroredOf(anomaly, design);
    const fault = faultIn(anomaly);
    const hasRead = historyOf(anomaly.trail).events.some(
      (event) => event.by === copyWrite?.by && event.kind === "sql" && event.statement.kind === "select",
    );
    const isCounted =
      copyWrite?.kind === "row" && anomaly.trial.lab.usage.isQuantity(columnSlot(subject, site.column ?? ""));
    const isRefill =
      copyWrite?.after !== undefined &&
      !isCounted &&
      copyWrite.by !== sourceWrite?.by &&
      hasRead &&
      anomaly.cause !== "fault";
    const operation = (isRefill ? copyWrite.by.program.operation : undefined) ?? writer;
    const invalidates =
      writer !== undefined && anomaly.trial.lab.conflicts.claimsOf(writer).writes.has(`resource ${name}`);
    const isRelayed = anomaly.trial.scope.operations.some(
      (other) =>
        other.trigger.kind !== "request" && anomaly.trial.lab.conflicts.claimsOf(other).writes.has(`resource ${name}`),
    );
    // Until its ttl an entry may lag by design. What is worth a note is an invalidation that loses a race.
    if (!operation || (ttl !== undefined && (anomaly.cause === "fault" || !(invalidates || isRelayed))))
      return undefined;
    const how =
      anomaly.cause === "fault" && fault
        ? `If ${faultText(fault)}`
        : anomaly.cause === "replica"
          ? `When ${operation.name} refills it from a lagging replica`
          : anomaly.cause === "order"
            ? "When messages are handled out of order"
            : isRefill
              ? `When ${operation.name} stores a value that it read before ${writer?.name === operation.name ? "another run" : writer?.name} changed the source`
              : "When two writers overlap";
    const step = (isRefill ? copyWrite : (copyWrite ?? sourceWrite))?.step;
    return {
      operation,
      subject,
      detail: site.column === undefined ? (ttl === undefined ? [] : ["until-ttl"]) : [site.column],
      causes: [`stale ${name}`, `desync ${name}`],
      severity: ttl === undefined ? "high" : "low",
      harmed: { subject, column: site.column },
      watched,
      message: `${how}, ${state}. ${ttl === undefined ? "Nothing corrects it." : `It stays wrong for up to ${spokenDuration(ttl)}.`}`,
      test: `Run this timeline, let the system settle, and assert that ${name} agrees with its source.`,
      site: { ...site, operation, rival: writer, step },
      question:
        ttl === undefined
          ? undefined
          : {
              key: ["may-lag", name],
              text: `May ${name} be wrong for up to ${spokenDuration(ttl)}, even after an invalidation?`,
              span: step?.span ?? operation.span,
              options: [
                { key: "A", label: "Yes: that is what the ttl is for", dismisses: true },
                { key: "B", label: "No: a change must show at once" },
              ],
              recommended: "A",
            },
    };
  },
};
