import type { Finding } from "../../model/report.js";
import { type Asked, type Depth, leadsOf, marksOf, needsOptions, remedyOf, stakeText } from "../questions.js";
import { tally } from "../wording.js";
import { changeView, storyView } from "./finding.js";
import { badge, type Content, fold, html, type Markup } from "./markup.js";

function optionsView({ question: { options, recommended } }: Asked): Markup {
  const marks = marksOf(options);
  const items = options.map(({ key, label, tradeOff }, index) => {
    const cost = tradeOff && html`<div class="quiet">${tradeOff}</div>`;
    return html`<li><b>${marks[index]}</b> ${label} ${key === recommended && badge("recommended")}${cost}</li>`;
  });
  return html`<ul class="options">${items}</ul>`;
}

function consequenceView(lead: string, flaw: Finding): Markup {
  return html`<p><b>${lead}:</b> ${badge(flaw.severity)} ${stakeText(flaw)}</p>`;
}

function stakesView(asked: Asked, depth: Depth): Content {
  const [worst, ...others] = asked.stakes;
  if (!worst) return false;
  const yes = remedyOf(asked);
  const isOpen = depth !== "brief";
  const rest = others.map((flaw) => [consequenceView("Also", flaw), storyView(flaw)]);
  return [
    consequenceView(leadsOf(asked).no, worst),
    isOpen ? storyView(worst) : fold("Timeline", storyView(worst)),
    yes && fold(`${leadsOf(asked).yes}: ${yes.title}`, changeView(yes), isOpen),
    others.length > 0 && fold(`Also at stake: ${tally(others)}`, rest, depth === "whole"),
  ];
}

export function questionView(asked: Asked, depth: Depth): Markup {
  const { question, ask, why, stakes } = asked;
  const { id, file, line, reading } = question;
  const answers = [
    reading && html`<pre><code>${reading}</code></pre>`,
    optionsView(asked),
    html`<p class="quiet">Id: <code>${id}</code></p>`,
  ];
  const level = stakes[0] && html`data-severity="${stakes[0].severity}"`;
  return html`<article class="question" ${level}><h4>${ask} <span class="place">${file}:${line}</span></h4>
${why && html`<p>${why}</p>`}${stakesView(asked, depth)}${fold("Options", answers, depth === "whole" || (depth === "told" && needsOptions(asked)))}</article>\n`;
}
