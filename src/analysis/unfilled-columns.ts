import { type Design, named, type Operation } from "../model/design.js";
import type { Column } from "../model/entity.js";
import { allSteps, type Step, statementOf } from "../model/steps.js";

/** An insert that leaves out a column which must have a value, and so always fails. */
interface UnfilledColumn {
  readonly insert: Step;
  readonly table: string;
  readonly column: string;
}

function needsValue({ notNull, serial, computed, default: fallback }: Column): boolean {
  return notNull && !serial && computed === undefined && fallback === undefined;
}

/** The first among the operation's steps up to this one. It is the usual reason why no run gets there. */
export function unfilledBefore(design: Design, operation: Operation, step: Step): UnfilledColumn | undefined {
  const steps = allSteps(operation.steps);
  return steps.slice(0, steps.indexOf(step) + 1).flatMap((insert) => {
    const statement = statementOf(insert);
    if (statement?.kind !== "insert" || statement.columns.length === 0) return [];
    const columns = named(design.entities, statement.table)?.columns ?? [];
    const column = columns.find((each) => needsValue(each) && !statement.columns.includes(each.name));
    return column ? { insert, table: statement.table, column: column.name } : [];
  })[0];
}
