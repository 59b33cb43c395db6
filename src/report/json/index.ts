import type { DeletionBranch, Exhibit } from "../../model/exhibit.js";
import type { Finding, Question, Summary } from "../../model/report.js";
import { surveyOf } from "../../model/scan.js";
import { printableJson } from "../printable.js";
import type { Audited, AuditRun } from "../run.js";
import { countsOf } from "../wording.js";
import type { DesignReport, JsonExhibit, JsonFinding, JsonQuestion, JsonReport } from "./shape.js";

/** Every public field is named, so that one added to the model stays private until it is named here too. */
function pick<T extends object, K extends keyof T>(item: T, ...keys: K[]): Pick<T, K> {
  return Object.fromEntries(keys.flatMap((key) => (item[key] === undefined ? [] : [[key, item[key]]]))) as Pick<T, K>;
}

function each<T extends object, K extends keyof T>(items: readonly T[], ...keys: K[]): Pick<T, K>[] {
  return items.map((item) => pick(item, ...keys));
}

function branchOf(branch: DeletionBranch): DeletionBranch {
  return {
    ...pick(branch, "entity", "via", "effect", "flawed"),
    ...(branch.options && { options: each(branch.options, "key", "label") }),
    children: branch.children.map(branchOf),
  };
}

function exhibitOf(exhibit: Exhibit): JsonExhibit {
  switch (exhibit.kind) {
    case "matrix":
      return {
        ...pick(exhibit, "kind", "title", "entity", "states", "initial", "terminal", "flawed"),
        transitions: each(exhibit.transitions, "from", "to", "status", "label"),
      };
    case "tree":
      return { ...pick(exhibit, "kind", "title", "entity"), children: exhibit.children.map(branchOf) };
    case "table":
      return pick(exhibit, "kind", "title", "columns", "rows");
    case "list":
      return pick(exhibit, "kind", "title", "items");
  }
}

function findingOf(finding: Finding): JsonFinding {
  const { start = [], actors = [], watched = [], timeline } = finding;
  return {
    ...pick(finding, "id", "rule", "check", "severity", "confidence", "subject", "file", "line", "message", "readings"),
    ...(timeline && {
      start,
      actors: each(actors, "name", "label"),
      watched,
      timeline: each(timeline, "actor", "text", "line", "values", "mark", "note"),
    }),
    ...(finding.evidence && { evidence: each(finding.evidence, "file", "line", "text", "code") }),
    ...pick(finding, "sameAs"),
    fixes: each(finding.fixes, "title", "code", "tradeOff", "verified"),
    test: finding.test,
  };
}

function questionOf(question: Question): JsonQuestion {
  return {
    ...pick(question, "id", "text", "file", "line"),
    options: each(question.options, "key", "label", "tradeOff"),
    ...pick(question, "recommended", "finding", "reading"),
    ...(question.atStake && { atStake: question.atStake.map(findingOf) }),
  };
}

function summaryOf(summary: Summary): DesignReport["summary"] {
  return {
    entities: each(summary.entities, "name", "inferred"),
    machines: summary.machines.map((machine) => ({
      ...pick(machine, "entity", "field", "states"),
      transitions: each(machine.transitions, "from", "to"),
    })),
    relations: each(summary.relations, "child", "parent", "inferred", "onDelete"),
    operations: each(summary.operations, "name", "steps", "unreadSteps"),
    resources: each(summary.resources, "name", "in"),
    queues: each(summary.queues, "name", "delivery"),
    externals: each(summary.externals, "name", "effect"),
    sideEffects: each(summary.sideEffects, "operation", "effect"),
  };
}

export function designReportOf(report: Audited): DesignReport {
  const { baseline } = report;
  return {
    ...pick(report, "file", "title", "verdict", "reading"),
    counts: countsOf(report.findings),
    summary: summaryOf(report.summary),
    checks: report.checks.map((check) => ({
      ...pick(check, "name", "status", "reason", "bounds", "gaps"),
      exhibits: check.exhibits.map(exhibitOf),
    })),
    findings: report.findings.map((finding) => ({
      ...findingOf(finding),
      ...(baseline && { baseline: baseline.standing.get(finding.id) }),
    })),
    accepted: report.accepted.map((finding) => ({ ...findingOf(finding), reason: finding.reason })),
    questions: report.questions.map(questionOf),
    assumptions: report.assumptions,
    safeguards: each(report.safeguards, "subject", "technique"),
    warnings: each(report.warnings, "file", "line", "message"),
    unread: each(report.unread, "file", "line", "reason"),
    ...(baseline && { baseline: { ref: baseline.ref, fixed: baseline.fixed.map(({ id }) => id) } }),
  };
}

function jsonReportOf({ reports, failures }: AuditRun): JsonReport {
  return {
    version: 1,
    designs: reports.map(designReportOf),
    errors: each(failures, "file", "line", "message", "mend"),
  };
}

/** A scan has those fields of a design's report that mean something for code, and its map. */
function scanReportOf(report: Audited): object {
  const whole = designReportOf(report);
  const survey = surveyOf(report);
  return {
    root: report.file,
    ...pick(whole, "verdict", "counts"),
    ...(survey && pick(survey, "files", "lines", "leftOut", "otherLanguages", "state")),
    ...pick(whole, "findings", "accepted", "warnings", "unread", "baseline"),
  };
}

export function render(run: AuditRun): string {
  if (!run.isScan) return printableJson(jsonReportOf(run));
  const { version, errors } = jsonReportOf({ ...run, reports: [] });
  return printableJson({ version, scans: run.reports.map(scanReportOf), errors });
}
