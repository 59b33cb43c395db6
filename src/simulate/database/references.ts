import { clearedBy } from "../../model/entity.js";
import type { Row, Value } from "../../model/sql.js";
import type { ForeignKey } from "./schema.js";
import { agreeOn, NO_REQUEST, valuesOf } from "./table.js";
import type { Refusal } from "./types.js";

/** The key that a row has in these columns and the other version of it lacks. A key with a NULL refers to nothing. */
export function keyOnlyIn(columns: readonly string[], row: Row | undefined, other?: Row): Value[] | undefined {
  if (!row || (other && agreeOn(columns, row, other))) return undefined;
  const values = valuesOf(row, columns);
  return values.includes(null) ? undefined : values;
}

export function orphanRefusal({ child, columns, parent }: ForeignKey): Refusal {
  return { reason: "foreign key", detail: `${child.describe(columns)} refers to no row of ${parent.name}` };
}

export function referencedRefusal({ child, columns, parent }: ForeignKey): Refusal {
  return { reason: "foreign key", detail: `${child.describe(columns)} still refers to the row of ${parent.name}` };
}

/** Whether deleting a parent changes its children, rather than being refused. */
export function changesChildren({ onDelete }: ForeignKey): boolean {
  return onDelete === "cascade" || onDelete === "set null" || onDelete === "set default";
}

/** What a child becomes when its parent is deleted; undefined when it is deleted too. */
export function detached(key: ForeignKey, row: Row): Row | undefined {
  const { child, onDelete } = key;
  if (onDelete === "cascade") return undefined;
  const emptied = (name: string): Value =>
    onDelete === "set default" ? (child.columns.get(name)?.makeDefault(NO_REQUEST) ?? null) : null;
  return { ...row, ...Object.fromEntries(clearedBy(key).map((name) => [name, emptied(name)])) };
}
