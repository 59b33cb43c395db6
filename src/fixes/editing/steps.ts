/** Changes to steps, for questions' options and for fixes. */

import type { StepUse } from "../../analysis/access/of-tables.js";
import { isInTransaction } from "../../analysis/steps.js";
import { groupBy } from "../../model/collections.js";
import type { Operation } from "../../model/design.js";
import type { Span } from "../../model/source.js";
import type { Expr, Statement } from "../../model/sql.js";
import { mapBlocks, replaceSteps, type Step, type Steps } from "../../model/steps.js";
import { literal } from "../../sql/build.js";
import { equals, ROWS } from "../../sql/compose.js";
import { andAll, mapStatement } from "../../sql/walk.js";

/** The operations, each with its named steps replaced. A block's inner steps are changed before the block. */
export function editSteps(uses: readonly StepUse[], change: (step: Step, operation: Operation) => Steps): Operation[] {
  return [...groupBy(uses, ({ operation }) => operation)].map(([operation, own]) => {
    const chosen = new Set(own.map(({ step }) => step));
    const replace = (step: Step): Steps | undefined => {
      if (!chosen.has(step)) return undefined;
      return change(
        mapBlocks(step, (block) => replaceSteps(block, replace)),
        operation,
      );
    };
    return { ...operation, steps: replaceSteps(operation.steps, replace) };
  });
}

/** The step with `change` applied to its statement and to each one nested in that. */
export function withStatements(step: Step, change: (statement: Statement) => Statement): Step {
  const same = (expr: Expr): Expr => expr;
  if (step.kind === "sql") return { ...step, statement: mapStatement(step.statement, same, change) };
  return step.kind === "forRows" ? { ...step, query: mapStatement(step.query, same, change) } : step;
}

/** The step with one more condition on the rows that it updates or deletes in `table`. */
export function withCondition(step: Step, table: string, condition: (label: string) => Expr): Step {
  return withStatements(step, (statement) => {
    if (statement.kind === "select" || statement.kind === "insert" || statement.table !== table) return statement;
    return { ...statement, where: andAll([statement.where, condition(statement.alias ?? table)]) };
  });
}

export function sqlStep(statement: Statement, span: Span): Step {
  return { kind: "sql", statement, span };
}

export function requireOneRow(span: Span): Step {
  return { kind: "require", condition: equals(ROWS, literal(1)), span };
}

/** The steps that replace one, as one transaction unless it is in one already. */
export function asOneTransaction(use: StepUse, steps: Steps): Steps {
  const { span } = use.step;
  return isInTransaction(use) ? steps : [{ kind: "begin", span }, ...steps, { kind: "commit", span }];
}
