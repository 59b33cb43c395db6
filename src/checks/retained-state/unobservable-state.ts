import { boundsOf, structuresOf } from "../../analysis/state/structures.js";
import { gauge } from "../../fixes/retention/gauge.js";
import type { Guide, Rule } from "../rule.js";

const guide: Guide = {
  level: "low",
  what: "A long-lived, bounded map in memory has no `metric`.",
  why: "When memory grows, nobody can tell whether this bound is the one that failed.",
  mend: "Export the map's size as a gauge.",
  example: `
 resources:
   typing:
     in: memory
     ephemeral: true
     ttl: 10s
+    metric: typing_size
 operations:
   POST /typing: set typing[:user] = true`,
};

export const unobservableState: Rule = {
  id: "unobservable-state",
  check: "retained-state",
  guide,
  fixes: [gauge],
  find: ({ design }) =>
    structuresOf(design).flatMap((resource) => {
      const { name, span, confidence, prose, metric } = resource;
      const [bound] = boundsOf(resource);
      if (resource.in !== "memory" || bound === undefined || metric !== undefined) return [];
      return {
        subject: name,
        detail: [],
        span,
        severity: "low",
        confidence,
        readings: confidence === "suspected" && prose ? [`line ${span.line} read as a map in memory: "${prose}"`] : [],
        message: `${name} has a bound (${bound}) but no gauge, so nobody can see whether the bound holds or how close it is.`,
        test: `Add entries to ${name}, then remove them, and assert that a gauge follows its size.`,
        site: { resource },
      };
    }),
};
