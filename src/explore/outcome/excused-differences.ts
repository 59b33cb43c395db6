import type { Written } from "../../analysis/dataflow/domains.js";
import { columnSlot, resourceSlot, type Slot } from "../../analysis/dataflow/slots.js";
import { isConstant } from "../../analysis/dataflow/terms.js";
import { lostWithMemory } from "../../analysis/roles/roles.js";
import { named } from "../../model/design.js";
import type { Reference } from "../../model/entity.js";
import type { FaultKind } from "../../model/faults.js";
import type { Allowance } from "../observed/coverage.js";
import { type Difference, GENERATED, isNotification } from "../observed/differences.js";
import type { Lab } from "../prepared-design.js";
import type { FailurePath } from "./failure-path.js";

/** A run, held against one that it should equal. */
export interface Contrast {
  readonly lab: Lab;
  /** What struck, where something did. A message that comes twice at once counts as a redelivery. */
  readonly fault?: FaultKind;
  /** Where the design's own failure path ran. */
  readonly failure?: FailurePath;
  /** A request gave up one try of a `retry` block for another. */
  readonly wasRetried?: boolean;
  /** Whether the other run did all of the work or none of it. */
  readonly against: "all" | "none";
}

/** A difference that does not count, because of what happened in the run. */
interface Excused extends Allowance {
  excuses(difference: Difference, contrast: Contrast, all: readonly Difference[]): boolean;
}

type Excuses = (
  difference: Difference,
  failure: FailurePath,
  contrast: Contrast,
  all: readonly Difference[],
) => boolean;

function onFailurePath(name: string, allows: string, excuses: Excuses): Excused {
  return {
    name,
    when: "the design's own failure path ran",
    allows,
    excuses: (difference, contrast, all) =>
      contrast.failure !== undefined && excuses(difference, contrast.failure, contrast, all),
  };
}

function slotOf({ fact }: Difference, column: string): Slot {
  return fact.kind === "row" ? columnSlot(fact.subject, column) : resourceSlot(fact.subject);
}

function isNewRow({ kind, fact }: Difference): boolean {
  return kind === "extra" && fact.kind === "row";
}

function isTolerated(difference: Difference, { lab, fault }: Contrast): boolean {
  const { kind, fact } = difference;
  const { effect, tolerates = [] } = (fact.kind === "effect" && named(lab.design.externals, fact.subject)) || {};
  // Every notification may come twice after a fault, so that much says nothing of races.
  const isStated = effect !== "notification" || tolerates.includes("loss");
  if (!fault) return kind === "extra" && difference.repeats && isStated && tolerates.includes("duplicate");
  if (kind === "missing") return tolerates.includes("loss");
  // An effect that may come twice or never may as well come without the rest.
  return kind === "extra" && tolerates.includes("duplicate") && (difference.repeats || tolerates.includes("loss"));
}

function isLeftOver({ kind, fact }: Difference, { lab: { design }, fault, failure, wasRetried }: Contrast): boolean {
  const home = fact.kind === "row" ? named(design.entities, fact.subject) : named(design.resources, fact.subject);
  const isLeft = wasRetried ? kind !== "changed" : kind === "extra" && (fault !== undefined || failure !== undefined);
  return isLeft && home?.retention === "disposable";
}

function isLogged(difference: Difference, { lab, fault, failure }: Contrast): boolean {
  const { subject } = difference.fact;
  if (!isNewRow(difference)) return false;
  return failure
    ? lab.roles.ofTable(subject) === "log"
    : !!fault && named(lab.design.entities, subject)?.role === "log";
}

function isRenewed(difference: Difference, { lab: { usage }, fault, failure }: Contrast): boolean {
  if (difference.kind !== "changed" || difference.actual !== GENERATED || !(fault || failure)) return false;
  const slot = slotOf(difference, difference.column);
  const renews = ({ step, term }: Written): boolean =>
    term.slots.length === 0 &&
    term.traits.includes("interval") &&
    usage.testsOf(slot).some((test) => test.step === step && test.op[0] === ">" && test.right.traits.join() === "now");
  const updates = usage.writesTo(slot).filter(({ how }) => how === "update");
  return updates.length > 0 && updates.every(renews);
}

function isAddedByFailure(difference: Difference, failure: FailurePath, all: readonly Difference[], lab: Lab): boolean {
  const { subject, values } = difference.fact;
  if (difference.kind === "extra" && failure.records(subject) && !difference.repeats) return true;
  const isNewRecord = (table: string): boolean =>
    failure.records(table) && all.some((other) => other.kind === "extra" && other.fact.subject === table);
  const isPart = ({ parent, columns }: Reference): boolean =>
    isNewRecord(parent) && columns.some((column) => values[column] === GENERATED);
  return named(lab.design.entities, subject)?.references.some(isPart) === true;
}

const isRecord: Excuses = (difference, failure, { lab, against }, all) => {
  const { fact } = difference;
  const { kind, subject } = fact;
  const isOffHappyPath = !failure.happy.marks.has(subject);
  if (kind === "message") return difference.kind === "extra" && failure.hasWritten;
  if (kind === "effect") return failure.hasWritten && isOffHappyPath;
  if (difference.kind === "missing") return isOffHappyPath && failure.touches(subject);
  if (difference.kind === "extra") return isAddedByFailure(difference, failure, all, lab);
  const mark = `${subject}.${difference.column}`;
  if (failure.columns.has(mark) && !failure.happy.marks.has(mark)) return true;
  if (against === "all" || lab.usage.isQuantity(slotOf(difference, difference.column))) return false;
  if (failure.columns.has(mark)) return true;
  const standsBeside = (other: Difference): boolean =>
    other.kind === "changed" && other.fact.key === fact.key && failure.columns.has(`${subject}.${other.column}`);
  return !lab.roles.has(slotOf(difference, difference.column), "status") && all.some(standsBeside);
};

const isStatusLeft: Excuses = (difference, failure, { lab, fault, against }) => {
  const isStatus = (column: string): boolean => lab.roles.has(slotOf(difference, column), "status");
  if (fault || against === "all") return false;
  if (difference.kind === "changed") return failure.isRejected && isStatus(difference.column);
  return isNewRow(difference) && Object.keys(difference.fact.values).some(isStatus);
};

function isThrottled(difference: Difference, { lab, fault, failure }: Contrast): boolean {
  if (difference.kind !== "changed" || Number(difference.actual) <= Number(difference.expected)) return false;
  const slot = slotOf(difference, difference.column);
  const writes = lab.usage.writesTo(slot);
  const resets = writes.filter(({ term, how }) => how === "update" && isConstant(term));
  const resetsItself = writes.every(
    ({ operation, how }) => how === "insert" || resets.some((reset) => reset.operation === operation),
  );
  return lab.roles.has(slot, "throttle") && (fault ? resetsItself : failure?.isRejected === true);
}

export const EXCUSED: readonly Excused[] = [
  {
    name: "tolerated",
    when: "after a fault; a repeat also in a race, unless only a notification's default allows it",
    allows: "the repeat or the loss of an effect that its external `tolerates`",
    excuses: isTolerated,
  },
  {
    name: "memory",
    when: "after a crash",
    allows: "the loss of memory, and of what a flush would have saved from it; the restart experiment judges that",
    excuses: ({ fact }, { lab, fault }) => fault === "crash" && lostWithMemory(lab.design).has(fact.subject),
  },
  {
    name: "disposable",
    when: "after a fault or a further try of a `retry`, or the design's own failure path ran",
    allows: "a row or an entry that is left over where `retention` is `disposable`",
    excuses: isLeftOver,
  },
  onFailurePath("record", "what that path itself writes, sends or calls, but no quantity of the work", isRecord),
  onFailurePath("status", "a status that a request leaves as it turns its caller away", isStatusLeft),
  {
    name: "log",
    when: "the design's own failure path ran; after any fault where the role is declared",
    allows: "a further row",
    excuses: isLogged,
  },
  {
    name: "renewal",
    when: "after a fault, or the design's own failure path ran",
    allows: "a deadline that was still running to have been started again, as a session's is",
    excuses: isRenewed,
  },
  onFailurePath(
    "notice",
    "a notification that has gone out",
    (difference, _, { lab }) => difference.kind === "extra" && isNotification(lab.design, difference),
  ),
  {
    name: "throttle",
    when: "a request is turned away, or stops before its own step that resets the count",
    allows: "a count of requests that has gone up",
    excuses: isThrottled,
  },
  onFailurePath(
    "declined",
    "the row, committed earlier, that a refused call was about",
    (difference, failure, { against }) =>
      against === "none" && isNewRow(difference) && failure.declined.has(difference.fact.subject),
  ),
];

/** The differences that count. */
export function harmOf(differences: readonly Difference[], contrast: Contrast): Difference[] {
  const excuses = differences.map((one) => EXCUSED.find((rule) => rule.excuses(one, contrast, differences)));
  const harm = differences.filter((_, at) => !excuses[at]);
  // An allowance has been used only where it made a run pass.
  for (const [at, rule] of harm.length === 0 ? excuses.entries() : []) {
    const difference = differences[at];
    const column = difference?.kind === "changed" && difference.fact.kind === "row" ? `.${difference.column}` : "";
    if (rule && difference) contrast.lab.allowed.note(rule, difference.fact.subject + column);
  }
  return harm;
}
