import { duration, findingName } from "../../investigate/words.js";
import { unique } from "../../model/collections.js";
import {
  CERTAINTIES,
  type ComparedReading,
  type EvidenceFinding,
  type Investigation,
  type LagSummary,
} from "../../model/evidence/report.js";
import { counted } from "../../model/wording.js";
import { firstOf, MORE_IN_JSON } from "../wording.js";

/** The report's content, which text and Markdown only lay out. */
export type ReportBlock =
  | { readonly kind: "paragraph"; readonly text: string }
  | { readonly kind: "list" | "steps"; readonly label?: string; readonly items: readonly string[] }
  | { readonly kind: "table"; readonly columns: readonly string[]; readonly rows: readonly (readonly string[])[] }
  | {
      readonly kind: "finding";
      readonly finding: EvidenceFinding;
      readonly details: readonly (readonly [string, string])[];
    };

interface ReportPart {
  readonly title: string;
  readonly blocks: readonly ReportBlock[];
}

const MOST_ROWS = 30;
const MOST_IN_FULL_PER_RULE = 5;
const LONGEST_CELL = 200;

const paragraph = (text: string): ReportBlock[] => (text ? [{ kind: "paragraph", text }] : []);

function list(items: readonly string[], label?: string): ReportBlock[] {
  return items.length ? [{ kind: "list", label, items: firstOf(items, MOST_ROWS - 1) }] : [];
}

/** Columns that are empty in every row are left out. */
function table(columns: readonly string[], rows: readonly (readonly string[])[]): ReportBlock[] {
  if (!rows.length) return [];
  const shown = rows.slice(0, MOST_ROWS);
  const used = columns.map((_, index) => shown.some((row) => row[index]));
  const kept = (row: readonly string[]): string[] =>
    row
      .filter((_, index) => used[index])
      .map((cell) => (cell.length > LONGEST_CELL ? `${cell.slice(0, LONGEST_CELL)}…` : cell));
  const more = rows.length > MOST_ROWS ? `And ${counted(rows.length - MOST_ROWS, "more row")}; ${MORE_IN_JSON}.` : "";
  return [{ kind: "table", columns: kept(columns), rows: shown.map(kept) }, ...paragraph(more)];
}

function comparisonBlocks({ comparison }: Investigation): ReportBlock[] {
  // Where the table is cut short, the entities that differ must be in it.
  const differing = new Set(comparison.filter(({ status }) => status === "differs").map(({ entity }) => entity));
  const rows = [true, false].flatMap((wanted) => comparison.filter(({ entity }) => differing.has(entity) === wanted));
  const cells = ({ entity, source, value = "", version, status, note }: ComparedReading, index: number): string[] => [
    entity === rows[index - 1]?.entity ? "" : entity,
    source,
    value,
    String(version ?? ""),
    status.replace("-", " ") + (note ? `: ${note}` : ""),
  ];
  return table(["entity", "source", "value", "version", "status"], rows.map(cells));
}

function firstDivergenceBlocks({ firstDivergence: first }: Investigation): ReportBlock[] {
  if (!first) return [];
  return [
    ...paragraph(`${first.subject}${first.at ? `, by ${first.at}` : ""}: ${first.message}`),
    ...paragraph(first.basis),
    ...list(first.dependents, "What may depend on it"),
  ];
}

function lagSentence(source: string, lag: LagSummary): string {
  const { samples, medianMs, meanMs, p99Ms, maxMs, slaMs, pattern, p99OverSla, meanOverSla } = lag;
  const shape = pattern === "too-few-samples" ? "has too few samples to tell steady from spiking" : `is ${pattern}`;
  const figures = Object.entries({ median: medianMs, mean: meanMs, p99: p99Ms, worst: maxMs });
  const side = (over: boolean): string => (over ? "over" : "within");
  const sla =
    slaMs === undefined
      ? "It has no SLA."
      : `The p99 is ${side(p99OverSla)} its ${duration(slaMs)} SLA, and the mean ${side(meanOverSla)} it.`;
  return `${source} ${shape}: ${figures.map(([name, value]) => `${name} ${duration(value)}`).join(", ")}, in ${counted(samples, "sample")}. ${sla}`;
}

function lagBlocks({ replicationLag, comparison }: Investigation): ReportBlock[] {
  const expected = comparison.filter(({ status }) => status === "expected-lag");
  return [
    ...Object.entries(replicationLag).flatMap(([source, lag]) => paragraph(lagSentence(source, lag))),
    ...list(
      expected.map(({ entity, source, note }) => `${entity} in ${source}: ${note}.`),
      "Expected lag, which is no finding",
    ),
  ];
}

function findingBlock(finding: EvidenceFinding): ReportBlock {
  const { hypotheses, settledBy, confidence } = finding;
  const details = hypotheses.map((hypothesis): [string, string] => ["Hypothesis", hypothesis]);
  return {
    kind: "finding",
    finding,
    details: [...details, [confidence === "confirmed" ? "To tell why" : "To settle it", settledBy]],
  };
}

/** The first few findings of each rule, which the report tells in full. */
function foremost(findings: readonly EvidenceFinding[]): EvidenceFinding[] {
  const told = new Map<string, number>();
  return findings.filter(({ rule }) => {
    const earlier = told.get(rule) ?? 0;
    told.set(rule, earlier + 1);
    return earlier < MOST_IN_FULL_PER_RULE;
  });
}

function findingBlocks(
  { findings, omitted, eventOrdering }: Investigation,
  full: readonly EvidenceFinding[],
): ReportBlock[] {
  const brief = findings.filter((finding) => !full.includes(finding));
  const others = unique(brief.map(({ rule }) => rule)).map((rule) => {
    const subjects = brief.filter((finding) => finding.rule === rule).map(({ subject }) => subject);
    const total = subjects.length + (omitted.find((entry) => entry.rule === rule)?.subjects.length ?? 0);
    return `${counted(total, `more ${rule} finding`)}: ${subjects.slice(0, 5).join(", ")}${total > 5 ? `, ...; ${MORE_IN_JSON}` : ""}.`;
  });
  const refused = eventOrdering.filter(({ applied }) => !applied);
  return [
    ...full.map(findingBlock),
    ...list(others),
    ...list(
      refused.map(
        ({ entity, publishedFirst, consumedFirst }) => `${entity}: ${publishedFirst} came after ${consumedFirst}.`,
      ),
      "Late events that were not applied, which is no finding",
    ),
  ];
}

function recoveryBlocks({ recovery }: Investigation): ReportBlock[] {
  if (!recovery) return [];
  const { steps, rollback, successCriteria } = recovery;
  const [repairs, closing] = [steps.slice(0, -2), steps.slice(-2)];
  return [
    { kind: "steps", items: [...firstOf(repairs, MOST_ROWS), ...closing] },
    ...list(rollback, "Rollback"),
    ...list(successCriteria, "Success criteria"),
  ];
}

export function partsOf(report: Investigation): ReportPart[] {
  const { inventory, invariants, fixes, warnings } = report;
  const full = foremost(report.findings);
  const rules = new Map(report.findings.map(({ id, rule }) => [id, rule]));
  const rulesOf = (ids: readonly string[]): string => unique(ids.map((id) => rules.get(id))).join(", ");
  const parts: (readonly [string, ReportBlock[]])[] = [
    ["Not examined", list(report.notExamined)],
    ["Warnings", list(warnings.map(({ file, line, message }) => `${file}:${line}: ${message}`))],
    [
      "Inventory",
      table(
        ["state", "owner", "copies", "seen in"],
        inventory.map(({ state, owner, copies, seenIn }) => [state, owner ?? "not named", copies.join(", "), seenIn]),
      ),
    ],
    ["Comparison", comparisonBlocks(report)],
    [
      "Invariants",
      table(
        ["invariant", "status", "detail"],
        invariants.map(({ name, status, detail }) => [name, status, detail]),
      ),
    ],
    ["First divergence", firstDivergenceBlocks(report)],
    ["Replication lag", lagBlocks(report)],
    ["Findings", findingBlocks(report, full)],
    ["Missing evidence", list(report.missingEvidence)],
    ["Escalate", list(report.escalation)],
    ["Recovery plan", recoveryBlocks(report)],
    [
      "Tests and monitors",
      full.flatMap((finding) => list([`Test: ${finding.test}`, `Monitor: ${finding.monitor}`], findingName(finding))),
    ],
    [
      "Fixes by priority",
      table(
        ["#", "fix", "effort", "for"],
        fixes.map(({ priority, title, effort, findings }) => [String(priority), title, effort, rulesOf(findings)]),
      ),
    ],
    ["Questions", list(report.questions.map(({ text }) => text))],
  ];
  return parts.flatMap(([title, blocks]) => (blocks.length ? { title, blocks } : []));
}

/** What follows the verdict's word. */
export function verdictSummary({ findings, omitted, examined, notExamined }: Investigation): string {
  const { observations, records, events, lagSamples } = examined;
  const amounts = Object.entries({
    observation: observations,
    record: records,
    event: events,
    "lag sample": lagSamples,
  });
  const basis = amounts.flatMap(([noun, amount]) => (amount ? counted(amount, noun) : [])).join(", ") || "nothing";
  const tally = CERTAINTIES.flatMap((certainty) => {
    const amount = findings.filter(({ confidence }) => confidence === certainty).length;
    return amount ? `${amount} ${certainty}` : [];
  });
  const more = omitted.reduce((sum, { subjects }) => sum + subjects.length, 0);
  const found = tally.length
    ? `Findings: ${tally.join(", ")}${more ? `, and ${counted(more, "other")}` : ""}.`
    : "No findings.";
  return `${found} Examined: ${basis}.${notExamined.length ? " Some of the evidence could not be examined." : ""}`;
}
