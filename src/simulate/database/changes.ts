import type { Version } from "./table.js";
import type { RowChange } from "./types.js";

export interface VersionChange {
  readonly before: Version | undefined;
  readonly after: Version | undefined;
  /** Either of the two. */
  readonly row: Version;
  /** The transaction had itself written `before`. */
  readonly again?: boolean;
}

export function rowChange({ row, before, after }: VersionChange): RowChange {
  const { table, id } = row;
  if (!before) return { table: table.name, id, after: row.values };
  return after
    ? { table: table.name, id, before: before.values, after: after.values }
    : { table: table.name, id, before: before.values };
}
