/** Which harm needs no word on whether it matters. Any other outcome only differs from that of a clean run. */
import { isOrdering } from "../../analysis/dataflow/comparisons.js";
import { columnSlot, resourceSlot } from "../../analysis/dataflow/slots.js";
import { usageOf } from "../../analysis/dataflow/usage.js";
import { rolesOf } from "../../analysis/roles/roles.js";
import type { Anomaly } from "../../explore/observed/anomaly.js";
import type { Difference } from "../../explore/observed/differences.js";
import { type Design, named } from "../../model/design.js";
import type { Diagnosis } from "./diagnosis.js";
import { isPrecious } from "./harm.js";

function breaksStatedRule({ kind, cause }: Anomaly): boolean {
  // A copy that a fault leaves behind is often one that the design lets lag.
  if (kind === "mirror") return cause !== "fault";
  return kind === "invariant" || kind === "unmet" || kind === "unwanted end" || kind === "regression";
}

function isPayment(design: Design, { fact }: Difference): boolean {
  return fact.kind === "effect" && named(design.externals, fact.subject)?.effect === "payment";
}

/** Money, or a quantity that some step holds against a limit. A count that is only shown is neither. */
function isAmountThatDecides(design: Design, difference: Difference): boolean {
  if (difference.kind !== "changed") return false;
  const { fact, column } = difference;
  const slot = fact.kind === "row" ? columnSlot(fact.subject, column) : resourceSlot(fact.subject);
  const usage = usageOf(design);
  if (!usage.isQuantity(slot) || rolesOf(design).has(slot, "version")) return false;
  return usage.testsOf(slot).some(isOrdering) || isPrecious(design, { subject: fact.subject, column });
}

/** A request looked at some data in order to keep it right, and the race made that very data wrong. */
function defeatsItsCheck({ harmed, differences = [], site, severity }: Diagnosis, { kind, cause }: Anomaly): boolean {
  if (cause !== "race") return false;
  if (kind === "orphan" || severity === "critical" || (kind === "overwrite" && site.lifecycle)) return true;
  return site.check !== undefined && differences.some(({ fact }) => fact.subject === harmed?.subject);
}

/** What a run needs that a document seldom says either way. */
export function presumptionOf({ presumes }: Diagnosis, { cause, trial }: Anomaly): string | undefined {
  const isOfJobs = cause === "race" && trial.operations.every(({ trigger }) => trigger.kind === "cron");
  return presumes ?? (isOfJobs && trial.scenario === undefined ? "two runs of scheduled jobs overlap" : undefined);
}

export function isHarmEvident(design: Design, diagnosis: Diagnosis, anomaly: Anomaly): boolean {
  const { differences = [] } = diagnosis;
  const leftBehind = anomaly.kind === "unfinished" ? anomaly.leftBehind : [];
  // Where only a call or a message is missing, the amounts that were written are right.
  const isDataWrong = differences.some(({ fact }) => fact.kind === "row" || fact.kind === "entry");
  // A caller who saw the request fail sends it again, so only an amount that has already moved is lost.
  const amounts = leftBehind.length > 0 ? leftBehind : differences;
  return (
    diagnosis.isEvident === true ||
    breaksStatedRule(anomaly) ||
    defeatsItsCheck(diagnosis, anomaly) ||
    [...differences, ...leftBehind].some((difference) => isPayment(design, difference)) ||
    (isDataWrong && amounts.some((difference) => isAmountThatDecides(design, difference)))
  );
}
