import { stepsOf } from "../../analysis/access/of-tables.js";
import type { Operation } from "../../model/design.js";
import { allSteps, resourceOf, type Step, type StepOf } from "../../model/steps.js";
import { bare, literal } from "../../sql/build.js";
import { equals } from "../../sql/compose.js";
import { changed, isReset, replacing } from "../editing/flow.js";
import { racersOf, type Site } from "../flaw.js";
import { holdsAmounts } from "../review/arithmetic.js";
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

/** Removes the entry only if nobody has given it a new value since the loop read it. */
function removingIfUnchanged({ resource, keyName, valueName }: StepOf<"forEntries">, reset: Step): Step {
  const { span } = reset;
  const place = { resource, key: [bare(keyName)] };
  const name = `${valueName}_now`;
  const removal: Step = reset.kind === "clear" ? { kind: "remove", place, span } : reset;
  const body: Step[] = [
    { kind: "get", name, place, span },
    { kind: "if", condition: equals(bare(name), bare(valueName)), body: [removal], otherwise: [], span },
  ];
  return { kind: "atomic", body, span };
}

function draining(site: Site, suits: (resource: string) => boolean, emptying: typeof takingAway): Operation[] {
  return changed(racersOf(site), (operation) => {
    const loop = stepsOf(operation).find((step) => step.kind === "forEntries");
    if (!loop || !suits(loop.resource)) return undefined;
    const reset = stepsOf(operation).find((step) => isReset(step) && resourceOf(step) === loop.resource);
    if (!reset) return undefined;
    const taking = emptying(loop, reset);
    return allSteps(loop.body).includes(reset)
      ? replacing(operation.steps, reset, taking)
      : replacing(replacing(operation.steps, reset), loop, { ...loop, body: [...loop.body, taking] });
  });
}

/** A job that goes through a map and then empties it wipes out what was written meanwhile. */
export const drainMap: Technique = ({ site }, design) => {
  const tradeOff = "What came meanwhile waits for the next run.";
  const counts = (resource: string): boolean => holdsAmounts(design, resource);
  return [
    ...offer("Take from each entry only what was saved", tradeOff, draining(site, counts, takingAway)),
    ...offer(
      "Remove an entry only if it is still what was read",
      tradeOff,
      draining(site, (resource) => !counts(resource), removingIfUnchanged),
    ),
  ];
};
