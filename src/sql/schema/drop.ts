import type { Span } from "../../model/source.js";
import type { Cursor } from "../parse/cursor.js";
import { type QualifiedName, qualified } from "../parse/cursor.js";
import { printName } from "../print/expression.js";
import { sameName } from "../walk.js";
import { changeConstraint, dropColumn, dropTrigger } from "./alterations.js";
import { type CatalogEntry, type SchemaCatalog, type SchemaCommand, typeName } from "./catalog.js";
import { constraintsOf, isNamed } from "./names.js";
import type { SchemaTable } from "./parts.js";

function hasKeyOn({ keys }: SchemaTable, columns: readonly string[]): boolean {
  return keys.some(
    (key) =>
      key.kind !== "index" &&
      key.columns.length === columns.length &&
      key.columns.every((name) => columns.some((other) => sameName(name, other))),
  );
}

/** In PostgreSQL a foreign key goes with the unique key that it refers to. */
export function dropDependents(catalog: SchemaCatalog, target: QualifiedName, change: () => void): void {
  const before = catalog.find(target).at(-1)?.table;
  change();
  const after = catalog.find(target).at(-1)?.table;
  if (catalog.dialect !== "postgres" || !before || !after || before.keys.length === after.keys.length) return;
  catalog.mapReferencesTo(target, (each) =>
    hasKeyOn(before, each.parentColumns) && !hasKeyOn(after, each.parentColumns) ? [] : each,
  );
}

export function targetOf({ schema, table }: CatalogEntry): QualifiedName {
  return { schema, name: table.name };
}

/** PostgreSQL names an index without its table. */
export function ownerOfIndex(catalog: SchemaCatalog, { schema, name }: QualifiedName): CatalogEntry | undefined {
  const owners = [...catalog.made].filter(({ table }) =>
    constraintsOf(table).some((each) => ("kind" in each || "comparisons" in each) && isNamed(each, name)),
  );
  return (
    owners.findLast((entry) => sameName(entry.schema, schema ?? catalog.schema)) ?? (schema ? undefined : owners[0])
  );
}

interface Dropping {
  readonly span: Span;
  readonly ifExists: boolean;
  readonly cascades: boolean;
  /** The table after ON. */
  readonly table?: QualifiedName;
}

function dropIndex(catalog: SchemaCatalog, index: QualifiedName, { span, ifExists, table }: Dropping): void {
  const { name } = index;
  const owner = table ? undefined : ownerOfIndex(catalog, index);
  const target = table ?? (owner && targetOf(owner));
  const key = owner?.table.keys.find((each) => isNamed(each, name));
  if (owner && key && key.kind !== "index" && !key.standalone && catalog.dialect === "postgres") {
    const [subject, constraint] = [owner.table.name, printName(name, "postgres")];
    const reason = `does not drop ${name} as an index, since it belongs to a constraint`;
    const instead = `ALTER TABLE ${printName(subject, "postgres")} DROP CONSTRAINT ${constraint};`;
    catalog.refuse({ span, subject, cause: "drop-index", reason, instead });
    return;
  }
  const alter = changeConstraint(name, { sort: "index", ifExists }, () => []);
  if (target) {
    dropDependents(catalog, target, () => catalog.amend(target, { span, alter }));
    return;
  }
  const waiting = catalog.pending.filter(({ keys = [] }) => !keys.some((each) => isNamed(each, name)));
  if (waiting.length === catalog.pending.length && !ifExists) {
    const message = `The design shows no index ${name}, so it is not known what this drops.`;
    const mend = "Check the name, or include the statement that makes it.";
    catalog.failures.push({ span, kind: "unsupported", message, mend, index: name, script: catalog.script });
  }
  catalog.pending = waiting;
}

function dropTable(catalog: SchemaCatalog, target: QualifiedName): void {
  // MySQL drops a parent only while its checks are off, and the keys then wait for a new table of that name.
  if (catalog.dialect === "postgres" && catalog.find(target).length > 0) catalog.mapReferencesTo(target, () => []);
  catalog.pending = catalog.pending.filter((each) => !sameName(each.target.name, target.name));
  catalog.drop(target);
}

function dropType(catalog: SchemaCatalog, { name }: QualifiedName, { span, cascades }: Dropping): void {
  const key = name.toLowerCase();
  catalog.enums.delete(key);
  catalog.domains.delete(key);
  for (const entry of cascades ? catalog.made : []) {
    for (const column of entry.table.columns.filter(({ type }) => typeName(type) === key))
      catalog.amend(targetOf(entry), { span, alter: dropColumn(column.name) });
  }
}

function dropRoutine(catalog: SchemaCatalog, { name }: QualifiedName, { cascades }: Dropping): void {
  if (!cascades) return;
  for (const entry of catalog.made) {
    const attached = entry.table.attached?.filter(({ routine }) => routine !== name.toLowerCase());
    entry.table = { ...entry.table, attached };
  }
}

function dropHook(catalog: SchemaCatalog, { name }: QualifiedName, { span, table }: Dropping): void {
  const isOn = (entry: CatalogEntry): boolean => entry.table.attached?.some((each) => isNamed(each, name)) ?? false;
  for (const target of table ? [table] : [...catalog.made].filter(isOn).map(targetOf)) {
    if (catalog.find(target).length > 0) catalog.amend(target, { span, alter: dropTrigger(name) });
  }
}

function dropSchema(catalog: SchemaCatalog, { name }: QualifiedName): void {
  for (const entry of catalog.made) if (sameName(entry.schema, name)) dropTable(catalog, targetOf(entry));
}

const DROPS = {
  table: dropTable,
  index: dropIndex,
  type: dropType,
  domain: dropType,
  function: dropRoutine,
  trigger: dropHook,
  rule: dropHook,
  policy: dropHook,
  schema: dropSchema,
  database: dropSchema,
  view: (catalog: SchemaCatalog, { name }: QualifiedName): void => void catalog.views.delete(name.toLowerCase()),
};

/** Reads what follows DROP. Undefined for a kind of object that is not kept here. */
export function drop(cursor: Cursor, span: Span): SchemaCommand[] | undefined {
  cursor.take("materialized", "temporary", "foreign");
  const kind = cursor.take(...(Object.keys(DROPS) as (keyof typeof DROPS)[]));
  if (!kind) return undefined;
  cursor.take("concurrently");
  const ifExists = cursor.take("if exists") !== undefined;
  const names = cursor.list(() => {
    const name = qualified(cursor, "a name");
    if (cursor.at("(")) cursor.skip();
    return name;
  });
  const table = cursor.take("on") && qualified(cursor, "a table");
  const dropping = { span, ifExists, table, cascades: cursor.take("cascade") !== undefined };
  return names.map((name) => (catalog) => DROPS[kind](catalog, name, dropping));
}
