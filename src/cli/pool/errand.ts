import type { AuditOptions } from "../../audit/options.js";
import type { Archive } from "../../explore/archive.js";
import type { Report } from "../../model/report.js";

/** Set in the environment of a thread that audits for another. */
export const IS_HELPER = "LOGIC_AUDIT_HELPER";

/** The designs of a run. Each goes to the thread that claims it first. */
export interface Errand {
  readonly designs: readonly { readonly file: string; readonly origin: string | undefined }[];
  /** By design: 0, or the number of the thread that has it. */
  readonly claims: Int32Array;
  readonly thread: number;
  readonly limits: Pick<AuditOptions, "requests" | "maxStates" | "timeout">;
}

/** Without a report, the design is left to the main thread, which then has any error first hand. */
export interface Delivery {
  readonly index: number;
  readonly report?: Report;
  readonly results?: ReturnType<Archive["takeNews"]>;
}

export function claim(claims: Int32Array, index: number, thread: number): boolean {
  return Atomics.compareExchange(claims, index, 0, thread) === 0;
}
