import { racersOf } from "../../analysis/flaw.js";
import { stepsOf } from "../../analysis/statements.js";
import { allSteps, resourceOf, type Step, type StepOf } from "../../model/steps.js";
import { bare, literal } from "../../sql/build.js";
import { equals } from "../../sql/compose.js";
import { changed, isReset, replacing } from "../editing/flow.js";
import { offer, type Technique } from "../technique.js";

/** Subtracts what the loop read, and removes the entry only if nothing came meanwhile. */
function takingAway({ resource, keyName, valueName }: StepOf<"forEntries">, { span }: Step): Step {
  const place = { resource, key: [bare(keyName)] };
  const name = "left_over";
  const body: Step[] = [
    { kind: "add", place, value: { kind: "unary", op: "-", operand: bare(valueName) }, span },
    { kind: "get", name, place, span },
    {
      kind: "if",
      condition: equals(bare(name), literal(0)),
      body: [{ kind: "remove", place, span }],
      otherwise: [],
      span,
    },
  ];
  return { kind: "atomic", body, span };
}

/** A flush that goes through a map of counts and then empties it wipes out what was added meanwhile. */
export const drainMap: Technique = ({ site }) => {
  const operations = changed(racersOf(site), (operation) => {
    const loop = stepsOf(operation).find((step) => step.kind === "forEntries");
    if (!loop) return undefined;
    const reset = stepsOf(operation).find((step) => isReset(step) && resourceOf(step) === loop.resource);
    if (!reset) return undefined;
    const taking = takingAway(loop, reset);
    return allSteps(loop.body).includes(reset)
      ? replacing(operation.steps, reset, taking)
      : replacing(replacing(operation.steps, reset), loop, { ...loop, body: [...loop.body, taking] });
  });
  const tradeOff = "What came meanwhile waits for the next run.";
  return offer("Take from each entry only what was saved", tradeOff, operations);
};
