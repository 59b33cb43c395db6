import type { DeletionTree, Exhibit, Matrix } from "../../model/exhibit.js";
import { counted } from "../../model/wording.js";
import { gridOf, treeRows } from "../exhibits.js";
import { markedOptions } from "../questions.js";
import { firstOf } from "../wording.js";
import { blocks, bullets, table } from "./blocks.js";
import { text } from "./escape.js";

const MOST_IN_GRID = 16;
const MOST_ROWS = 100;

function matrixBlock(matrix: Matrix): string {
  const { columns, rows, legend } = gridOf(matrix, MOST_IN_GRID, MOST_ROWS);
  return blocks([table(columns, rows), text(legend)]);
}

function treeBlock(tree: DeletionTree): string {
  const { rows, cut } = treeRows(tree.children, MOST_ROWS);
  const lines = rows.map(({ branch, last }) => {
    const words = text(`${branch.entity} (${branch.via}): ${branch.effect}`);
    const options = markedOptions(branch.options).map((option) => `<br>${text(option)}`);
    return `${"  ".repeat(last.length - 1)}- ${words}${branch.flawed ? " **(flaw)**" : ""}${options.join("")}`;
  });
  return [...lines, ...(cut ? ["- and more"] : [])].join("\n") || "Nothing refers to it.";
}

function bodyOf(exhibit: Exhibit): string {
  switch (exhibit.kind) {
    case "matrix":
      return matrixBlock(exhibit);
    case "tree":
      return treeBlock(exhibit);
    case "list":
      return bullets(firstOf(exhibit.items, MOST_ROWS));
    case "table": {
      const more = exhibit.rows.length - MOST_ROWS;
      const rest = more > 0 && `And ${counted(more, "more row")}.`;
      return blocks([table(exhibit.columns, exhibit.rows.slice(0, MOST_ROWS)), rest]);
    }
  }
}

export function exhibitBlock(exhibit: Exhibit): string {
  return blocks([`**${text(exhibit.title)}**`, bodyOf(exhibit)]);
}
