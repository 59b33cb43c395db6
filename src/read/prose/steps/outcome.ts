import type { Action, Step } from "../../../model/steps.js";
import { bare, literal } from "../../../sql/build.js";
import { remarkOn } from "../outline.js";
import { ANY_ROW } from "../statements.js";
import type { Reading } from "./reading.js";

/**
 * Emits a step that a later branch may ask about ("if the charge fails"). Only then is it put in a `try`: a free
 * true-or-false value would let the branch for failure run after a step that worked.
 */
export function emitFallible(reading: Reading, action: Action, verb: string): Step {
  const step = reading.emit(action);
  let flag: string | undefined;
  reading.focus.question = undefined;
  reading.focus.attempted = reading.prose;
  reading.focus.worked = () => {
    const name = flag ?? reading.bind(`${verb}_ok`);
    flag = name;
    const result = (value: boolean): Step => ({
      kind: "let",
      name,
      value: literal(value),
      span: step.span,
      prose: step.prose,
    });
    const handler = { refusedOnly: action.kind === "call" || action.kind === "if", body: [result(false)] };
    reading.revise(step, [{ kind: "try", body: [{ ...step }, result(true)], handlers: [handler] }]);
    return bare(name);
  };
  return step;
}

const COUNTS_ROWS = /affected|row_?count|\b(?:0|zero|no) rows?\b|rows? (?:updated|changed|matched)|영향|影响/i;

function guardAfterWrite(reading: Reading): Step | undefined {
  const remark = remarkOn(reading.flow, COUNTS_ROWS);
  if (!remark)
    return reading.emit(reading.mayRefuse(ANY_ROW, "counts rows", "stop when a conditional write changes no row"));
  const isIgnored = /\b(?:ignor\w+|regardless|(?:not|never|n't) (?:check|look|inspect)\w*|without)\b/i.test(
    remark.text,
  );
  return isIgnored ? undefined : reading.emit({ kind: "require", condition: ANY_ROW });
}

/** The last write worked if it changed a row. A branch that asks about that takes over from the guard. */
export function countRows(reading: Reading, isConditional: boolean): void {
  const guard = isConditional ? guardAfterWrite(reading) : undefined;
  const counted = (): void => guard && reading.revise(guard, []);
  reading.focus.counted = counted;
  reading.focus.worked = () => {
    counted();
    return ANY_ROW;
  };
}
