import type { Check } from "../checks/check.js";
import type { AuditContext } from "../checks/context.js";
import { CHECKS } from "../checks/index.js";
import type { Violation } from "../checks/rule.js";
import { RULES } from "../checks/rules.js";
import { diagnose } from "../checks/runs/diagnose.js";
import { withUnreadGuards } from "../checks/unread-guards.js";
import type { Behaviour } from "../explore/behaviour.js";
import { observationsOf } from "../explore/for-rules.js";
import { groupBy, memoised } from "../model/collections.js";
import { type Design, SEVERITIES } from "../model/design.js";
import { idOf } from "../model/ids.js";
import { isDismissed } from "./decisions.js";
import { weighedAgainstUnread } from "./guesses.js";

interface Examined {
  readonly check: Check;
  readonly flaws: readonly Violation[];
}

export function flawId(flaw: Violation): string {
  return idOf([flaw.rule.id, flaw.subject, ...flaw.detail]);
}

export function bySeverity(a: Pick<Violation, "severity">, b: Pick<Violation, "severity">): number {
  return SEVERITIES.indexOf(a.severity) - SEVERITIES.indexOf(b.severity);
}

/** Flaws with one id have one cause; the most serious stands for them. */
function distinct(flaws: readonly Violation[], design: Design): Violation[] {
  const byId = new Map<string, Violation>();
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
  /** The ids of all that some run showed, also where another finding has the same cause. */
  readonly shown: readonly string[];
}

/** A design that has been run. */
export interface Explored {
  readonly design: Design;
  readonly behaviour: Behaviour;
}

export function contextOf({ design, behaviour }: Explored): AuditContext {
  return { design, behaviour: observationsOf(behaviour) };
}

/** What the rules find without the anomalies, and so at any stage of the experiments. */
const foundIn = memoised((behaviour: Behaviour): Violation[] => {
  const context = contextOf({ design: behaviour.lab.design, behaviour });
  return RULES.flatMap((rule) =>
    (rule.find?.(context) ?? []).map((flaw) => ({
      ...(rule.isCertain ? flaw : withUnreadGuards(flaw, context.design)),
      rule,
    })),
  );
});

export function flawsOf({ checks }: Examination): Violation[] {
  return checks.flatMap(({ flaws }) => flaws);
}

/** Runs every rule. */
export function examine(explored: Explored): Examination {
  const context = contextOf(explored);
  const { flaws: fromRuns, covered, shown } = diagnose(RULES, context);
  const found = foundIn(explored.behaviour);
  const weighed = [...found, ...fromRuns].flatMap((flaw) => weighedAgainstUnread(flaw, context.design));
  const byCheck = groupBy(weighed, ({ rule }) => rule.check);
  const checks = CHECKS.map((check) => ({ check, flaws: distinct(byCheck.get(check.name) ?? [], context.design) }));
  return { checks, covered, shown };
}
