import type { Violation } from "../checks/rule.js";
import type { Budget } from "../explore/search/budget.js";
import { candidatesFor } from "../fixes/review/candidates.js";
import type { Proposal } from "../fixes/technique.js";
import type { Design } from "../model/design.js";
import type { Edit } from "../model/edit.js";
import type { Fix } from "../model/report.js";
import { describeEdit } from "../write/describe.js";
import type { Judgement } from "./verify.js";

/** Each attempt is an audit of its own, so their number is bounded. */
const MOST_ATTEMPTS = 10;
const MOST_SHOWN = 2;
/** An alternative is looked for only where the first fix was cheap to verify. */
const STATES_WORTH_A_SECOND_FIX = 150;

function fixOf(proposal: Proposal, verified: boolean, design: Design): Fix {
  const { title, tradeOff } = proposal;
  if ("code" in proposal) return { title, tradeOff, code: proposal.code, verified };
  return { title, tradeOff, code: describeEdit(design, proposal.edit), verified, edit: proposal.edit };
}

/** Where every edit would do harm, the rule's own words and example are all there is to say. */
function inGeneral({ rule: { guide } }: Violation): Proposal {
  return {
    title: guide.mend.replace(/\.$/, ""),
    tradeOff: "Each edit of this design that was tried broke something else. The example is from another design.",
    code: guide.example.replace(/^\n/, ""),
  };
}

/** The verified fixes for a flaw; failing those, the advice, or else the best harmless edit marked as not verified. */
export function fixesFor(flaw: Violation, design: Design, budget: Budget, verify: (edit: Edit) => Judgement): Fix[] {
  const spentBefore = budget.states;
  const judged: Record<Judgement, Proposal[]> = { verified: [], unproven: [], harmful: [] };
  const { verified, unproven, harmful } = judged;
  const advice: Proposal[] = [];
  for (const { proposal, isLastResort } of candidatesFor(flaw.rule.fixes, flaw, design)) {
    if (isLastResort && verified.length > 0) break;
    if ("code" in proposal) advice.push(proposal);
    else if (verified.length + unproven.length + harmful.length < MOST_ATTEMPTS + Number(isLastResort))
      judged[verify(proposal.edit)].push(proposal);
    if (
      verified.length === MOST_SHOWN ||
      (verified.length > 0 && budget.states - spentBefore > STATES_WORTH_A_SECOND_FIX)
    )
      break;
  }
  if (verified.length > 0) return verified.map((proposal) => fixOf(proposal, true, design));
  const rest = [...advice, ...unproven].slice(0, MOST_SHOWN);
  return (rest.length > 0 ? rest : [inGeneral(flaw)]).map((proposal) => fixOf(proposal, false, design));
}
