import { footprintOfStatement, statementsOfStep, tablesTouched } from "../../analysis/access/footprint.js";
import { memoised } from "../../model/collections.js";
import { type Design, named, type Operation } from "../../model/design.js";
import { ENGINES, enginesOf } from "../../model/engines/index.js";
import type { Expr, Statement } from "../../model/sql.js";
import { allSteps, expressionsOfStep } from "../../model/steps.js";
import { allExpressions, statementsIn } from "../../sql/walk.js";

const RANKING = new Set(["<", "<=", ">", ">=", "min", "max", "least", "greatest"]);

function rankedIn(expr: Expr): readonly Expr[] {
  if (expr.kind === "binary") return RANKING.has(expr.op) ? [expr.left, expr.right] : [];
  if (expr.kind === "call") return RANKING.has(expr.name) ? expr.args : [];
  return expr.kind === "between" ? [expr.operand] : [];
}

function ranksText(statement: Statement, design: Design): boolean {
  const sorted = statementsIn(statement).flatMap((part) => ("orderBy" in part ? part.orderBy : []));
  const entities = tablesTouched(footprintOfStatement(statement, design)).map((table) => named(design.entities, table));
  const mayHoldToken = (name: string): boolean => {
    const columns = entities.flatMap((entity) => named(entity?.columns ?? [], name) ?? []);
    return (
      columns.length === 0 || columns.some(({ kind }) => kind !== "integer" && kind !== "decimal" && kind !== "time")
    );
  };
  return [...sorted.map(({ expr }) => expr), ...allExpressions(statement).flatMap(rankedIn)]
    .flatMap(allExpressions)
    .some((expr) => expr.kind === "column" && mayHoldToken(expr.name));
}

function ranksMessageId(expr: Expr): boolean {
  return rankedIn(expr).some((side) => side.kind === "variable" && side.name === "message_id");
}

/** Whether it can matter to an operation which of two uuids or message ids is the greater. */
export const ordersTokens = memoised((design: Design) =>
  memoised(({ steps }: Operation): boolean => {
    const all = allSteps(steps);
    return (
      enginesOf(design).some((engine) => ENGINES[engine].locksGaps) ||
      all.flatMap(statementsOfStep).some((statement) => ranksText(statement, design)) ||
      all.flatMap(expressionsOfStep).flatMap(allExpressions).some(ranksMessageId)
    );
  }),
);
