import { readsOf, type TableWrite, writesTo } from "../../analysis/access/of-tables.js";
import { columnSlot, partsOf, resourceSlot, type Slot } from "../../analysis/dataflow/slots.js";
import { soundsLikeMoney } from "../../analysis/roles/names.js";
import { rolesOf } from "../../analysis/roles/roles.js";
import { stepsUpTo } from "../../analysis/steps.js";
import type { Anomaly } from "../../explore/observed/anomaly.js";
import { type Difference, isNotification } from "../../explore/observed/differences.js";
import { unique } from "../../model/collections.js";
import { type Design, named, type Severity } from "../../model/design.js";
import type { Column, Entity } from "../../model/entity.js";
import { givenUpBy } from "../../model/queues.js";
import { allSteps, type Step } from "../../model/steps.js";
import type { Diagnosis, Harmed } from "./diagnosis.js";

function tableOf({ entities }: Design, { kind = "row", subject }: Harmed): Entity | undefined {
  return kind === "row" ? named(entities, subject) : undefined;
}

function slotsOf(design: Design, harmed: Harmed): Slot[] {
  const { subject, column } = harmed;
  const entity = tableOf(design, harmed);
  if (!entity) return [resourceSlot(subject)];
  const isNumber = ({ kind, type }: Column): boolean =>
    ["integer", "decimal", "unknown"].includes(kind) || /^money/i.test(type);
  return entity.columns
    .filter((each) => (column === undefined || each.name === column) && isNumber(each))
    .map(({ name }) => columnSlot(subject, name));
}

function isKeptOrMoney(design: Design, harmed: Harmed): boolean {
  const { retention } = tableOf(design, harmed) ?? named(design.resources, harmed.subject) ?? {};
  return retention === "keep" || slotsOf(design, harmed).some((slot) => rolesOf(design).has(slot, "money"));
}

/** The places in it that nothing but their names show to be money. */
export function moneyByName(design: Design, harmed: Harmed): string[] {
  if (isKeptOrMoney(design, harmed)) return [];
  return slotsOf(design, harmed)
    .filter((slot) => !rolesOf(design).declared(slot))
    .map(partsOf)
    .flatMap(({ owner, name }) => (soundsLikeMoney(name || owner) ? [owner, name].filter(Boolean).join(".") : []));
}

/** Money, or data that must be kept. */
export function isPrecious(design: Design, harmed: Harmed): boolean {
  return isKeptOrMoney(design, harmed) || moneyByName(design, harmed).length > 0;
}

function harmsPrecious(design: Design, difference: Difference): boolean {
  const { kind, subject } = difference.fact;
  if (kind === "effect") return named(design.externals, subject)?.effect === "payment";
  return (
    kind !== "message" &&
    isPrecious(design, { kind, subject, column: difference.kind === "changed" ? difference.column : undefined })
  );
}

/** Only notifications, and the rows that nothing reads and that their sender adds just after one. */
function isOnlyNotice(design: Design, differences: readonly Difference[]): boolean {
  const sends = (step: Step): boolean =>
    step.kind === "call" && named(design.externals, step.external)?.effect === "notification";
  const isItsRecord = (difference: Difference): boolean => {
    const { kind, subject } = difference.fact;
    const isRow = kind === "row" && difference.kind !== "changed" && !harmsPrecious(design, difference);
    const follows = (write: TableWrite): boolean =>
      write.statement.kind === "insert" && stepsUpTo(write).slice(-2).some(sends);
    return isRow && readsOf(design, subject).length === 0 && writesTo(design, subject).some(follows);
  };
  return differences.length > 0 && differences.every((each) => isNotification(design, each) || isItsRecord(each));
}

/** High is raised where money or kept data is harmed, then lowered where only a notification is, or a lock must expire. */
export function severityOf(design: Design, diagnosis: Diagnosis, anomaly: Anomaly): Severity {
  const leftBehind = anomaly.kind === "unfinished" ? anomaly.leftBehind : [];
  const { severity, harmed, differences = [], isFixedSeverity } = diagnosis;
  if (severity === "med" || severity === "low") return severity;
  if (anomaly.trail.world.fault === "expiry" || anomaly.trail.world.fault === "outage") return "med";
  // A dead letter takes a failure of its own, before the race.
  const [lettered, other] = [true, false].map((is) =>
    anomaly.trial.operations.some((each) => !!givenUpBy(design, each) === is),
  );
  if (lettered && other) return "med";
  // The step that was not read is often the very one that handles the fault.
  if (anomaly.cause === "fault" && allSteps(diagnosis.operation.steps).some(({ kind }) => kind === "unread"))
    return "med";
  if (isFixedSeverity) return severity;
  if (isOnlyNotice(design, differences) || isOnlyNotice(design, leftBehind)) return "med";
  const isRaised =
    (harmed && isPrecious(design, harmed)) ||
    [...differences, ...leftBehind].some((difference) => harmsPrecious(design, difference));
  return isRaised ? "critical" : severity;
}

/** The names that made a finding critical, where nothing else would have. */
export function raisingNames(
  design: Design,
  { severity, harmed, differences = [], isFixedSeverity }: Diagnosis,
): string[] {
  if (severity !== "high" || isFixedSeverity) return [];
  const data = differences.filter(({ fact }) => fact.kind === "row" || fact.kind === "entry");
  const places = data.map((one) => ({
    ...one.fact,
    column: one.kind === "changed" ? one.column : undefined,
  }));
  return unique([...(harmed ? [harmed] : []), ...places].flatMap((place) => moneyByName(design, place)));
}
