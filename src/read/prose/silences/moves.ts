import { unique } from "../../../model/collections.js";
import type { Update } from "../../../model/sql.js";
import { allSteps, replaceSteps, type Step, type Steps, statementOf } from "../../../model/steps.js";
import { bare, column } from "../../../sql/build.js";
import { allExpressions, andAll } from "../../../sql/walk.js";
import { wordsOf } from "../../names.js";
import { remarkOn } from "../outline.js";
import { ANY_ROW, isOneOf } from "../statements.js";
import type { Reading } from "../steps/reading.js";

export const UNCONDITIONAL =
  /,?\s*\(?\b(?:whatever|regardless|unconditionally|no matter|without (?:check|look)ing)\b.*/i;

/** The states from which the lifecycle allows a move that nothing before it has tested the state for. */
function untestedSources(reading: Reading, update: Update, earlier: Steps): string[] {
  const table = reading.table(update.table);
  const target = update.set.find((item) => item.column === table?.stateField)?.value;
  if (!table || target?.kind !== "literal") return [];
  const isKnown = [update, ...earlier.flatMap((step) => statementOf(step) ?? [])].some((statement) => {
    const name = statement.kind === "select" ? statement.from[0]?.from : statement.table;
    const tests = allExpressions(statement).some((expr) => expr.kind === "column" && expr.name === table.stateField);
    return name === table.name && (statement.kind === "insert" || tests);
  });
  const transitions = isKnown ? [] : (table.entity.lifecycles[0]?.transitions ?? []);
  return unique(transitions.filter(({ to }) => to === target.value).map(({ from }) => from));
}

/** A lifecycle says where a move may start. Whether a flow that does not test the state keeps to it is a question. */
export function withGuardedMoves(reading: Reading, steps: Steps): Steps {
  const { flow } = reading;
  if (remarkOn(flow, UNCONDITIONAL)) return steps;
  const all = allSteps(steps);
  return replaceSteps(steps, (step): Steps | undefined => {
    if (step.kind !== "sql" || step.statement.kind !== "update" || reading.literals.has(step.span)) return undefined;
    const { statement, span } = step;
    const sources = untestedSources(reading, statement, all.slice(0, all.indexOf(step)));
    const table = reading.table(statement.table);
    if (!table || sources.length === 0) return undefined;
    const name = wordsOf(`moves of ${table.name} are guarded`).join("_");
    const moves = `the steps that change ${table.name}.${table.stateField}`;
    const ifYes = `Each of ${moves} is refused unless the lifecycle allows that move.`;
    const ifNo = `None of ${moves} tests the old value unless it says so.`;
    const ask = `Are ${moves} refused when the lifecycle has no such move? Their text has no test of it.`;
    if (!reading.silences.has(name)) reading.silences.set(name, { name, span, ask, ifYes, ifNo });
    const where = andAll([statement.where, isOneOf(column(table.stateField), sources)]);
    const body: Step[] = [
      { ...step, statement: { ...statement, where }, prose: undefined },
      { kind: "require", condition: ANY_ROW, span },
    ];
    return [{ kind: "if", condition: bare(name), body, otherwise: [step], span }];
  });
}
