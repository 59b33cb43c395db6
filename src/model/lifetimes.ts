import { groupBy, memoised } from "./collections.js";
import { type Design, type Entry, named } from "./design.js";
import { allSteps, resourceOf, type Step } from "./steps.js";

/** The milliseconds for which a step lets an entry live, if it says. */
export function lifetimeGivenBy(step: Step): number | undefined {
  return "lifetime" in step ? step.lifetime : undefined;
}

const giversIn = memoised((operations: Design["operations"]) =>
  groupBy(
    operations.flatMap(({ steps }) => allSteps(steps)).filter((step) => lifetimeGivenBy(step) !== undefined),
    resourceOf,
  ),
);

/** The steps that give entries of a resource a lifetime of their own. */
export function lifetimeSteps({ operations }: Pick<Design, "operations">, resource: string): readonly Step[] {
  return giversIn(operations).get(resource) ?? [];
}

/** For an entry that is made up, in place of one that the steps would have written. */
export function givenLifetimeOf(design: Pick<Design, "operations">, resource: string): Pick<Entry, "lifetime"> {
  const given = lifetimeSteps(design, resource).flatMap((step) => lifetimeGivenBy(step) ?? []);
  return given.length > 0 ? { lifetime: Math.max(...given) } : {};
}

/** The longest that an entry is meant to live: by the resource's `ttl`, or by what the steps give it. */
export function ttlOf(design: Pick<Design, "operations" | "resources">, resource: string): number | undefined {
  return named(design.resources, resource)?.ttl ?? givenLifetimeOf(design, resource).lifetime;
}
