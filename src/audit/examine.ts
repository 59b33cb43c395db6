import type { Flaw } from "../analysis/flaw.js";
import { CHECKS, RUN_RULES } from "../checks/index.js";
import { diagnose } from "../checks/runs/diagnose.js";
import type { AuditContext, Check } from "../checks/types.js";
import { type Design, SEVERITIES } from "../model/design.js";
import { idOf } from "../model/ids.js";
import { RULES_OF_CHECK, type RuleId } from "../model/rules.js";
import { isDismissed } from "./decisions.js";

interface Examined {
  readonly check: Check;
  readonly flaws: readonly Flaw[];
}

export function flawId(flaw: Flaw): string {
  return idOf([flaw.rule, flaw.subject, ...flaw.detail]);
}

export function bySeverity(a: Pick<Flaw, "severity">, b: Pick<Flaw, "severity">): number {
  return SEVERITIES.indexOf(a.severity) - SEVERITIES.indexOf(b.severity);
}

/** Flaws with one id have one cause; the most serious stands for them. */
function distinct(flaws: readonly Flaw[], design: Design): Flaw[] {
  const byId = new Map<string, Flaw>();
  for (const flaw of flaws.toSorted(bySeverity)) {
    const id = flawId(flaw);
    if (!byId.has(id) && !isDismissed(flaw, design)) byId.set(id, flaw);
  }
  return [...byId.values()];
}

export interface Examination {
  readonly checks: readonly Examined[];
  /** The ids of findings that another one covers. */
  readonly covered: readonly string[];
}

/** Runs every rule. */
export function examine(context: AuditContext): Examination {
  const { flaws: fromRuns, covered } = diagnose(RUN_RULES, context);
  const checks = CHECKS.map((check) => {
    const own: readonly RuleId[] = RULES_OF_CHECK[check.name];
    const flaws = [
      ...check.rules.flatMap((rule) => rule.check(context)),
      ...fromRuns.filter(({ rule }) => own.includes(rule)),
    ];
    return { check, flaws: distinct(flaws, context.design) };
  });
  return { checks, covered };
}
