/** Says an edit's new columns and keys in MySQL's own terms. */

import { type Design, named } from "../../model/design.js";
import type { Edit } from "../../model/edit.js";
import { engineOf } from "../../model/engines/index.js";
import type { Column, Entity, Reference } from "../../model/entity.js";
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

/** A key has 3,072 bytes, and a character may take four. The rest is left for its other parts. */
const CHARACTERS_IN_A_KEY = 750;

/** MySQL makes a foreign key only between columns of one size and sign. */
function typeOfParent(design: Design, column: Column, references: readonly Reference[]): string | undefined {
  const reference = references.find(({ enforced, columns }) => enforced && columns.includes(column.name));
  const name = reference?.parentColumns[reference.columns.indexOf(column.name)];
  const parent = named(named(design.entities, reference?.parent ?? "")?.columns ?? [], name ?? "");
  if (!parent?.type || !column.type || parent.kind !== "integer" || column.kind !== "integer") return undefined;
  const plain = (type: string): string =>
    type
      .toLowerCase()
      .replace(/\(\d+\)/, "")
      .replace("integer", "int")
      .replace(/^serial$/, "bigint unsigned");
  return plain(parent.type) === plain(column.type) ? undefined : plain(parent.type);
}

function inMysql(design: Design, entity: Entity): Entity {
  const original = named(design.entities, entity.name);
  const references = entity.references.filter((reference) => !original?.references.includes(reference));
  const keyed = [
    ...entity.keys.filter((key) => !original?.keys.includes(key)),
    ...references.filter(({ enforced }) => enforced),
  ];
  const columns = entity.columns.map((column): Column => {
    const widths = keyed
      .filter((key) => key.columns.includes(column.name))
      .map((key) => key.columns.filter((name) => named(entity.columns, name)?.kind === "text").length)
      .map((texts) => Math.floor(CHARACTERS_IN_A_KEY / texts));
    if (widths.length > 0 && isLongText(column)) return { ...column, type: `varchar(${Math.min(255, ...widths)})` };
    const inherited = typeOfParent(design, column, references);
    if (inherited) return { ...column, type: inherited };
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
    engineOf(design, entity) === "mysql" ? inMysql(design, entity) : entity,
  );
  return entities ? { ...edit, entities } : edit;
}
