import { isAtLeast } from "../model/design.js";
import type { Finding, Fix } from "../model/report.js";
import { evidenceOf } from "../model/scan.js";
import { counted } from "../model/wording.js";
import { checkoutPathOf } from "../read/files/paths.js";
import { isSerious } from "./digest.js";
import { fallsShort, isBlocking } from "./gate.js";
import { readStep, unconfirmedNote } from "./opening.js";
import { printable, printableLines } from "./printable.js";
import {
  type Asked,
  leadsOf,
  markedOptions,
  needsOptions,
  rankedQuestions,
  remedyOf,
  stakesOf,
  stakeText,
} from "./questions.js";
import type { Audited, AuditRun, Gate, Setting } from "./run.js";
import { findingsOf, nounOf } from "./run.js";
import { fixStatus, tally, worstVerdict } from "./wording.js";

interface Annotation {
  readonly level: "error" | "warning" | "notice";
  readonly file: string;
  readonly line: number;
  readonly title: string;
  readonly lines: readonly string[];
}

/** One workflow command. What would end a property or the command is percent-encoded. */
function commandOf({ level, file, line, title, lines }: Annotation): string {
  const property = (value: string): string => printable(value).replace(/[%:,]/g, encodeURIComponent);
  const message = lines.map((each) => printable(each).replaceAll("%", "%25")).join("%0A");
  return `::${level} file=${property(checkoutPathOf(file))},line=${line},title=${property(title)}::${message}`;
}

function timelineLines({ timeline = [] }: Finding): string[] {
  const moments = timeline.map(({ actor, text, note }, at) => `T${at} ${actor}: ${text}${note ? ` <- ${note}` : ""}`);
  return moments.length ? ["", ...moments] : [];
}

function fixLines(fix: Fix | undefined, lead?: string): string[] {
  return fix ? ["", `${lead ?? `Fix (${fixStatus(fix)})`}: ${fix.title}`, ...printableLines(fix.diff ?? fix.code)] : [];
}

function ofFinding(finding: Finding, report: Audited, gate: Gate): Annotation {
  const { severity, confidence, rule, subject, file, line, message, readings } = finding;
  const evidence = evidenceOf(finding).map((each) => `${checkoutPathOf(each.file)}:${each.line}: ${each.text}`);
  const quiet = isAtLeast(severity, "med") ? "warning" : "notice";
  return {
    level: isBlocking(finding, report, gate) ? "error" : quiet,
    file,
    line,
    title: `${rule} (${severity}, ${confidence}): ${subject}`,
    lines: [message, ...evidence, ...readings, ...timelineLines(finding), ...fixLines(finding.fixes[0])],
  };
}

/** A question with a serious flaw at stake is a warning, so that notices do not crowd it out. */
function ofQuestion(asked: Asked): Annotation {
  const { id, file, line, text, options } = asked.question;
  const [worst] = asked.stakes;
  const choices = needsOptions(asked) ? markedOptions(options) : [];
  if (!worst) return { level: "notice", file, line, title: `Question ${id}`, lines: [text, ...choices] };
  return {
    level: isSerious(worst) ? "warning" : "notice",
    file,
    line,
    title: `Question ${id} (${tally(asked.stakes)} at stake)`,
    lines: [
      text,
      ...choices,
      `${leadsOf(asked).no}: ${stakeText(worst)}`,
      ...timelineLines(worst),
      ...fixLines(remedyOf(asked), leadsOf(asked).yes),
    ],
  };
}

/** One notice for all that is unconfirmed, and one for the command that would read the prose. */
function ofSteps(report: Audited): Annotation[] {
  const steps = [
    ["Unconfirmed readings", unconfirmedNote(report)],
    ["Prose was not read", readStep(report)],
  ] as const;
  return steps.flatMap(([title, step]) =>
    step ? [{ level: "notice", file: report.file, line: 1, title, lines: [`${step.purpose}: ${step.command}`] }] : [],
  );
}

function ofGaps(report: Audited, gate: Gate): Annotation[] {
  const { file, checks } = report;
  const level = fallsShort(report, gate) ? "error" : "warning";
  const lines = checks.flatMap(({ name, gaps }) => gaps.map((gap) => `${name}: ${gap}`));
  return lines.length ? [{ level, file, line: 1, title: "The audit is incomplete", lines }] : [];
}

function ofNotes({ unread, warnings }: Audited): Annotation[] {
  return [
    ...unread.map(({ file, line, reason }) => ({ file, line, title: "Not read", lines: [reason] })),
    ...warnings.map(({ file, line, message }) => ({ file, line, title: "Warning", lines: [message] })),
  ].map((note) => ({ ...note, level: "notice" }));
}

/** A step shows only its first ten annotations of each level, so the most serious come first, whatever their file. */
export function render(run: AuditRun, { gate }: Setting): string {
  const { reports, failures } = run;
  const findings = findingsOf(run);
  const annotations: Annotation[] = [
    ...failures.map(({ file, line, message, mend }): Annotation => {
      return { level: "error", file, line, title: "Not audited", lines: [message, mend] };
    }),
    ...reports.flatMap((report) => ofGaps(report, gate)),
    ...findings.map(({ finding, report }) => ofFinding(finding, report, gate)),
    ...rankedQuestions(reports).map(ofQuestion),
    ...reports.flatMap(ofSteps),
    ...reports.flatMap(ofNotes),
  ];
  const counts = `${counted(reports.length, nounOf(run))}, ${tally(findings.map(({ finding }) => finding))}`;
  const stakes = reports.flatMap(stakesOf);
  const atStake = stakes.length ? `; ${tally(stakes)} at stake in questions` : "";
  return [...annotations.map(commandOf), `logic-audit: ${worstVerdict(run)} (${counts}${atStake})`].join("\n");
}
