import { type Design, isAtLeast } from "../model/design.js";
import type { Report, Verdict } from "../model/report.js";

export function isEmpty({ entities, resources, operations, queues, externals }: Design): boolean {
  return [entities, resources, operations, queues, externals].every((list) => list.length === 0);
}

export function verdictOf(design: Design, report: Pick<Report, "findings" | "checks" | "questions">): Verdict {
  const serious = report.findings.filter((finding) => isAtLeast(finding.severity, "high"));
  if (serious.some((finding) => finding.confidence === "confirmed")) return "unsafe";
  if (report.checks.some((check) => check.status === "incomplete")) return "incomplete";
  if (serious.length > 0 || report.questions.length > 0) return "needs-confirmation";
  return isEmpty(design) ? "nothing-to-audit" : "pass";
}
