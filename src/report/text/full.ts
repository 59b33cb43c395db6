/** The body of a report under `--full`. */
import type { CheckResult, Report } from "../../model/report.js";
import { standingIn } from "../digest.js";
import { chooseExhibits } from "../exhibits.js";
import { unconfirmedNote } from "../opening.js";
import { allQuestions } from "../questions.js";
import { type Audited, findingsOf } from "../run.js";
import { checkNotes, type Notes, openingNotes, summaryNotes, understood } from "../wording.js";
import { bulletLines, exhibitLines } from "./exhibit.js";
import { findingLines } from "./finding.js";
import { part, section, statusPaint, stepLines } from "./heading.js";
import { indent, pad, WIDTH, widest, wrap } from "./layout.js";
import { questionBlocks } from "./question.js";
import type { Style } from "./style.js";
import { labelled } from "./table.js";

const INNER = WIDTH - 2;

function understoodLines({ summary }: Report): string[] {
  const rows = understood(summary).flatMap(([label, items, areLong]) =>
    (areLong ? items : [items.join(", ")]).map((text, index): [string, string] => [index ? "" : label, text]),
  );
  return labelled(rows, INNER, "  ");
}

function statusLines({ checks }: Report, style: Style): string[] {
  const nameWidth = widest(checks.map(({ name }) => name));
  const statusWidth = widest(checks.map(({ status }) => status));
  return checks.flatMap((check) => {
    const lead = `${pad(check.name, nameWidth)}  ${pad(statusPaint(check.status, style)(check.status), statusWidth)}  `;
    const blank = " ".repeat(nameWidth + statusWidth + 4);
    const [first = "", ...rest] = checkNotes(check);
    return [...wrap(first, lead, INNER), ...rest.flatMap((note) => wrap(note, blank, INNER))];
  });
}

/** Each list under its heading, cut to `most` items. */
export function noteBlocks(notes: Notes, style: Style, most = Infinity): string[][] {
  return notes.map(([title, items]) => section(title, bulletLines(items, INNER, most), style));
}

/** A check with nothing to show has only its line in the summary. */
function exhibitPart({ name, exhibits }: CheckResult, style: Style): string[] {
  const { shown } = chooseExhibits(exhibits, Infinity);
  return part(
    name,
    shown.map((exhibit) => exhibitLines(exhibit, style)),
    style,
  );
}

export function fullBlocks(report: Audited, style: Style): string[][] {
  const unconfirmed = unconfirmedNote(report, true);
  const questions = questionBlocks(allQuestions(report), true, style, WIDTH);
  return [
    ...findingsOf({ reports: [report] }).map((entry) => findingLines(entry.finding, style, standingIn(entry))),
    part("Questions", [...questions, unconfirmed ? stepLines(unconfirmed, style) : []], style),
    part("Understood", [indent(understoodLines(report)), ...noteBlocks(openingNotes(report), style)], style),
    ...report.checks.map((check) => exhibitPart(check, style)),
    part("Summary", [indent(statusLines(report, style)), ...noteBlocks(summaryNotes(report), style)], style),
  ];
}
