import { columnsIn } from "../../analysis/access/footprint.js";
import { listed } from "../../analysis/wording.js";
import type { Design } from "../../model/design.js";
import { applyEdit, type Edit } from "../../model/edit.js";
import { fieldOutsideBatch } from "../../read/complete/queues.js";
import { inOwnTerms } from "../dialect/index.js";
import { withAcksKept } from "../editing/acks.js";
import { inRedisTerms } from "../redis/in-redis-terms.js";
import type { Edited } from "../technique.js";
import { countsWhatIsNoAmount } from "./arithmetic.js";
import { changesIn } from "./change.js";
import { isRefusedByEngine } from "./engine.js";
import { holdsTooMuch, nameOfOutward, newlyHeld, withCallsOutside } from "./long-transactions.js";
import { rejectsTooLate, skipsUnnoticed } from "./new-guards.js";

interface CandidateFix {
  readonly proposal: Edited;
  /** It holds a call in a transaction, and so is offered only where nothing else is verified. */
  readonly isLastResort: boolean;
}

export function isObjectionable(design: Design, edit: Edit): boolean {
  const changes = changesIn(design, edit);
  const edited = changes.length > 0 ? applyEdit(design, edit) : design;
  return (
    isRefusedByEngine(design, edit) ||
    (edit.operations ?? []).some((operation) => fieldOutsideBatch(operation, columnsIn(edited.entities))) ||
    changes.some(
      (change) =>
        holdsTooMuch(change) ||
        skipsUnnoticed(edited, change) ||
        rejectsTooLate(design, change) ||
        countsWhatIsNoAmount(design, change),
    )
  );
}

function heldBy(design: Design, edit: Edit): string[] {
  return changesIn(design, edit).flatMap(newlyHeld).map(nameOfOutward);
}

/** The proposal with the calls that it would hold in a transaction moved out of it, then the proposal as it came. */
function formsOf(design: Design, proposal: Edited): Edited[] {
  const moved = changesIn(design, proposal.edit).map((change) => withCallsOutside(design, change));
  const notes = moved.flatMap((each) => each.notes);
  if (notes.length === 0) return [proposal];
  const edit = { ...proposal.edit, operations: moved.map(({ operation }) => operation) };
  return [{ ...proposal, tradeOff: [proposal.tradeOff, ...notes].join(" "), edit }, proposal];
}

/** The forms of a proposal that are worth verifying, the best first; none where it would do harm. */
export function candidatesOf(design: Design, proposal: Edited): CandidateFix[] {
  const operations = proposal.edit.operations?.map((operation) => withAcksKept(design, operation));
  const edit = inOwnTerms(design, operations ? { ...proposal.edit, operations } : proposal.edit);
  const spelled = edit && inRedisTerms(design, edit);
  return (spelled ? formsOf(design, { ...proposal, edit: spelled }) : [])
    .filter((form) => !isObjectionable(design, form.edit))
    .map((form) => {
      const held = heldBy(design, form.edit);
      if (held.length === 0) return { proposal: form, isLastResort: false };
      const wait = `The transaction keeps its locks and its connection while ${listed(held)} is called, so give that a short timeout.`;
      return { proposal: { ...form, tradeOff: `${form.tradeOff} ${wait}` }, isLastResort: true };
    });
}
