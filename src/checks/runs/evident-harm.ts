/** Which harm needs no word on whether it matters. Any other outcome only differs from that of a clean run. */
import { isOrdering } from "../../analysis/dataflow/comparisons.js";
import { columnSlot, resourceSlot } from "../../analysis/dataflow/slots.js";
import { usageOf } from "../../analysis/dataflow/usage.js";
import { rolesOf } from "../../analysis/roles/roles.js";
import type { Anomaly } from "../../explore/observed/anomaly.js";
import type { Difference } from "../../explore/observed/differences.js";
import { type Design, named } from "../../model/design.js";
import type { Diagnosis, Harmed } from "./diagnosis.js";
import { isPrecious } from "./harm.js";

/** A mirror is none: it quotes no promise, and its query is the reader's own idea of the copy. */
export function breaksStatedRule({ kind }: Anomaly): boolean {
  return kind === "invariant" || kind === "unmet" || kind === "unwanted end" || kind === "regression";
}

function isPayment(design: Design, { fact }: Difference): boolean {
  return fact.kind === "effect" && named(design.externals, fact.subject)?.effect === "payment";
}

/** Money, or a quantity that some step holds against a limit. A count that is only shown is neither. */
function isAmountThatDecides(design: Design, place: Harmed): boolean {
  const { kind = "row", subject, column = "" } = place;
  const slot = kind === "row" && named(design.entities, subject) ? columnSlot(subject, column) : resourceSlot(subject);
  const [usage, roles] = [usageOf(design), rolesOf(design)];
  if (!usage.isQuantity(slot) || roles.has(slot, "version") || roles.has(slot, "attempts")) return false;
  return usage.testsOf(slot).some(isOrdering) || isPrecious(design, place);
}

function isWrongAmount(design: Design, difference: Difference): boolean {
  return (
    difference.kind === "changed" && isAmountThatDecides(design, { ...difference.fact, column: difference.column })
  );
}

/**
 * That overlapping requests end as no order of turns would is often harmless, as when the later of two writes wins. It is
 * plain where both got the last of something, where they fought over an amount, or where a payment is wrong.
 */
function isRaceHarmful(design: Design, { severity, harmed, isRepeat, differences = [] }: Diagnosis): boolean {
  return (
    severity === "critical" ||
    (harmed !== undefined && isAmountThatDecides(design, harmed)) ||
    differences.some((each) => isPayment(design, each) || (isRepeat && isWrongAmount(design, each)))
  );
}

function spoilsPaymentOrAmount(design: Design, { differences = [] }: Diagnosis, anomaly: Anomaly): boolean {
  const leftBehind = anomaly.kind === "unfinished" ? anomaly.leftBehind : [];
  // Where only a call or a message is missing, the amounts that were written are right.
  const isDataWrong = differences.some(({ fact }) => fact.kind === "row" || fact.kind === "entry");
  // A caller who saw the request fail sends it again, so only an amount that has already moved is lost.
  const amounts = leftBehind.length > 0 ? leftBehind : differences;
  return (
    [...differences, ...leftBehind].some((difference) => isPayment(design, difference)) ||
    (isDataWrong && amounts.some((difference) => isWrongAmount(design, difference)))
  );
}

export function isHarmEvident(design: Design, diagnosis: Diagnosis, anomaly: Anomaly): boolean {
  if (diagnosis.isEvident || breaksStatedRule(anomaly)) return true;
  return anomaly.cause === "race"
    ? isRaceHarmful(design, diagnosis)
    : spoilsPaymentOrAmount(design, diagnosis, anomaly);
}
