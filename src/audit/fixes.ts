import type { Violation } from "../checks/rule.js";
import type { Budget } from "../explore/search/budget.js";
import { onItsEngine } from "../fixes/dialect/index.js";
import { candidatesOf } from "../fixes/review/candidates.js";
import { keptRefusal } from "../fixes/review/engine.js";
import { refinementsOf } from "../fixes/review/refinements.js";
import type { Edited, Proposal } from "../fixes/technique.js";
import { firstOf } from "../model/collections.js";
import type { Design } from "../model/design.js";
import type { Fix } from "../model/report.js";
import { describeEdit, diffOfEdit } from "../write/describe.js";
import type { Judgement, Verify } from "./verify.js";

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

/** An edit that has been judged, with the proposal that it was made from. */
interface TriedEdit {
  readonly proposal: Edited;
  readonly source: Edited;
  judgement: Judgement;
}

/** The edits that are tried for one flaw. Whether one that is refuted does harm is asked only once that matters. */
class Attempts {
  readonly tried: TriedEdit[] = [];
  readonly verified: Edited[] = [];

  constructor(
    private readonly flaw: Violation,
    private readonly design: Design,
    private readonly verify: Verify,
  ) {}

  isVerified(proposal: Edited, source = proposal): boolean {
    const judgement = this.verify(this.flaw, proposal.edit);
    this.tried.push({ proposal, source, judgement });
    if (judgement === "verified") this.verified.push(proposal);
    return judgement === "verified";
  }

  private isHarmful(each: TriedEdit): boolean {
    if (each.judgement === "refuted") each.judgement = this.verify(this.flaw, each.proposal.edit, true);
    return each.judgement === "harmful";
  }

  /** Of the edits that do harm. */
  *refinements(): Generator<Edited> {
    const { design } = this;
    for (const each of this.tried.filter(({ judgement }) => judgement !== "unproven")) {
      const refined = refinementsOf(design, each.source)
        .flatMap((proposal) => candidatesOf(design, proposal))
        .flatMap(({ proposal, isLastResort }) => (isLastResort ? [] : [proposal]));
      if (refined.length > 0 && this.isHarmful(each)) yield* refined;
    }
  }

  *harmless(): Generator<Edited> {
    for (const each of this.tried) if (!this.isHarmful(each)) yield each.proposal;
  }
}

/** The verified fixes for a flaw; failing those, the advice, or else the best harmless edit marked as not verified. */
export function fixesFor(flaw: Violation, design: Design, budget: Budget, verify: Verify): Fix[] {
  const spentBefore = budget.states - design.operations.length;
  const attempts = new Attempts(flaw, design, verify);
  const { verified, tried } = attempts;
  const [advice, lastResorts]: [Proposal[], Edited[]] = [[], []];
  const isEnough = (): boolean =>
    verified.length >= MOST_SHOWN || (verified.length > 0 && budget.states - spentBefore > STATES_WORTH_A_SECOND_FIX);

  for (const proposal of proposalsFor(flaw, design)) {
    if ("code" in proposal) advice.push(proposal);
    else if (tried.length < MOST_ATTEMPTS) {
      for (const candidate of candidatesOf(design, proposal)) {
        if (candidate.isLastResort) lastResorts.push(candidate.proposal);
        else attempts.isVerified(candidate.proposal, proposal);
      }
    }
    if (isEnough()) break;
  }
  if (verified.length === 0) {
    const rest = [attempts.refinements(), lastResorts].flatMap((list) => firstOf(list, MOST_SECOND_ATTEMPTS));
    rest.find((proposal) => attempts.isVerified(proposal));
  }
  if (verified.length > 0)
    return verified.map((proposal) => provenFix(proposal, design)).sort((a, b) => +b.verified - +a.verified);
  const others = [...advice, ...firstOf(attempts.harmless(), MOST_SHOWN - advice.length)].slice(0, MOST_SHOWN);
  return (others.length > 0 ? others : [inGeneral(flaw)]).map((proposal) => fixOf(proposal, false, design));
}
