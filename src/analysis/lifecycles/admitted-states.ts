/** A request that checks a status and then moves it has been misled only by a state that its check would not let through. */
import type { Expr, Value } from "../../model/sql.js";
import { type Step, statementOf } from "../../model/steps.js";
import { conjuncts, variablesIn } from "../../sql/walk.js";
import { type StepUse, stepsOf } from "../access/of-tables.js";
import { boundColumns, columnNamesIn, variablesOfStep } from "../statements.js";
import { statesRequiredBy } from "./uses.js";

/** Whether the steps would have come to this move in just the same way, had `read` found the field in `state`. */
export function admitsState({ operation, step: move }: StepUse, read: Step, field: string, state: Value): boolean {
  const [query, update] = [statementOf(read), statementOf(move)];
  if (query?.kind !== "select" || update?.kind !== "update") return false;
  const holders = [...boundColumns(read)].flatMap(([name, column]) => (column.name === field ? name : []));
  const usesIt = (expr: Expr): boolean => variablesIn(expr).some((name) => holders.includes(name));
  const users = stepsOf(operation).filter(
    (step) => step !== move && variablesOfStep(step).some((name) => holders.includes(name)),
  );
  if (users.some(({ kind }) => kind !== "require") || update.set.some(({ value }) => usesIt(value))) return false;
  const checks = [
    ...conjuncts(query.where).filter((part) => columnNamesIn(part).includes(field)),
    ...users.flatMap((step) => (step.kind === "require" ? conjuncts(step.condition).filter(usesIt) : [])),
  ];
  const listsIt = (check: Expr): boolean =>
    [field, ...holders].some((name) => statesRequiredBy(check, name)?.some((each) => each === state));
  return checks.length > 0 && checks.every(listsIt);
}
