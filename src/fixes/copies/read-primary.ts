import { replaceSteps, type Step, type Steps } from "../../model/steps.js";
import { outputName } from "../../sql/output-names.js";
import { mapStatement } from "../../sql/walk.js";
import { changed, replacing } from "../editing/flow.js";
import { sqlStep } from "../editing/steps.js";
import { racersOf } from "../flaw.js";
import { offer, type Technique } from "../technique.js";

export function fromPrimary(steps: Steps): Steps {
  return replaceSteps(steps, (step): Step[] | undefined => {
    if (!("replica" in step) || !step.replica) return undefined;
    return [
      step.kind === "forRows" ? { ...step, replica: false, body: fromPrimary(step.body) } : { ...step, replica: false },
    ];
  });
}

export const readPrimary: Technique = ({ site }) => {
  const operations = changed(racersOf(site), ({ steps }) => fromPrimary(steps));
  return offer("Read from the primary", "The primary takes these reads too.", operations);
};

/** A cached copy is good enough to show, and not to act on. */
export const readSource: Technique = ({ site: { operation, check, resource } }) => {
  const query = resource?.mirrors?.query;
  const [item] = query?.items ?? [];
  if (!operation || check?.kind !== "get" || !query || item?.kind !== "value") return [];
  const [key] = check.place.key;
  const keyed = mapStatement(query, (expr) => (key && expr.kind === "variable" && expr.name === "key" ? key : expr));
  const read = sqlStep(
    { ...keyed, items: [{ ...item, alias: outputName(item.expr) === check.name ? undefined : check.name }] },
    check.span,
  );
  return [
    {
      title: `Read the database, not ${check.place.resource}, where the value is acted on`,
      tradeOff: "The database takes these reads too.",
      edit: { operations: [{ ...operation, steps: replacing(operation.steps, check, read) }] },
    },
  ];
};
