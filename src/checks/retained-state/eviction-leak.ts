import { hasOwnBound, structuresOf } from "../../analysis/state/structures.js";
import { arrowed } from "../../analysis/wording.js";
import type { Leak } from "../../explore/observed/probes.js";
import { advice } from "../../fixes/advice/outline.js";
import { forBound } from "../../fixes/advice/state.js";
import type { Flaw } from "../../fixes/flaw.js";
import { coupledEviction } from "../../fixes/retention/coupled-eviction.js";
import { sizeBound } from "../../fixes/retention/size-bound.js";
import { type Design, named, type Resource } from "../../model/design.js";
import type { AuditContext } from "../context.js";
import type { Guide, Rule } from "../rule.js";
import { evidenceOfRun } from "../runs/evidence.js";
import { storyOf } from "../runs/story.js";
import { watchSize } from "../runs/watched-values.js";
import { expiresBySteps } from "./missing-lifetime.js";
import { unboundedFlaw } from "./unbounded-state.js";

const guide: Guide = {
  level: "high; med where an entry is added for a key that the owner lacks",
  what: "Under churn a structure keeps entries that its `bounded_by` owner has dropped, or the chain of owners ends in no bound.",
  why: "The main cache has a cap, so memory looks bounded, while the index beside it grows for ever.",
  mend: "Remove the entry wherever its owner's entry goes, eviction included.",
  example: `
 resources:
   tiles: {in: memory, ephemeral: true, cap: 500, metric: tiles_size}
   tile_hits:
     {in: memory, ephemeral: true, bounded_by: tiles, metric: hits_size}
 operations:
   GET /tiles/:id: |
     atomic:
       set tiles[:id] = :image
       add 1 to tile_hits[:id]
+  forget the hits:
+    trigger: {evict: tiles}
+    steps: remove tile_hits[:key]`,
};

function wayText({ way, write }: Leak, owner: string): string {
  if (way === "update") return `Each update of one key of ${owner} adds another entry`;
  if (way === "unowned")
    return `For a key that ${owner} lacks or has dropped, ${write.by.program.operation.name} still adds an entry`;
  if (way === "eviction") return `When ${owner} evicts a key, its entry stays`;
  if (way === "restart") return `When a restart empties ${owner}, its entry stays`;
  return `When ${way.name} drops a key of ${owner}, its entry stays`;
}

/** The resource and its owners, as far as one that has a bound of its own, or none, or comes round again. */
function chainOf(design: Design, resource: Resource): Resource[] {
  const chain = new Set([resource]);
  for (const link of chain) {
    const owner = hasOwnBound(design, link) ? undefined : named(design.resources, link.boundedBy ?? "");
    if (owner) chain.add(owner);
  }
  return [...chain];
}

function flawOf(context: AuditContext, resource: Resource, owner: string): Flaw | undefined {
  const { design, behaviour } = context;
  const { name, span } = resource;
  const chain = chainOf(design, resource);
  const last = chain.at(-1) ?? resource;
  const isCircular = !hasOwnBound(design, last) && named(design.resources, last.boundedBy ?? "") !== undefined;
  // A ring of owners is one cause: its first member stands for it.
  if (isCircular && last.boundedBy === name && chain.some((link) => link.name < name)) return undefined;
  const leak = behaviour.leakOf(resource, [owner, ...chain.slice(2).map((link) => link.name)]);
  const churn =
    leak ??
    (isCircular || unboundedFlaw(context, last)?.severity === "high" ? behaviour.growthOf(resource) : undefined);
  if (!churn) return undefined;
  const watched = [
    ...(named(design.resources, owner) ? [watchSize(owner)] : []),
    watchSize(name, leak ? "leaked" : { keeps: "growing" }),
  ];
  return {
    subject: name,
    detail: [],
    span,
    // Callers may send only keys that the owner has, which the design does not say.
    severity: leak?.way === "unowned" ? "med" : "high",
    ...evidenceOfRun(design, churn.trail),
    message: leak
      ? `${wayText(leak, owner)} in ${name}. As keys come and go, ${name} grows without limit.`
      : `${name} loses an entry only when its owner does (${arrowed(chain.map((link) => link.name))}), and the last owner has no limit. So nothing is ever dropped.`,
    test: `Insert, update and drop many keys of ${owner}, and assert that ${name} never holds more than it does.`,
    site: {
      resource,
      operation: typeof leak?.way === "object" ? leak.way : undefined,
      step: churn.write.step,
      cause: "churn",
    },
    story: storyOf(churn.trial, churn.trail, watched),
  };
}

export const evictionLeak: Rule = {
  id: "eviction-leak",
  check: "retained-state",
  guide,
  fixes: [coupledEviction, sizeBound, advice(forBound)],
  find: (context) =>
    structuresOf(context.design).flatMap((resource) =>
      resource.boundedBy === undefined ||
      hasOwnBound(context.design, resource) ||
      expiresBySteps(context.design, resource)
        ? []
        : (flawOf(context, resource, resource.boundedBy) ?? []),
    ),
};
