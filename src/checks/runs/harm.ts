import type { Anomaly } from "../../explore/experiments/anomaly.js";
import { type Difference, isNotification } from "../../explore/outcome/difference.js";
import { type Design, named, type Severity } from "../../model/design.js";
import { allSteps } from "../../model/steps.js";
import { wordsOf } from "../../read/names.js";
import type { Diagnosis, Harmed } from "./diagnosis.js";

const MONEY =
  /\b(balances?|revenues?|amounts?|earnings|income|funds|cents|owed|salary|payouts?|takings|turnover|gmv|cash|money|wallets?|refunded|debt)\b/;

export function soundsLikeMoney(name: string): boolean {
  return MONEY.test(wordsOf(name).join(" "));
}

/** Money, by its name or type, or data that must be kept. */
export function isPrecious(design: Design, { subject, column }: Harmed): boolean {
  const entity = named(design.entities, subject);
  if (!entity) return named(design.resources, subject)?.retention === "keep" || soundsLikeMoney(subject);
  const columns = entity.columns.filter(({ name }) => column === undefined || name === column);
  const isNumber = (kind: string): boolean => kind === "integer" || kind === "decimal" || kind === "unknown";
  return (
    entity.retention === "keep" ||
    columns.some(
      ({ name, type, kind }) => /^money/i.test(type) || (isNumber(kind) && !/id$/i.test(name) && soundsLikeMoney(name)),
    )
  );
}

function harmsPrecious(design: Design, difference: Difference): boolean {
  const { kind, subject } = difference.fact;
  if (kind === "effect") return named(design.externals, subject)?.effect === "payment";
  return (
    kind !== "message" &&
    isPrecious(design, { subject, column: difference.kind === "changed" ? difference.column : undefined })
  );
}

/** High is raised where money or kept data is harmed, then lowered where only a notification is, or a lock must expire. */
export function severityOf(design: Design, diagnosis: Diagnosis, anomaly: Anomaly): Severity {
  const leftBehind = anomaly.kind === "unfinished" ? anomaly.leftBehind : [];
  const { severity, harmed, differences = [], isFixedSeverity } = diagnosis;
  if (severity === "med" || severity === "low") return severity;
  if (anomaly.trail.world.fault === "expiry") return "med";
  // The step that was not read is often the very one that handles the fault.
  if (anomaly.cause === "fault" && allSteps(diagnosis.operation.steps).some(({ kind }) => kind === "unread"))
    return "med";
  if (isFixedSeverity) return severity;
  const isOnlyNotice = (list: readonly Difference[]): boolean =>
    list.length > 0 && list.every((difference) => isNotification(design, difference));
  if (isOnlyNotice(differences) || isOnlyNotice(leftBehind)) return "med";
  const isRaised =
    (harmed && isPrecious(design, harmed)) ||
    [...differences, ...leftBehind].some((difference) => harmsPrecious(design, difference));
  return isRaised ? "critical" : severity;
}
