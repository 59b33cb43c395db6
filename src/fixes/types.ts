import type { Flaw } from "../analysis/flaw.js";
import type { Design } from "../model/design.js";
import type { Edit } from "../model/edit.js";
import type { RuleId } from "../model/rules.js";

/** A fix that has not been verified yet. */
export type Proposal = {
  readonly title: string;
  /** What it costs, and what a caller that it turns away gets. */
  readonly tradeOff: string;
} & (
  | { readonly edit: Edit }
  /** Advice that the model cannot express, and so is never verified. */
  | { readonly code: string }
);

export interface Technique {
  /** The rules whose flaws it may mend. */
  readonly rules: readonly RuleId[];
  /** The best first; none where it does not suit. */
  propose(flaw: Flaw, design: Design): Proposal[];
}

/** The rules for races that end when the requests take turns. */
export const RACE_RULES: readonly RuleId[] = [
  "lost-update",
  "double-spend",
  "check-then-act",
  "duplicate-creation",
  "conflicting-transition",
  "invariant-violation",
];
