import type { Inquiry } from "../fixes/flaw.js";
import type { Exhibit } from "../model/exhibit.js";
import type { CheckName, Safeguard } from "../model/report.js";
import type { AuditContext } from "./context.js";
import type { Violation } from "./rule.js";

/** What a check says besides its findings. */
export interface Survey {
  /** Why the check has nothing to examine. */
  readonly notApplicable?: string;
  readonly bounds: readonly string[];
  readonly gaps?: readonly string[];
  readonly exhibits?: readonly Exhibit[];
  readonly questions?: readonly Inquiry[];
  readonly safeguards?: readonly Safeguard[];
  readonly assumptions?: readonly string[];
}

export interface Check {
  readonly name: CheckName;

  survey(context: AuditContext, flaws: readonly Violation[]): Survey;
}
