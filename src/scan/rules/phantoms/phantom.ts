import type { Severity } from "../../../model/design.js";
import type { VariableAccess } from "../../facts/program.js";
import type { CodeFlaw } from "../rule.js";

export interface Phantom {
  readonly severity: Severity;
  readonly write: VariableAccess;
  readonly message: string;
  readonly doubt: string;
  readonly more: CodeFlaw["evidence"];
  readonly isUnloaded?: boolean;
}
