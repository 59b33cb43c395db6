import type { CheckResult } from "../../model/report.js";
import { chooseExhibits } from "../exhibits.js";
import type { Audited, Run } from "../run.js";
import {
  advice,
  checkNotes,
  failureNote,
  firstOf,
  MORE_IN_JSON,
  openingNotes,
  standingNotes,
  summaryNotes,
  titleOf,
  understood,
  WHAT_TO_ADD,
} from "../wording.js";
import { blocks, bullets, headed, table } from "./blocks.js";
import { text } from "./escape.js";
import { exhibitBlock } from "./exhibit.js";
import { account, foldedTimeline, headline, plainPlace, questionItem, remedy } from "./finding.js";

const MOST_NAMED = 50;
const MOST_EXHIBITS = 50;

function checkSection(check: CheckResult, { findings, baseline }: Audited): string {
  const { shown, more } = chooseExhibits(check.exhibits, MOST_EXHIBITS);
  const told = findings
    .filter((finding) => finding.check === check.name)
    .map((finding) => {
      const heading = `### ${headline(finding, plainPlace, baseline?.standing.get(finding.id))}`;
      return blocks([heading, account(finding), foldedTimeline(finding), remedy(finding)]);
    });
  const rest = more > 0 && `And ${more} more like these; ${MORE_IN_JSON}.`;
  return headed(`## ${check.name}`, blocks([...shown.map(exhibitBlock), rest, ...told]));
}

function reportBlock(report: Audited): string {
  const title = `# ${text(titleOf(report))}`;
  const verdict = `**Verdict: ${report.verdict}.** ${advice(report)}`;
  const notes = openingNotes(report).map(([heading, items]) => headed(`## ${heading}`, bullets(items)));
  if (report.verdict === "nothing-to-audit") {
    return blocks([title, `${verdict} Add any of these:`, bullets(WHAT_TO_ADD), ...notes]);
  }
  const read = understood(report.summary).map(([label, items]) => `${label}: ${firstOf(items, MOST_NAMED).join(", ")}`);
  const statuses = report.checks.map((check) => [check.name, check.status, checkNotes(check).join("; ")]);
  return blocks([
    title,
    `${verdict} ${text(standingNotes(report))}`,
    headed("## Understood", bullets(read)),
    ...notes,
    ...report.checks.map((check) => checkSection(check, report)),
    headed("## Summary", table(["check", "status", "notes"], statuses)),
    ...summaryNotes(report).map(([heading, items]) => headed(`### ${heading}`, bullets(items))),
    headed("### Questions", report.questions.map((question) => questionItem(question, plainPlace)).join("\n")),
  ]);
}

export function render({ reports, failures }: Run): string {
  const errors = headed("# Not audited", bullets(failures.map(failureNote)));
  return blocks([...reports.map(reportBlock), errors]) || "No design was found.";
}
