import { hasColumns, pinsOf } from "../../analysis/statements.js";
import type { Design, Operation } from "../../model/design.js";
import type { Expr } from "../../model/sql.js";
import { literal } from "../../sql/build.js";
import { andAll, mapExpr } from "../../sql/walk.js";
import { substituted } from "../editing/conditions.js";
import { dependenceOf, withoutRead } from "../editing/dependence.js";
import * as flow from "../editing/flow.js";
import { changedARow, guardedUpsert, isUpsert, ofStoredRow, type UpsertStep, withConflict } from "../editing/upsert.js";
import { suspectsOf } from "../flaw.js";
import type { Proposal, Technique } from "../technique.js";

/** What an expression over the stored row comes to when there is no such row. Undefined where it does not say. */
function withNoRow(value: Expr): Expr | undefined {
  const result = mapExpr(value, (part) => {
    if (part.kind === "call" && part.name === "coalesce") return part.args.find((arg) => !hasColumns(arg)) ?? part;
    if (part.kind !== "binary" || part.op !== "+") return part;
    const isZero = (side: Expr): boolean => JSON.stringify(side) === JSON.stringify(literal(0));
    if (isZero(part.left)) return part.right;
    return isZero(part.right) ? part.left : part;
  });
  return hasColumns(result) ? undefined : result;
}

function proposalsFor(design: Design, operation: Operation, upsert: UpsertStep): Proposal[] {
  const dependence = dependenceOf(design, operation.steps, upsert);
  if (!dependence) return [];
  const { statement } = upsert;
  const restated = (value: Expr): Expr => substituted(value, dependence.values);
  const proposed = pinsOf(statement);
  const spelledOut = (part: Expr): Expr => {
    const value = part.kind === "column" && part.table === "excluded" ? proposed.get(part.name) : undefined;
    return value && hasColumns(restated(value)) ? value : part;
  };
  const set = statement.onConflict.set.map((each) => ({
    ...each,
    value: ofStoredRow(restated(mapExpr(each.value, spelledOut)), statement, design.database),
  }));
  const guard = andAll(dependence.guards);
  if (!guard && JSON.stringify(set) === JSON.stringify(statement.onConflict.set)) return [];
  const values = statement.values.map((row) => row.map((value) => withNoRow(restated(value)) ?? value));
  const computed = withConflict({ ...upsert, statement: { ...statement, values } }, { set });
  const atomic = guard ? guardedUpsert(computed, guard, design.database) : computed;
  const kept = flow.replacing(operation.steps, upsert, atomic);
  // A guard on the stored row says nothing of the first insert, so the check before it has to stay.
  const steps = guard
    ? flow.checkingRows(kept, atomic, changedARow(design.database))
    : (withoutRead(design, kept, atomic, dependence) ?? kept);
  return [
    {
      title: guard
        ? "Check and write in the upsert itself"
        : "Let the upsert compute the new value from the stored row",
      tradeOff: guard ? flow.TURNED_AWAY : "The new value must be one that SQL can work out.",
      edit: { operations: [{ ...operation, steps }] },
    },
  ];
}

export const atomicUpsert: Technique = ({ site }, design) => {
  const { operation } = site;
  const upserts = suspectsOf(site).filter(isUpsert);
  return operation ? upserts.flatMap((upsert) => proposalsFor(design, operation, upsert)).slice(0, 1) : [];
};
