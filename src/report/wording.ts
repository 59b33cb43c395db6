import { basename } from "node:path";
import { groupBy } from "../model/collections.js";
import { isAtLeast, SEVERITIES, type Severity } from "../model/design.js";
import type { CheckResult, Fix, Report, Summary, Verdict } from "../model/report.js";
import { surveyOf } from "../model/scan.js";
import { conjoined, counted } from "../model/wording.js";
import type { Baseline, Standing } from "./baseline.js";
import { isConfirmation } from "./questions.js";
import type { Audited, AuditRun, FileFailure } from "./run.js";
import { scanAdvice } from "./survey.js";

/** The worst first. */
const VERDICTS: readonly Verdict[] = ["unsafe", "incomplete", "needs-confirmation", "pass", "nothing-to-audit"];

export const WHAT_TO_ADD = [
  "tables: SQL DDL, Prisma, DBML, an ER diagram or a table of fields",
  "states: a Mermaid or PlantUML state diagram, or a table of transitions",
  "operations: numbered steps under a heading such as POST /orders, or a sequence diagram",
] as const;

export const MORE_IN_FULL = "--full shows all";

export const MORE_IN_JSON = "--format json lists them all";

/** The first few of a list, and a last item that counts the others. */
export function firstOf(items: readonly string[], most: number): string[] {
  return items.length > most + 1 ? [...items.slice(0, most), `and ${items.length - most} more`] : [...items];
}

/** A file's name as it must be typed in a command. */
export function shellWord(file: string): string {
  return /^[\p{L}\p{N}_./-]+$/u.test(file) ? file : `'${file.replaceAll("'", "'\\''")}'`;
}

/** One verdict for several files. A file that could not be read was not examined, and so is no pass. */
export function worstVerdict({ reports, failures }: AuditRun): Verdict {
  const verdicts = [...reports.map(({ verdict }) => verdict), ...failures.map(() => "incomplete")];
  return VERDICTS.find((verdict) => verdicts.includes(verdict)) ?? "nothing-to-audit";
}

export function countsOf(findings: readonly { readonly severity: Severity }[]): Record<Severity, number> {
  const counts = { critical: 0, high: 0, med: 0, low: 0 };
  for (const { severity } of findings) counts[severity]++;
  return counts;
}

/** "1 critical, 2 low", or "no findings". */
export function tally(findings: readonly { readonly severity: Severity }[]): string {
  return countsBySeverity(findings).join(", ") || "no findings";
}

/** "1 critical", "2 high". */
export function countsBySeverity(findings: readonly { readonly severity: Severity }[]): string[] {
  const counts = countsOf(findings);
  const present = SEVERITIES.filter((severity) => counts[severity] > 0);
  return present.map((severity) => `${counts[severity]} ${severity}`);
}

/** What the reader should do about the verdict. */
export function advice(report: Report): string {
  const survey = surveyOf(report);
  if (survey) return scanAdvice(report, survey);
  const { verdict, findings, questions } = report;
  const serious = findings.filter(({ severity }) => isAtLeast(severity, "high")).length;
  const readings = questions.filter(isConfirmation).length;
  const asked = questions.length - readings;
  const jobs = [
    ...(serious > 0 ? [`settle ${counted(serious, "suspected finding")}`] : []),
    ...(asked > 0 ? [`answer ${counted(asked, "question")}`] : []),
    ...(serious + asked === 0 ? [`confirm how ${counted(readings, "operation was", "operations were")} read`] : []),
  ];
  switch (verdict) {
    case "unsafe":
      return `Mend or accept ${counted(serious, "finding")} at high or above before coding.`;
    case "incomplete":
      return `Part of the design was not examined, so this is no pass.${serious > 0 ? ` Before coding, ${jobs[0]}.` : ""}`;
    case "needs-confirmation":
      return `Before coding, ${conjoined(jobs)}.`;
    case "nothing-to-audit":
      return "No design was found in this file.";
    case "pass":
      return "Ready to code: the checks found nothing at high or above.";
  }
}

/** What stands beside a check's status. */
export function checkNotes({ reason, gaps, bounds }: CheckResult): string[] {
  if (reason) return [reason];
  const covered = bounds.join("; ");
  return [...firstOf(gaps, 8), ...(covered ? [gaps.length ? `covered: ${covered}` : covered] : [])];
}

export function fixStatus(fix: Pick<Fix, "verified">): string {
  return fix.verified ? "verified" : "not verified";
}

/** "Against main: 1 new, 2 known, 1 fixed." */
export function againstBaseline({ ref, standing, fixed, hidden }: Baseline): string {
  const having = (wanted: Standing): number => [...standing.values()].filter((value) => value === wanted).length;
  const parts = [
    `${having("new")} new`,
    having("worse") && `${having("worse")} worse`,
    `${having("known")} known`,
    `${fixed.length} fixed`,
    hidden.length && `${hidden.length} no longer examined`,
  ];
  return `Against ${ref}: ${parts.filter(Boolean).join(", ")}.`;
}

/** A line of the design itself needs no file name. */
function placeIn(report: Pick<Report, "file">, { file, line }: { file: string; line: number }): string {
  return file === report.file ? `line ${line}` : `${file}:${line}`;
}

function operationNote({ name, steps, unreadSteps }: Summary["operations"][number]): string {
  return `${name} (${counted(steps, "step")}${unreadSteps ? `, ${unreadSteps} not read` : ""})`;
}

/** Where several queues deliver alike, that is said once. */
function queueNotes({ queues }: Summary): string[] {
  const alike = queues.length > 2 && new Set(queues.map(({ delivery }) => delivery)).size === 1;
  if (!alike) return queues.map(({ name, delivery }) => `${name} (${delivery})`);
  return queues.map(({ name, delivery }, index) => (index ? name : `all ${delivery}: ${name}`));
}

function effectNotes({ sideEffects }: Summary): string[] {
  return [...groupBy(sideEffects, ({ operation }) => operation)].map(
    ([operation, effects]) => `${operation} ${effects.map(({ effect }) => effect).join(" and ")}`,
  );
}

type UnderstoodRow = [label: string, items: string[], areLong?: boolean];

/** What was understood, as a label and its items; labels with no item are left out. */
export function understood(summary: Summary): UnderstoodRow[] {
  const marked = (name: string, inferred: boolean): string => (inferred ? `${name} (inferred)` : name);
  const rows: UnderstoodRow[] = [
    ["Entities", summary.entities.map(({ name, inferred }) => marked(name, inferred))],
    ["Relations", summary.relations.map(({ child, parent, inferred }) => marked(`${child} -> ${parent}`, inferred))],
    ["Lifecycles", summary.machines.map((m) => `${m.entity}.${m.field} (${counted(m.states.length, "state")})`)],
    ["Operations", summary.operations.map(operationNote), true],
    ["Resources", summary.resources.map((resource) => `${resource.name} (${resource.in})`)],
    ["Queues", queueNotes(summary)],
    ["Externals", summary.externals.map(({ name, effect }) => (effect === "none" ? name : `${name} (${effect})`))],
    ["Side effects", effectNotes(summary), true],
  ];
  return rows.filter(([, items]) => items.length > 0);
}

/** The file, and the design's title where it has one of its own. */
export function titleOf({ file, title }: Report): string {
  return title && title !== file && !basename(file).startsWith(title) ? `${file}: ${title}` : file;
}

export function failureNote({ file, line, message, mend }: FileFailure): string {
  return `${file}:${line}: ${message.replace(/(?<![.?!])$/, ".")} ${mend}`.trim();
}

export type Notes = [heading: string, items: readonly string[]][];

/** Every line that was not read or has a warning. */
export function openingNotes(report: Report): Notes {
  return [
    ["Not read", report.unread.map((item) => `${placeIn(report, item)}: ${item.reason}`)],
    ["Warnings", report.warnings.map((item) => `${placeIn(report, item)}: ${item.message}`)],
  ];
}

/** The lists of the summary. */
export function summaryNotes({ accepted, baseline, safeguards, assumptions }: Audited): Notes {
  return [
    ["Accepted", accepted.map(({ rule, subject, reason }) => `${rule} in ${subject}: ${reason}`)],
    ["Fixed", baseline?.fixed.map(({ rule, subject }) => `${rule} in ${subject}`) ?? []],
    ["Safeguards", safeguards.map(({ subject, technique }) => `${subject}: ${technique}`)],
    ["Assumptions", assumptions],
  ];
}
