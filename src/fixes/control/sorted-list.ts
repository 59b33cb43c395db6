import { footprintOfStep, statementsOfStep, tablesWritten } from "../../analysis/access/footprint.js";
import type { Design } from "../../model/design.js";
import { fieldVariable } from "../../model/lists.js";
import type { Expr } from "../../model/sql.js";
import { allSteps, mapBlocks, type Step, type StepOf, type Steps } from "../../model/steps.js";
import { equalitiesOf, variablesIn } from "../../sql/walk.js";
import { changed } from "../editing/flow.js";
import { racersOf } from "../flaw.js";
import { offer, type Technique } from "../technique.js";

/** What says which row or entry a step locks. */
function lockNamesOf(design: Design, step: Step): readonly Expr[] {
  if ("place" in step) return step.kind === "get" ? [] : step.place.key;
  const footprint = footprintOfStep(step, design);
  return statementsOfStep(step).flatMap((statement) => {
    if (statement.kind === "insert") return statement.values.flat();
    if (statement.kind === "select" && statement.from.length === 0)
      return statement.items.flatMap((item) => (item.kind === "value" ? item.expr : []));
    const locks = tablesWritten(footprint).length + footprint.rowLocks.size > 0;
    return locks ? equalitiesOf(statement.where).map(({ value }) => value) : [];
  });
}

function sorted(design: Design, loop: StepOf<"forItems">): Step {
  const isInsert = (step: Step): number => Number(step.kind === "sql" && step.statement.kind === "insert");
  const used = allSteps(loop.body)
    .sort((a, b) => isInsert(a) - isInsert(b))
    .flatMap((step) => lockNamesOf(design, step).flatMap(variablesIn));
  const fieldOf = (name: string): string | undefined =>
    name === loop.name ? "" : loop.fields.find((field) => fieldVariable(loop.name, field) === name);
  const orderBy = used.map(fieldOf).find((field) => field !== undefined);
  return orderBy === undefined || orderBy === loop.orderBy ? loop : { ...loop, orderBy };
}

function sortingLists(design: Design, steps: Steps): Steps {
  const result = steps.map((step) =>
    mapBlocks(step.kind === "forItems" ? sorted(design, step) : step, (block) => sortingLists(design, block)),
  );
  return result.every((step, at) => step === steps[at]) ? steps : result;
}

/** A list that the caller sends decides the order of the locks, unless it is sorted. */
export const sortedList: Technique = ({ site }, design) =>
  offer(
    "Sort the list before locking its items",
    "Every request that locks several of these must sort them the same way.",
    changed(racersOf(site), ({ steps }) => sortingLists(design, steps)),
  );
