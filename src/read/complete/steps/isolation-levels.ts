import type { Dialect, Isolation } from "../../../model/sql.js";
import { allSteps, blocksOf, replaceSteps, type Step, type Steps, statementOf } from "../../../model/steps.js";
import type { Remarks } from "../remarks.js";

function levelSetBy(step: Step | undefined): { readonly level: Isolation; readonly session: boolean } | undefined {
  return step?.kind === "control" && step.control.kind === "isolation" ? step.control : undefined;
}

function speaksToDatabase(step: Step): boolean {
  return statementOf(step) !== undefined || step.kind === "begin" || step.kind === "commit" || step.kind === "rollback";
}

/** The BEGIN with the level. Where the two stand together they become one step, so that an edit replaces both. */
function joined(begin: Step, setting: Step, isolation: Isolation, areNeighbours: boolean): Step {
  const [first, last] = begin.span.start < setting.span.start ? [begin, setting] : [setting, begin];
  return { kind: "begin", isolation, span: areNeighbours ? { ...first.span, end: last.span.end } : begin.span };
}

/**
 * Gives each BEGIN the level that SET TRANSACTION gives it: in PostgreSQL before its first statement, in MySQL just
 * before the BEGIN. One that stands elsewhere stays a step, for the server ignores or refuses it.
 */
export function withLevels(steps: Steps, database: Dialect, remarks: Remarks): Steps {
  const order = allSteps(steps);
  if (!order.some(levelSetBy)) return steps;
  const replaced = new Map<Step, Steps>();
  for (const [at, step] of order.entries()) {
    const { level, session } = levelSetBy(step) ?? {};
    if (!level) continue;
    const [earlier, later] = [order.slice(0, at), order.slice(at + 1)];
    const nearest = database === "mysql" ? later.find(speaksToDatabase) : earlier.findLast(speaksToDatabase);
    const begins = (session ? later : [nearest]).filter((each): each is Step => each?.kind === "begin");
    const isInside = earlier.findLast((each) => speaksToDatabase(each) && !statementOf(each))?.kind === "begin";
    if (begins.length === 0 && !isInside && database === "postgres" && !session) {
      const text = "Outside a transaction PostgreSQL ignores SET TRANSACTION. Put it after BEGIN.";
      remarks.warnings.push({ span: step.span, text });
    }
    if (begins.length > 0 && !session) replaced.set(step, []);
    for (const begin of begins.filter((each) => !session || !("isolation" in each))) {
      const areNeighbours = !session && Math.abs(order.indexOf(begin) - at) === 1 && isSameBlock(steps, begin, step);
      replaced.set(begin, [joined(begin, step, level, areNeighbours)]);
    }
  }
  return replaceSteps(steps, (step) => replaced.get(step));
}

function isSameBlock(steps: Steps, a: Step, b: Step): boolean {
  return [steps, ...allSteps(steps).flatMap(blocksOf)].some((block) => block.includes(a) && block.includes(b));
}
