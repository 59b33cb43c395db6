import { clearedBy } from "../../../model/entity.js";
import type { Expr, Insert, Row } from "../../../model/sql.js";
import { serialsUsed } from "../../../simulate/database/load.js";
import type { ForeignKey } from "../../../simulate/database/schema.js";
import { type Index, NO_REQUEST, type Table, type TableColumn } from "../../../simulate/database/table.js";
import { scaleOf } from "../../../simulate/expression/conversion.js";
import { serialValue } from "../../../simulate/generated.js";
import { column as columnExpr, literal } from "../../../sql/build.js";
import { type Layout, NotReplayable } from "./layout.js";
import { type Command, renderCondition, renderStatement } from "./render.js";

function names(layout: Layout, columns: readonly string[]): string {
  return columns.map(layout.vendor.quote).join(", ");
}

function columnDefinition(layout: Layout, table: Table, column: TableColumn, firstSerial: number): string {
  const { vendor, schema } = layout;
  const type = layout.typeOf(table, column.name);
  const scale = type === "decimal" ? scaleOf(column.type) : undefined;
  const isReset = schema
    .keysFrom(table)
    .some((key) => key.onDelete === "set default" && key.columns.includes(column.name));
  return [
    `${vendor.quote(column.name)} ${scale === undefined ? vendor.columnTypes[type] : `decimal(38, ${scale})`}`,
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
  return `CREATE TABLE ${layout.qualified(table.name)} (${parts.join(", ")})${layout.vendor.serial(firstSerial).table}`;
}

function createIndex(layout: Layout, { table, columns, unique, where }: Index, at: number): string {
  const name = layout.vendor.quote(`index ${table.position}.${at}`);
  const partial = where ? ` WHERE ${renderCondition(layout, where, table)}` : "";
  return `CREATE ${unique ? "UNIQUE " : ""}INDEX ${name} ON ${layout.qualified(table.name)} (${names(layout, columns)})${partial}`;
}

function addForeignKey(layout: Layout, key: ForeignKey): string {
  return [
    `ALTER TABLE ${layout.qualified(key.child.name)} ADD FOREIGN KEY (${names(layout, key.columns)})`,
    ` REFERENCES ${layout.qualified(key.parent.name)} (${names(layout, key.parentColumns)})`,
    key.onDelete === "unstated" ? "" : ` ON DELETE ${key.onDelete}`,
    key.cleared && key.onDelete.startsWith("set") ? ` (${names(layout, clearedBy(key))})` : "",
    key.deferred && layout.schema.dialect === "postgres" ? " DEFERRABLE INITIALLY DEFERRED" : "",
  ].join("");
}

function insertRow(layout: Layout, { name, columnNames }: Table, row: Row): Command {
  const values = [columnNames.map((column) => literal(row[column] ?? null))];
  const insert: Insert = { kind: "insert", with: [], table: name, columns: columnNames, values, returning: [] };
  return renderStatement(layout, insert, NO_REQUEST);
}

/** Makes the tables and fills them. Foreign keys come last, so that rows may refer to each other in any order. */
export function definitionOf(layout: Layout, rowsOf: (table: string) => readonly Row[]): Command[] {
  const tables = [...layout.tables.values()];
  const plain = (sql: string): Command => ({ sql, parameters: [] });
  return [
    ...tables.flatMap((table) => [
      plain(createTable(layout, table, serialsUsed(table, rowsOf(table.name)))),
      ...table.indexes.flatMap((index, at) =>
        index === table.identity ? [] : [plain(createIndex(layout, index, at))],
      ),
      ...rowsOf(table.name).map((row) => insertRow(layout, table, row)),
    ]),
    ...tables.flatMap((table) => layout.schema.keysFrom(table).map((key) => plain(addForeignKey(layout, key)))),
  ];
}
