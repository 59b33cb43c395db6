import { SEVERITIES } from "../../model/design.js";
import type { Finding } from "../../model/report.js";
import { counted } from "../../model/wording.js";
import { isSerious, standingIn } from "../../report/digest.js";
import { blocks, bullets, folded, headed } from "../../report/markdown/blocks.js";
import { code, text } from "../../report/markdown/escape.js";
import { headline, type Locate, listedItem, toldBody } from "../../report/markdown/finding.js";
import { findingGroups, type Group, groupBlock, keyExhibitsFold, stepLine } from "../../report/markdown/layout.js";
import { questionItem } from "../../report/markdown/question.js";
import {
  countsNote,
  nextSteps,
  noticesOf,
  otherGaps,
  passedNote,
  readNote,
  unconfirmedNote,
} from "../../report/opening.js";
import { MOST_QUESTIONS, rankedQuestions, stakesOf } from "../../report/questions.js";
import { type Audited, type AuditRun, findingsOf, type Reported } from "../../report/run.js";
import { advice, checkNotes, failureNote, tally, worstVerdict } from "../../report/wording.js";
import { MARKER } from "./comments.js";
import { fit, type Piece } from "./fit-to-size.js";

/** In characters. */
export const COMMENT_LIMIT = 65_536;

/** A step summary holds 1 MiB, and a character takes at most three bytes. */
export const SUMMARY_LIMIT = 340_000;

/** Kept for the headings, the folds and the note of what was left out. */
const RESERVE = 1500;

/** What goes first when the comment is too long is last here. */
const RANK = {
  design: 0,
  serious: 1,
  question: 3,
  minor: 4,
  account: 5,
  fixed: 6,
  detail: 7,
  notes: 8,
};
/** So many of the most serious findings keep their detail, even at the cost of minor findings' lines. */
const FIRST_IN_FULL = 5;

export interface CommentContext {
  readonly locate: Locate;
  /** What the reader should know about this run, such as a base that could not be read. */
  readonly remarks: readonly string[];
}

interface Section {
  readonly heading: string;
  readonly groups: readonly Group<Piece>[];
  /** What the heading counts, where that is not its pieces. */
  readonly count?: number;
}

function piece(rank: number, wording: string): Piece {
  return { wordings: [{ rank, text: wording }] };
}

function plainSection(heading: string, items: readonly Piece[]): Section {
  return { heading, groups: [{ items }] };
}

function findingPiece(entry: Reported, isTold: boolean, isAlone: boolean, position: number, locate: Locate): Piece {
  const { finding } = entry;
  const tag = standingIn(entry) === "worse" ? "worse" : undefined;
  // Within a rank, severity decides.
  const within = SEVERITIES.indexOf(finding.severity) / 10;
  const least = (isSerious(finding) ? RANK.serious : RANK.minor) + within;
  if (!isTold) return piece(least, listedItem(finding, locate, tag));
  const line = `#### ${headline(finding, locate, tag)}`;
  const isFirst = position < FIRST_IN_FULL;
  return {
    wordings: [
      { rank: least, text: line },
      { rank: isFirst ? least + 1 : RANK.account + within, text: blocks([line, text(finding.message)]) },
      { rank: isFirst ? least + 1 : RANK.detail + within, text: blocks([line, toldBody(finding, isAlone, locate)]) },
    ],
  };
}

function findingSections(run: AuditRun, locate: Locate): Section[] {
  const all = findingsOf(run);
  const headingOf = (entry: Reported): string => {
    if (!entry.report.baseline) return "Findings";
    return standingIn(entry) === "known" ? "Still open" : "New";
  };
  return ["New", "Findings", "Still open"].map((heading) => {
    let position = 0;
    const groups = findingGroups(
      all.filter((entry) => headingOf(entry) === heading),
      (entry, isTold, isAlone) => findingPiece(entry, isTold, isAlone, position++, locate),
    );
    return { heading, groups };
  });
}

/** These have no line any more, so they get no link. */
function goneSections({ reports }: AuditRun): Section[] {
  const line = ({ severity, rule, subject, file }: Finding): Piece =>
    piece(RANK.fixed, `- **${severity}** ${rule} in ${code(subject)}, ${text(file)}`);
  return [
    plainSection(
      "Fixed",
      reports.flatMap(({ baseline }) => baseline?.fixed.map(line) ?? []),
    ),
    plainSection(
      "No longer examined",
      reports.flatMap(({ baseline }) => baseline?.hidden.map(line) ?? []),
    ),
  ];
}

function questionSection({ reports }: AuditRun, locate: Locate): Section {
  const all = rankedQuestions(reports);
  const more = all.length - MOST_QUESTIONS;
  const items = [
    ...all.slice(0, MOST_QUESTIONS).map((asked, index) => questionItem(asked, locate, index ? "brief" : "told")),
    ...(more > 0 ? [`And ${counted(more, "more question")}; ${code("logic-audit --full")} shows all.`] : []),
    ...reports.flatMap((report) => unconfirmedNote(report) ?? []).map(stepLine),
  ];
  return {
    ...plainSection(
      "Questions",
      items.map((item) => piece(RANK.question, item)),
    ),
    count: all.length,
  };
}

function designPiece(report: Audited): Piece {
  const { file, verdict } = report;
  const standing = `${code(file)}: **${verdict}**. ${advice(report)} ${text(countsNote(report))}`;
  const gaps = bullets(
    otherGaps(report)
      .slice(0, 1)
      .map((gap) => `Not examined: ${gap}`),
  );
  return {
    wordings: [
      { rank: RANK.design, text: standing },
      { rank: RANK.serious, text: blocks([standing, text(`${readNote(report)} ${passedNote(report)}`), gaps]) },
    ],
  };
}

/** A comment has no `--full`, so the rest of a design's report is folded here. */
function closingPieces(report: Audited, isOnly: boolean): Piece[] {
  const checks = report.checks.map((check) => `${check.name}: ${[check.status, ...checkNotes(check)].join("; ")}`);
  const accepted = report.accepted.map(({ rule, subject, reason }) => `Accepted: ${rule} in ${subject}: ${reason}`);
  const notices = noticesOf({ ...report, checks: [], baseline: undefined }).flatMap(([heading, items]) =>
    items.map((item) => `${heading}, ${item}`),
  );
  const assumptions = report.assumptions.map((assumption) => `Assumed: ${assumption}`);
  const of = isOnly ? "" : ` of ${report.file}`;
  const folds = [
    keyExhibitsFold(report, of),
    folded(`Checks and assumptions${of}`, bullets([...checks, ...notices, ...accepted, ...assumptions])),
  ];
  const steps = nextSteps(report, true).map(stepLine);
  return [...folds, ...steps].filter(Boolean).map((wording) => piece(RANK.notes, wording));
}

function sectionsOf(run: AuditRun, { locate, remarks }: CommentContext): Section[] {
  const { reports, failures } = run;
  return [
    plainSection("", [
      ...reports.map(designPiece),
      ...remarks.map((remark) => piece(RANK.design, `> ${text(remark)}`)),
    ]),
    plainSection(
      "Not audited",
      failures.map((failure) => piece(RANK.design, bullets([failureNote(failure)]))),
    ),
    ...findingSections(run, locate),
    ...goneSections(run),
    questionSection(run, locate),
    plainSection(
      "",
      reports.flatMap((report) => closingPieces(report, reports.length === 1)),
    ),
  ];
}

function omissionNote(shortened: number, leftOut: number): string {
  const parts = [
    shortened && `${counted(shortened, "item")} shortened`,
    leftOut && `${counted(leftOut, "item")} left out`,
  ];
  const said = parts.filter(Boolean).join(" and ");
  return (
    said && `> Some detail was left out to fit GitHub's size limit: ${said}. Run \`logic-audit\` for the whole report.`
  );
}

/** The comment, in at most `limit` characters. */
export function commentBody(run: AuditRun, context: CommentContext, limit: number): string {
  const findings = run.reports.flatMap((report) => report.findings);
  const stakes = run.reports.flatMap(stakesOf);
  const atStake = stakes.length ? `; ${tally(stakes)} at stake` : "";
  const title = `${MARKER}\n## logic-audit: ${worstVerdict(run)} (${tally(findings)}${atStake})`;
  const sections = sectionsOf(run, context);
  const piecesOf = ({ groups }: Section): Piece[] => groups.flatMap(({ items }) => items);
  const { texts, shortened, leftOut } = fit(sections.flatMap(piecesOf), limit - title.length - RESERVE);
  const written = sections.map((section) => {
    const { heading, groups, count = piecesOf(section).length } = section;
    const body = blocks(
      groups.map((group) => groupBlock({ ...group, items: group.items.flatMap((each) => texts.get(each) ?? []) })),
    );
    return heading ? headed(`### ${heading}${count ? ` (${count})` : ""}`, body) : body;
  });
  return blocks([title, omissionNote(shortened, leftOut), ...written]);
}
