import type { Design, Operation } from "../../model/design.js";
import type { Expr, Statement } from "../../model/sql.js";
import { allSteps, type Step, type Steps, statementOf } from "../../model/steps.js";
import { subExpressions } from "../../sql/walk.js";
import { writesRows } from "../../sql/writes.js";
import { columnNamesIn } from "../statements.js";
import { isEdge } from "../steps.js";
import { footprintOf, footprintOfStep, tablesTouched } from "./footprint.js";
import { parentsOf } from "./references.js";

/** With any other step in it, a run may leave its row for a later one. */
const PLAIN_STEPS: readonly Step["kind"][] = ["sql", "forRows", "if", "let", "pass", "publish", "begin", "commit"];

/** It asks for any value of the column but those that it names. */
function rulesOut(test: Expr, column: string): boolean {
  const isNegation = test.kind === "in" ? test.negated : test.kind === "binary" && test.op === "<>";
  return Boolean(isNegation) && columnNamesIn(test).includes(column);
}

/**
 * Whether the query is done with the row: it is deleted, or gets a fixed value that the query does not ask for. A later
 * deadline counts only beside other work, since by itself it merely puts the row off.
 */
function takesOut(write: Statement, query: Statement, tables: readonly string[], block: Steps): boolean {
  if (write.kind === "select" || write.kind === "insert" || !tables.includes(write.table)) return false;
  if (write.kind === "delete") return true;
  const asked = query.kind !== "insert" && query.where ? subExpressions(query.where) : [];
  const isFinal = (column: string, value: Expr): boolean => {
    if (value.kind === "literal") {
      const isNamed = asked.some((part) => part.kind === "literal" && part.value === value.value);
      return value.value === null ? !isNamed : isNamed === asked.some((part) => rulesOut(part, column));
    }
    const isDeadline = subExpressions(value).some(({ kind }) => kind === "interval");
    return isDeadline ? block.filter(writesRows).length > 1 : value.kind === "call";
  };
  return write.set.some(
    ({ column, value }) =>
      asked.some((part) => part.kind === "column" && part.name === column) && isFinal(column, value),
  );
}

function alwaysDoes(steps: Steps, test: (statement: Statement, block: Steps) => boolean): boolean {
  return steps.some((step) =>
    step.kind === "if"
      ? [step.body, step.otherwise].every((block) => alwaysDoes(block, test))
      : step.kind === "sql" && test(step.statement, steps),
  );
}

function commitsOnce(operation: Operation): boolean {
  const steps = allSteps(operation.steps);
  const [first, last] = [steps.findIndex(writesRows), steps.findLastIndex(writesRows)];
  const opening = steps.slice(0, first).findLast(isEdge);
  return first === last || (opening?.kind === "begin" && !steps.slice(first, last).some(isEdge));
}

/**
 * A poll that finds a row and always deals with it gets its work from that query alone. These are the other tables that it
 * changes or refers to on the way, such as the wallet that it charges: a write to them gives it nothing to do.
 */
export function tablesInPassing(poll: Operation, design: Design): string[] {
  const [cue, next, ...rest] = poll.steps.filter(({ kind }) => kind !== "begin" && kind !== "commit");
  const query = cue && statementOf(cue);
  if (!cue || !query || (cue.kind === "forRows") === (next !== undefined)) return [];
  const guarded = next?.kind === "require" ? rest : [];
  const work = cue.kind === "forRows" ? cue.body : guarded;
  const found = tablesTouched(footprintOfStep(cue, design));
  if (!allSteps(work).every(({ kind }) => PLAIN_STEPS.includes(kind))) return [];
  if (!alwaysDoes(work, (write, block) => takesOut(write, query, found, block))) return [];
  // After a crash between two commits the row is still there, and the next run meets whatever was written meanwhile.
  if (!commitsOnce(poll)) return [];
  const { updates, inserts } = footprintOf(poll, design);
  return [...updates.keys(), ...[...inserts].flatMap((table) => parentsOf(table, design))].filter(
    (table) => !found.includes(table),
  );
}
