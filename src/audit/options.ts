import type { Archive } from "../explore/reuse/race-archive.js";
import type { Limits } from "../explore/search/budget.js";

export interface AuditOptions extends Limits {
  /** How many requests race at once. Default 2. */
  readonly requests?: number;
  /** Spares the work that an earlier audit has done. The report is the same. */
  readonly archive?: Archive;
}
