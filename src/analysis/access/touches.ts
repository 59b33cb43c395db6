import type { Row } from "../../model/sql.js";
import type { Access } from "./of-instructions.js";

/** An access whose row is known, as text. */
export interface Touch extends Omit<Access, "row"> {
  readonly row?: string;
}

export function touchesOf(accesses: readonly Access[], params?: Row): Touch[] {
  const touches = accesses.map(({ name, writes, kind, row, columns }) => {
    const value = row?.kind === "literal" ? row.value : row && params?.[row.name];
    return { name, writes, kind, row: value === undefined ? undefined : String(value).toLowerCase(), columns };
  });
  return [...new Map(touches.map((touch) => [JSON.stringify(touch), touch])).values()];
}

function meet(a: Touch, b: Touch): boolean {
  if (a.name !== b.name || !(a.writes || b.writes)) return false;
  if (a.row !== b.row && a.row !== undefined && b.row !== undefined) return false;
  // Two writes of one row meet at its lock, whatever they set.
  const theirs = a.writes && b.writes ? undefined : b.columns;
  return !a.columns || !theirs || a.columns.some((column) => theirs.includes(column));
}

/** Whether one side writes something that the other touches. */
export function clash(mine: readonly Touch[], theirs: readonly Touch[]): boolean {
  return mine.some((a) => theirs.some((b) => meet(a, b)));
}
