import type { Involved } from "../../../fixes/flaw.js";

/** Why a rule or a promise breaks in a run that has no race and no fault to blame. */
export interface PlainCause {
  /** A whole sentence. */
  readonly text: string;
  /** Where the finding should point, if that is not the step which ends wrong. */
  readonly origin?: Involved;
}
