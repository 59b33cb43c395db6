import { clearedBy } from "../../model/entity.js";
import type { Row, Value } from "../../model/sql.js";
import { agreeOn, valuesOf } from "./indexes.js";
import type { ForeignKey } from "./schema.js";
import { NO_REQUEST } from "./table.js";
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

/** What the key does to the children of a parent that is deleted, or that gets these values. Undefined where it refuses. */
export function actionOf({ onDelete, onUpdate }: ForeignKey, parent: Row | undefined): ForeignKey["onUpdate"] {
  return parent ? onUpdate : (["cascade", "set null", "set default"] as const).find((action) => action === onDelete);
}

/** What that action makes of a child; undefined when it is deleted too. */
export function followed(key: ForeignKey, row: Row, parent: Row | undefined): Row | undefined {
  const { child, columns, parentColumns } = key;
  const action = actionOf(key, parent);
  if (action === "cascade" && !parent) return undefined;
  const changed = (name: string): Value => {
    if (action === "cascade") return parent?.[parentColumns[columns.indexOf(name)] ?? ""] ?? null;
    return action === "set default" ? (child.columns.get(name)?.makeDefault(NO_REQUEST) ?? null) : null;
  };
  return child.withComputed({
    ...row,
    ...Object.fromEntries((parent ? columns : clearedBy(key)).map((name) => [name, changed(name)])),
  });
}
