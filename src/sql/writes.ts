import { type Step, statementOf } from "../model/steps.js";
import { statementsIn } from "./walk.js";

/** Whether the step inserts, updates or deletes, if only inside a `WITH`. */
export function writesRows(step: Step): boolean {
  const statement = statementOf(step);
  return statement !== undefined && statementsIn(statement).some(({ kind }) => kind !== "select");
}
