import type { Flaw, Inquiry } from "../analysis/flaw.js";
import type { Behaviour } from "../explore/behaviour.js";
import type { Design } from "../model/design.js";
import type { Exhibit } from "../model/exhibit.js";
import type { Safeguard } from "../model/report.js";
import type { CheckName, RuleId } from "../model/rules.js";

export interface AuditContext {
  readonly design: Design;
  readonly behaviour: Behaviour;
}

export interface Rule {
  readonly id: RuleId;
  check(context: AuditContext): Flaw[];
}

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
  readonly rules: readonly Rule[];
  survey(context: AuditContext, flaws: readonly Flaw[]): Survey;
}
