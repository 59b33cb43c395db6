/** Says an edit's new columns and keys in MySQL's own terms. */
import { type Design, named } from "../../model/design.js";
import type { Edit } from "../../model/edit.js";
import type { Column, Entity } from "../../model/entity.js";

/** MySQL has no uuid, its bare numeric has no fraction, and its timestamp ends in 2038. */
const TYPES: ReadonlyMap<string, string> = new Map([
  ["uuid", "char(36)"],
  ["numeric", "decimal(20, 6)"],
  ["timestamp", "datetime"],
]);

/** No key can cover the whole of such a column. */
export function isLongText(column: Column | undefined): boolean {
  return /^(tiny|medium|long)?(text|blob)$/i.test(column?.type ?? "");
}

function inMysql(entity: Entity, original: Entity | undefined): Entity {
  const keyed = entity.keys.filter((key) => !original?.keys.includes(key)).flatMap(({ columns }) => columns);
  const columns = entity.columns.map((column) => {
    if (keyed.includes(column.name) && isLongText(column)) return { ...column, type: "varchar(255)" };
    const type = named(original?.columns ?? [], column.name) ? undefined : TYPES.get(column.type);
    return type ? { ...column, type } : column;
  });
  return columns.every((column, at) => column === entity.columns[at]) ? entity : { ...entity, columns };
}

export function forMysql(design: Design, edit: Edit): Edit {
  const entities = edit.entities?.map((entity) => inMysql(entity, named(design.entities, entity.name)));
  return entities ? { ...edit, entities } : edit;
}
