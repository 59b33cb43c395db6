import { holdsIn } from "../../analysis/roles/holds.js";
import type { Resource } from "../../model/design.js";
import { allSteps, replaceSteps, type Step, type StepOf, type Steps } from "../../model/steps.js";
import { bare, UUID, variable } from "../../sql/build.js";
import { equals } from "../../sql/compose.js";
import { freshName, snakeCase, storedResource } from "../editing/declarations.js";
import { replacing } from "../editing/flow.js";
import type { Technique } from "../technique.js";
import { unusedName } from "./compare-and-delete.js";

/** The token is stored in one step with the hold, and only where the hold was taken. */
function taking(steps: Steps, take: StepOf<"set">, resource: string, token: string): Steps | undefined {
  const { span, place, lifetime } = take;
  const all = allSteps(steps);
  const test = all[all.indexOf(take) + 1];
  const store: Step = {
    kind: "set",
    place: { ...place, resource },
    value: bare(token),
    ifAbsent: false,
    lifetime,
    span,
  };
  const guarded: Step | undefined =
    test?.kind === "require"
      ? { kind: "if", condition: test.condition, body: [store], otherwise: [], span }
      : undefined;
  const noting = take.ifAbsent ? guarded : store;
  const isInScript = all.some((step) => step.kind === "atomic" && allSteps(step.body).includes(take));
  if (!noting) return undefined;
  const both: Steps = isInScript ? [take, noting] : [{ kind: "atomic", body: [take, noting], span }];
  return [{ kind: "let", name: token, value: UUID, span }, ...replacing(steps, take, ...both)];
}

function releasing(steps: Steps, release: StepOf<"remove">, resource: string, token: string): Steps {
  const { span } = release;
  const [place, name] = [{ ...release.place, resource }, `latest_${token}`];
  const removals: Steps = [release, { kind: "remove", place, span }];
  const body: Steps = [
    { kind: "get", name, place, span },
    { kind: "if", condition: equals(bare(name), variable(token)), body: removals, otherwise: [], span },
  ];
  return replacing(steps, release, { kind: "atomic", body, span });
}

/** The holder's name does not tell its hold from its own next one. A token beside the hold does. */
export const tokenForTimer: Technique = ({ site: { operation, step } }, design) => {
  if (operation?.trigger.kind !== "queue" || step?.kind !== "remove") return [];
  const { queue } = operation.trigger;
  const hold = holdsIn(design).find(({ resource }) => resource.name === step.place.resource);
  const [first, second] = hold?.takings ?? [];
  if (!hold || second || first?.step.kind !== "set") return [];
  const name = freshName(`${snakeCase(hold.resource.name)}_token`, design.resources);
  const token = unusedName("token", operation, first.operation);
  const taken = taking(first.operation.steps, first.step, name, token);
  if (!taken) return [];
  const steps = replaceSteps(taken, (each) =>
    each.kind === "publish" && each.queue === queue
      ? [{ ...each, fields: [...each.fields, { name: token, value: bare(token) }] }]
      : undefined,
  );
  const { in: place, ttl, ephemeral, span } = hold.resource;
  const resource: Resource = { ...storedResource(name, null, span), in: place, ttl, ephemeral, roles: ["claim"] };
  const operations = [
    { ...first.operation, steps },
    { ...operation, steps: releasing(operation.steps, step, name, token) },
  ];
  return [
    {
      title: `Give each ${hold.resource.name} a token, and let its timer free only that one`,
      tradeOff: "One more entry for each hold. The message carries the token.",
      edit: { resources: [resource], operations },
    },
  ];
};
