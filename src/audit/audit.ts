import type { Inquiry } from "../analysis/flaw.js";
import type { Survey } from "../checks/check.js";
import type { AuditContext } from "../checks/context.js";
import type { Violation } from "../checks/rule.js";
import { observe } from "../explore/behaviour.js";
import { Budget } from "../explore/search/budget.js";
import { uniqueBy } from "../model/collections.js";
import type { Design } from "../model/design.js";
import { idOf } from "../model/ids.js";
import type { CheckName, CheckResult, Finding, Fix, Question, Report } from "../model/report.js";
import { accepts, answerTo, idleAcceptances, unusableAnswers } from "./decisions.js";
import { bySeverity, examine, flawId } from "./examine.js";
import { fixesFor } from "./fixes.js";
import type { AuditOptions } from "./options.js";
import { readingQuestions } from "./readings.js";
import { shortfallsOf } from "./shortfalls.js";
import { summarise } from "./summary.js";
import { gapsFromUnread, unreadIn } from "./unread.js";
import { verdictOf } from "./verdict.js";
import { verifier } from "./verify.js";

function findingOf(flaw: Violation, fixes: readonly Fix[]): Finding {
  const { rule, severity, confidence, subject, span, message, test, readings = [], story, race } = flaw;
  const place = { file: span.file, line: span.line };
  return {
    id: flawId(flaw),
    rule: rule.id,
    check: rule.check,
    severity,
    confidence,
    subject,
    ...place,
    message,
    ...story,
    readings,
    fixes,
    test,
    race,
  };
}

function questionOf({ key, span, options, ...rest }: Inquiry, finding: string | undefined): Question {
  const publicOptions = options.map(({ dismisses: _, ...option }) => option);
  return { id: idOf(key), file: span.file, line: span.line, ...rest, options: publicOptions, finding };
}

function resultOf(name: CheckName, survey: Survey, unreadGaps: readonly string[], hasFindings: boolean): CheckResult {
  const gaps = [...unreadGaps, ...(survey.gaps ?? [])];
  const result = { name, bounds: survey.bounds, gaps, exhibits: survey.exhibits ?? [] };
  if (gaps.length > 0) return { ...result, status: "incomplete" };
  if (hasFindings) return { ...result, status: "issues" };
  return survey.notApplicable
    ? { ...result, status: "n/a", reason: survey.notApplicable }
    : { ...result, status: "pass" };
}

/** The whole audit of one design. */
export function audit(design: Design, options: AuditOptions = {}): Report {
  const context: AuditContext = { design, behaviour: observe(design, new Budget(options), options.requests) };
  const examination = examine(context);
  const examined = examination.checks.map(({ check, flaws }) => ({
    name: check.name,
    flaws,
    survey: check.survey(context, flaws),
  }));
  const verify = verifier(context, examination);
  const judged = examined
    .flatMap(({ flaws }) => flaws)
    .sort((a, b) => bySeverity(a, b) || a.span.line - b.span.line)
    .map((flaw) => {
      const fixes = fixesFor(flaw, design, context.behaviour.lab.budget, (edit) => verify(flaw, edit));
      const finding = findingOf(flaw, fixes);
      return { flaw, finding, acceptance: design.accepted.find((acceptance) => accepts(acceptance, finding)) };
    });
  const counted = judged.filter(({ acceptance }) => !acceptance);
  const findings = counted.map(({ finding }) => finding);

  const asked = [
    ...counted.flatMap(({ flaw, finding }) => (flaw.question ? [{ inquiry: flaw.question, finding: finding.id }] : [])),
    ...[...examined.flatMap(({ survey }) => survey.questions ?? []), ...readingQuestions(design)].map((inquiry) => ({
      inquiry,
      finding: undefined,
    })),
  ];
  const open = uniqueBy(asked, ({ inquiry }) => idOf(inquiry.key)).filter(({ inquiry }) => !answerTo(inquiry, design));
  const questions = open.map(({ inquiry, finding }) => questionOf(inquiry, finding));

  const unread = unreadIn(design);
  const checks = examined.map(({ name, survey }) =>
    resultOf(
      name,
      survey,
      gapsFromUnread(name, unread, design),
      findings.some((finding) => finding.check === name),
    ),
  );
  const warnings = [
    ...design.warnings,
    ...idleAcceptances(
      design,
      judged.map(({ finding }) => finding),
    ),
    ...unusableAnswers(
      design,
      open.map(({ inquiry }) => inquiry),
    ),
  ];
  const assumptions = [
    ...design.assumptions.map((note) => note.text),
    ...examined.flatMap(({ survey }) => survey.assumptions ?? []),
  ];
  return {
    file: design.file,
    title: design.title,
    verdict: verdictOf(design, { findings, checks, questions }),
    summary: summarise(design),
    checks,
    findings,
    accepted: judged.flatMap(({ finding, acceptance }) =>
      acceptance ? [{ ...finding, reason: acceptance.reason }] : [],
    ),
    questions,
    assumptions: [...new Set(assumptions)],
    safeguards: uniqueBy(
      examined.flatMap(({ survey }) => survey.safeguards ?? []),
      (safeguard) => JSON.stringify(safeguard),
    ),
    warnings: warnings.map(({ span, text }) => ({ file: span.file, line: span.line, message: text })),
    unread: unread.map(({ span, reason }) => ({ file: span.file, line: span.line, reason })),
    shortfalls: shortfallsOf(design, context.behaviour),
  };
}
