/** Tells where repeats of requests cannot make a write go wrong, so that none are tried. */
import type { Assignment, Expr } from "../../model/sql.js";
import { columnsNamedIn } from "../../sql/columns.js";
import { allExpressions } from "../../sql/walk.js";
import type { TrackedRow } from "./decisions.js";

export interface TrackedUpdate {
  readonly set: readonly Assignment[];
  readonly before: TrackedRow;
  readonly after: TrackedRow;
}

function addsTo({ column, value }: Assignment, { before, after }: TrackedUpdate): boolean {
  const isSum =
    value.kind === "binary" && value.op === "+" && value.left.kind === "column" && value.left.name === column;
  return isSum && Number(after[column]?.value) >= Number(before[column]?.value);
}

/** The row met the CHECK before, and the update leaves its columns alone or moves them away from a floor. */
export function keepsToCheck(check: Expr, update: TrackedUpdate): boolean {
  const assigned = update.set.filter(({ column }) => columnsNamedIn(check).includes(column));
  const isFloor =
    check.kind === "binary" &&
    [">", ">="].includes(check.op) &&
    check.left.kind === "column" &&
    check.right.kind === "literal";
  return assigned.every((assignment) => isFloor && addsTo(assignment, update));
}

/** Only a value that owes nothing to the data falls behind as the column grows. */
export function setsConstant(column: string, { set }: TrackedUpdate): boolean {
  const isGiven = ({ kind }: Expr): boolean => kind === "column" || kind === "variable";
  return set.some((each) => each.column === column && !allExpressions(each.value).some(isGiven));
}
