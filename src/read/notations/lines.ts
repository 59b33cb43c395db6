import type { Span } from "../../model/source.js";
import type { TableRow } from "../markdown/document.js";

/** A line, a row or an item, as text. A `Passage` is one. */
export interface Line {
  readonly text: string;
  readonly span: Span;
}

export function rowText(row: TableRow): string {
  return row.cells.map((cell) => cell.text).join(" | ");
}

export function rowLine(row: TableRow): Line {
  return { text: rowText(row), span: row.span };
}
