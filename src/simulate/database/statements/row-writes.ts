/** What happens around the write of one row: triggers, generated columns and checks. */
import type { Row } from "../../../model/sql.js";
import type { Storage } from "../engine.js";
import type { Run } from "../run.js";
import type { Table, Version } from "../table.js";
import type { Frame } from "./frame.js";

export function hasTriggers({ entity }: Table, timing: "before" | "after"): boolean {
  return entity.triggers?.some((trigger) => trigger.timing === timing) ?? false;
}

/** The row as it is to be stored, or for a delete as it is; undefined where a trigger leaves it out. */
export function beforeWrite(run: Run, table: Table, before: Row | undefined, after: Row | undefined): Row | undefined {
  const row = table.entity.triggers && run.fire ? run.fire(table, "before", before, after) : (after ?? before);
  return row && after && row !== after ? table.withComputed(row) : row;
}

/** MySQL fires these at once. PostgreSQL's storage does when the statement ends. */
export function afterWrite(run: Run, table: Table, before: Row | undefined, after: Row | undefined): void {
  if (table.schema.dialect === "mysql" && table.entity.triggers) run.fire?.(table, "after", before, after);
}

/** Updates a locked row, or with no values deletes it. Undefined where a trigger leaves it alone. */
export function writeLocked(
  { run, storage }: { run: Run; storage: Storage },
  row: Version,
  proposed: Row | undefined,
): Version | undefined {
  const { table } = row;
  const values = beforeWrite(run, table, row.values, proposed);
  if (!values) return undefined;
  if (proposed) table.validate(values);
  const result = proposed ? storage.update(row, values) : row;
  if (!proposed) storage.remove(row);
  afterWrite(run, table, row.values, proposed && result.values);
  return result;
}

/** For `UPDATE OF`. */
export function noteSet(frame: Frame, table: Table, columns: readonly string[]): void {
  const run = frame.writer?.run;
  if (run && table.entity.triggers) run.sets = new Map(run.sets).set(table, columns);
}
