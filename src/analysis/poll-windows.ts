import { memoised, unique } from "../model/collections.js";
import type { Operation } from "../model/design.js";
import { UNIT_MILLISECONDS } from "../model/sql.js";
import { allSteps, sqlOfStep } from "../model/steps.js";
import { allExpressions } from "../sql/walk.js";

const windowsOf = memoised(({ steps }: Operation): number[] =>
  allSteps(steps)
    .flatMap(sqlOfStep)
    .flatMap((node) => allExpressions(node))
    .flatMap((expr) =>
      expr.kind === "interval" && expr.amount.kind === "literal"
        ? Math.abs(Number(expr.amount.value)) * UNIT_MILLISECONDS[expr.unit]
        : [],
    ),
);

/** The lengths of time that some polls spell out, in milliseconds, from the shortest. */
export function pollWindows(polls: readonly Operation[]): number[] {
  return unique(polls.flatMap((poll) => windowsOf(poll)))
    .filter((length) => length > 0)
    .sort((a, b) => a - b);
}
