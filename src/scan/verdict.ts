import { isAtLeast } from "../model/design.js";
import type { CheckResult, Report, Verdict } from "../model/report.js";
import type { CodeFinding, CodeSurvey } from "../model/scan.js";
import { counted } from "../model/wording.js";
import { exhibitsOf } from "./exhibits.js";

export function checksOf(
  survey: CodeSurvey,
  findings: readonly CodeFinding[],
  unread: Report["unread"],
): CheckResult[] {
  const others = Object.values(survey.otherLanguages).reduce((sum, count) => sum + count, 0);
  const gaps = [
    ...(unread.length ? [`${counted(unread.length, "file")} could not be read in full`] : []),
    ...(survey.files > 0 && others > survey.files ? ["most of the code is in a language that is not read"] : []),
  ];
  return (["ghost-state", "retained-state"] as const).map((name) => {
    const exhibits = exhibitsOf(name, survey.state);
    const issues = findings.some(({ check }) => check === name) ? "issues" : "pass";
    const [first = 0, second = 0] = exhibits.map(({ rows }) => rows.length);
    const covered =
      name === "ghost-state"
        ? [counted(first, "place in storage", "places in storage"), counted(second, "counter")]
        : [counted(first + second, "collection"), `${first} with no bound`];
    return { name, status: gaps.length ? "incomplete" : issues, bounds: [covered.join(", ")], gaps, exhibits };
  });
}

export function verdictOf(
  survey: CodeSurvey,
  findings: readonly CodeFinding[],
  checks: readonly CheckResult[],
): Verdict {
  const serious = findings.filter(({ severity }) => isAtLeast(severity, "high"));
  if (serious.some(({ confidence }) => confidence === "confirmed")) return "unsafe";
  if (checks.some(({ status }) => status === "incomplete")) return "incomplete";
  if (serious.length > 0) return "needs-confirmation";
  return survey.files > 0 ? "pass" : "nothing-to-audit";
}
