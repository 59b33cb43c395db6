import { ENGINES } from "../model/engines/index.js";
import type {
  CheckConstraint,
  Column,
  Deferral,
  Entity,
  Exclusion,
  Key,
  Reference,
  ValueKind,
} from "../model/entity.js";
import type { Dialect } from "../model/sql.js";
import { valuesChecked } from "../read/merge/allowed-values.js";
import { attempt, SqlError } from "../sql/parse/index.js";
import { printExpr, printKeyPart, printLiteral, printName } from "../sql/print/index.js";
import { parseColumnDefinition } from "../sql/schema/index.js";
import { allExpressions } from "../sql/walk.js";

export type Constraint = Key | CheckConstraint | Reference | Exclusion;

export const TYPE_OF_KIND: Readonly<Record<ValueKind, string>> = {
  integer: "bigint",
  decimal: "numeric",
  text: "text",
  boolean: "boolean",
  time: "timestamp",
  uuid: "uuid",
  unknown: "",
};

/** In the order written; one that a check names twice is there twice. */
export function constrainedColumns(constraint: Constraint): readonly string[] {
  if ("columns" in constraint) return constraint.columns;
  const tested = "condition" in constraint ? [constraint.condition] : constraint.comparisons.map(({ value }) => value);
  return tested.flatMap(allExpressions).flatMap((expr) => (expr.kind === "column" ? [expr.name] : []));
}

function listOf(names: readonly string[], dialect: Dialect): string {
  return `(${names.map((name) => printName(name, dialect)).join(", ")})`;
}

/** The type as written, unless SQL would read it otherwise, as with an enum's name or a diagram's own types. */
function typeOf(column: Column, isChecked: boolean): string {
  if (column.allowed && !isChecked && !/^enum ?\(/i.test(column.type)) {
    return `enum(${column.allowed.map(printLiteral).join(", ")})`;
  }
  const read = attempt(() => parseColumnDefinition(column.name, column.type, () => column.span).column);
  const isKept = !(read instanceof SqlError) && read.type === column.type && (read.kind === column.kind || isChecked);
  return isKept ? column.type : TYPE_OF_KIND[column.kind];
}

function target(reference: Reference, dialect: Dialect): string {
  const { parent, parentColumns, onDelete, onUpdate, cleared, deferred, enforced } = reference;
  return [
    `references ${printName(parent, dialect)}`,
    parentColumns.length > 0 && listOf(parentColumns, dialect),
    onDelete !== "unstated" && `on delete ${onDelete}`,
    cleared && onDelete.startsWith("set") && listOf(cleared, dialect),
    onUpdate && `on update ${onUpdate}`,
    deferred && "deferrable initially deferred",
    !enforced && "not enforced",
  ]
    .filter(Boolean)
    .join(" ");
}

function deferral(deferred: Deferral | undefined): string {
  return deferred ? ` deferrable${deferred === "commit" ? " initially deferred" : ""}` : "";
}

function collationOf({ caseless }: Column, dialect: Dialect): string | undefined {
  if (caseless === undefined) return undefined;
  const insensitive = { mysql: "utf8mb4_0900_ai_ci", sqlite: "nocase" }[dialect as string] ?? "case_insensitive";
  return `collate ${caseless ? insensitive : "utf8mb4_bin"}`;
}

function keyWords({ kind, nullsEqual }: Key): string {
  if (kind === "primary") return "primary key";
  return nullsEqual ? `${kind} nulls not distinct` : kind;
}

/** As an item of `constraints` or of CREATE TABLE. */
export function printConstraint(constraint: Constraint, dialect: Dialect): string {
  if ("condition" in constraint) return `check (${printExpr(constraint.condition, dialect)})`;
  if ("parent" in constraint)
    return `foreign key ${listOf(constraint.columns, dialect)} ${target(constraint, dialect)}`;
  const where = constraint.where && printExpr(constraint.where, dialect);
  if ("comparisons" in constraint) {
    const parts = constraint.comparisons.map(({ value, op }) => `${printKeyPart(value, dialect)} with ${op}`);
    return `exclude using gist (${parts.join(", ")})${where ? ` where (${where})` : ""}${deferral(constraint.deferred)}`;
  }
  const parts = constraint.parts && `(${constraint.parts.map((part) => printKeyPart(part, dialect)).join(", ")})`;
  return `${keyWords(constraint)} ${parts ?? listOf(constraint.columns, dialect)}${where ? ` where ${where}` : ""}${deferral(constraint.deferred)}`;
}

/** As it is written on its column. */
export function inlineText(constraint: Constraint, dialect: Dialect): string {
  if ("parent" in constraint) return target(constraint, dialect);
  return "kind" in constraint
    ? keyWords(constraint) + deferral(constraint.deferred)
    : printConstraint(constraint, dialect);
}

/** The definition without the column's name, with any constraints that are to be written on it. */
export function printColumn(
  column: Column,
  entity: Pick<Entity, "checks">,
  dialect: Dialect,
  inline: readonly Constraint[] = [],
): string {
  const type = typeOf(column, valuesChecked(entity.checks, column.name) !== undefined);
  const isKey = inline.some((constraint) => "kind" in constraint && constraint.kind === "primary");
  const isSerialType = /serial\d?$/i.test(type) || (isKey && ENGINES[dialect].numberedKeyType?.test(type));
  const generated = dialect === "mysql" ? "auto_increment" : "generated by default as identity";
  const value = column.default && printExpr(column.default, dialect);
  const isSimple =
    column.default?.kind === "literal" ||
    (column.default?.kind === "call" && dialect !== "mysql" && dialect !== "sqlite");
  return [
    type,
    collationOf(column, dialect),
    column.computed && `generated always as (${printExpr(column.computed, dialect)}) stored`,
    column.notNull && !isKey && !isSerialType && "not null",
    column.serial && !isSerialType && generated,
    value && `default ${isSimple ? value : `(${value})`}`,
    column.stamped && "on update current_timestamp",
    ...inline.map((constraint) => inlineText(constraint, dialect)),
  ]
    .filter(Boolean)
    .join(" ");
}
