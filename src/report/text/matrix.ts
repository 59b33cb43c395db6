import type { Matrix } from "../../model/exhibit.js";
import { CELL_LEGEND, CELL_WORDS, CORNER, cellsOf, listingLegend, rolesOf, successorRows } from "../exhibits.js";
import { printable } from "../printable.js";
import { firstOf } from "../wording.js";
import { widest, widthOf, wrap } from "./layout.js";
import type { Style } from "./style.js";
import { GUTTER, labelled, sideBySide } from "./table.js";

const MOST_IN_GRID = 12;
const MOST_LISTED = 24;

/** Columns carry the states' names where those fit, and else their numbers. */
function grid(matrix: Matrix, numbered: boolean, style: Style, width: number): string[] | undefined {
  const cells = cellsOf(matrix);
  const roles = rolesOf(matrix);
  const { states } = matrix;
  const header = [CORNER, ...states.map((state, index) => (numbered ? `${index + 1}` : printable(state))), ""];
  const rows = states.map((from, index) => {
    const paint = roles(from).includes("flawed") ? style.red : String;
    const words = states.map((to) => CELL_WORDS[cells.get(from)?.get(to)?.status ?? "illegal"]);
    return [
      paint(printable(numbered ? `${index + 1} ${from}` : from)),
      ...words.map((word) => (word === CELL_WORDS.illegal ? style.dim(word) : word)),
      paint(roles(from).join(", ")),
    ];
  });
  const all = [header.map((title) => title && style.dim(title)), ...rows];
  const widths = header.map((_, column) => widest(all.map((row) => row[column] ?? "")));
  if (widths.reduce((sum, each) => sum + each + GUTTER, -GUTTER) > width) return undefined;
  const lines = all.flatMap((row) =>
    sideBySide(
      row.map((cell) => [cell]),
      widths,
    ),
  );
  return [...lines, style.dim(CELL_LEGEND)];
}

function listing(matrix: Matrix, style: Style, width: number): string[] {
  const roles = rolesOf(matrix);
  const rows = successorRows(matrix, MOST_LISTED).map(({ state, next }): [string, string] => {
    const leads = next.length ? `-> ${firstOf(next, 10).join(", ")}` : "no way out";
    return [state, roles(state).length ? `${leads}  [${roles(state).join(", ")}]` : leads];
  });
  const legend = listingLegend(matrix.states.length - rows.length);
  return [...labelled(rows, width), ...wrap(legend, "", width).map(style.dim)];
}

/** A grid where one fits; otherwise each state with those that it leads to. */
export function matrixLines(matrix: Matrix, style: Style, width: number): string[] {
  const small = matrix.states.length <= MOST_IN_GRID && matrix.states.every((state) => widthOf(state) < width);
  const drawn = small ? (grid(matrix, false, style, width) ?? grid(matrix, true, style, width)) : undefined;
  const guards = matrix.transitions
    .filter(({ status, label }) => status === "guarded" && label)
    .map(({ from, to, label }) => `${from} -> ${to}: ${label}`);
  const guardLines = firstOf(guards, 8).flatMap((guard) => wrap(guard, "", width, "  ").map(style.dim));
  return [...(drawn ?? listing(matrix, style, width)), ...guardLines];
}
