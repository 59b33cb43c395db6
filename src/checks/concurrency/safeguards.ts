import { stepsOf } from "../../analysis/statements.js";
import { isInTransaction, isRowCountChecked } from "../../analysis/steps.js";
import { type Design, isolationOf, named, type Operation } from "../../model/design.js";
import type { Safeguard } from "../../model/report.js";
import type { Statement } from "../../model/sql.js";
import type { Step } from "../../model/steps.js";
import { allExpressions, conjuncts, statementsIn } from "../../sql/walk.js";

function statementTechniques(statement: Statement, operation: Operation, step: Step): string[] {
  if (statement.kind === "select") {
    const isHeld = isInTransaction({ operation, step });
    if (statement.lock?.wait === "skip locked") return ["SKIP LOCKED claim"];
    const isAdvisory = allExpressions(statement).some((expr) => expr.kind === "call" && expr.name.includes("advisory"));
    return !isHeld ? [] : statement.lock ? ["row lock"] : isAdvisory ? ["advisory lock"] : [];
  }
  if (statement.kind === "insert") return statement.onConflict ? ["unique key with upsert"] : [];
  return conjuncts(statement.where).length > 1 && isRowCountChecked({ operation, step })
    ? ["guarded write, row count checked"]
    : [];
}

function techniquesOf(design: Design, operation: Operation, step: Step): string[] {
  if (step.kind === "sql")
    return statementsIn(step.statement).flatMap((statement) => statementTechniques(statement, operation, step));
  if (step.kind === "atomic") return ["atomic block"];
  if (step.kind === "begin")
    return (step.isolation ?? isolationOf(design)) === "serializable" ? ["serializable transaction"] : [];
  const isShared =
    step.kind === "lock" && (named(design.resources, step.place.resource)?.in !== "memory" || design.instances === 1);
  return isShared ? [`lock on ${step.place.resource}`] : [];
}

/** What operations without a finding of this check do about races. */
export function concurrencySafeguards(design: Design, flawed: ReadonlySet<string>): Safeguard[] {
  return design.operations
    .filter(({ name }) => !flawed.has(name))
    .flatMap((operation) =>
      stepsOf(operation)
        .flatMap((step) => techniquesOf(design, operation, step))
        .map((technique) => ({ subject: operation.name, technique })),
    );
}
