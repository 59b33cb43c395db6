import type { Flaw, Inquiry } from "../../analysis/flaw.js";
import { changesOf, operationNames } from "../../analysis/resources.js";
import { hasOwnBound, removalsOf, structuresOf } from "../../analysis/state/structures.js";
import { listed } from "../../analysis/wording.js";
import { growthOf } from "../../explore/experiments/churn.js";
import type { Resource } from "../../model/design.js";
import { evidenceOfRun, resourceReadings } from "../runs/evidence.js";
import { storyOf } from "../runs/story.js";
import { watchSize } from "../runs/watched.js";
import type { AuditContext, Rule } from "../types.js";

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
