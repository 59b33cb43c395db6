/**
 * All that rules know of the explorer. They import this folder and no other part of it, and this folder imports no
 * other part either, so the search, the start data and the experiments can change without a rule noticing.
 */
import type { Operation, Resource } from "../../model/design.js";
import type { Race } from "../../model/report.js";
import type { Anomaly } from "./anomaly.js";
import type { Coverage } from "./coverage.js";
import type { Branch, Churn, Fall, Immortal, Leak, Loss, Restart } from "./probes.js";
import type { AnalysedDesign } from "./setup.js";
import type { Trail } from "./trail.js";

/** The experiments that run only when a rule asks for one. */
interface Probes {
  /** A run that inserts new keys, which are still there when every poll and cron has had its turn. */
  growthOf(resource: Resource): Churn | undefined;
  /** The same through requests that remove their own entry again, unless a step between the two fails. */
  growthOnFailureOf(resource: Resource): Churn | undefined;
  /** A run that leaves entries which their owner has dropped. `owners` is the chain of `bounded_by`. */
  leakOf(resource: Resource, owners: readonly [string, ...string[]]): Leak | undefined;
  /** The worst run that leaves an entry without a lifetime. */
  immortalOf(resource: Resource): Immortal | undefined;
  /** A run in which a value that `reader` shows under `label` falls because something is reset or purged. */
  fallOf(reader: Operation, label: string): Fall | undefined;
  /** The resets after which nothing tells how much had been gathered. */
  losses(): readonly Loss[];
  /** What a restart does to each value in memory that is no copy. */
  restarts(): readonly Restart[];
  /** The sequences of requests that start with the operation and come back to it: as all goes well, then with each decline. */
  sequencesThrough(operation: Operation): readonly { readonly branches: readonly [Branch, ...Branch[]] }[];
}

export interface Observations extends Probes {
  readonly lab: AnalysedDesign;
  /** The operations that were run. */
  readonly operations: readonly Operation[];
  readonly anomalies: readonly Anomaly[];
  /** What a retry would do, for each request that does not say whether it is retried. */
  readonly repeats: readonly Anomaly[];
  readonly coverage: Coverage;
  /** The run as a schedule that a real server can follow. Undefined where it needs a clock or a fault. */
  raceOf(trail: Trail): Race | undefined;
}
