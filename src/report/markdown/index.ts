import { counted } from "../../model/wording.js";
import { standingIn } from "../digest.js";
import { chooseExhibits } from "../exhibits.js";
import {
  countsNote,
  nextSteps,
  noticesOf,
  otherGaps,
  passedNote,
  readNote,
  unconfirmedNote,
  wantsHints,
} from "../opening.js";
import { allQuestions, MOST_QUESTIONS, rankedQuestions } from "../questions.js";
import { type Audited, type AuditRun, findingsOf, type Reported, type Setting } from "../run.js";
import {
  advice,
  checkNotes,
  failureNote,
  MORE_IN_FULL,
  type Notes,
  openingNotes,
  summaryNotes,
  titleOf,
  understood,
  WHAT_TO_ADD,
} from "../wording.js";
import { blocks, bullets, folded, headed, table } from "./blocks.js";
import { text } from "./escape.js";
import { exhibitBlock } from "./exhibit.js";
import { account, foldedTimeline, headline, listedItem, plainPlace, remedy, toldBody } from "./finding.js";
import { findingGroups, groupBlock, keyExhibitsFold, stepLine } from "./layout.js";
import { questionItem } from "./question.js";

function headingOf(entry: Reported): string {
  return `### ${headline(entry.finding, plainPlace, standingIn(entry))}`;
}

function noteBlocks(notes: Notes): string[] {
  return notes.map(([heading, items]) => headed(`### ${heading}`, bullets(items)));
}

function questionsSection(items: readonly string[], report: Audited, isFull: boolean): string {
  const unconfirmed = unconfirmedNote(report, isFull);
  return headed("## Questions", blocks([...items, unconfirmed && stepLine(unconfirmed)]));
}

function noticesFold(report: Audited): string {
  const notices = noticesOf(report).filter(([, items]) => items.length > 0);
  return folded(notices.map(([heading]) => heading).join(" · "), blocks(noteBlocks(notices)));
}

function briefBlocks(report: Audited): string[] {
  const groups = findingGroups(findingsOf({ reports: [report] }), (entry, isTold, isAlone) =>
    isTold
      ? blocks([headingOf(entry), toldBody(entry.finding, isAlone)])
      : listedItem(entry.finding, plainPlace, standingIn(entry)),
  );
  const all = rankedQuestions([report]);
  const more = all.length - MOST_QUESTIONS;
  const questions = [
    ...all.slice(0, MOST_QUESTIONS).map((asked, index) => questionItem(asked, plainPlace, index ? "brief" : "told")),
    ...(more > 0 ? [`And ${counted(more, "more question")}; ${MORE_IN_FULL}.`] : []),
  ];
  return [
    headed("## Findings", blocks(groups.map(groupBlock))),
    questionsSection(questions, report, false),
    keyExhibitsFold(report),
    noticesFold(report),
  ];
}

function fullBlocks(report: Audited): string[] {
  const findings = findingsOf({ reports: [report] }).map((entry) =>
    blocks([headingOf(entry), account(entry.finding), foldedTimeline(entry.finding), remedy(entry.finding)]),
  );
  const questions = allQuestions(report).map((asked) => questionItem(asked, plainPlace, "whole"));
  const read = understood(report.summary).map(([label, items]) => `${label}: ${items.join(", ")}`);
  const statuses = report.checks.map((check) => [check.name, check.status, checkNotes(check).join("; ")]);
  return [
    headed("## Findings", blocks(findings)),
    questionsSection(questions, report, true),
    headed("## Understood", bullets(read)),
    ...noteBlocks(openingNotes(report)),
    ...report.checks.map(({ name, exhibits }) =>
      headed(`## ${name}`, blocks(chooseExhibits(exhibits, Infinity).shown.map(exhibitBlock))),
    ),
    headed("## Summary", table(["check", "status", "notes"], statuses)),
    ...noteBlocks(summaryNotes(report)),
  ];
}

function reportBlock(report: Audited, isFull: boolean): string {
  const title = `# ${text(titleOf(report))}`;
  const verdict = `**Verdict: ${report.verdict}.** ${advice(report)}`;
  const steps = nextSteps(report, isFull).map(stepLine);
  if (wantsHints(report)) {
    return blocks([title, `${verdict} Add any of these:`, bullets(WHAT_TO_ADD), noticesFold(report), ...steps]);
  }
  const [gap] = otherGaps(report);
  return blocks([
    title,
    `${verdict} ${text(countsNote(report))}`,
    text(`${readNote(report)} ${gap ? `Not examined: ${gap}.` : passedNote(report)}`),
    ...(isFull ? fullBlocks(report) : briefBlocks(report)),
    ...steps,
  ]);
}

export function render({ reports, failures }: AuditRun, { full = false }: Pick<Setting, "full"> = {}): string {
  const errors = headed("# Not audited", bullets(failures.map(failureNote)));
  return blocks([...reports.map((report) => reportBlock(report, full)), errors]) || "No design was found.";
}
