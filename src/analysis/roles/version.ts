/** What a version is: by its use, by its name, and as what orders the writes to a row. */

import type { Entity } from "../../model/entity.js";
import { wordsOf } from "../../read/names.js";
import { isOrdering } from "../dataflow/comparisons.js";
import type { Written } from "../dataflow/domains.js";
import { flowOf } from "../dataflow/flow.js";
import { partsOf } from "../dataflow/slots.js";
import { isConstant } from "../dataflow/terms.js";
import { spelled } from "./names.js";
import type { ValueUse } from "./of-values.js";

/** It goes up by one beside other changes to its row, and is only ever compared with another of its kind. */
function isRowVersion(use: ValueUse): boolean {
  const { counts, tests, slot, usage } = use;
  if (!use.isColumn || counts.length === 0 || counts.length < use.updates.length) return false;
  const isMatched = tests.some(({ op, right }) => (op === "=" || op === "<>") && right.slots.length > 0);
  const isLimited = tests.some(
    (test) =>
      isOrdering(test) &&
      test.operation &&
      (isConstant(test.right) ||
        test.right.slots.some((other) => other !== slot && partsOf(other).owner === partsOf(slot).owner)),
  );
  if (isLimited || isMatched) return !isLimited;
  const isPassedOn = usage.domainOf(slot).slots.some((other) => other !== slot && usage.isMonotonic(other));
  const edits = ({ operation, step }: Written): boolean =>
    use
      .beside(operation, step)
      .some(({ slot: other, term }) => !term.traits.includes("now") && !usage.isQuantity(other));
  const isWithEveryEdit = use.design.operations.every((operation) =>
    use.beside(operation).every(({ step }) => counts.some((count) => count.step === step)),
  );
  return isPassedOn || (isWithEveryEdit && counts.every(edits));
}

/** A counter that hands out ids or fencing tokens: each number is stored elsewhere, and none is held to a limit. */
function isSequence(use: ValueUse): boolean {
  const { counts, slot, design } = use;
  const isStored = ({ operation, how }: Written): boolean =>
    how === "add" &&
    flowOf(operation, design).assignments.some(
      (other) => other.slot !== slot && other.how !== "publish" && other.term.slots.includes(slot),
    );
  const isLimited = use.tests.some(({ right }) => isConstant(right));
  return (
    !use.isColumn && counts.length > 0 && counts.length === use.updates.length && !isLimited && counts.every(isStored)
  );
}

/** Whether a value has the role where the design declares none. */
export function isUsedAsVersion(use: ValueUse): boolean {
  return (isRowVersion(use) || isSequence(use)) && !use.countsAttempts;
}

const VERSION = /\b(version|revision|rev|etag)( (no|num|number))?$/;

export function soundsLikeVersion(name: string): boolean {
  return VERSION.test(spelled(name));
}

/** These grow with each change as a version does, but nobody counts them up to detect a conflict. */
const POSITION = /\b(seq|sequence|updated at)( (no|num|number))?$/;

/** Whether the column tells which of two writes to a row is the newer. */
export function ordersWrites({ monotonic, roles }: Entity, column: string): boolean {
  if (roles?.some((each) => each.column === column && each.roles.includes("version"))) return true;
  return monotonic.includes(column) || soundsLikeVersion(column) || POSITION.test(wordsOf(column).join(" "));
}
