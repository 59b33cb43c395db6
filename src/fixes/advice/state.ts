import type { Step } from "../../model/steps.js";
import { sqlStep } from "../editing/steps.js";
import { mirrorAt, type Site } from "../flaw.js";
import { type Adviser, placeOf } from "./outline.js";

/** The query that a copy stands for. */
function sourceOf(site: Site): Step | undefined {
  const mirror = site.resource?.mirrors ?? mirrorAt(site);
  return mirror && sqlStep(mirror.query, mirror.span);
}

export const forStaleRead: Adviser = ({ site }) => ({
  title: "Read the source itself where the value decides anything",
  tradeOff: "The primary database takes these reads too.",
  lines: ["-- ask the primary database in place of:", site.check ?? site.step],
});

export const forCopy: Adviser = (flaw) => {
  const { resource, step } = flaw.site;
  const source = sourceOf(flaw.site);
  const copy = placeOf(flaw);
  if (!resource) {
    return {
      title: `Update ${copy} in the same transaction, for every row that the write affects`,
      tradeOff: "Every path that writes the source must do so, and such writes wait for each other.",
      lines: [step, `-- then bring ${copy} back to its source, for the old row as well as the new`, source],
    };
  }
  return {
    title: `Drop the entry of ${copy} on every write of its source${resource.ttl === undefined ? ", and let it expire" : ""}`,
    tradeOff: "A wrong value can still be served until it expires, so nothing may be decided by it.",
    lines: [step, `-- ${copy} must be dropped, on every instance, whenever this changes:`, source],
  };
};

export const forLoss: Adviser = (flaw) => ({
  title: `Save ${placeOf(flaw)} and load it at start-up, or say that it may be lost`,
  tradeOff: "Saving costs a write for each change. What only describes the running process needs none.",
  lines: [
    flaw.site.step,
    `-- store ${placeOf(flaw)} durably here; if a restart may reset it, give it \`ephemeral: true\``,
  ],
});

export const forReset: Adviser = (flaw) => ({
  title: `Store the value of ${placeOf(flaw)} as it is reset`,
  tradeOff: "The read, the store and the reset must be one step.",
  lines: [`-- add ${placeOf(flaw)} to a stored total, in one step with:`, flaw.site.step],
});

export const forTotal: Adviser = (flaw) => ({
  title: "Show a total of its own, which nothing resets",
  tradeOff: "It has to be filled once with what was counted before.",
  lines: [`-- add to a stored total wherever ${placeOf(flaw)} grows, and use that in:`, flaw.site.step],
});

export const forBound: Adviser = (flaw) => {
  const { resource, step } = flaw.site;
  const name = placeOf(flaw);
  const owner = resource?.boundedBy;
  if (owner !== undefined) {
    return {
      title: `Keep one entry in ${name} for each key of ${owner}, and drop the two together`,
      tradeOff: `Every way out of ${owner} must do so; one structure that holds both is safer.`,
      lines: [
        `-- write this only under a key that ${owner} has, and remove the entry wherever ${owner} loses that key:`,
        step,
      ],
    };
  }
  return {
    title: `Give ${name} a bound of its own`,
    tradeOff: "An entry that is still wanted may be gone.",
    lines: ["resources:", `  ${name}: {cap: 10000, ttl: 1h}`],
  };
};
