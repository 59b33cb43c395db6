import { createHash } from "node:crypto";
import { isAbsolute } from "node:path";
import { pathToFileURL } from "node:url";
import manifest from "../../package.json" with { type: "json" };
import { CATALOGUE } from "../checks/rules.js";
import type { Finding } from "../model/report.js";
import { evidenceOf } from "../model/scan.js";
import { capitalised } from "../model/wording.js";
import { checkoutPathOf } from "../read/files/paths.js";
import { encodePath } from "./markdown/escape.js";
import { printableJson } from "./printable.js";
import { type AuditRun, findingsOf, type Reported } from "./run.js";
import { fixStatus } from "./wording.js";

/** GitHub refuses a run with more. */
const MOST_RESULTS = 25_000;
const LEVELS = { critical: "error", high: "error", med: "warning", low: "note" } as const;
const BASELINE_STATES = { new: "new", worse: "updated", known: "unchanged" } as const;

/** In a message, brackets would start a link. */
function messageOf(text: string): object {
  return { text: text.replace(/[\\[\]]/g, "\\$&") };
}

function locationOf(file: string, line: number): object {
  const path = checkoutPathOf(file);
  const uri = isAbsolute(path) ? pathToFileURL(path).href : encodePath(path);
  return { physicalLocation: { artifactLocation: { uri }, region: { startLine: Math.max(1, line) } } };
}

/** One flow in the order of the run, since viewers show the threads of a flow one after another. */
function codeFlowsOf({ file, timeline }: Finding): object[] | undefined {
  if (!timeline?.length) return undefined;
  const locations = timeline.map(({ actor, text, line, note }, executionOrder) => {
    const message = messageOf(`${actor}: ${text}${note ? ` (${note})` : ""}`);
    return { executionOrder, location: { ...locationOf(file, line), message } };
  });
  return [{ threadFlows: [{ locations }] }];
}

function resultOf({ finding, report }: Reported): object {
  const { id, rule, severity, confidence, subject, file, line } = finding;
  const fix = finding.fixes.slice(0, 1).map((first) => `Fix (${fixStatus(first)}): ${first.title}\n${first.code}`);
  const standing = report.baseline?.standing.get(id);
  const message = `${confidence === "suspected" ? "Suspected: " : ""}${finding.message}`;
  const related = evidenceOf(finding).map((each, id) => ({
    id,
    ...locationOf(each.file, each.line),
    message: messageOf(each.text),
  }));
  // GitHub matches results by `primaryLocationLineHash` alone. A hash of the line would change with each edit of it.
  const hash = createHash("sha256")
    .update(`${checkoutPathOf(report.file)}\n${id}`)
    .digest("hex");
  return {
    ruleId: rule,
    ruleIndex: CATALOGUE.findIndex((each) => each.id === rule),
    level: confidence === "suspected" && LEVELS[severity] === "error" ? "warning" : LEVELS[severity],
    message: messageOf([message, ...finding.readings, ...fix].join("\n")),
    locations: [locationOf(file, line)],
    relatedLocations: related.length ? related : undefined,
    partialFingerprints: { primaryLocationLineHash: `${hash.slice(0, 16)}:1`, "logicAudit/v1": hash },
    codeFlows: codeFlowsOf(finding),
    baselineState: standing && BASELINE_STATES[standing],
    properties: { id, severity, confidence, subject },
  };
}

function rulesOf(): object[] {
  return CATALOGUE.map(({ id, check, guide }) => ({
    id,
    shortDescription: { text: capitalised(id.replaceAll("-", " ")) },
    fullDescription: { text: guide.what },
    help: { text: `${guide.why} ${guide.mend} For an example and its fix, run: logic-audit explain ${id}` },
    properties: { tags: [check] },
  }));
}

function notificationsOf({ reports, failures }: AuditRun): object[] {
  const notice = (level: string, text: string, file: string, line: number): object => {
    return { level, message: messageOf(text), locations: [locationOf(file, line)] };
  };
  return [
    ...failures.map(({ file, line, message, mend }) => notice("error", `${message}\n${mend}`, file, line)),
    ...reports.flatMap((report) => [
      ...report.checks.flatMap(({ name, gaps }) =>
        gaps.map((gap) => notice("warning", `${name} is incomplete: ${gap}`, report.file, 1)),
      ),
      ...report.unread.map(({ file, line, reason }) => notice("note", `Not read: ${reason}`, file, line)),
    ]),
  ];
}

/** Accepted findings are left out: GitHub ignores `suppressions`, and would open an alert for each. */
export function render(run: AuditRun): string {
  const all = findingsOf(run);
  const over = all.length - MOST_RESULTS;
  const cut =
    over > 0 ? [{ level: "warning", message: messageOf(`The ${over} least serious results are left out.`) }] : [];
  const invocation = {
    executionSuccessful: run.failures.length === 0,
    toolExecutionNotifications: [...notificationsOf(run), ...cut],
  };
  return printableJson({
    $schema: "https://json.schemastore.org/sarif-2.1.0.json",
    version: "2.1.0",
    runs: [
      {
        tool: { driver: { name: manifest.name, version: manifest.version, rules: rulesOf() } },
        invocations: [invocation],
        results: all.slice(0, MOST_RESULTS).map(resultOf),
      },
    ],
  });
}
