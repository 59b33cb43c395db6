/** One design's part of the page. The page holds everything; what matters less is folded, unless `isFull`. */
import { SEVERITIES } from "../../model/design.js";
import type { Exhibit } from "../../model/exhibit.js";
import type { CheckResult } from "../../model/report.js";
import { counted } from "../../model/wording.js";
import { digestOf, exhibitsTitle, keyExhibits, roomFor, standingIn } from "../digest.js";
import { chooseExhibits } from "../exhibits.js";
import {
  countsNote,
  type NextStep,
  nextSteps,
  noticesOf,
  passedNote,
  readNote,
  unconfirmedNote,
  wantsHints,
} from "../opening.js";
import { allQuestions, type Depth, isConfirmation, MOST_QUESTIONS } from "../questions.js";
import { type Audited, findingsOf } from "../run.js";
import {
  advice,
  checkNotes,
  countsOf,
  MORE_IN_JSON,
  summaryNotes,
  titleOf,
  understood,
  WHAT_TO_ADD,
} from "../wording.js";
import { exhibitView } from "./exhibit.js";
import { findingView } from "./finding.js";
import { badge, type Content, fold, html, list, type Markup, section, table } from "./markup.js";
import { questionView } from "./question.js";

const MOST_TOLD = 5;
const MOST_KEY_EXHIBITS = 4;
const MOST_EXHIBITS = 100;
const MOST_OPEN_NOTICES = 4;

function stepView({ purpose, command }: NextStep): Markup {
  return html`<p>${purpose}: <code>${command}</code></p>`;
}

function severityFilter({ findings }: Audited): Content {
  const counts = countsOf(findings);
  const boxes = SEVERITIES.filter((level) => counts[level] > 0).map(
    (level) =>
      html`<label><input type="checkbox" value="${level}" autocomplete="off" checked> ${counts[level]} ${level}</label>`,
  );
  return (
    boxes.length > 1 &&
    html`<div class="filter" role="group" aria-label="Show findings by severity" hidden>${boxes}<output aria-live="polite"></output></div>`
  );
}

function findingsView(report: Audited, isFull: boolean): Content {
  const entries = findingsOf({ reports: [report] });
  const told = new Set(isFull ? entries : digestOf(entries, roomFor(MOST_TOLD)).told);
  return [
    severityFilter(report),
    entries.map((entry) => findingView(entry.finding, standingIn(entry), told.has(entry), isFull)),
  ];
}

function questionsView(report: Audited, isFull: boolean): Content {
  const all = allQuestions(report);
  const first = isFull ? all : all.filter(({ question }) => !isConfirmation(question)).slice(0, MOST_QUESTIONS);
  const more = all.filter((asked) => !first.includes(asked) && !isConfirmation(asked.question));
  const readings = all.filter((asked) => !first.includes(asked) && isConfirmation(asked.question));
  const depthAt = (index: number): Depth => (index ? "brief" : "told");
  const folded = (title: string, some: typeof all): Content =>
    some.length > 0 &&
    fold(
      title,
      some.map((asked) => questionView(asked, "brief")),
    );
  const unconfirmed = unconfirmedNote(report, isFull);
  const body = [
    first.map((asked, index) => questionView(asked, isFull ? "whole" : depthAt(index))),
    folded(counted(more.length, "more question"), more),
    unconfirmed && stepView(unconfirmed),
    folded("The steps that prose was read as", readings),
  ];
  return section("Questions", report.questions.length > 0 && body);
}

function noticesView(report: Audited, isFull: boolean): Content {
  return noticesOf({ ...report, baseline: undefined }).map(([heading, items]) => {
    const open = isFull ? items.length : MOST_OPEN_NOTICES;
    const rest = fold(`${items.length - open} more`, list(items.slice(open)));
    return section(heading, items.length > 0 && [list(items.slice(0, open)), rest]);
  });
}

function checkView({ name, status, exhibits }: CheckResult, above: readonly Exhibit[], isFull: boolean): Content {
  const others = exhibits.filter((exhibit) => !above.includes(exhibit));
  const { shown, more } = chooseExhibits(others, isFull ? Infinity : MOST_EXHIBITS);
  const rest = more > 0 && html`<p class="quiet">And ${more} more like these; ${MORE_IN_JSON}.</p>`;
  return section(html`${name} ${badge(status)}`, shown.length > 0 && [shown.map(exhibitView), rest]);
}

function bodyOf(report: Audited, isFull: boolean): Content {
  if (wantsHints(report)) {
    return [html`<p>Add any of these:</p>`, list(WHAT_TO_ADD), noticesView(report, isFull)];
  }
  const { shown } = chooseExhibits(keyExhibits(report), MOST_KEY_EXHIBITS);
  const read = understood(report.summary).map(([label, items]) => html`<dt>${label}</dt><dd>${items.join(", ")}</dd>`);
  const statuses = report.checks.map((check) => [check.name, badge(check.status), checkNotes(check).join("; ")]);
  const rest = [
    section("Understood", read.length > 0 && html`<dl>${read}</dl>`),
    report.checks.map((check) => checkView(check, shown, isFull)),
    section("Summary", table(["check", "status", "notes"], statuses, "checks")),
    summaryNotes(report).map(([heading, items]) => section(heading, list(items))),
  ];
  return [
    findingsView(report, isFull),
    questionsView(report, isFull),
    section(exhibitsTitle(shown), shown.length > 0 && shown.map(exhibitView)),
    noticesView(report, isFull),
    html`<div class="rest">${fold("All that was read and checked", rest, isFull)}</div>`,
  ];
}

export function designView(report: Audited, index: number, isFull: boolean): Markup {
  const standing =
    !wantsHints(report) &&
    html`<p>${countsNote(report)}</p><p class="quiet">${readNote(report)} ${passedNote(report)}</p>`;
  return html`<section class="design" id="design-${index}"><h2>${titleOf(report)}</h2>
<div class="verdict"><p>${badge(report.verdict)} ${advice(report)}</p>${standing}</div>
${bodyOf(report, isFull)}<div class="ending">${nextSteps(report, true).map(stepView)}</div></section>\n`;
}
