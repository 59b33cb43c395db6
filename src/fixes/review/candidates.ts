/** Reads each proposal as the engineer who has to apply it would, for harm that no run of the model can show. */
import type { Flaw } from "../../analysis/flaw.js";
import { listed } from "../../analysis/wording.js";
import type { Design } from "../../model/design.js";
import { applyEdit, type Edit } from "../../model/edit.js";
import { forMysql } from "../editing/mysql.js";
import type { Proposal, Technique } from "../technique.js";
import { countsWhatIsNoAmount } from "./arithmetic.js";
import { changesIn } from "./change.js";
import { isRefusedByEngine } from "./engine.js";
import { holdsTooMuch, nameOfOutward, newlyHeld, withCallsOutside } from "./long-transactions.js";
import { skipsUnnoticed } from "./new-guards.js";

export interface Candidate {
  readonly proposal: Proposal;
  /** It is offered only where nothing else is verified. */
  readonly isLastResort: boolean;
}

type Edited = Extract<Proposal, { edit: Edit }>;

export function isObjectionable(design: Design, edit: Edit): boolean {
  const changes = changesIn(design, edit);
  const edited = changes.length > 0 ? applyEdit(design, edit) : design;
  return (
    isRefusedByEngine(design, edit) ||
    changes.some(
      (change) => holdsTooMuch(change) || skipsUnnoticed(edited, change) || countsWhatIsNoAmount(design, change),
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

/** What the techniques propose, in their order, without what would do harm. The last resorts come last. */
export function* candidatesFor(techniques: readonly Technique[], flaw: Flaw, design: Design): Generator<Candidate> {
  const lastResorts: Proposal[] = [];
  for (const technique of techniques) {
    for (const proposal of technique(flaw, design)) {
      if ("code" in proposal) {
        yield { proposal, isLastResort: false };
        continue;
      }
      const edit = design.database === "mysql" ? forMysql(design, proposal.edit) : proposal.edit;
      for (const form of formsOf(design, { ...proposal, edit })) {
        if (isObjectionable(design, form.edit)) continue;
        const held = heldBy(design, form.edit);
        const wait = `The transaction keeps its locks and its connection while ${listed(held)} is called, so give that a short timeout.`;
        if (held.length === 0) yield { proposal: form, isLastResort: false };
        else lastResorts.push({ ...form, tradeOff: `${form.tradeOff} ${wait}` });
      }
    }
  }
  for (const proposal of lastResorts) yield { proposal, isLastResort: true };
}
