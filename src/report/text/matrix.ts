import type { Matrix } from "../../model/exhibit.js";
import { CELL_LEGEND, CELL_WORDS, CORNER, cellsOf, listingLegend, ROLES, rolesOf, successorRows } from "../exhibits.js";
import { printable } from "../printable.js";
import { firstOf } from "../wording.js";
import { pad, padStart, widest, wrap } from "./layout.js";
import type { Style } from "./style.js";
import { GUTTER, labelled } from "./table.js";

const MOST_IN_GRID = 16;
const MOST_LISTED = 24;

/** The ways to draw a grid, the clearest first. A tight one lists the states' roles below it. */
const LAYOUTS = [
  { numbered: false, tight: false },
  { numbered: true, tight: false },
  { numbered: true, tight: true },
] as const;

function roleLines(matrix: Matrix, width: number): string[] {
  const present = ROLES.filter((role) => matrix[role].length > 0);
  return present.flatMap((role) => wrap(matrix[role].join(", "), `${role}: `, width, "  "));
}

/** Undefined where it does not fit. */
function grid(
  matrix: Matrix,
  { numbered, tight }: (typeof LAYOUTS)[number],
  style: Style,
  width: number,
): string[] | undefined {
  const cells = cellsOf(matrix);
  const roles = rolesOf(matrix);
  const { states } = matrix;
  const header = [CORNER, ...states.map((state, index) => (numbered ? `${index + 1}` : printable(state)))];
  const rows = states.map((from, index) => {
    const paint = roles(from).includes("flawed") ? style.red : String;
    const words = states.map((to) => CELL_WORDS[cells.get(from)?.get(to)?.status ?? "illegal"]);
    return [
      paint(printable(numbered ? `${padStart(`${index + 1}`, `${states.length}`.length)} ${from}` : from)),
      ...words.map((word) => (word === CELL_WORDS.illegal ? style.dim(word) : word)),
      ...(tight ? [] : [paint(roles(from).join(", "))]),
    ];
  });
  const all = [header.map(style.dim), ...rows];
  const widths = header.map((_, column) => widest(all.map((row) => row[column] ?? "")));
  const gutter = " ".repeat(tight ? 1 : GUTTER);
  const lines = all.map((row) =>
    row
      .map((cell, column) => pad(cell, widths[column] ?? 0))
      .join(gutter)
      .trimEnd(),
  );
  return widest(lines) > width
    ? undefined
    : [...lines, ...(tight ? roleLines(matrix, width) : []), style.dim(CELL_LEGEND)];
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
  const layouts = matrix.states.length <= MOST_IN_GRID ? LAYOUTS : [];
  return layouts.map((layout) => grid(matrix, layout, style, width)).find(Boolean) ?? listing(matrix, style, width);
}

/** What each guarded move depends on. */
export function guardLines(matrix: Matrix, style: Style, width: number): string[] {
  const guards = matrix.transitions
    .filter(({ status, label }) => status === "guarded" && label)
    .map(({ from, to, label }) => `${from} -> ${to}: ${label}`);
  return firstOf(guards, 8).flatMap((guard) => wrap(guard, "", width, "  ").map(style.dim));
}
