/** A reading often tells one flaw several ways: as an invariant, as a scenario, and in each flow that has the step. */
import { RULES } from "../checks/rules.js";
import { isAtLeast } from "../model/design.js";
import type { Finding } from "../model/report.js";
import { bySeverity } from "./examine.js";

/** The more specific rule comes first. */
function rankOf({ rule }: Finding): number {
  return RULES.findIndex(({ id }) => id === rule);
}

/** What can fail a run comes first, so that no repeat is lowered in favour of a finding that cannot. */
function byStanding(a: Finding, b: Finding): number {
  const gap = (has: (finding: Finding) => boolean): number => Number(has(b)) - Number(has(a));
  return (
    gap(({ confidence }) => confidence === "confirmed") ||
    bySeverity(a, b) ||
    gap(({ fixes }) => fixes.some(({ verified }) => verified)) ||
    rankOf(a) - rankOf(b)
  );
}

/** A finding that shares a root with a serious one points to it. Unless it can fail a run, it is at most med. It keeps its id. */
export function withRepeatsLowered(findings: readonly Finding[]): Finding[] {
  const firsts = new Map<string, Finding>();
  const lowered = new Map<Finding, Finding>();
  for (const finding of findings.toSorted(byStanding)) {
    const { roots = [], severity, confidence, message } = finding;
    const first = roots.map((root) => firsts.get(root)).find((each) => each !== undefined);
    const isSerious = isAtLeast(severity, "high");
    if (first) {
      const more = `It has the same cause as the ${first.rule} on line ${first.line}.`;
      const level = isSerious && confidence !== "confirmed" ? "med" : severity;
      lowered.set(finding, { ...finding, severity: level, sameAs: first.id, message: `${message} ${more}` });
    }
    if (isSerious) for (const root of roots) if (!firsts.has(root)) firsts.set(root, first ?? finding);
  }
  return findings.map((finding) => lowered.get(finding) ?? finding);
}
