import { clearedBy, type Deferral, type Exclusion, ignoresCase, isUnsigned } from "../../../model/entity.js";
import type { Expr, Insert, Row } from "../../../model/sql.js";
import { columnIn, type Index } from "../../../simulate/database/indexes.js";
import { serialsUsed } from "../../../simulate/database/load.js";
import type { ForeignKey } from "../../../simulate/database/schema.js";
import { NO_REQUEST, type Table } from "../../../simulate/database/table.js";
import type { TableColumn } from "../../../simulate/database/table-column.js";
import { scaleOf } from "../../../simulate/expression/conversion.js";
import { serialValue } from "../../../simulate/generated.js";
import { column as columnExpr, literal } from "../../../sql/build.js";
import { type Layout, NotReplayable } from "./layout.js";
import { type RenderedSql, renderCondition, renderKeyPart, renderStatement, renderTrigger } from "./render.js";

function names(layout: Layout, columns: readonly string[]): string {
  return columns.map(layout.vendor.quote).join(", ");
}

/** It stands for `citext`, which would need an extension. */
const CASELESS = "caseless";

function collationOf(layout: Layout, column: TableColumn): string {
  const { dialect } = layout.schema;
  if (dialect === "mysql")
    return ` COLLATE ${ignoresCase(column, dialect) ? "utf8mb4_0900_ai_ci" : "utf8mb4_0900_bin"}`;
  return ignoresCase(column, dialect) ? ` COLLATE ${layout.qualified(CASELESS)}` : "";
}

function deferralOf(deferred: Deferral | undefined): string {
  return deferred ? ` DEFERRABLE INITIALLY ${deferred === "commit" ? "DEFERRED" : "IMMEDIATE"}` : "";
}

function columnDefinition(layout: Layout, table: Table, column: TableColumn, firstSerial: number): string {
  const { vendor, schema } = layout;
  const type = layout.typeOf(table, column.name);
  const origin = layout.originOf(table, column.name).column ?? column;
  const scale = type === "decimal" ? scaleOf(column.type) : undefined;
  const isReset = schema
    .keysFrom(table)
    .some((key) => [key.onDelete, key.onUpdate].includes("set default") && key.columns.includes(column.name));
  return [
    `${vendor.quote(column.name)} ${scale === undefined ? vendor.columnTypes[type] : `decimal(38, ${scale})`}`,
    schema.dialect === "mysql" && (type === "integer" || type === "decimal") && isUnsigned(origin) ? " UNSIGNED" : "",
    type === "text" ? collationOf(layout, origin) : "",
    column.computed ? ` GENERATED ALWAYS AS (${renderCondition(layout, column.computed, table)}) STORED` : "",
    table.requires(column.name) ? " NOT NULL" : "",
    isReset && column.default ? ` DEFAULT (${renderCondition(layout, column.default, table)})` : "",
    column.serial ? vendor.serial(firstSerial).column : "",
  ].join("");
}

function checksOf({ entity }: Table): Expr[] {
  const lists = entity.columns.flatMap(({ name, allowed }): Expr[] =>
    allowed?.length ? [{ kind: "in", operand: columnExpr(name), list: allowed.map(literal), negated: false }] : [],
  );
  return [...lists, ...entity.checks.map(({ condition }) => condition)];
}

function createTable(layout: Layout, table: Table, serialsUsed: number): string {
  if (table.columnNames.length === 0) throw new NotReplayable(`the columns of ${table.name} are not known`);
  const firstSerial = serialValue(table.position, serialsUsed + 1);
  const parts = [
    ...Array.from(table.columns.values(), (column) => columnDefinition(layout, table, column, firstSerial)),
    ...(table.identity ? [`PRIMARY KEY (${names(layout, table.identity.columns)})`] : []),
    ...checksOf(table).map((check) => `CHECK (${renderCondition(layout, check, table)})`),
  ];
  return `CREATE TABLE ${layout.qualified(table.name)} (${parts.join(", ")})${layout.vendor.serial(firstSerial).table}${table.entity.plainEngine ? " ENGINE = MyISAM" : ""}`;
}

function createIndex(layout: Layout, { table, key }: Index, at: number): string {
  const [name, target] = [layout.vendor.quote(`index ${table.position}.${at}`), layout.qualified(table.name)];
  const parts = (key.parts ?? key.columns.map((each) => columnExpr(each)))
    .map((part) => renderKeyPart(layout, columnIn(part) ? columnExpr(columnIn(part) ?? "") : part, table))
    .join(", ");
  const nulls = key.nullsEqual ? " NULLS NOT DISTINCT" : "";
  if (key.deferred) return `ALTER TABLE ${target} ADD UNIQUE${nulls} (${parts})${deferralOf(key.deferred)}`;
  const partial = key.where ? ` WHERE ${renderCondition(layout, key.where, table)}` : "";
  return `CREATE ${key.kind === "index" ? "" : "UNIQUE "}INDEX ${name} ON ${target} (${parts})${nulls}${partial}`;
}

/** Equality would need the extension btree_gist, so each such value is made a range that holds only its hash. */
function addExclusion(layout: Layout, table: Table, { comparisons, where, deferred }: Exclusion): string {
  const conditions = where ? [`(${renderCondition(layout, where, table)})`] : [];
  const parts = comparisons.map(({ value, op }) => {
    if (op === "<>")
      throw new NotReplayable(`an exclusion constraint of ${table.name} uses <>, which needs the extension btree_gist`);
    const text = renderCondition(layout, value, table);
    if (op === "&&") return `(${text}) WITH &&`;
    conditions.push(`(${text}) IS NOT NULL`);
    const hash = `hashtextextended((${text})::text, 0)`;
    return `numrange(${hash}, ${hash}, '[]') WITH &&`;
  });
  const partial = conditions.length > 0 ? ` WHERE (${conditions.join(" AND ")})` : "";
  return `ALTER TABLE ${layout.qualified(table.name)} ADD EXCLUDE USING gist (${parts.join(", ")})${partial}${deferralOf(deferred)}`;
}

function addForeignKey(layout: Layout, key: ForeignKey): string {
  return [
    `ALTER TABLE ${layout.qualified(key.child.name)} ADD FOREIGN KEY (${names(layout, key.columns)})`,
    ` REFERENCES ${layout.qualified(key.parent.name)} (${names(layout, key.parentColumns)})`,
    key.onDelete === "unstated" ? "" : ` ON DELETE ${key.onDelete}`,
    key.cleared && key.onDelete.startsWith("set") ? ` (${names(layout, clearedBy(key))})` : "",
    key.onUpdate ? ` ON UPDATE ${key.onUpdate}` : "",
    key.deferred && layout.schema.dialect === "postgres" ? " DEFERRABLE INITIALLY DEFERRED" : "",
  ].join("");
}

function insertRow(layout: Layout, { name, entity }: Table, row: Row): RenderedSql {
  const columnNames = entity.columns.filter(({ computed }) => !computed).map((column) => column.name);
  const values = [columnNames.map((column) => literal(row[column] ?? null))];
  const insert: Insert = { kind: "insert", with: [], table: name, columns: columnNames, values, returning: [] };
  return renderStatement(layout, insert, NO_REQUEST);
}

/** Makes the tables and fills them. Foreign keys and triggers come last, so that the rows go in as they are. */
export function definitionOf(layout: Layout, rowsOf: (table: string) => readonly Row[]): RenderedSql[] {
  const tables = [...layout.tables.values()];
  const plain = (sql: string): RenderedSql => ({ sql, parameters: [] });
  const { dialect } = layout.schema;
  const needsCollation =
    dialect === "postgres" && tables.some(({ entity }) => entity.columns.some((each) => ignoresCase(each, dialect)));
  const collation = `CREATE COLLATION ${layout.qualified(CASELESS)} (provider = icu, locale = 'und-u-ks-level2', deterministic = false)`;
  return [
    ...(needsCollation ? [plain(collation)] : []),
    ...tables.flatMap((table) => [
      plain(createTable(layout, table, serialsUsed(table, rowsOf(table.name)))),
      ...table.indexes.flatMap((index, at) =>
        index === table.identity ? [] : [plain(createIndex(layout, index, at))],
      ),
      ...(table.entity.exclusions ?? []).map((exclusion) => plain(addExclusion(layout, table, exclusion))),
      ...rowsOf(table.name).map((row) => insertRow(layout, table, row)),
    ]),
    ...tables.flatMap((table) => layout.schema.keysFrom(table).map((key) => plain(addForeignKey(layout, key)))),
    ...tables.flatMap((table) =>
      (table.entity.triggers ?? []).flatMap((trigger, at) => renderTrigger(layout, trigger, table, at).map(plain)),
    ),
  ];
}
