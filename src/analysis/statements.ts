/** What one statement or step says. Who reads and writes what is in `access/`. */

import { unique } from "../model/collections.js";
import { type Design, named } from "../model/design.js";
import type { Entity } from "../model/entity.js";
import type { Confidence } from "../model/source.js";
import type { ColumnExpr, Expr, Insert, Statement } from "../model/sql.js";
import { expressionsOfStep, type Step, statementOf } from "../model/steps.js";
import { lockFunction } from "../sql/functions.js";
import { columnOwners } from "../sql/scope.js";
import { allExpressions, equalitiesOf, rowUpdateOf, sourcesOf, variablesIn } from "../sql/walk.js";
import { columnsIn, statementsOfStep } from "./access/footprint.js";
import type { StepUse } from "./access/of-tables.js";

/** The variables that a step uses, without those of its blocks. */
export function variablesOfStep(step: Step): string[] {
  const statement = statementOf(step);
  return unique((statement ? [statement] : expressionsOfStep(step)).flatMap(variablesIn));
}

/** The table of each column that a step's statement names. */
export function ownersIn(design: Design, step: Step): ReadonlyMap<ColumnExpr, string> {
  return new Map(
    statementsOfStep(step).flatMap((statement) => [...columnOwners(statement, columnsIn(design.entities))]),
  );
}

/** What an insert puts into a column, for each row that it lists. */
export function insertedInto(entity: Entity, insert: Insert, column: string): Expr[] {
  const columns = insert.columns.length > 0 ? insert.columns : entity.columns.map(({ name }) => name);
  const selected = insert.query?.items.map((item) => (item.kind === "value" ? item.expr : undefined));
  return (selected ? [selected] : insert.values).flatMap((row) => row[columns.indexOf(column)] ?? []);
}

/** For an insert of one row that lists its columns: what the row gets in a column, as given or by default. */
export function newRowOf(design: Design, statement: Statement): ((column: string) => Expr | undefined) | undefined {
  if (statement.kind !== "insert" || statement.values.length !== 1 || statement.columns.length === 0) return undefined;
  const given = pinsOf(statement);
  return (column) => given.get(column) ?? named(entityOf(design, statement)?.columns ?? [], column)?.default;
}

export function isNewUuid(value: Expr | undefined): boolean {
  return value?.kind === "call" && value.name === "uuid";
}

/** What an update, or the second half of an upsert, sets a column to. */
export function assignedTo(statement: Statement, column: string): Expr | undefined {
  return rowUpdateOf(statement)?.set?.find((assignment) => assignment.column === column)?.value;
}

/** What a condition requires a column to equal. */
export function pinnedValue(where: Expr | undefined, column: string): Expr | undefined {
  return equalitiesOf(where).find((equality) => equality.column.name === column)?.value;
}

/** A step's variables that hold a column as it is, with the column's node. */
export function boundColumns(step: Step): Map<string, ColumnExpr> {
  const statement = statementOf(step);
  const items = statement?.kind === "select" ? statement.items : (statement?.returning ?? []);
  return new Map(
    items.flatMap((item) =>
      item.kind === "value" && item.expr.kind === "column" ? [[item.alias ?? item.expr.name, item.expr] as const] : [],
    ),
  );
}

/** How far a finding about these steps can be trusted. */
export function evidenceOf(uses: readonly StepUse[]): { confidence: Confidence; readings: string[] } {
  const loose = uses.filter(({ operation }) => operation.confidence === "suspected");
  const readings = loose.map(({ operation, step }) => `line ${step.span.line} read as a step of ${operation.name}`);
  return { confidence: loose.length > 0 ? "suspected" : "confirmed", readings: unique(readings) };
}

/** The table that a statement writes, or the only one that it reads. */
export function tableOf(statement: Statement): string | undefined {
  if (statement.kind !== "select") return statement.table;
  const [first, second] = sourcesOf(statement);
  return typeof first?.from === "string" && !second ? first.from : undefined;
}

/** The declaration of that table. */
export function entityOf(design: Design, statement: Statement): Entity | undefined {
  return named(design.entities, tableOf(statement) ?? "");
}

/** The names of the columns that it mentions anywhere, subqueries included. */
export function columnNamesIn(node: Statement | Expr | undefined): string[] {
  return (node ? allExpressions(node) : []).flatMap((expr) => (expr.kind === "column" ? [expr.name] : []));
}

export function takesAdvisoryLock(statement: Statement): boolean {
  return allExpressions(statement).some(
    (expr) => expr.kind === "call" && ["take", "try"].includes(lockFunction(expr.name)?.action ?? ""),
  );
}

/** The values that a statement gives, or requires of, the columns of its rows. */
export function pinsOf(statement: Statement): Map<string, Expr> {
  if (statement.kind === "insert") {
    const [row = []] = statement.values;
    return new Map(
      row.flatMap((value, index) => statement.columns.slice(index, index + 1).map((name) => [name, value])),
    );
  }
  const fixed = equalitiesOf(statement.where).filter(({ value }) => !hasColumns(value));
  return new Map(fixed.map((equality) => [equality.column.name, equality.value]));
}

export function hasColumns(expr: Expr): boolean {
  return allExpressions(expr).some(({ kind }) => kind === "column");
}
