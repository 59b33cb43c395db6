import type { Anomaly } from "../explore/observed/anomaly.js";
import type { Flaw } from "../fixes/flaw.js";
import type { Technique } from "../fixes/technique.js";
import type { CheckName } from "../model/report.js";
import type { AuditContext } from "./context.js";
import type { Diagnosis } from "./runs/diagnosis.js";

/** All that the manual, `explain` and the tests know about one rule. */
export interface Guide {
  readonly level: string;
  readonly what: string;
  readonly why: string;
  readonly mend: string;
  /** A design as a diff: a line that starts with `-` is only in the flawed one, with `+` only in the mended one. */
  readonly example: string;
}

/** A rule has `find`, `diagnose` or both. */
export interface Rule {
  /** Public, and the start of its findings' ids. */
  readonly id: string;
  readonly check: CheckName;
  readonly guide: Guide;
  /** In the order in which they are tried. One must have something to say for each flaw. */
  readonly fixes: readonly [Technique, ...Technique[]];
  /** Nothing that was left unread can prevent its flaws. */
  readonly isCertain?: boolean;
  /** Finds flaws in the design's structure, or by an experiment of its own. */
  find?(context: AuditContext): Flaw[];
  /** Recognises an anomaly that the explorer recorded. */
  diagnose?(anomaly: Anomaly, context: AuditContext): Diagnosis | undefined;
}

/** A flaw, with the rule that it breaks. */
export interface Violation extends Flaw {
  readonly rule: Rule;
}
