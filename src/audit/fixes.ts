import type { Violation } from "../checks/rule.js";
import type { Budget } from "../explore/search/budget.js";
import type { Proposal } from "../fixes/technique.js";
import type { Design } from "../model/design.js";
import type { Edit } from "../model/edit.js";
import type { Fix } from "../model/report.js";
import { describeEdit } from "../write/describe.js";

/** Each attempt is an audit of its own, so their number is bounded. */
const MOST_ATTEMPTS = 8;
const MOST_SHOWN = 2;
/** An alternative is looked for only where the first fix was cheap to verify. */
const STATES_WORTH_A_SECOND_FIX = 150;

function* proposalsFor(flaw: Violation, design: Design): Generator<Proposal> {
  for (const technique of flaw.rule.fixes) yield* technique(flaw, design);
}

function fixOf(proposal: Proposal, verified: boolean, design: Design): Fix {
  const { title, tradeOff } = proposal;
  if ("code" in proposal) return { title, tradeOff, code: proposal.code, verified };
  return { title, tradeOff, code: describeEdit(design, proposal.edit), verified, edit: proposal.edit };
}

/** The verified fixes for a flaw; failing those, the advice, or else the best edit marked as not verified. */
export function fixesFor(flaw: Violation, design: Design, budget: Budget, verify: (edit: Edit) => boolean): Fix[] {
  const spentBefore = budget.states;
  const verified: Proposal[] = [];
  const advice: Proposal[] = [];
  const failed: Proposal[] = [];
  for (const proposal of proposalsFor(flaw, design)) {
    if ("code" in proposal) advice.push(proposal);
    else if (verified.length + failed.length < MOST_ATTEMPTS)
      (verify(proposal.edit) ? verified : failed).push(proposal);
    if (
      verified.length === MOST_SHOWN ||
      (verified.length > 0 && budget.states - spentBefore > STATES_WORTH_A_SECOND_FIX)
    )
      break;
  }
  if (verified.length > 0) return verified.map((proposal) => fixOf(proposal, true, design));
  return [...advice, ...failed].slice(0, MOST_SHOWN).map((proposal) => fixOf(proposal, false, design));
}
