import { stepsOf } from "../../analysis/access/of-tables.js";
import { entityOf } from "../../analysis/statements.js";
import type { Design, Operation } from "../../model/design.js";
import type { Step, Steps } from "../../model/steps.js";
import { allExpressions } from "../../sql/walk.js";
import { anchorRow, lockQuery } from "../editing/conditions.js";
import { changed, isSql, replacing, type SqlStep, stepsAfter, usesRows } from "../editing/flow.js";
import { sqlStep } from "../editing/steps.js";
import { racersOf } from "../flaw.js";
import { offer, type Technique } from "../technique.js";

function locksForWriting(step: Step): step is SqlStep<"update" | "delete" | "select"> {
  return isSql(step, "update") || isSql(step, "delete") || (isSql(step, "select") && step.statement.lock !== undefined);
}

/** Whether the update comes straight after the insert, and neither needs the other's result. */
function canSwap(steps: Steps, insert: SqlStep<"insert">, update: Step): boolean {
  const [next, afterNext] = stepsAfter(steps, insert);
  if (next !== update || !isSql(update, "update") || insert.statement.returning.length || usesRows(afterNext))
    return false;
  return allExpressions(update.statement).every(
    (part) => !("query" in part) && (part.kind !== "call" || part.name === "now"),
  );
}

/** A foreign key's check takes a shared lock on the parent. Two that hold it wait for each other when they write it. */
function takingParentFirst(design: Design, operation: Operation): Steps | undefined {
  const { steps } = operation;
  const all = stepsOf(operation);
  for (const insert of all.filter((step) => isSql(step, "insert"))) {
    for (const write of all.slice(all.indexOf(insert)).filter(locksForWriting)) {
      const parent = entityOf(design, write.statement);
      const row = parent && anchorRow(design, insert.statement, parent);
      if (!row) continue;
      return canSwap(steps, insert, write)
        ? replacing(replacing(steps, write), insert, write, insert)
        : replacing(steps, insert, sqlStep(lockQuery(parent.name, row), insert.span), insert);
    }
  }
  return undefined;
}

export const parentFirst: Technique = ({ site }, design) => {
  const operations = changed(racersOf(site), (operation) => takingParentFirst(design, operation));
  const tradeOff = "Requests for one parent wait for each other from the start of the transaction.";
  return offer("Take the parent's row before inserting its child", tradeOff, operations);
};
