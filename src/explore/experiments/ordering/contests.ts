/** Two sagas that reach for the last unit have no right order. Whichever comes first gets it, and the other is told so. */

import { partsOfClaim } from "../../../analysis/access/claim-names.js";
import { footprintOfStep } from "../../../analysis/access/footprint.js";
import { flowOf } from "../../../analysis/dataflow/flow.js";
import { columnSlot, resourceSlot, type Slot } from "../../../analysis/dataflow/slots.js";
import { isConstant, type Term } from "../../../analysis/dataflow/terms.js";
import { takesAway } from "../../../analysis/dataflow/usage.js";
import { memoised } from "../../../model/collections.js";
import type { Operation } from "../../../model/design.js";
import type { Step } from "../../../model/steps.js";
import type { Message } from "../../../simulate/world.js";
import {
  claimsBetween,
  claimsBeyondOwnRows,
  type OwnRow,
  onOneRow,
  ownRowIn,
  possibleOwnRowsIn,
} from "../../own-rows.js";
import type { Lab } from "../../prepared-design.js";

function slotOf(claim: string): Slot {
  const { kind, owner, column } = partsOfClaim(claim);
  return kind === "column" ? columnSlot(owner, column) : resourceSlot(owner);
}

/** It sets something whatever that holds, so the last to come wins. */
function overwrites({ design, usage }: Lab, operation: Operation, step: Step): boolean {
  const { tests, assignments } = flowOf(operation, design);
  const own = assignments.filter((each) => each.step === step && each.how === "update");
  // Only such a guard keeps the second out: one that merely skips an equal value lets any other through.
  const isClaimed = (slot: Slot, term: Term): boolean =>
    tests.some(
      ({ step: at, op, left, right }) =>
        at === step && (op === "=" || isConstant(term)) && [...left.slots, ...right.slots].includes(slot),
    );
  const isRelative = own.some(
    ({ slot, term }) => isClaimed(slot, term) || (usage.isQuantity(slot) && term.slots.includes(slot)),
  );
  return (own.length > 0 && !isRelative) || footprintOfStep(step, design).deletes.size > 0 || step.kind === "set";
}

/** Apart from their own rows they only add to and take from the same totals, or are one operation whose first run wins. */
const onlyCompeteIn = memoised((lab: Lab) =>
  memoised((a: OwnRow) =>
    memoised((b: OwnRow): boolean => {
      const claims = claimsBetween(lab, a, b).filter((claim) => partsOfClaim(claim).kind !== "invariant");
      const isOverwritten = [a, b].some(({ operation, otherSteps }) =>
        otherSteps.some((step) => overwrites(lab, operation, step)),
      );
      return (
        claims.length === 0 ||
        (!isOverwritten && (a === b || claims.every((claim) => lab.usage.isQuantity(slotOf(claim)))))
      );
    }),
  ),
);

function bothTake(lab: Lab, a: Operation, b: Operation): boolean {
  return claimsBeyondOwnRows(lab, a, b).some((claim) =>
    [a, b].every((each) => lab.usage.isLowered(slotOf(claim), new Set([each]))),
  );
}

/** It adds to no total. A deposit may be what a later withdrawal needs, so those two have a right order. */
function onlyTakes({ design, usage }: Lab, { operation, otherSteps }: OwnRow): boolean {
  return flowOf(operation, design).assignments.every(
    ({ step, slot, term }) => !step || !otherSteps.includes(step) || !usage.isQuantity(slot) || takesAway(term),
  );
}

/** They differ only in their keys and amounts. A kind or a version would make one the sequel of the other. */
function askTheSame({ design, usage }: Lab, operation: Operation, one: Message, other: Message): boolean {
  return [...flowOf(operation, design).parameters]
    .filter(([name]) => name !== "message_id")
    .every(
      ([name, slot]) => one.fields[name] === other.fields[name] || usage.domainOf(slot).isKey || usage.isAmount(slot),
    );
}

/** Whichever row it names first, each message has one of its own, and beyond that the two only take or claim. */
function reachForOneThing(lab: Lab, operation: Operation, one: Message, other: Message): boolean {
  // Any two messages have different rows in an inbox, whatever they are about.
  const tellsApart = ({ row }: OwnRow): boolean =>
    row !== undefined &&
    lab.roles.ofTable(row.table) !== "inbox" &&
    one.fields[row.parameter] !== other.fields[row.parameter];
  return (
    askTheSame(lab, operation, one, other) &&
    possibleOwnRowsIn(lab)(operation).some(
      (own) => tellsApart(own) && onlyTakes(lab, own) && onlyCompeteIn(lab)(own)(own),
    )
  );
}

/** Whether two messages are about different rows, and nothing but a contest ties them. */
export function areRivals(lab: Lab, one: Message, other: Message): boolean {
  const { machine, usage, design } = lab;
  const [a, b] = [machine.program(one.consumer ?? "").operation, machine.program(other.consumer ?? "").operation];
  if (a === b && reachForOneThing(lab, a, one, other)) return true;
  const [mine, theirs] = [ownRowIn(lab)(a), ownRowIn(lab)(b)];
  if (!mine.row || !theirs.row || !onlyCompeteIn(lab)(mine)(theirs)) return false;
  if (onOneRow(lab, { operation: a, params: one.fields }, { operation: b, params: other.fields })) return false;
  // A deposit and a withdrawal that both name the account are meant to come in their order.
  const shareKey = [...flowOf(a, design).parameters].some(([name, slot]) =>
    [...flowOf(b, design).parameters].some(
      ([rival, its]) =>
        usage.domainOf(slot).isKey &&
        usage.domainOf(slot) === usage.domainOf(its) &&
        one.fields[name] === other.fields[rival],
    ),
  );
  return !shareKey || a === b || bothTake(lab, a, b);
}
