import { boundsOf, structuresOf } from "../../analysis/state/structures.js";
import type { Rule } from "../types.js";

export const unobservableState: Rule = {
  id: "unobservable-state",
  check: ({ design }) =>
    structuresOf(design).flatMap((resource) => {
      const { name, span, confidence, prose, metric } = resource;
      const [bound] = boundsOf(resource);
      if (resource.in !== "memory" || bound === undefined || metric !== undefined) return [];
      return {
        rule: "unobservable-state",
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
