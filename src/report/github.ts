import { isAtLeast } from "../model/design.js";
import type { Finding, Question } from "../model/report.js";
import { counted } from "../model/wording.js";
import { checkoutPathOf } from "../read/paths.js";
import { fallsShort, isBlocking } from "./gate.js";
import { printable, printableLines } from "./printable.js";
import type { Audited, Gate, Run, Setting } from "./run.js";
import { findingsOf } from "./run.js";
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

function ofFinding(finding: Finding, report: Audited, gate: Gate): Annotation {
  const { severity, confidence, rule, subject, file, line, message, readings, timeline = [] } = finding;
  const quiet = isAtLeast(severity, "med") ? "warning" : "notice";
  const moments = timeline.map(({ actor, text, note }, at) => `T${at} ${actor}: ${text}${note ? ` <- ${note}` : ""}`);
  const fix = finding.fixes
    .slice(0, 1)
    .flatMap((first) => ["", `Fix (${fixStatus(first)}): ${first.title}`, ...printableLines(first.code)]);
  return {
    level: isBlocking(finding, report, gate) ? "error" : quiet,
    file,
    line,
    title: `${rule} (${severity}, ${confidence}): ${subject}`,
    lines: [message, ...readings, ...(moments.length ? ["", ...moments] : []), ...fix],
  };
}

function ofQuestion({ id, file, line, text, options }: Question): Annotation {
  const lines = [text, ...options.map(({ key, label }) => `${key}) ${label}`)];
  return { level: "notice", file, line, title: `Question ${id}`, lines };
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
export function render(run: Run, { gate }: Setting): string {
  const { reports, failures } = run;
  const findings = findingsOf(run);
  const annotations: Annotation[] = [
    ...failures.map(({ file, line, message, mend }): Annotation => {
      return { level: "error", file, line, title: "Not audited", lines: [message, mend] };
    }),
    ...reports.flatMap((report) => ofGaps(report, gate)),
    ...findings.map(({ finding, report }) => ofFinding(finding, report, gate)),
    ...reports.flatMap(({ questions }) => questions.map(ofQuestion)),
    ...reports.flatMap(ofNotes),
  ];
  const counts = `${counted(reports.length, "design")}, ${tally(findings.map(({ finding }) => finding))}`;
  return [...annotations.map(commandOf), `logic-audit: ${worstVerdict(run)} (${counts})`].join("\n");
}
