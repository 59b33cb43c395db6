import { statementsOf, writesTo } from "../../analysis/access/of-tables.js";
import { isPeriodic } from "../../analysis/resources.js";
import { entityOf, tableOf } from "../../analysis/statements.js";
import { isLoop } from "../../model/control.js";
import type { Design, Operation } from "../../model/design.js";
import { isOutwardStep, type Steps } from "../../model/steps.js";
import { isSql, loopsAround } from "../editing/flow.js";
import { lockingInOrder, lockOrderOf } from "../editing/lock-order.js";
import { allOrNothing } from "../editing/row-checks.js";
import {
  inOneTransaction,
  mainWrites,
  transactionsIn,
  writingAtOnce,
  writingInStretches,
} from "../editing/transactions.js";
import { racersOf } from "../flaw.js";
import { orderingLocks, type Proposal, type Technique } from "../technique.js";

function staysInOneStore(design: Design, operation: Operation): boolean {
  const tables = statementsOf(operation).flatMap(({ statement }) => entityOf(design, statement) ?? []);
  return new Set(tables.map(({ store }) => store)).size <= 1;
}

/** A few of the other operations that write its tables, whose order of locks it should keep to. */
function neighboursOf(design: Design, operation: Operation): Operation[] {
  const writes = statementsOf(operation).flatMap(({ statement }) =>
    writesTo(design, tableOf(statement) ?? "").slice(0, 20),
  );
  return writes.map((write) => write.operation).filter((other) => other !== operation);
}

export const oneTransaction: Technique = ({ site }, design) => {
  const [operation] = site.fault?.operation ? [site.fault.operation] : racersOf(site);
  if (!operation || !staysInOneStore(design, operation)) return [];
  const offer = (title: string, steps: Steps | undefined): Proposal[] => {
    const tradeOff = "Its row locks are held until the commit, so keep slow work out of it.";
    return steps && steps !== operation.steps
      ? [{ title, tradeOff, edit: { operations: [{ ...operation, steps }] } }]
      : [];
  };
  const [write] = mainWrites(operation.steps);
  const failing = site.fault?.step;
  // A read that fails after the only write leaves that write alone too.
  const atOnce =
    write && isSql(failing, "select")
      ? inOneTransaction(operation.steps, [...mainWrites(operation.steps), failing])
      : writingAtOnce(operation.steps);
  const ordered =
    atOnce === operation.steps
      ? undefined
      : lockingInOrder(
          design,
          { ...operation, steps: atOnce },
          lockOrderOf(design, [...neighboursOf(design, operation), operation]),
        );
  const looped = isPeriodic(operation)
    ? undefined
    : mainWrites(operation.steps).find((each) => loopsAround(operation.steps, each).length > 0);
  const whole = looped && allOrNothing(operation.steps, looped);
  const isDivided = transactionsIn(atOnce).flat().some(isOutwardStep) || atOnce === operation.steps;
  const coversLoop = transactionsIn(atOnce).flat().some(isLoop);
  return [
    ...offer("Make the writes in one transaction", atOnce),
    ...offer(
      "Make the writes that no call divides in one transaction",
      isDivided ? writingInStretches(operation.steps) : undefined,
    ),
    ...offer("Make all passes of the loop in one transaction", coversLoop ? undefined : whole),
    ...orderingLocks(offer("Make the writes in one transaction, which locks its rows in one order", ordered)),
  ];
};
