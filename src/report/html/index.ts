import { createHash } from "node:crypto";
import { SEVERITIES } from "../../model/design.js";
import type { CheckResult } from "../../model/report.js";
import { counted } from "../../model/wording.js";
import { chooseExhibits } from "../exhibits.js";
import type { Audited, Run } from "../run.js";
import {
  advice,
  checkNotes,
  countsOf,
  failureNote,
  firstOf,
  MORE_IN_JSON,
  openingNotes,
  standingNotes,
  summaryNotes,
  tally,
  titleOf,
  understood,
  WHAT_TO_ADD,
} from "../wording.js";
import { ARROW } from "./diagram.js";
import { exhibitView } from "./exhibit.js";
import { findingView, questionView } from "./finding.js";
import { badge, type Content, html, list, Markup, table } from "./markup.js";
import { SCRIPT } from "./script.js";
import { STYLESHEET } from "./stylesheet.js";

const MOST_NAMED = 100;
const MOST_EXHIBITS = 100;

function section(heading: Content, body: Content): Content {
  return body && html`<section><h3>${heading}</h3>\n${body}</section>\n`;
}

function checkSection(check: CheckResult, { findings, baseline }: Audited): Content {
  const { shown, more } = chooseExhibits(check.exhibits, MOST_EXHIBITS);
  const own = findings.filter((finding) => finding.check === check.name);
  const body = [
    shown.map(exhibitView),
    more > 0 && html`<p class="quiet">And ${more} more like these; ${MORE_IN_JSON}.</p>`,
    own.map((finding) => findingView(finding, baseline?.standing.get(finding.id))),
  ];
  return section(html`${check.name} ${badge(check.status)}`, shown.length + own.length > 0 && body);
}

function bodyOf(report: Audited): Content {
  const notes = openingNotes(report).map(([heading, items]) => section(heading, list(items)));
  if (report.verdict === "nothing-to-audit") return [html`<p>Add any of these:</p>`, list(WHAT_TO_ADD), notes];
  const read = understood(report.summary).map(
    ([label, items]) => html`<dt>${label}</dt><dd>${firstOf(items, MOST_NAMED).join(", ")}</dd>`,
  );
  const statuses = report.checks.map((check) => [check.name, badge(check.status), checkNotes(check).join("; ")]);
  return [
    section("Understood", html`<dl>${read}</dl>`),
    notes,
    report.checks.map((check) => checkSection(check, report)),
    section("Summary", table(["check", "status", "notes"], statuses, "checks")),
    summaryNotes(report).map(([heading, items]) => section(heading, list(items))),
    section("Questions", report.questions.length > 0 && html`<ol>${report.questions.map(questionView)}</ol>`),
  ];
}

function designView(report: Audited, index: number): Markup {
  return html`<section class="design" id="design-${index}"><h2>${titleOf(report)}</h2>
<p class="verdict">${badge(report.verdict)} ${advice(report)} ${standingNotes(report)}</p>\n${bodyOf(report)}</section>\n`;
}

function overview({ reports, failures }: Run): Content {
  const rows = reports.map(({ file, verdict, findings }, index) => [
    html`<a href="#design-${index}">${file}</a>`,
    badge(verdict),
    tally(findings),
  ]);
  return [
    rows.length > 1 && table(["file", "verdict", "findings"], rows),
    rows.length + failures.length === 0 && html`<p>No design was found.</p>`,
    section("Not audited", list(failures.map(failureNote))),
  ];
}

function severityFilter({ reports }: Run): Content {
  const findings = reports.flatMap((report) => report.findings);
  const counts = countsOf(findings);
  const boxes = SEVERITIES.map(
    (level) =>
      html`<label><input type="checkbox" value="${level}" autocomplete="off" checked> ${counts[level]} ${level}</label>`,
  );
  return (
    findings.length > 0 &&
    html`<div class="filter" role="group" aria-label="Show findings by severity" hidden>${boxes}<output aria-live="polite"></output></div>`
  );
}

/** The page may run its own script and style, and load nothing. */
function policy(): string {
  const hash = (source: string): string => `'sha256-${createHash("sha256").update(source).digest("base64")}'`;
  return `default-src 'none'; style-src ${hash(STYLESHEET)}; script-src ${hash(SCRIPT)}`;
}

export function render(run: Run): string {
  const [only, ...others] = run.reports;
  return html`<!doctype html>
<html lang="en"><head><meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="${policy()}">
<title>logic-audit: ${only && others.length === 0 ? only.file : counted(run.reports.length, "design")}</title>
<style>${new Markup(STYLESHEET)}</style></head>
<body>${ARROW}<main><h1>logic-audit</h1>${severityFilter(run)}${overview(run)}
${run.reports.map(designView)}</main>
<script>${new Markup(SCRIPT)}</script></body></html>`.source;
}
