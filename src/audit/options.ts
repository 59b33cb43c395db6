import type { Limits } from "../explore/search/budget.js";

export interface AuditOptions extends Limits {
  /** How many requests race at once. Default 2. */
  readonly requests?: number;
}
