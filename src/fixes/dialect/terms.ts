import type { Design } from "../../model/design.js";
import type { Edit } from "../../model/edit.js";
import { applyEdit } from "../../model/edit.js";
import type { Dialect } from "../../model/sql.js";
import { replaceSteps, type Step, type Steps } from "../../model/steps.js";
import { engineOfStep } from "../../sql/stores.js";
import { changesIn, originalOf } from "../review/change.js";
import type { Technique } from "../technique.js";

/** How fixes are made on one engine. What it refuses is dropped in any case. */
export interface Terms {
  /** Its own techniques, each of which stands in for one that a rule names. */
  readonly instead: ReadonlyMap<Technique, Technique>;
  /** The edit as the engine would carry it out. Undefined where it cannot. */
  adapt(design: Design, edit: Edit): Edit | undefined;
}

export const NONE: Technique = () => [];

/** The edit with a change to each step that it sends to the engine. `original` is that step as the author wrote it. */
export function adaptSteps(
  design: Design,
  edit: Edit,
  engine: Dialect,
  adapt: (step: Step, original: Step | undefined, steps: Steps) => Step,
): Edit {
  const edited = applyEdit(design, edit);
  const operations = changesIn(design, edit).map((change) => {
    const { steps } = change.operation;
    const replace = (step: Step): Steps | undefined => {
      const isSent = step.kind === "sql" || step.kind === "forRows" || step.kind === "begin";
      if (!isSent || engineOfStep(edited, steps, step) !== engine) return undefined;
      const adapted = adapt(step, originalOf(change, step), steps);
      if (adapted === step) return undefined;
      return [adapted.kind === "forRows" ? { ...adapted, body: replaceSteps(adapted.body, replace) } : adapted];
    };
    return { ...change.operation, steps: replaceSteps(steps, replace) };
  });
  return edit.operations ? { ...edit, operations } : edit;
}

/** An engine with one kind of transaction has no level to name. */
export function withoutLevel(step: Step, original: Step | undefined): Step {
  return step.kind === "begin" && step.isolation && step !== original ? { kind: "begin", span: step.span } : step;
}
