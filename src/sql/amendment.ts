import { unique } from "../model/collections.js";
import type { CheckConstraint, Column, Entity, Key, Reference } from "../model/entity.js";
import type { Span } from "../model/source.js";
import type { Expr } from "../model/sql.js";
import { compact } from "./build.js";
import { CONSTRAINT_NAMES, type TableParts } from "./constraint.js";
import { conjuncts, sameName, subExpressions, withoutCasts } from "./walk.js";

export type Alteration =
  | { readonly kind: "column"; readonly name: string; readonly change: Partial<Column> }
  | { readonly kind: "drop column" | "drop constraint"; readonly name: string };

/** One action of ALTER TABLE, or a CREATE INDEX. A column that exists already is replaced. */
export interface Amendment extends TableParts {
  readonly table: string;
  readonly span: Span;
  readonly alteration?: Alteration;
}

type Constraint = Key | CheckConstraint | Reference;

function columnsIn(constraint: Constraint): readonly string[] {
  if ("columns" in constraint) return constraint.columns;
  return subExpressions(constraint.condition).flatMap((expr) => (expr.kind === "column" ? [expr.name] : []));
}

/** Its given name, or the one that PostgreSQL makes up. */
function nameOf(constraint: Constraint, table: string): string {
  const given = CONSTRAINT_NAMES.get(constraint);
  if (given !== undefined) return given;
  const stem = `${table}_${unique(columnsIn(constraint)).join("_")}`;
  if ("parent" in constraint) return `${stem}_fkey`;
  if ("condition" in constraint) return `${stem}_check`;
  return constraint.kind === "primary" ? `${table}_pkey` : `${stem}_key`;
}

function alter(entity: Entity, alteration: Alteration): Entity {
  const isTarget = (name: string): boolean => sameName(name, alteration.name);
  if (alteration.kind === "column") {
    const columns = entity.columns.map((column) =>
      isTarget(column.name) ? compact({ ...column, ...alteration.change }) : column,
    );
    return { ...entity, columns };
  }
  const dropsColumn = alteration.kind === "drop column";
  const stays = (constraint: Constraint): boolean =>
    dropsColumn ? !columnsIn(constraint).some(isTarget) : !isTarget(nameOf(constraint, entity.name));
  const unlisted = entity.checks.filter((check) => !stays(check)).flatMap(columnsIn);
  return {
    ...entity,
    columns: entity.columns
      .filter((column) => !(dropsColumn && isTarget(column.name)))
      .map((column) => (unlisted.includes(column.name) ? compact({ ...column, allowed: undefined }) : column)),
    keys: entity.keys.filter(stays),
    checks: entity.checks.filter(stays),
    references: entity.references.filter(stays),
  };
}

export function amend(original: Entity, amendment: Amendment): Entity {
  const entity = amendment.alteration ? alter(original, amendment.alteration) : original;
  const replacementOf = (column: Column): Column =>
    amendment.columns.find(({ name }) => sameName(name, column.name)) ?? column;
  const isRestated = (old: Reference): boolean =>
    amendment.references.some(
      ({ columns, parent }) => sameName(columns.join(), old.columns.join()) && sameName(parent, old.parent),
    );
  return withImpliedFacts({
    ...entity,
    columns: unique([...entity.columns.map(replacementOf), ...amendment.columns]),
    keys: [...entity.keys, ...amendment.keys],
    checks: [...entity.checks, ...amendment.checks],
    references: [...entity.references.filter((old) => !isRestated(old)), ...amendment.references],
  });
}

/** The column and the texts of `status IN ('a', 'b')`. */
function listedValues(condition: Expr): [string, string[]][] {
  if (condition.kind !== "in" || condition.negated) return [];
  const subject = withoutCasts(condition.operand);
  const values = condition.list
    .map(withoutCasts)
    .flatMap((item) => (item.kind === "literal" && typeof item.value === "string" ? [item.value] : []));
  return subject.kind === "column" && values.length === condition.list.length
    ? [[subject.name.toLowerCase(), values]]
    : [];
}

/** A primary key makes its columns NOT NULL, and `CHECK (column IN (...))` gives a column its allowed values. */
export function withImpliedFacts<T extends Pick<Entity, "columns" | "keys" | "checks">>(table: T): T {
  const primary = new Set(
    table.keys.flatMap((key) => (key.kind === "primary" ? key.columns.map((name) => name.toLowerCase()) : [])),
  );
  const allowed = new Map(table.checks.flatMap((check) => conjuncts(check.condition)).flatMap(listedValues));
  const columns = table.columns.map((column) => {
    const name = column.name.toLowerCase();
    if (!primary.has(name) && !allowed.has(name)) return column;
    return compact({
      ...column,
      notNull: column.notNull || primary.has(name),
      allowed: allowed.get(name) ?? column.allowed,
    });
  });
  return { ...table, columns };
}
