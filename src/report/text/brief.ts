/** The body of a report without `--full`. */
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
const MOST_LINES = 175;
const MOST_LISTED = 20;
const MOST_EXHIBIT_LINES = 36;
export const MOST_NOTICES = 3;

function listPart(listed: readonly Reported[], title: string, report: Report, style: Style): string[] {
  if (listed.length === 0) return [];
  const shown = listed.length > MOST_LISTED + 1 ? listed.slice(0, MOST_LISTED) : listed;
  const rest = listed.slice(shown.length).map(({ finding }) => finding);
  const lines = [
    ...shown.map((entry) => listedLine(entry.finding, report.file, style, standingIn(entry))),
    ...(rest.length ? wrap(`and ${tally(rest)} more; ${MORE_IN_FULL}`).map(style.dim) : []),
    ...stepLines(explainStep(report), style),
  ];
  return part(title, [lines], style);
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
  const total = MOST_LINES - paragraphs(after).length - Math.min(entries.length, MOST_LISTED);
  const { told, listed } = digestOf(entries, { total, sizeOf: (entry) => tell(entry).length });
  return [...told.map(tell), listPart(listed, told.length ? "More findings" : "Findings", report, style), ...after];
}
