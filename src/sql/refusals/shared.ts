/** What both databases refuse. */
import type { Expr, Statement } from "../../model/sql.js";
import { childrenOf, rowUpdateOf, subExpressions } from "../walk.js";
import { aggregates, isAggregate, isWhole, type RefusalTest, selectedBy } from "./refusal.js";

const aggregateInWhere: RefusalTest = (statement, { isNested }) => {
  const where = statement.kind === "insert" || isNested ? undefined : statement.where;
  if (!where || !subExpressions(where).some(isAggregate)) return undefined;
  const remedy = "Test the aggregate in HAVING, or in a subquery";
  return {
    cause: "aggregate-in-where",
    reason: "allows no aggregate in WHERE",
    remedy,
    outline: "WHERE (SELECT count(*) FROM ...) < :limit",
  };
};

function looseColumns(expr: Expr): string[] {
  if (isAggregate(expr)) return [];
  return expr.kind === "column" ? [expr.name] : childrenOf(expr).flatMap(looseColumns);
}

/** MySQL lets a column through that WHERE holds to one value, so there only a query with no WHERE is sure to fail. */
export function ungroupedColumn(isStrict: boolean): RefusalTest {
  return (statement, { isNested }) => {
    if (statement.kind !== "select" || isNested || statement.groupBy.length > 0 || !aggregates(statement))
      return undefined;
    const groupBy = selectedBy(statement).filter((expr) => looseColumns(expr).length > 0);
    const [name] = groupBy.flatMap(looseColumns);
    if (name === undefined || (!isStrict && (statement.where || statement.from.length > 1))) return undefined;
    const rewritten = groupBy.flatMap(subExpressions).some(isAggregate) ? undefined : { ...statement, groupBy };
    const reason = `does not select ${name} beside an aggregate without GROUP BY`;
    return { cause: "ungrouped", reason, remedy: `Group by ${name}`, rewritten, outline: `GROUP BY ${name}` };
  };
}

function givenColumns(statement: Statement): string[] {
  const set = (rowUpdateOf(statement)?.set ?? []).flatMap(({ column, value }) =>
    value.kind === "default" ? [] : column,
  );
  if (statement.kind !== "insert") return set;
  const isGiven = (_: string, at: number): boolean =>
    !!statement.query || statement.values.some((row) => row[at]?.kind !== "default");
  return [...statement.columns.filter(isGiven), ...set];
}

const writtenGeneratedColumn: RefusalTest = (statement, { entityOf }) => {
  const columns = statement.kind === "select" ? [] : (entityOf(statement.table)?.columns ?? []);
  const written = columns.find(({ name, computed }) => computed && givenColumns(statement).includes(name));
  const remedy = `Leave ${written?.name} out, and write the columns that it is computed from`;
  return (
    written && { cause: "generated", reason: `takes no value for ${written.name}, which is a generated column`, remedy }
  );
};

/** MySQL gives such a column a value where it is an enum, or where the insert says IGNORE. */
export function missingValue(isStrict: boolean): RefusalTest {
  return (statement, { entityOf }) => {
    const entity = statement.kind === "insert" && !statement.query ? entityOf(statement.table) : undefined;
    if (statement.kind !== "insert" || !isWhole(entity) || entity.triggers?.some(({ timing }) => timing === "before"))
      return undefined;
    if (!isStrict && statement.onConflict && !statement.onConflict.set) return undefined;
    const missing = entity.columns.find(
      ({ name, type, notNull, serial, computed, default: fallback }) =>
        notNull && !serial && !computed && !fallback && !statement.columns.includes(name) && !/^enum\b/i.test(type),
    );
    const reason = `needs a value for ${entity.name}.${missing?.name}, which is NOT NULL and has no default`;
    return (
      missing && { cause: "missing-value", reason, remedy: `Give ${missing.name} a value in the INSERT, or a default` }
    );
  };
}

export const SHARED: readonly RefusalTest[] = [aggregateInWhere, writtenGeneratedColumn];
