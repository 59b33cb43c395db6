import type { DeletionTree, Exhibit } from "../../model/exhibit.js";
import { counted } from "../../model/wording.js";
import { treeRows } from "../exhibits.js";
import { markedOptions } from "../questions.js";
import { firstOf } from "../wording.js";
import { indent, WIDTH, wrap } from "./layout.js";
import { guardLines, matrixLines } from "./matrix.js";
import type { Style } from "./style.js";
import { tableLines } from "./table.js";

const MOST_ROWS = 30;
/** Deeper branches are indented no further. */
const DEEPEST = 12;

function treeLines(tree: DeletionTree, style: Style, width: number, isBrief: boolean): string[] {
  const { rows, cut } = treeRows(tree.children, MOST_ROWS);
  const lines = rows.flatMap(({ branch, last }) => {
    const rails = last.slice(-DEEPEST).map((isLast) => (isLast ? "   " : "│  "));
    const lead = `${rails.slice(0, -1).join("")}${last.at(-1) ? "└─" : "├─"} `;
    const hang = `${rails.join("")}${branch.children.length ? "│ " : "  "}`;
    const text = `${branch.entity} (${branch.via}): ${branch.effect}${branch.flawed ? "  <- flaw" : ""}`;
    return [
      ...wrap(text, lead, width, hang).map(branch.flawed ? style.red : String),
      ...markedOptions(isBrief ? [] : branch.options).flatMap((option) => wrap(option, hang, width, `${hang}   `)),
    ];
  });
  if (cut) return [...lines, style.dim("and more")];
  return lines.length ? lines : [style.dim("nothing refers to it")];
}

/** A list, with a dash before each item. */
export function bulletLines(items: readonly string[], width = WIDTH, most = MOST_ROWS): string[] {
  return firstOf(items, most).flatMap((item) => wrap(item, "- ", width));
}

function bodyLines(exhibit: Exhibit, style: Style, width: number, isBrief: boolean): string[] {
  switch (exhibit.kind) {
    case "matrix":
      return [...matrixLines(exhibit, style, width), ...(isBrief ? [] : guardLines(exhibit, style, width))];
    case "tree":
      return treeLines(exhibit, style, width, isBrief);
    case "list":
      return bulletLines(exhibit.items, width);
    case "table": {
      const more = exhibit.rows.length - MOST_ROWS;
      const lines = tableLines(exhibit.columns, exhibit.rows.slice(0, MOST_ROWS), style, width);
      return more > 0 ? [...lines, style.dim(`and ${counted(more, "more row")}`)] : lines;
    }
  }
}

/** Any exhibit, under its title. A brief one has no guards and no options. */
export function exhibitLines(exhibit: Exhibit, style: Style, width = WIDTH, isBrief = false): string[] {
  return [...wrap(exhibit.title, "", width).map(style.bold), ...indent(bodyLines(exhibit, style, width - 2, isBrief))];
}
