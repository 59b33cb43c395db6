import { changesOf } from "../../analysis/access/of-resources.js";
import { operationNames } from "../../analysis/resources.js";
import { hasOwnBound, removalsOf, structuresOf } from "../../analysis/state/structures.js";
import { listed } from "../../analysis/wording.js";
import { advice } from "../../fixes/advice/outline.js";
import { forBound } from "../../fixes/advice/state.js";
import type { Flaw, Inquiry } from "../../fixes/flaw.js";
import { redisLifetime } from "../../fixes/redis/lifetime.js";
import { oneScript } from "../../fixes/redis/one-script.js";
import { ownLifetime } from "../../fixes/retention/own-lifetime.js";
import { sizeBound } from "../../fixes/retention/size-bound.js";
import type { Resource } from "../../model/design.js";
import type { AuditContext } from "../context.js";
import type { Guide, Rule } from "../rule.js";
import { evidenceOfRun, resourceReadings } from "../runs/evidence.js";
import { faultIn } from "../runs/interruptions.js";
import { faultText } from "../runs/phrases.js";
import { storyOf } from "../runs/story.js";
import { watchSize } from "../runs/watched-values.js";
import { askWhetherRecords, hasKeyPerRow, mayBeRecords } from "./kept-records.js";
import { expiresBySteps, missingLifetime } from "./missing-lifetime.js";

const guide: Guide = {
  level: "high; med where only a request removes keys, or where undeclared keys of Redis may be records",
  what: "A map in memory or in a cache gains keys, and has no bound.",
  why: "It grows with every new key until the process is killed, weeks after the release.",
  mend: "Give it a `cap` or a `ttl`, or tie its keys to something that has one.",
  example: `
 resources:
   last_search:
     in: memory
     ephemeral: true
+    cap: 10000
+    metric: last_search_size
 operations:
   GET /search: set last_search[:visitor] = :text`,
};

function askWhetherAlwaysRemoved({ name, span }: Resource, removers: string): Inquiry {
  return {
    key: ["always-removed", name],
    text: `Does ${removers} come for every entry of ${name}?`,
    why: "Nothing else removes one, so any that it misses stays for good.",
    span,
    options: [
      { key: "A", label: "No: some entries are never removed" },
      { key: "B", label: "Yes: always", dismisses: true },
    ],
    recommended: "A",
  };
}

function leftByFailure({ design, behaviour }: AuditContext, resource: Resource): Flaw | undefined {
  const growth = behaviour.growthOnFailureOf(resource);
  const fault = growth && faultIn(growth);
  if (!fault) return undefined;
  const { name, span } = resource;
  const { operation } = growth.write.by.program;
  return {
    subject: name,
    detail: [],
    span,
    severity: "med",
    ...evidenceOfRun(design, growth.trail),
    message: `If ${faultText(fault)}, ${operation.name} never removes its entry from ${name}, and no cap, ttl or owner does. It grows with every such failure.`,
    test: `Make ${operation.name} fail after it adds its entry, and assert that ${name} is as large as before.`,
    site: { resource, operation, step: growth.write.step, cause: "churn" },
    story: storyOf(growth.trial, growth.trail, [watchSize(name, { keeps: "growing" })], { names: [name] }),
    question: askWhetherAlwaysRemoved(resource, operation.name),
  };
}

export function unboundedFlaw(context: AuditContext, resource: Resource): Flaw | undefined {
  const { design, behaviour } = context;
  const { name, mirrors, describedAsMap } = resource;
  if (expiresBySteps(design, resource)) return missingLifetime(context, resource);
  if (hasOwnBound(design, resource) || resource.boundedBy !== undefined) return undefined;
  const growth = behaviour.growthOf(resource);
  const isFilledUnseen =
    describedAsMap && !changesOf(design, name).some(({ step }) => step.kind === "set" || step.kind === "add");
  if (!growth && !isFilledUnseen) return leftByFailure(context, resource);
  if (growth && hasKeyPerRow(context, resource, growth)) return undefined;
  // Dropping a copy when its source changes does nothing for those that never change.
  const removers = mirrors ? "" : listed(operationNames(removalsOf(design, resource)));
  const filler = growth?.write.by.program.operation;
  const grows = filler
    ? `${filler.name} adds an entry to ${name} for every new key`
    : `${name} gains an entry for every new key`;
  const limit = removers ? `only ${removers} removes one, which may never come` : "no cap, ttl or owner limits them";
  const doubt = mayBeRecords(context, resource) ? askWhetherRecords(context, resource) : undefined;
  const question = removers ? askWhetherAlwaysRemoved(resource, removers) : doubt;
  return {
    subject: name,
    detail: [],
    span: resource.span,
    severity: question ? "med" : "high",
    ...(growth
      ? evidenceOfRun(design, growth.trail)
      : { confidence: resource.confidence, readings: resourceReadings(resource) }),
    message: `${grows}, and ${limit}. It grows until ${resource.in === "memory" ? "the process runs out of memory" : "the cache is full"}.`,
    test: `Insert many more keys than expected, and assert that the size of ${name} levels off.`,
    site: { resource, operation: filler, step: growth?.write.step, cause: "churn" },
    story: growth && storyOf(growth.trial, growth.trail, [watchSize(name, { keeps: "growing" })], { names: [name] }),
    question,
  };
}

export const unboundedState: Rule = {
  id: "unbounded-state",
  check: "retained-state",
  guide,
  fixes: [redisLifetime, oneScript, ownLifetime, sizeBound, advice(forBound)],
  // The fields of one hash in Redis are one flaw.
  find: (context) =>
    structuresOf(context.design).flatMap((resource) => {
      const flaw = unboundedFlaw(context, resource);
      return flaw ? { ...flaw, subject: resource.redis?.name ?? flaw.subject } : [];
    }),
};
