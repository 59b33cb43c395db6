import type { Finding, Fix, Moment, Question, Story } from "../../model/report.js";
import { gapsOf, isInGap, lanesOf, laneTitle, settingOf, storyOf } from "../story.js";
import { fixStatus } from "../wording.js";
import { badge, type Content, html, list, type Markup } from "./markup.js";

function momentView({ text, mark, note }: Moment): Markup {
  return html`<span class="moment ${mark}">${text}</span>${note && html` <b class="wrong">← ${note}</b>`}`;
}

function swimlanes(story: Story): Markup {
  const lanes = lanesOf(story);
  const gaps = gapsOf(story.timeline);
  const rows = story.timeline.map((moment, index) => {
    const cells = lanes.map((lane) => {
      const inGap = isInGap(gaps, lane, index);
      const stale = inGap && moment.mark === "stale" && html`<span class="wrong">check is now stale</span>`;
      return html`<td class="${inGap && "gap"}">${lane === moment.actor ? momentView(moment) : stale}</td>`;
    });
    const values = story.watched.map((_, column) => html`<td class="value">${moment.values?.[column]}</td>`);
    return html`<tr><th scope="row">T${index}</th>${cells}${values}</tr>\n`;
  });
  const legend =
    gaps.some(({ from, to }) => to - from > 1) &&
    html`<p class="quiet">Shaded: the gap between a check and its use.</p>`;
  const head = [
    lanes.map((lane) => html`<th scope="col">${laneTitle(lane)}</th>`),
    story.watched.map((name) => html`<th scope="col" class="value">${name}</th>`),
  ];
  return html`<div class="scroll"><table class="lanes"><thead><tr><td></td>${head}</tr></thead><tbody>${rows}</tbody></table></div>${legend}`;
}

function timelineView(story: Story): Markup {
  return html`<div class="timeline"><div class="cast">${list(settingOf(story))}</div>${swimlanes(story)}
<div class="stepper" hidden><button data-move="back">Back</button><button data-move="next">Step</button><button data-move="all">Show all</button><output aria-live="polite"></output></div></div>`;
}

function fixView(fix: Fix, index: number): Markup {
  const code = fix.code && html`<pre><code>${fix.code}</code></pre>`;
  const tradeOff = fix.tradeOff && html`<p class="quiet">Trade-off: ${fix.tradeOff}</p>`;
  return html`<details class="fix" ${index === 0 && "open"}><summary>${index ? "Or" : "Fix"}: ${fix.title} ${badge(fixStatus(fix))}</summary>${code}${tradeOff}</details>`;
}

export function findingView(finding: Finding, tag: string | undefined): Markup {
  const { severity, confidence, rule, subject, file, line, message, readings, fixes, test, id } = finding;
  const story = storyOf(finding);
  return html`<article class="finding" data-severity="${severity}">
<h4>${badge(severity)} ${confidence === "suspected" && badge(confidence)} ${tag && badge(tag)} ${rule} <code>${subject}</code> <span class="place">${file}:${line}</span></h4>
<p>${message}</p>${list(readings)}${story && timelineView(story)}${fixes.map(fixView)}
<p class="quiet">Test: ${test}<br>Id: <code>${id}</code></p></article>\n`;
}

export function questionView({ id, text, file, line, options, recommended, reading }: Question): Content {
  const items = options.map(({ key, label, tradeOff }) => {
    const cost = tradeOff && html`<div class="quiet">${tradeOff}</div>`;
    return html`<li><b>${key})</b> ${label} ${key === recommended && badge("recommended")}${cost}</li>`;
  });
  const steps = reading && html`<pre><code>${reading}</code></pre>`;
  return html`<li><p>${text}</p>${steps}<ul class="options">${items}</ul><p class="quiet"><code>${id}</code> ${file}:${line}</p></li>\n`;
}
