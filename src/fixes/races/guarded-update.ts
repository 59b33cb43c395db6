import { isPayment } from "../../analysis/steps.js";
import type { Design, Operation } from "../../model/design.js";
import type { Steps } from "../../model/steps.js";
import { conjuncts } from "../../sql/walk.js";
import { writesRows } from "../../sql/writes.js";
import { guarded, substituted, unqualified } from "../editing/conditions.js";
import { dependenceOf, withoutRead } from "../editing/dependence.js";
import * as flow from "../editing/flow.js";
import { checkingWrite } from "../editing/row-checks.js";
import { transactionsIn, writingAtOnce } from "../editing/transactions.js";
import { undoOf } from "../editing/undo.js";
import { suspectsOf } from "../flaw.js";
import type { Proposal, Technique } from "../technique.js";

type UpdateStep = flow.SqlStep<"update">;

/** A claim that now comes before a payment must not outlast its decline. */
function releasingOnDecline(design: Design, steps: Steps, claim: UpdateStep): Steps {
  const payment = flow.stepsAfter(steps, claim).find((step) => isPayment(design, step));
  const release = undoOf(design, claim);
  if (!payment || !release || transactionsIn(steps).some((held) => held.includes(payment))) return steps;
  const { span } = payment;
  const body: Steps = [release, { kind: "end", ending: "rejected", span }];
  return flow.replacing(steps, payment, {
    kind: "try",
    body: [payment],
    handlers: [{ refusedOnly: true, body }],
    span,
  });
}

function proposalsFor(design: Design, operation: Operation, update: UpdateStep): Proposal[] {
  const dependence = dependenceOf(design, operation.steps, update);
  if (!dependence) return [];
  const { read, query } = dependence;
  const set = update.statement.set.map((each) => ({ ...each, value: substituted(each.value, dependence.values) }));
  const atomic = guarded(update, [...conjuncts(query.where).map(unqualified), ...dependence.guards], { set });
  const isGuarded = conjuncts(atomic.statement.where).length > conjuncts(update.statement.where).length;
  if (
    !isGuarded &&
    set.every(({ value }, at) => JSON.stringify(value) === JSON.stringify(update.statement.set[at]?.value))
  )
    return [];
  const kept = flow.replacing(operation.steps, update, atomic);
  const slim = withoutRead(design, kept, atomic, dependence);
  const needsCheck = isGuarded || (slim && flow.usesRows(flow.stepsAfter(kept, read)[0]));
  const finished = (steps: Steps): Operation[] => {
    const checked = needsCheck ? checkingWrite(design, operation, steps, atomic) : steps;
    const followsWrite = flow.stepsBefore(steps, atomic).some(writesRows);
    return [{ ...operation, steps: needsCheck && followsWrite ? writingAtOnce(checked) : checked }];
  };
  const moved = isGuarded ? flow.claimingFirst(design, kept, atomic) : kept;
  const claiming = moved === kept ? kept : releasingOnDecline(design, moved, atomic);
  const first = {
    title: "Claim the row in one statement, before anything leaves the system",
    tradeOff: `${flow.TURNED_AWAY} The row says so before the effect has happened.`,
    edit: { operations: finished(claiming) },
  };
  const inPlace = {
    title: isGuarded ? "Check and write in one statement" : "Let the database compute the new value",
    tradeOff: isGuarded ? flow.TURNED_AWAY : "The new value must be one that SQL can work out.",
    edit: { operations: finished(slim ?? kept) },
  };
  return claiming === kept ? [inPlace] : [first, inPlace];
}

export const guardedUpdate: Technique = ({ site }, design) => {
  const { operation } = site;
  const updates = suspectsOf(site).filter((step) => flow.isSql(step, "update"));
  return operation ? updates.flatMap((update) => proposalsFor(design, operation, update)).slice(0, 2) : [];
};
