import type { DeletionBranch, Exhibit, Matrix } from "../../model/exhibit.js";
import { counted } from "../../model/wording.js";
import { CELL_WORDS, gridOf } from "../exhibits.js";
import { markedOptions } from "../questions.js";
import { firstOf } from "../wording.js";
import { stateDiagram } from "./diagram.js";
import { type Content, html, list, type Markup, table } from "./markup.js";

const MOST_IN_GRID = 24;
const MOST_ROWS = 1000;

function matrixView(matrix: Matrix): Markup {
  const { columns, rows, legend } = gridOf(matrix, MOST_IN_GRID, MOST_ROWS);
  const marked = (word: string): Content =>
    word === CELL_WORDS.allowed || word === CELL_WORDS.guarded ? html`<b class="${word}">${word}</b>` : word;
  const cells = rows.map(([state, ...words]) => [state, ...words.map(marked)]);
  const kind = matrix.states.length > MOST_IN_GRID ? "" : "matrix";
  return html`<div class="pair">${stateDiagram(matrix)}<div>${table(columns, cells, kind)}<p class="quiet">${legend}</p></div></div>`;
}

function branches(level: readonly DeletionBranch[]): Content {
  const items = level.map(({ entity, via, effect, flawed, options = [], children }) => {
    const choices = markedOptions(options).map((option) => html`<div class="quiet">${option}</div>`);
    const outcome = flawed ? html`<b class="wrong">${effect} (flaw)</b>` : effect;
    return html`<li><code>${entity}</code> <span class="quiet">(${via})</span> ${outcome}${choices}${branches(children)}</li>`;
  });
  return items.length > 0 && html`<ul class="tree">${items}</ul>`;
}

function bodyOf(exhibit: Exhibit): Content {
  switch (exhibit.kind) {
    case "matrix":
      return matrixView(exhibit);
    case "tree":
      return branches(exhibit.children) || html`<p class="quiet">Nothing refers to it.</p>`;
    case "list":
      return list(firstOf(exhibit.items, MOST_ROWS));
    case "table": {
      const more = exhibit.rows.length - MOST_ROWS;
      const rest = more > 0 && html`<p class="quiet">And ${counted(more, "more row")}.</p>`;
      return [table(exhibit.columns, exhibit.rows.slice(0, MOST_ROWS)), rest];
    }
  }
}

export function exhibitView(exhibit: Exhibit): Markup {
  return html`<figure><figcaption>${exhibit.title}</figcaption>${bodyOf(exhibit)}</figure>\n`;
}
