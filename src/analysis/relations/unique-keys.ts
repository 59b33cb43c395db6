import { type Design, named } from "../../model/design.js";
import { type Entity, type Key, primaryKeyOf } from "../../model/entity.js";
import { writesTo } from "../access/of-tables.js";
import { columnNamesIn } from "../statements.js";
import { relationsTo } from "./relations.js";

export function isSameSet(a: readonly string[], b: readonly string[]): boolean {
  return a.length === b.length && a.every((name) => b.includes(name));
}

/** Nobody wants a generated value back, and a key that others refer to has to cover every row. */
function isMeantForEver(design: Design, entity: Entity, { columns }: Key): boolean {
  const primary = primaryKeyOf(entity);
  const isGenerated = (name: string): boolean => {
    const column = named(entity.columns, name);
    return column?.serial === true || column?.default?.kind === "call" || /uuid|token|idempotency/i.test(name);
  };
  return (
    (primary.length > 0 && primary.every((name) => columns.includes(name))) ||
    columns.some(isGenerated) ||
    relationsTo(design, entity.name).some(({ reference }) => isSameSet(reference.parentColumns, columns))
  );
}

/** The unique keys under which a soft-deleted row still blocks a new one. */
export function keysOverDeletedRows(design: Design, entity: Entity): Key[] {
  const mark = entity.softDelete;
  if (mark === undefined) return [];
  const namesMark = ({ columns, where }: Key): boolean => [...columns, ...columnNamesIn(where)].includes(mark);
  // An upsert that clears the mark brings the old row back, and needs the key as it is.
  const isRevived = ({ columns }: Key): boolean =>
    writesTo(design, entity.name).some(({ statement }) => {
      const conflict = statement.kind === "insert" ? statement.onConflict : undefined;
      const isOnKey = conflict?.target.length === 0 || isSameSet(conflict?.target ?? [], columns);
      return isOnKey && conflict?.set?.some(({ column }) => column === mark);
    });
  return entity.keys.filter(
    (key) => key.kind === "unique" && !namesMark(key) && !isMeantForEver(design, entity, key) && !isRevived(key),
  );
}
