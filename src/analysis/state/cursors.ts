/** A stored time from which a job reads on: "all that has changed since the last run". */
import { uniqueBy } from "../../model/collections.js";
import type { Design, Operation } from "../../model/design.js";
import type { Expr } from "../../model/sql.js";
import { allSteps, blocksOf, type Step, type Steps, statementOf } from "../../model/steps.js";
import { isOrdering } from "../dataflow/comparisons.js";
import { flowOf } from "../dataflow/flow.js";
import { partsOf, type Slot } from "../dataflow/slots.js";
import type { Term } from "../dataflow/terms.js";
import { tableOf } from "../statements.js";

/** A read takes only some of the rows that are newer than a cursor, and the cursor then moves past them all. */
export interface SkippingCursor {
  readonly operation: Operation;
  readonly read: Step;
  readonly table: string;
  readonly limit: Expr;
  readonly cursor: Slot;
  readonly advance: Step;
}

/** The steps that follow one whenever it has run, in its own block and those around it. */
function stepsAfter(steps: Steps, wanted: Step): Step[] {
  const at = steps.findIndex((step) => allSteps([step]).includes(wanted));
  const holder = steps[at];
  if (!holder) return [];
  return [...blocksOf(holder).flatMap((block) => stepsAfter(block, wanted)), ...steps.slice(at + 1)];
}

function skippingAt(design: Design, operation: Operation, read: Step): SkippingCursor[] {
  const query = statementOf(read);
  const [table, limit] = query?.kind === "select" ? [tableOf(query), query.limit] : [];
  // One row is asked for to learn whether there is any.
  if (!table || !limit || (limit.kind === "literal" && Number(limit.value) <= 1)) return [];
  const { tests, assignments } = flowOf(operation, design);
  const isPaged = allSteps(operation.steps).some((step) => step.kind === "while" && allSteps([step]).includes(read));
  const isCounted = ({ reads, traits }: Term): boolean => reads.includes(read) && traits.includes("rows");
  if (isPaged || tests.some(({ left, right }) => isCounted(left) || isCounted(right))) return [];
  const isOwn = (slot: Slot): boolean => partsOf(slot).owner === table;
  const cursors = tests
    .filter((test) => test.step === read && isOrdering(test))
    .flatMap(({ left, op, right }) => {
      const [later, earlier] = op.startsWith(">") ? [left, right] : [right, left];
      return later.slots.some(isOwn) ? earlier.slots.filter((slot) => !isOwn(slot)) : [];
    });
  const following = stepsAfter(operation.steps, read);
  return assignments.flatMap(({ slot, term, step }) =>
    step && cursors.includes(slot) && following.includes(step) && term.traits.includes("now") && term.slots.length === 0
      ? { operation, read, table, limit, cursor: slot, advance: step }
      : [],
  );
}

/** Of several reads that go by one cursor, the last. */
export function skippingCursorsOf(design: Design): SkippingCursor[] {
  return design.operations.flatMap((operation) =>
    uniqueBy(
      allSteps(operation.steps)
        .toReversed()
        .flatMap((step) => skippingAt(design, operation, step)),
      ({ cursor }) => cursor,
    ),
  );
}
