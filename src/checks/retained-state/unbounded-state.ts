import { growthOf } from "../../explore/experiments/churn.js";
import type { Design, Resource } from "../../model/design.js";
import { changesOf, operationNames } from "../resources.js";
import { evidenceOfRun, resourceReadings } from "../runs/evidence.js";
import { storyOf } from "../runs/story.js";
import { watchSize } from "../runs/watched.js";
import type { StepUse } from "../statements.js";
import type { AuditContext, Flaw, Inquiry, Rule } from "../types.js";
import { listed } from "../wording.js";
import { structuresOf } from "./structures.js";

function removalsOf(design: Design, { name }: Resource): StepUse[] {
  return changesOf(design, name).filter(
    ({ step, operation: { trigger } }) =>
      (step.kind === "remove" || step.kind === "clear") && trigger.kind !== "shutdown" && trigger.kind !== "startup",
  );
}

/** Reference counts bound it only where some step removes an entry. */
export function hasOwnBound(design: Design, resource: Resource): boolean {
  return (
    (resource.ttl ?? resource.cap) !== undefined ||
    (resource.refcounted === true && removalsOf(design, resource).length > 0)
  );
}

function askWhetherAlwaysRemoved({ name, span }: Resource, removers: string): Inquiry {
  return {
    key: ["always-removed", name],
    text: `Only ${removers} removes entries from ${name}. Does that come for every entry?`,
    span,
    options: [
      { key: "A", label: "No: some entries are never removed" },
      { key: "B", label: "Yes: always", dismisses: true },
    ],
    recommended: "A",
  };
}

export function unboundedFlaw({ design, behaviour }: AuditContext, resource: Resource): Flaw | undefined {
  const { name, mirrors, describedAsMap } = resource;
  if (hasOwnBound(design, resource) || resource.boundedBy !== undefined) return undefined;
  const growth = growthOf(behaviour, resource);
  const isFilledUnseen =
    describedAsMap && !changesOf(design, name).some(({ step }) => step.kind === "set" || step.kind === "add");
  if (!growth && !isFilledUnseen) return undefined;
  // Dropping a copy when its source changes does nothing for those that never change.
  const removers = mirrors ? "" : listed(operationNames(removalsOf(design, resource)));
  const filler = growth?.write.by.program.operation;
  const grows = filler
    ? `${filler.name} adds an entry to ${name} for every new key`
    : `${name} gains an entry for every new key`;
  const limit = removers ? `only ${removers} removes one, which may never come` : "no cap, ttl or owner limits them";
  return {
    rule: "unbounded-state",
    subject: name,
    detail: [],
    span: resource.span,
    severity: removers ? "med" : "high",
    ...(growth
      ? evidenceOfRun(design, growth.trail)
      : { confidence: resource.confidence, readings: resourceReadings(resource) }),
    message: `${grows}, and ${limit}. It grows until ${resource.in === "memory" ? "the process runs out of memory" : "the cache is full"}.`,
    test: `Insert many more keys than expected, and assert that the size of ${name} levels off.`,
    site: { resource, operation: filler, step: growth?.write.step, cause: "churn" },
    story: growth && storyOf(growth.trial, growth.trail, [watchSize(name, "and growing")]),
    question: removers ? askWhetherAlwaysRemoved(resource, removers) : undefined,
  };
}

export const unboundedState: Rule = {
  id: "unbounded-state",
  check: (context) => structuresOf(context.design).flatMap((resource) => unboundedFlaw(context, resource) ?? []),
};
