import type { Violation } from "../checks/rule.js";
import type { Budget } from "../explore/search/budget.js";
import { onItsEngine } from "../fixes/dialect/index.js";
import { candidatesOf } from "../fixes/review/candidates.js";
import { keptRefusal } from "../fixes/review/engine.js";
import { refinementsOf } from "../fixes/review/refinements.js";
import type { Edited, Proposal } from "../fixes/technique.js";
import type { Design } from "../model/design.js";
import type { Edit } from "../model/edit.js";
import type { Fix } from "../model/report.js";
import { describeEdit, diffOfEdit } from "../write/describe.js";
import type { Judgement } from "./verify.js";

/** Each attempt is an audit of its own, so their number is bounded. */
const MOST_ATTEMPTS = 9;
/** Where none of those is verified: for their refinements, and again for the last resorts. */
const MOST_SECOND_ATTEMPTS = 2;
const MOST_SHOWN = 2;
/** An alternative is looked for only where the first fix was cheap to verify. Each operation of the design adds one. */
const STATES_WORTH_A_SECOND_FIX = 150;

function* proposalsFor(flaw: Violation, design: Design): Generator<Proposal> {
  for (const technique of flaw.rule.fixes) yield* onItsEngine(technique)(flaw, design);
}

function fixOf(proposal: Proposal, verified: boolean, design: Design): Fix {
  const { title, tradeOff } = proposal;
  if ("code" in proposal) return { title, tradeOff, code: proposal.code, verified };
  const { edit } = proposal;
  return { title, tradeOff, code: describeEdit(design, edit), diff: diffOfEdit(design, edit), verified, edit };
}

/** The model runs what an engine refuses, so a run alone does not verify the text. */
function provenFix(proposal: Edited, design: Design): Fix {
  const refusal = keptRefusal(design, proposal.edit);
  return fixOf(refusal ? { ...proposal, tradeOff: `${refusal} ${proposal.tradeOff}` } : proposal, !refusal, design);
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
  const spentBefore = budget.states - design.operations.length;
  const judged: Record<Judgement, Edited[]> = { verified: [], unproven: [], harmful: [] };
  const { verified, unproven } = judged;
  const [advice, troubled, lastResorts]: [Proposal[], Edited[], Edited[]] = [[], [], []];
  const judge = (proposal: Edited): Judgement => {
    const judgement = verify(proposal.edit);
    judged[judgement].push(proposal);
    return judgement;
  };
  const isEnough = (): boolean =>
    verified.length >= MOST_SHOWN || (verified.length > 0 && budget.states - spentBefore > STATES_WORTH_A_SECOND_FIX);

  for (const proposal of proposalsFor(flaw, design)) {
    if ("code" in proposal) advice.push(proposal);
    else if (Object.values(judged).flat().length < MOST_ATTEMPTS) {
      for (const candidate of candidatesOf(design, proposal)) {
        if (candidate.isLastResort) lastResorts.push(candidate.proposal);
        else if (judge(candidate.proposal) === "harmful") troubled.push(proposal);
      }
    }
    if (isEnough()) break;
  }
  if (verified.length === 0) {
    const refined = troubled
      .flatMap((proposal) => refinementsOf(design, proposal))
      .flatMap((proposal) => candidatesOf(design, proposal))
      .flatMap(({ proposal, isLastResort }) => (isLastResort ? [] : [proposal]));
    const rest = [refined, lastResorts].flatMap((list) => list.slice(0, MOST_SECOND_ATTEMPTS));
    rest.find((proposal) => judge(proposal) === "verified");
  }
  if (verified.length > 0)
    return verified.map((proposal) => provenFix(proposal, design)).sort((a, b) => +b.verified - +a.verified);
  const others = [...advice, ...unproven].slice(0, MOST_SHOWN);
  return (others.length > 0 ? others : [inGeneral(flaw)]).map((proposal) => fixOf(proposal, false, design));
}
