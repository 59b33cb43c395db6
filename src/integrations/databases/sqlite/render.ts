/** The SQL to send. None of the design's own text is in it but quoted names. */
import { ignoresCase } from "../../../model/entity.js";
import type { Expr, Row, Statement, Value } from "../../../model/sql.js";
import { serialsUsed } from "../../../simulate/database/load.js";
import type { ForeignKey } from "../../../simulate/database/schema.js";
import { NO_REQUEST, type Table } from "../../../simulate/database/table.js";
import type { TableColumn } from "../../../simulate/database/table-column.js";
import type { Environment } from "../../../simulate/database/types.js";
import { serialValue } from "../../../simulate/generated.js";
import { column as columnExpr, literal } from "../../../sql/build.js";
import { selectFrom } from "../../../sql/compose.js";
import { wordSet } from "../../../sql/parse/keywords.js";
import { kindOfType } from "../../../sql/parse/types.js";
import { type PrintHooks, printExpr, printStatement } from "../../../sql/print/index.js";
import { mapStatement } from "../../../sql/walk.js";
import { type Layout, NotReplayable } from "../scratch/layout.js";
import type { StorageType } from "../scratch/vendor.js";
import { withValues } from "../sent-values.js";

const TYPES: Readonly<Record<StorageType, string>> = {
  integer: "INT",
  decimal: "NUMERIC",
  time: "NUMERIC",
  text: "TEXT",
  boolean: "INT",
  range: "TEXT",
};
const SAME_FUNCTIONS = wordSet(
  "count sum min max avg coalesce nullif abs lower upper trim ltrim rtrim length round replace substr instr",
);
const OTHER_FUNCTIONS = new Map([
  ["greatest", "max"],
  ["least", "min"],
  ["bool_and", "min"],
  ["bool_or", "max"],
]);

export function quote(name: string): string {
  // The shell reads by lines.
  if (/\p{Cc}/u.test(name)) throw new NotReplayable("a name holds a control character");
  return `"${name.replaceAll('"', '""')}"`;
}

function valueText(value: Value): string {
  if (typeof value === "string") return `CAST(X'${Buffer.from(value).toString("hex")}' AS TEXT)`;
  if (value === null) return "NULL";
  return Number(value) < 0 ? `(${value})` : String(Number(value));
}

const HOOKS: PrintHooks = {
  name: quote,
  literal: valueText,
  call: (name, argument, count) => {
    if (SAME_FUNCTIONS.has(name)) return undefined;
    const own = OTHER_FUNCTIONS.get(name);
    if (!own) throw new NotReplayable(`${name}() of a column is not sent to SQLite`);
    return `${own}(${Array.from({ length: count }, (_, at) => argument(at)).join(", ")})`;
  },
};

function withOwnTypes(expr: Expr): Expr {
  if (expr.kind !== "cast") return expr;
  const kind = kindOfType(expr.type);
  return kind === "uuid" || kind === "unknown" ? expr.operand : { ...expr, type: TYPES[kind] };
}

function sendable<Kind extends Statement>(statement: Kind, layout: Layout, environment: Environment): Kind {
  return mapStatement(withValues(statement, layout, environment), withOwnTypes, (part) => {
    // After a SELECT with no WHERE, SQLite would take ON CONFLICT for part of a join.
    if (part.kind === "insert" && part.query && !part.query.where)
      return { ...part, query: { ...part.query, where: literal(true) } };
    return part;
  });
}

export function renderStatement(layout: Layout, statement: Statement, environment: Environment): string {
  return printStatement(sendable(statement, layout, environment), "sqlite", HOOKS);
}

function renderExpr(layout: Layout, expr: Expr): string {
  const [item] = sendable(selectFrom("", [expr]), layout, NO_REQUEST).items;
  return printExpr(item?.kind === "value" ? item.expr : expr, "sqlite", HOOKS);
}

function names(columns: readonly string[]): string {
  return columns.map(quote).join(", ");
}

function columnDefinition(layout: Layout, table: Table, column: TableColumn): string {
  const { name, serial, allowed, computed } = column;
  if (serial && table.identity?.columns.join() !== name)
    throw new NotReplayable(`SQLite numbers only a primary key, and not ${table.name}.${name}`);
  return [
    `${quote(name)} ${serial ? "INTEGER PRIMARY KEY AUTOINCREMENT" : TYPES[layout.typeOf(table, name)]}`,
    ignoresCase(column, "sqlite") && "COLLATE NOCASE",
    computed && `AS (${renderExpr(layout, computed)}) STORED`,
    table.requires(name) && !serial && "NOT NULL",
    column.default?.kind === "literal" && `DEFAULT (${valueText(column.default.value)})`,
    allowed?.length && `CHECK (${quote(name)} IN (${allowed.map(valueText).join(", ")}))`,
  ]
    .filter(Boolean)
    .join(" ");
}

function foreignKey({ columns, parent, parentColumns, onDelete, onUpdate, deferred }: ForeignKey): string {
  return [
    `FOREIGN KEY (${names(columns)}) REFERENCES ${quote(parent.name)} (${names(parentColumns)})`,
    onDelete !== "unstated" && `ON DELETE ${onDelete}`,
    onUpdate && `ON UPDATE ${onUpdate}`,
    deferred && "DEFERRABLE INITIALLY DEFERRED",
  ]
    .filter(Boolean)
    .join(" ");
}

function tableDefinition(layout: Layout, table: Table, rows: readonly Row[]): string[] {
  const { entity, identity } = table;
  if (table.columnNames.length === 0) throw new NotReplayable(`the columns of ${table.name} are not known`);
  if (entity.triggers || table.rivalries.length > 0)
    throw new NotReplayable(`${table.name} has a trigger or a constraint that is not built on SQLite`);
  const isNumbered = entity.columns.some(({ serial }) => serial);
  const key = identity && !isNumbered && !identity.key.parts ? [`PRIMARY KEY (${names(identity.columns)})`] : [];
  const parts = [
    ...Array.from(table.columns.values(), (column) => columnDefinition(layout, table, column)),
    ...key,
    ...entity.checks.map(({ condition }) => `CHECK (${renderExpr(layout, condition)})`),
    ...layout.schema.keysFrom(table).map(foreignKey),
  ];
  const indexes = table.indexes
    .filter((index) => index !== identity || index.key.parts)
    .map(({ name, key: { kind, columns, parts: own, where } }) => {
      const listed = (own ?? columns.map((each) => columnExpr(each))).map((part) => renderExpr(layout, part));
      return `CREATE ${kind === "index" ? "" : "UNIQUE "}INDEX ${quote(name)} ON ${quote(table.name)} (${listed.join(", ")})${where ? ` WHERE ${renderExpr(layout, where)}` : ""}`;
    });
  const stored = entity.columns.filter(({ computed }) => !computed).map(({ name }) => name);
  const last = serialValue(table.position, serialsUsed(table, rows));
  return [
    // Without row ids its rows lie in the order of their keys, as the model's do.
    `CREATE TABLE ${quote(table.name)} (${parts.join(", ")})${key.length > 0 ? " WITHOUT ROWID" : ""}`,
    ...indexes,
    ...(isNumbered ? [`INSERT INTO sqlite_sequence VALUES (${valueText(table.name)}, ${last})`] : []),
    ...rows.map(
      (row) =>
        `INSERT INTO ${quote(table.name)} (${names(stored)}) VALUES (${stored.map((name) => valueText(row[name] ?? null)).join(", ")})`,
    ),
  ];
}

/** Makes the tables and fills them, on a connection that has foreign keys off. */
export function definitionOf(layout: Layout, rowsOf: (table: string) => readonly Row[]): string[] {
  return [...layout.tables.values()].flatMap((table) => tableDefinition(layout, table, rowsOf(table.name)));
}
