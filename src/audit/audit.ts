import type { Survey } from "../checks/check.js";
import type { Violation } from "../checks/rule.js";
import { Budget } from "../explore/search/budget.js";
import type { Inquiry } from "../fixes/flaw.js";
import { memoised, uniqueBy } from "../model/collections.js";
import type { Design } from "../model/design.js";
import { idOf } from "../model/ids.js";
import type { CheckName, CheckResult, Fix, Question, Report } from "../model/report.js";
import { askToConfirm, footingOf } from "./confirmation.js";
import { acceptancesOf, accepts, answerTo, idleAcceptances, unusableAnswers } from "./decisions.js";
import { bySeverity } from "./examine.js";
import { findingOf } from "./finding.js";
import { fixesFor } from "./fixes.js";
import { guessQuestions } from "./guesses.js";
import { inspectStated } from "./implied-rules.js";
import { type Inspection, inspector, surveysOf } from "./inspection.js";
import { onceForEachLockOrder } from "./lock-orders.js";
import type { AuditOptions } from "./options.js";
import { withRepeatsLowered } from "./repeats.js";
import { withRepeatsAtStake } from "./retries.js";
import { onceForSharedSteps } from "./shared-steps.js";
import { shortfallsOf } from "./shortfalls.js";
import { byStake, type Stakes, stakesIn } from "./stakes.js";
import { summarise } from "./summary.js";
import { gapFromUnread, unreadIn } from "./unread.js";
import { verdictOf } from "./verdict.js";
import { verifier } from "./verify.js";

function questionOf({ key, text, why, span, options, ...rest }: Inquiry, finding: string | undefined): Question {
  const publicOptions = options.map(({ dismisses: _, ...option }) => option);
  const said = why === undefined ? { text } : { text: `${text} ${why}`, parts: { ask: text, why } };
  const place = { file: span.file, line: span.line };
  return { id: idOf(key), topic: key[0] ?? "", ...place, ...said, ...rest, options: publicOptions, finding };
}

function resultOf(name: CheckName, survey: Survey, unreadGap: string | undefined, hasFindings: boolean): CheckResult {
  const gaps = [unreadGap ?? [], survey.gaps ?? []].flat();
  const result = { name, bounds: survey.bounds, gaps, unreadGap, exhibits: survey.exhibits ?? [] };
  if (gaps.length > 0) return { ...result, status: "incomplete" };
  if (hasFindings) return { ...result, status: "issues" };
  return survey.notApplicable
    ? { ...result, status: "n/a", reason: survey.notApplicable }
    : { ...result, status: "pass" };
}

/** Finds each flaw's fixes, and verifies them on the design that has the flaw. */
function fixesIn(inspection: Inspection, part = 1): (flaw: Violation) => Fix[] {
  const { design, behaviour, examination } = inspection;
  const verify = verifier(inspection, examination, part);
  return (flaw) => fixesFor(flaw, design, behaviour.lab.budget, verify);
}

/** What breaks an implied rule may turn out to be no flaw, so less is spent on mending it. */
const PART_FOR_WHAT_IS_AT_STAKE = 0.3;
const fixesAtStakeIn = memoised((inspection: Inspection) => fixesIn(inspection, PART_FOR_WHAT_IS_AT_STAKE));

/** A timeline may show a lock or a transaction that the design never states. */
function withSuppositions(flaw: Violation): Violation {
  if (!flaw.story || !flaw.site.operation?.conditional) return flaw;
  const note = "it happens even with the safeguards that are left open, so the timeline has them";
  return { ...flaw, readings: [...(flaw.readings ?? []), note] };
}

/** A safeguard that is only supposed is not listed as the design's, and nothing is asked about how it behaves. */
function statedOnly(survey: Survey, barest: Survey | undefined): Survey {
  if (!barest) return survey;
  const stated = new Set(
    [...(barest.safeguards ?? []), ...(barest.questions ?? []).map(({ key }) => key)].map((each) =>
      JSON.stringify(each),
    ),
  );
  return {
    ...survey,
    safeguards: survey.safeguards?.filter((safeguard) => stated.has(JSON.stringify(safeguard))),
    questions: survey.questions?.filter(({ key }) => stated.has(JSON.stringify(key))),
  };
}

function surveysWith(stated: Inspection, { barest, inspected }: Stakes): ReturnType<typeof surveysOf> {
  const bare = barest && surveysOf(barest);
  const cutShort =
    stated.behaviour.cuts.length > 0 ? undefined : inspected.find(({ behaviour }) => behaviour.cuts.length > 0);
  const cut = cutShort && surveysOf(cutShort);
  return surveysOf(stated).map(({ name, survey }, index) => {
    const more = cut?.[index]?.survey.gaps?.filter((gap) => !survey.gaps?.includes(gap)) ?? [];
    const gaps = [...(survey.gaps ?? []), ...more.map((gap) => `with other answers to what is left open, ${gap}`)];
    return { name, survey: { ...statedOnly(survey, bare?.[index]?.survey), gaps } };
  });
}

/** Fills the archive with the races that `audit` comes to last, for a thread that runs beside it. */
export function workAhead(design: Design, options: AuditOptions): void {
  const inspect = inspector(new Budget(options), options.requests, options.archive, design);
  const rules = inspectStated(design, inspect);
  stakesIn(design, rules, inspect, fixesAtStakeIn);
  const fixesOf = fixesIn(rules.stated);
  for (const flaw of rules.stated.flaws.toReversed()) fixesOf(flaw);
}

/** The whole audit of one design. */
export function audit(design: Design, options: AuditOptions = {}): Report {
  const inspect = inspector(new Budget(options), options.requests, options.archive, design);
  const rules = inspectStated(design, inspect);
  const { stated } = rules;
  const fixesOf = fixesIn(stated);
  const found = stated.flaws.map((flaw) => ({
    flaw,
    finding: findingOf(withSuppositions(flaw), fixesOf(flaw), design),
  }));
  const stakes = stakesIn(design, rules, inspect, fixesAtStakeIn);
  const footing = footingOf(design, stated, stakes, inspect);
  const examined = surveysWith(stated, stakes);
  const acceptances = acceptancesOf(design, stated.flaws);
  const judged = found.map(({ flaw, finding }) => ({
    flaw,
    finding: footing.weigh(finding),
    acceptance: acceptances.find((acceptance) => accepts(acceptance, finding)),
  }));
  const unaccepted = judged.filter(({ acceptance }) => !acceptance);
  const counted = onceForEachLockOrder(onceForSharedSteps(unaccepted, design));
  const findings = withRepeatsLowered(counted.map(({ finding }) => finding)).sort(bySeverity);

  const asked = [
    ...counted.flatMap(({ flaw, finding }) => (flaw.question ? [{ inquiry: flaw.question, finding: finding.id }] : [])),
    ...[...examined.flatMap(({ survey }) => survey.questions ?? []), ...guessQuestions(design)].map((inquiry) => ({
      inquiry,
      finding: undefined,
    })),
  ];
  const open = uniqueBy(asked, ({ inquiry }) => idOf(inquiry.key)).filter(({ inquiry }) => !answerTo(inquiry, design));
  const weighed = (question: Question): Question =>
    question.atStake
      ? { ...question, atStake: withRepeatsLowered(question.atStake.map(footing.weigh)).sort(bySeverity) }
      : question;
  const questions = [
    ...stakes.questions.map(weighed).sort(byStake),
    ...open.map(({ inquiry, finding }) => weighed(withRepeatsAtStake(questionOf(inquiry, finding), stated))),
    ...(design.reading?.unconfirmed ?? []).map(askToConfirm),
  ];

  const unread = unreadIn(design);
  const checks = examined.map(({ name, survey }) =>
    resultOf(
      name,
      survey,
      gapFromUnread(name, unread, design),
      findings.some((finding) => finding.check === name),
    ),
  );
  const warnings = [
    ...design.warnings,
    ...idleAcceptances(acceptances, [...judged.map(({ finding }) => finding), ...stakes.findings]),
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
    reading: design.reading?.file,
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
    unread: unread.map(({ span, reason, prose }) => ({ file: span.file, line: span.line, reason, prose })),
    shortfalls: shortfallsOf(footing.inspections, findings),
  };
}
