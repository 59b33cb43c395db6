/** Says an edit's new columns and keys in MySQL's own terms. */

import { type Design, named } from "../../model/design.js";
import type { Edit } from "../../model/edit.js";
import { engineOf } from "../../model/engines/index.js";
import type { Column, Entity } from "../../model/entity.js";
import { keyLimitedTo } from "../../sql/refusals/index.js";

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
  const columns = entity.columns.map((column): Column => {
    if (keyed.includes(column.name) && isLongText(column)) return { ...column, type: "varchar(255)" };
    const type = named(original?.columns ?? [], column.name) ? undefined : TYPES.get(column.type);
    return type ? { ...column, type, kind: column.kind === "uuid" ? "text" : column.kind } : column;
  });
  // It has no partial index, but a key on an expression that is NULL in the other rows does the same.
  const keys = entity.keys.map((key) =>
    key.where && !original?.keys.includes(key) ? keyLimitedTo(key, undefined, "mysql") : key,
  );
  const isSame = <Item>(now: readonly Item[], was: readonly Item[]): boolean =>
    now.every((item, at) => item === was[at]);
  return {
    ...entity,
    columns: isSame(columns, entity.columns) ? entity.columns : columns,
    keys: isSame(keys, entity.keys) ? entity.keys : keys,
  };
}

export function forMysql(design: Design, edit: Edit): Edit {
  const entities = edit.entities?.map((entity) =>
    engineOf(design, entity) === "mysql" ? inMysql(entity, named(design.entities, entity.name)) : entity,
  );
  return entities ? { ...edit, entities } : edit;
}
