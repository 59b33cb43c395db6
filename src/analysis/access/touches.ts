import type { Row } from "../../model/sql.js";
import type { Access } from "./of-instructions.js";

/** An access whose row is known, as text. */
export interface Touch {
  readonly name: string;
  readonly writes: boolean;
  readonly row?: string;
}

export function touchesOf(accesses: readonly Access[], params?: Row): Touch[] {
  const touches = accesses.map(({ name, writes, row }) => {
    const value = row?.kind === "literal" ? row.value : row && params?.[row.name];
    return { name, writes, row: value === undefined ? undefined : String(value).toLowerCase() };
  });
  return [...new Map(touches.map((touch) => [JSON.stringify(touch), touch])).values()];
}

/** Whether one side writes something that the other touches. */
export function clash(mine: readonly Touch[], theirs: readonly Touch[]): boolean {
  for (const a of mine) {
    for (const b of theirs) {
      if (
        (a.writes || b.writes) &&
        a.name === b.name &&
        (a.row === b.row || a.row === undefined || b.row === undefined)
      )
        return true;
    }
  }
  return false;
}
