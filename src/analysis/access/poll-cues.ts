import type { Design, Operation } from "../../model/design.js";
import { allSteps, type Step, type Steps, statementOf } from "../../model/steps.js";
import { footprintOf, footprintOfStep, tablesTouched, tablesWritten } from "./footprint.js";
import { parentsOf } from "./references.js";

/** With any other step in it, a run may leave its row for a later one. */
const PLAIN_STEPS: readonly Step["kind"][] = ["sql", "forRows", "if", "let", "pass", "publish", "begin", "commit"];

function alwaysWrites(steps: Steps, tables: readonly string[], design: Design): boolean {
  return steps.some((step) =>
    step.kind === "if"
      ? [step.body, step.otherwise].every((block) => alwaysWrites(block, tables, design))
      : step.kind === "sql" && tablesWritten(footprintOfStep(step, design)).some((table) => tables.includes(table)),
  );
}

/**
 * A poll that finds a row and always deals with it gets its work from that query alone. These are the other tables that it
 * changes or refers to on the way, such as the wallet that it charges: a write to them gives it nothing to do.
 */
export function tablesInPassing(poll: Operation, design: Design): string[] {
  const [cue, next, ...rest] = poll.steps.filter(({ kind }) => kind !== "begin" && kind !== "commit");
  if (!cue || !statementOf(cue) || (cue.kind === "forRows") === (next !== undefined)) return [];
  const guarded = next?.kind === "require" ? rest : [];
  const work = cue.kind === "forRows" ? cue.body : guarded;
  const found = tablesTouched(footprintOfStep(cue, design));
  if (!allSteps(work).every(({ kind }) => PLAIN_STEPS.includes(kind)) || !alwaysWrites(work, found, design)) return [];
  const { updates, inserts } = footprintOf(poll, design);
  return [...updates.keys(), ...[...inserts].flatMap((table) => parentsOf(table, design))].filter(
    (table) => !found.includes(table),
  );
}
