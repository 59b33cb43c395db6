import { type StepUse, stepsOf } from "../../analysis/access/of-tables.js";
import { takesAdvisoryLock } from "../../analysis/statements.js";
import { isInTransaction, isRowCountChecked } from "../../analysis/steps.js";
import { type Design, isolationOf, named, type Operation } from "../../model/design.js";
import type { Safeguard } from "../../model/report.js";
import type { Select, Statement } from "../../model/sql.js";
import type { Step } from "../../model/steps.js";
import { conjuncts, statementsIn } from "../../sql/walk.js";

function lockTechniques(query: Select, use: StepUse): string[] {
  if (query.lock?.wait === "skip locked") return ["SKIP LOCKED claim"];
  if (!isInTransaction(use)) return [];
  if (query.lock) return ["row lock"];
  return takesAdvisoryLock(query) ? ["advisory lock"] : [];
}

function statementTechniques(statement: Statement, operation: Operation, step: Step): string[] {
  if (statement.kind === "select") return lockTechniques(statement, { operation, step });
  if (statement.kind === "insert") return statement.onConflict ? ["unique key with upsert"] : [];
  return conjuncts(statement.where).length > 1 && isRowCountChecked({ operation, step })
    ? ["guarded write, row count checked"]
    : [];
}

function techniquesOf(design: Design, operation: Operation, step: Step): string[] {
  if (step.kind === "sql")
    return statementsIn(step.statement).flatMap((statement) => statementTechniques(statement, operation, step));
  if (step.kind === "control" && step.control.kind === "lock tables") return ["table lock"];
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
