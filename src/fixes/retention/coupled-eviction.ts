import { stepsOn } from "../../analysis/access/of-resources.js";
import { stepsOf, writesTo } from "../../analysis/access/of-tables.js";
import { pinsOf } from "../../analysis/statements.js";
import { type Design, named, type Operation, type Resource } from "../../model/design.js";
import { ttlOf } from "../../model/lifetimes.js";
import { resourceOf, type Step, type Steps } from "../../model/steps.js";
import { variable } from "../../sql/build.js";
import { newOperation } from "../editing/declarations.js";
import { contains, isSql } from "../editing/flow.js";
import { editSteps } from "../editing/steps.js";
import { offer, type Technique } from "../technique.js";

function drops(step: Step, resource: string): boolean {
  return (step.kind === "remove" || step.kind === "clear") && resourceOf(step) === resource;
}

/** The step, and with it the same for the follower. */
function withFollower(operation: Operation, step: Step, follower: string): Steps {
  const { span } = step;
  if (isSql(step, "delete"))
    return [
      step,
      { kind: "remove", place: { resource: follower, key: [...pinsOf(step.statement).values()].slice(0, 1) }, span },
    ];
  const twin: Step =
    step.kind === "remove"
      ? { ...step, place: { ...step.place, resource: follower } }
      : { kind: "clear", resource: follower, span };
  const isAtomic = stepsOf(operation).some((outer) => outer.kind === "atomic" && contains(outer, step));
  return isAtomic ? [step, twin] : [{ kind: "atomic", body: [step, twin], span }];
}

function onEviction(design: Design, owner: Resource, follower: Resource): Operation[] {
  const { span } = follower;
  const drop: Step = { kind: "remove", place: { resource: follower.name, key: [variable("key")] }, span };
  const hook = design.operations.find(({ trigger }) => trigger.kind === "evict" && trigger.resource === owner.name);
  if (hook)
    return stepsOf(hook).some((step) => drops(step, follower.name)) ? [] : [{ ...hook, steps: [...hook.steps, drop] }];
  const trigger = { kind: "evict", resource: owner.name } as const;
  const evicts = owner.cap !== undefined || ttlOf(design, owner.name) !== undefined;
  return evicts
    ? [newOperation(design, `tidy up after ${owner.name}`, trigger, [drop], { span, service: follower.owner })]
    : [];
}

export const coupledEviction: Technique = ({ site: { resource } }, design) => {
  if (resource?.boundedBy === undefined) return [];
  const { name, boundedBy } = resource;
  const owner = named(design.resources, boundedBy);
  const removals = owner
    ? stepsOn(design, boundedBy).filter(({ step }) => drops(step, boundedBy))
    : writesTo(design, boundedBy).filter(({ step }) => isSql(step, "delete"));
  const forgetful = removals.filter(({ operation }) => !stepsOf(operation).some((step) => drops(step, name)));
  const operations = [
    ...editSteps(forgetful, (step, operation) => withFollower(operation, step, name)),
    ...(owner ? onEviction(design, owner, resource) : []),
  ];
  const tradeOff = `Every new way out of ${boundedBy} must do the same; one structure that holds both is safer.`;
  return offer(`Drop from ${name} whatever ${boundedBy} drops`, tradeOff, operations);
};
