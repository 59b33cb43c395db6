import { isAtLeast, SEVERITIES } from "../../model/design.js";
import type { Finding } from "../../model/report.js";
import { counted } from "../../model/wording.js";
import { blocks, bullets, folded } from "../../report/markdown/blocks.js";
import { code, text } from "../../report/markdown/escape.js";
import { account, foldedTimeline, headline, type Locate, questionItem, remedy } from "../../report/markdown/finding.js";
import type { Audited, Run } from "../../report/run.js";
import { findingsOf, type Reported } from "../../report/run.js";
import {
  advice,
  checkNotes,
  failureNote,
  openingNotes,
  standingNotes,
  tally,
  worstVerdict,
} from "../../report/wording.js";
import { MARKER } from "./comments.js";
import { fit, type Piece } from "./fit.js";

/** In characters. */
export const COMMENT_LIMIT = 65_536;

/** A step summary holds 1 MiB, and a character takes at most three bytes. */
export const SUMMARY_LIMIT = 340_000;

/** Kept for the headings and the note of what was left out. */
const RESERVE = 600;

/** What goes first when the comment is too long is last here. */
const RANK = {
  design: 0,
  serious: 1,
  firstInFull: 2,
  minor: 3,
  question: 4,
  account: 5,
  fixed: 6,
  detail: 7,
  notes: 8,
};
/** So many of the most serious findings keep their detail, even at the cost of minor findings' lines. */
const FIRST_IN_FULL = 5;

export interface Context {
  readonly locate: Locate;
  /** What the reader should know about this run, such as a base that could not be read. */
  readonly remarks: readonly string[];
}

interface Section {
  readonly heading: string;
  readonly pieces: readonly Piece[];
}

function piece(rank: number, wording: string): Piece {
  return { wordings: [{ rank, text: wording }] };
}

function findingPiece({ finding, report }: Reported, position: number, locate: Locate): Piece {
  const standing = report.baseline?.standing.get(finding.id);
  const line = headline(finding, locate, standing === "worse" ? standing : undefined);
  const told = blocks([line, account(finding)]);
  const whole = blocks([told, foldedTimeline(finding), folded("Fix", remedy(finding))]);
  const isSerious = isAtLeast(finding.severity, "high");
  const isFirst = isSerious && position < FIRST_IN_FULL;
  // Within a rank, severity decides.
  const within = SEVERITIES.indexOf(finding.severity) / 10;
  return {
    wordings: [
      { rank: (isSerious ? RANK.serious : RANK.minor) + within, text: line },
      { rank: (isFirst ? RANK.firstInFull : RANK.account) + within, text: told },
      { rank: (isFirst ? RANK.firstInFull : RANK.detail) + within, text: whole },
    ],
  };
}

function findingSections(run: Run, locate: Locate): Section[] {
  const entries = findingsOf(run);
  const headingOf = ({ finding, report }: Reported): string => {
    if (!report.baseline) return "Findings";
    return report.baseline.standing.get(finding.id) === "known" ? "Still open" : "New";
  };
  return ["New", "Findings", "Still open"].map((heading) => ({
    heading,
    pieces: entries.filter((entry) => headingOf(entry) === heading).map((entry, at) => findingPiece(entry, at, locate)),
  }));
}

/** These have no line any more, so they get no link. */
function goneSections({ reports }: Run): Section[] {
  const line = ({ severity, rule, subject, file }: Finding): Piece =>
    piece(RANK.fixed, `- **${severity}** ${rule} in ${code(subject)}, ${text(file)}`);
  return [
    { heading: "Fixed", pieces: reports.flatMap(({ baseline }) => baseline?.fixed.map(line) ?? []) },
    { heading: "No longer examined", pieces: reports.flatMap(({ baseline }) => baseline?.hidden.map(line) ?? []) },
  ];
}

function coveragePiece(report: Audited): Piece {
  const checks = report.checks.map((check) => `${check.name}: ${[check.status, ...checkNotes(check)].join("; ")}`);
  const accepted = report.accepted.map(({ rule, subject, reason }) => `Accepted: ${rule} in ${subject}: ${reason}`);
  const notes = openingNotes(report).flatMap(([heading, items]) => items.map((item) => `${heading}, ${item}`));
  const assumptions = report.assumptions.map((assumption) => `Assumed: ${assumption}`);
  const details = folded("Checks and assumptions", bullets([...checks, ...notes, ...accepted, ...assumptions]));
  const gaps = report.checks.flatMap((check) =>
    check.gaps.slice(0, 1).map((gap) => `${check.name} is incomplete: ${gap}`),
  );
  const name = code(report.file);
  return {
    wordings: [
      ...(gaps.length ? [{ rank: RANK.serious, text: blocks([name, bullets(gaps)]) }] : []),
      { rank: RANK.notes, text: blocks([name, bullets(gaps), details]) },
    ],
  };
}

function sectionsOf(run: Run, { locate, remarks }: Context): Section[] {
  const { reports, failures } = run;
  const designLine = (report: Audited): string =>
    `${code(report.file)}: **${report.verdict}**. ${advice(report)} ${text(standingNotes(report))}`;
  const opening = [...reports.map(designLine), ...remarks.map((remark) => `> ${text(remark)}`)];
  const questions = reports.flatMap((report) => report.questions.map((question) => questionItem(question, locate)));
  return [
    { heading: "", pieces: opening.map((line) => piece(RANK.design, line)) },
    { heading: "Not audited", pieces: failures.map((failure) => piece(RANK.design, bullets([failureNote(failure)]))) },
    ...findingSections(run, locate),
    ...goneSections(run),
    { heading: "Questions", pieces: questions.map((item) => piece(RANK.question, item)) },
    { heading: "What was examined", pieces: reports.map(coveragePiece) },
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
export function commentBody(run: Run, context: Context, limit: number): string {
  const findings = run.reports.flatMap((report) => report.findings);
  const title = `${MARKER}\n## logic-audit: ${worstVerdict(run)} (${tally(findings)})`;
  const sections = sectionsOf(run, context);
  const { texts, shortened, leftOut } = fit(
    sections.flatMap(({ pieces }) => pieces),
    limit - title.length - RESERVE,
  );
  const written = sections
    .filter(({ pieces }) => pieces.length > 0)
    .map(({ heading, pieces }) => {
      const title = heading && `### ${heading} (${pieces.length})`;
      return blocks([title, ...pieces.map((each) => texts.get(each))]);
    });
  return blocks([title, omissionNote(shortened, leftOut), ...written]);
}
