import type { Finding, Fix, Moment, Story } from "../../model/report.js";
import { evidenceOf } from "../../model/scan.js";
import { changesAt, gapsOf, isInGap, lanesOf, laneTitle, settingOf, storyOf } from "../story.js";
import { fixStatus } from "../wording.js";
import { badge, type Content, fold, html, list, type Markup } from "./markup.js";

function noteView(note: string | undefined): Content {
  return note && html` <b class="wrong">← ${note}</b>`;
}

/** A narrow page has no columns for the values, so there they stand under their moment. */
function momentView(story: Story, { text, mark, note, values = [] }: Moment, index: number): Markup {
  const all = story.watched.map((name, column) => `${name} = ${values[column]}`);
  const changes = (note ? all : changesAt(story, index)).join(", ");
  const after = story.watched.length ? html`<div class="changes">${changes}${noteView(note)}</div>` : noteView(note);
  return html`<span class="moment ${mark}">${text}</span>${after}`;
}

function swimlanes(story: Story): Markup {
  const lanes = lanesOf(story);
  const gaps = gapsOf(story.timeline);
  const rows = story.timeline.map((moment, index) => {
    const cells = lanes.map((lane) => {
      const inGap = isInGap(gaps, lane, index);
      const stale = inGap && moment.mark === "stale" && html`<span class="wrong">check is now stale</span>`;
      return html`<td class="${inGap && "gap"}">${lane === moment.actor ? momentView(story, moment, index) : stale}</td>`;
    });
    const values = story.watched.map(
      (_, column) =>
        html`<td class="value">${moment.values?.[column]}${column === story.watched.length - 1 && noteView(moment.note)}</td>`,
    );
    return html`<tr><th scope="row">T${index}</th>${cells}${values}</tr>\n`;
  });
  const legend =
    gaps.some(({ from, to }) => to - from > 1) &&
    html`<p class="quiet">Shaded: the gap between a check and its use.</p>`;
  const head = [
    lanes.map((lane) => html`<th scope="col">${laneTitle(story, lane)}</th>`),
    story.watched.map((name) => html`<th scope="col" class="value">${name}</th>`),
  ];
  return html`<div class="scroll"><table class="lanes"><thead><tr><td></td>${head}</tr></thead><tbody>${rows}</tbody></table></div>${legend}`;
}

function timelineView(story: Story): Markup {
  return html`<div class="timeline"><div class="cast">${list(settingOf(story))}</div>${swimlanes(story)}
<div class="stepper" hidden><button data-move="back">Back</button><button data-move="next">Step</button><button data-move="all">Show all</button><output aria-live="polite"></output></div></div>`;
}

/** Nothing for a finding that came from no run. */
export function storyView(finding: Finding): Content {
  const story = storyOf(finding);
  return story && timelineView(story);
}

function evidenceView(finding: Finding): Content {
  return evidenceOf(finding).map(
    ({ file, line, text, code }) => html`<p class="quiet">${file}:${line}: ${text}</p><pre><code>${code}</code></pre>`,
  );
}

/** Nothing for a fix that has no code. */
export function changeView({ code, diff }: Fix): Content {
  const lines = diff?.split("\n").map((line) => html`<span data-sign="${line[0]}">${line}\n</span>`);
  if (lines) return html`<pre><code>${lines}</code></pre>`;
  return code && html`<pre><code>${code}</code></pre>`;
}

function fixView(fix: Fix, index: number, isFull: boolean): Markup {
  const tradeOff = fix.tradeOff && html`<p class="quiet">Trade-off: ${fix.tradeOff}</p>`;
  const title = html`${index ? "Or" : "Fix"}: ${fix.title} ${badge(fixStatus(fix))}`;
  return html`<details class="fix" ${(index === 0 || isFull) && "open"}><summary>${title}</summary>${changeView(fix)}${tradeOff}</details>`;
}

/** A finding that is not `told` is one line, which opens in place. */
export function findingView(finding: Finding, tag: string | undefined, isTold = true, isFull = false): Markup {
  const { severity, confidence, rule, subject, file, line, message, readings, fixes, test, id } = finding;
  const proof = html`<p>Test: ${test}<br>Id: <code>${id}</code></p>`;
  return html`<details class="finding" data-severity="${severity}" ${isTold && "open"}>
<summary><h4>${badge(severity)} ${confidence === "suspected" && badge(confidence)} ${tag && badge(tag)} ${rule} <code>${subject}</code> <span class="place">${file}:${line}</span></h4></summary>
<p>${message}</p>${storyView(finding)}${evidenceView(finding)}${fixes.map((fix, index) => fixView(fix, index, isFull))}
<div class="quiet">${fold("What this rests on", list(readings), isFull)}${fold("Test and id", proof, isFull)}</div></details>\n`;
}
