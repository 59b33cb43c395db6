import { printable } from "../printable.js";
import { indent, pad, paragraphs, WIDTH, widest, wrap } from "./layout.js";
import type { Style } from "./style.js";

export const GUTTER = 2;

/** A column that must wrap is not read easily below this width. */
const NARROWEST = 12;

/** Gives each column what it wants; where the room is short, the widest ones share what the others leave. */
export function shareWidths(wanted: readonly number[], room: number): number[] {
  const widths = [...wanted];
  let left = room;
  const narrowestFirst = [...wanted.entries()].sort(([, a], [, b]) => a - b);
  for (const [rank, [column, want]] of narrowestFirst.entries()) {
    const width = Math.min(want, Math.floor(left / (wanted.length - rank)));
    widths[column] = width;
    left -= width;
  }
  return widths;
}

/** Cells of one or more lines each, side by side. */
export function sideBySide(cells: readonly (readonly string[])[], widths: readonly number[]): string[] {
  const height = Math.max(...cells.map((cell) => cell.length));
  return Array.from({ length: height }, (_, line) =>
    cells
      .map((cell, column) => pad(cell[line] ?? "", widths[column] ?? 0))
      .join(" ".repeat(GUTTER))
      .trimEnd(),
  );
}

/** Labels in a column, each with its wrapped text beside it. */
export function labelled(
  rows: readonly (readonly [label: string, text: string])[],
  width = WIDTH,
  hang = "",
): string[] {
  const labelWidth = Math.min(widest(rows.map(([label]) => printable(label))), Math.floor(width * 0.4));
  const widths = [labelWidth, width - labelWidth - GUTTER];
  return rows.flatMap((row) =>
    sideBySide(
      row.map((text, column) => wrap(text, "", widths[column], hang)),
      widths,
    ),
  );
}

/** A table too wide for columns: each row under its first cell, with a line for each other cell that says anything. */
function records(
  columns: readonly string[],
  rows: readonly (readonly string[])[],
  style: Style,
  width: number,
): string[] {
  const blocks = rows.map(([first = "", ...cells]) => {
    const fields = cells.map((cell, index) => [columns[index + 1] ?? "", cell] as const).filter(([, cell]) => cell);
    return [...wrap(first, "", width).map(style.bold), ...indent(labelled(fields, width - 2))];
  });
  return paragraphs(blocks);
}

export function tableLines(
  columns: readonly string[],
  rows: readonly (readonly string[])[],
  style: Style,
  width = WIDTH,
): string[] {
  const wanted = columns.map((title, index) =>
    Math.max(1, widest([title, ...rows.map((row) => row[index] ?? "")].map(printable))),
  );
  const widths = shareWidths(wanted, width - GUTTER * (columns.length - 1));
  if (widths.some((given, index) => given < Math.min(NARROWEST, wanted[index] ?? 0))) {
    return records(columns, rows, style, width);
  }
  const linesOf = (row: readonly string[]): string[] =>
    sideBySide(
      widths.map((given, index) => wrap(row[index] ?? "", "", given)),
      widths,
    );
  return [...linesOf(columns).map(style.dim), ...rows.flatMap(linesOf)];
}
