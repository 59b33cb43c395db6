/** The body of a report without `--full`. */
import { SEVERITIES } from "../../model/design.js";
import type { Report } from "../../model/report.js";
import { counted } from "../../model/wording.js";
import { digestOf, exhibitsTitle, keyExhibits, standingIn } from "../digest.js";
import { chooseExhibits } from "../exhibits.js";
import { explainStep, noticesOf, unconfirmedNote } from "../opening.js";
import { MOST_QUESTIONS, rankedQuestions } from "../questions.js";
import { type Audited, findingsOf, type Reported } from "../run.js";
import { MORE_IN_FULL, tally } from "../wording.js";
import { exhibitLines } from "./exhibit.js";
import { listedLine, toldLines } from "./finding.js";
import { noteBlocks } from "./full.js";
import { part, stepLines } from "./heading.js";
import { paragraphs, WIDTH, wrap } from "./layout.js";
import { questionBlocks } from "./question.js";
import type { Style } from "./style.js";

/** Past this many lines, serious findings too get only a line each. */
const MOST_LINES = 160;
/** Of each severity. */
const MOST_LISTED = 10;
const MOST_EXHIBIT_LINES = 36;
export const MOST_NOTICES = 3;

/** A line each. Only so many are shown, and the rest are counted. */
function listLines(listed: readonly Reported[], most: number, report: Report, style: Style): string[] {
  const shown = listed.length > most + 1 ? listed.slice(0, most) : listed;
  const rest = listed.slice(shown.length).map(({ finding }) => finding);
  return [
    ...shown.map((entry) => listedLine(entry.finding, report.file, style, standingIn(entry))),
    ...(rest.length ? wrap(`and ${tally(rest)} more; ${MORE_IN_FULL}`).map(style.dim) : []),
  ];
}

function questionsPart(report: Report, style: Style): string[] {
  const all = rankedQuestions([report]);
  const more = all.length - MOST_QUESTIONS;
  const unconfirmed = unconfirmedNote(report);
  const counts = [
    ...(more > 0 ? [style.dim(`and ${counted(more, "more question")}; ${MORE_IN_FULL}`)] : []),
    ...(unconfirmed ? stepLines(unconfirmed, style) : []),
  ];
  return part("Questions", [...questionBlocks(all.slice(0, MOST_QUESTIONS), false, style, WIDTH), counts], style);
}

/** As many as fit, and one at least. */
function exhibitsPart(report: Report, style: Style): string[] {
  const all = keyExhibits(report);
  const draw = (most: number): string[][] =>
    chooseExhibits(all, most).shown.map((exhibit) => exhibitLines(exhibit, style, WIDTH, true));
  let count = 1;
  while (count < all.length && draw(count + 1).flat().length <= MOST_EXHIBIT_LINES) count++;
  const more = all.length > count ? [style.dim(`and ${all.length - count} more; ${MORE_IN_FULL}`)] : [];
  return part(exhibitsTitle(all), [...draw(count), more], style);
}

export function briefBlocks(report: Audited, style: Style): string[][] {
  const entries = findingsOf({ reports: [report] });
  const tell = (entry: Reported): string[] => toldLines(entry.finding, style, standingIn(entry));
  const after = [
    questionsPart(report, style),
    exhibitsPart(report, style),
    ...noteBlocks(noticesOf(report), style, MOST_NOTICES),
  ];
  const levels = SEVERITIES.map((level) => entries.filter(({ finding }) => finding.severity === level));
  const asLines = levels.reduce((sum, { length }) => sum + Math.min(length, MOST_LISTED + 1), 0);
  const total = MOST_LINES - paragraphs(after).length - asLines;
  const { told, listed } = digestOf(entries, { total, sizeOf: (entry) => tell(entry).length });
  const isTold = (entry: Reported): boolean => told.includes(entry);
  const linesOf = (level: readonly Reported[]): string[] =>
    listLines(
      level.filter((entry) => !isTold(entry)),
      MOST_LISTED,
      report,
      style,
    );
  // The order is by severity throughout: what is left of a level stands before the next level that is told.
  const last = levels.findLastIndex((level) => level.some(isTold));
  const above = levels
    .slice(0, last + 1)
    .flatMap((level, at) => [...level.filter(isTold).map(tell), at < last ? linesOf(level) : []]);
  const below = levels.slice(Math.max(0, last)).flatMap(linesOf);
  const hint = listed.length ? stepLines(explainStep(report), style) : [];
  const list = below.length ? part(told.length ? "More findings" : "Findings", [[...below, ...hint]], style) : hint;
  return [...above, list, ...after];
}
