import { isPeriodic } from "../../analysis/resources.js";
import type { Site } from "../flaw.js";
import type { Technique } from "../technique.js";

/** A job whose work is simply done once by each instance: no read of it went stale. */
export function runsOnEveryInstance({ operation, rival, check }: Site): boolean {
  return operation?.trigger.kind === "cron" && rival === operation && !check;
}

const onOneInstance: Technique = ({ site: { operation, rival } }) => {
  if (!operation || rival !== operation || operation.singleton || !isPeriodic(operation)) return [];
  return [
    {
      title: `Run ${operation.name} on one instance only`,
      tradeOff: "It needs a leader or an outside scheduler, and two may still overlap for a moment in a failover.",
      edit: { operations: [{ ...operation, singleton: true }] },
    },
  ];
};

/** For a job that every instance repeats, this comes before any lock or key. */
export const singleCron: Technique = (flaw, design) =>
  runsOnEveryInstance(flaw.site) ? onOneInstance(flaw, design) : [];

export const singleRunner: Technique = (flaw, design) =>
  runsOnEveryInstance(flaw.site) ? [] : onOneInstance(flaw, design);
