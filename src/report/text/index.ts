import { unique } from "../../model/collections.js";
import { isAtLeast } from "../../model/design.js";
import type { CheckResult, Finding, Report } from "../../model/report.js";
import { counted } from "../../model/wording.js";
import { chooseExhibits } from "../exhibits.js";
import type { Audited, Run, Setting } from "../run.js";
import { advice, firstOf, MORE_IN_JSON, openingNotes, tally, titleOf, understood, WHAT_TO_ADD } from "../wording.js";
import { bulletLines, exhibitLines } from "./exhibit.js";
import { findingLines, headlineLines } from "./finding.js";
import { ruleLine, section, verdictLines } from "./heading.js";
import { indent, paragraphs, WIDTH, wrap } from "./layout.js";
import type { Style } from "./style.js";
import { summaryLines } from "./summary.js";
import { labelled, tableLines } from "./table.js";

const INNER = WIDTH - 2;
const MOST_NAMED = 12;
const MOST_EXHIBITS = 10;
/** Of one rule, so many findings are told in full. After those, each gets its headline. */
const MOST_IN_FULL = { serious: 10, minor: 3 };
const MOST_HEADLINES = 40;

function titleLines(report: Report, style: Style): string[] {
  return wrap(titleOf(report)).map(style.bold);
}

function understoodLines({ summary }: Report): string[] {
  const rows = understood(summary).flatMap(([label, items]): [string, string][] => {
    const shown = firstOf(items, MOST_NAMED);
    const isOneToALine = label === "Operations" || label === "Side effects";
    return (isOneToALine ? shown : [shown.join(", ")]).map((text, index) => [index ? "" : label, text]);
  });
  return labelled(rows, INNER, "  ");
}

function noteBlocks(report: Report, style: Style): string[][] {
  return openingNotes(report).map(([title, items]) => section(title, bulletLines(items, INNER), style));
}

function findingBlocks(findings: readonly Finding[], { baseline }: Audited, style: Style): string[][] {
  const told = new Map<string, number>();
  const full: string[][] = [];
  const brief: Finding[] = [];
  for (const finding of findings) {
    const standing = baseline?.standing.get(finding.id);
    const most = MOST_IN_FULL[isAtLeast(finding.severity, "high") ? "serious" : "minor"];
    const earlier = told.get(finding.rule) ?? 0;
    if (standing === "known" || earlier >= most) {
      brief.push(finding);
    } else {
      told.set(finding.rule, earlier + 1);
      full.push(findingLines(finding, style, standing));
    }
  }
  const headlines = brief
    .slice(0, MOST_HEADLINES)
    .flatMap((finding) => headlineLines(finding, style, baseline?.standing.get(finding.id)));
  const rest = brief.slice(MOST_HEADLINES);
  return [...full, headlines, rest.length ? [style.dim(`and ${tally(rest)} more; ${MORE_IN_JSON}`)] : []];
}

/** A check with nothing to show has only its line in the summary. */
function checkLines(check: CheckResult, report: Audited, style: Style): string[] {
  const { shown, more } = chooseExhibits(check.exhibits, MOST_EXHIBITS);
  const findings = report.findings.filter((finding) => finding.check === check.name);
  const body = paragraphs([
    ...shown.map((exhibit) => exhibitLines(exhibit, style)),
    more ? [style.dim(`and ${more} more like these; ${MORE_IN_JSON}`)] : [],
    ...findingBlocks(findings, report, style),
  ]);
  return body.length ? [ruleLine(check.name, style), "", ...body] : [];
}

function hintLines(report: Report, style: Style): string[] {
  return [
    ...verdictLines(report.verdict, advice(report), style),
    "Add any of these:",
    ...indent(bulletLines(WHAT_TO_ADD, INNER)),
    "Or start from a template: logic-audit init",
  ];
}

function reportLines(report: Audited, style: Style): string[] {
  if (report.verdict === "nothing-to-audit") {
    return paragraphs([titleLines(report, style), ...noteBlocks(report, style), hintLines(report, style)]);
  }
  return paragraphs([
    titleLines(report, style),
    section("Understood", understoodLines(report), style),
    ...noteBlocks(report, style),
    ...report.checks.map((check) => checkLines(check, report, style)),
    summaryLines(report, style),
  ]);
}

function overviewLines({ reports, failures }: Run, style: Style): string[] {
  const rows = [
    ...reports.map(({ file, verdict, findings }) => [file, verdict, tally(findings)]),
    ...unique(failures.map(({ file }) => file)).map((file) => [file, "error", "not audited"]),
  ];
  if (rows.length === 1) return [];
  if (rows.length === 0) return ["No design was found."];
  return [
    ruleLine(counted(rows.length, "design"), style),
    ...indent(tableLines(["file", "verdict", "findings"], rows, style, INNER)),
  ];
}

export function render(run: Run, { style }: Setting): string {
  const divider = ["", style.dim("═".repeat(WIDTH)), ""];
  const reports = run.reports.flatMap((report, index) => [...(index ? divider : []), ...reportLines(report, style)]);
  return paragraphs([reports, overviewLines(run, style)]).join("\n");
}
