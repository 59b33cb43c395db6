import { createHash } from "node:crypto";
import { counted } from "../../model/wording.js";
import { type AuditRun, nounOf, type Setting } from "../run.js";
import { failureNote, tally } from "../wording.js";
import { designView } from "./design.js";
import { ARROW } from "./diagram.js";
import { badge, type Content, html, list, Markup, section, table } from "./markup.js";
import { SCRIPT } from "./script.js";
import { STYLESHEET } from "./stylesheet.js";

function overview({ reports, failures }: AuditRun): Content {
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

/** The page may run its own script and style, and load nothing. */
function policy(): string {
  const hash = (source: string): string => `'sha256-${createHash("sha256").update(source).digest("base64")}'`;
  return `default-src 'none'; style-src ${hash(STYLESHEET)}; script-src ${hash(SCRIPT)}`;
}

export function render(run: AuditRun, { full = false }: Pick<Setting, "full"> = {}): string {
  const [only, ...others] = run.reports;
  return html`<!doctype html>
<html lang="en"><head><meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="${policy()}">
<title>logic-audit: ${only && others.length === 0 ? only.file : counted(run.reports.length, nounOf(run))}</title>
<style>${new Markup(STYLESHEET)}</style></head>
<body>${ARROW}<main><h1>logic-audit</h1>${overview(run)}
${run.reports.map((report, index) => designView(report, index, full))}</main>
<script>${new Markup(SCRIPT)}</script></body></html>`.source;
}
