import { isAtLeast } from "../model/design.js";
import type { CheckResult, Finding, Report } from "../model/report.js";

export type Standing = "new" | "worse" | "known";

/** How a report compares with that of an earlier version of its design. */
export interface Baseline {
  readonly ref: string;
  /** By finding id. */
  readonly standing: ReadonlyMap<string, Standing>;
  /** Earlier findings that are gone. */
  readonly fixed: readonly Finding[];
  /** Earlier findings that are not found now, but might be if their check had read as much as before. */
  readonly hidden: readonly Finding[];
  /** Ids of the questions that were not open before. */
  readonly newQuestions: readonly string[];
  /** The checks that left more unexamined than before. */
  readonly newGaps: readonly string[];
}

type Level = Pick<Finding, "severity" | "confidence">;

export function standingOf(now: Level, before: Level | undefined): Standing {
  if (!before) return "new";
  const nowConfirmed = now.confidence === "confirmed" && before.confidence !== "confirmed";
  return nowConfirmed || !isAtLeast(before.severity, now.severity) ? "worse" : "known";
}

function leavesMoreOut(check: CheckResult, now: Report, before: Report | undefined): boolean {
  if (check.status !== "incomplete") return false;
  const earlier = before?.checks.find(({ name }) => name === check.name);
  return !before || check.gaps.length > (earlier?.gaps.length ?? 0) || now.unread.length > before.unread.length;
}

/** `before` is undefined for a design that did not exist at `ref`. */
export function compare(now: Report, before: Report | undefined, ref: string): Baseline {
  const earlier = new Map(before?.findings.map((finding) => [finding.id, finding]));
  const present = new Set([...now.findings, ...now.accepted].map(({ id }) => id));
  const gone = [...earlier.values()].filter(({ id }) => !present.has(id));
  const asked = new Set(before?.questions.map(({ id }) => id));
  const newGaps = now.checks.filter((check) => leavesMoreOut(check, now, before)).map(({ name }) => name);
  // A search that is cut short shows no mend, even where the earlier one was cut as well.
  const unsure = now.shortfalls.some(({ cause }) => cause === "cut")
    ? now.checks.filter(({ status }) => status === "incomplete").map(({ name }) => name)
    : newGaps;
  return {
    ref,
    standing: new Map(now.findings.map((finding) => [finding.id, standingOf(finding, earlier.get(finding.id))])),
    fixed: gone.filter(({ check }) => !unsure.includes(check)),
    hidden: gone.filter(({ check }) => unsure.includes(check)),
    newQuestions: now.questions.map(({ id }) => id).filter((id) => !asked.has(id)),
    newGaps,
  };
}
