import { unique } from "../model/collections.js";
import type { ColumnExpr, Expr, Statement } from "../model/sql.js";
import { type ColumnsOf, outputNames } from "./output-names.js";
import { expressionsOf, itemsOf, labelOf, sameName, sourcesOf, statementsIn, subExpressions } from "./walk.js";

/** A table, WITH name or subquery that columns can come from. */
interface Relation {
  readonly label?: string;
  /** Only for a real table. */
  readonly table?: string;
  /** Only for the entries of a resource. */
  readonly resource?: string;
  /** Only for a WITH name or a subquery. */
  readonly query?: Statement;
  /** Undefined when they are not known. */
  readonly columns?: readonly string[];
}

interface Scope {
  /** The relations of each enclosing statement, the innermost first. */
  readonly levels: readonly (readonly Relation[])[];
  readonly common: readonly Relation[];
}

interface Visitor {
  readonly columnsOf: ColumnsOf;
  readonly onColumn?: (column: ColumnExpr, relation: Relation | undefined) => void;
  readonly onRead?: (table: string) => void;
}

function resolve(column: ColumnExpr, levels: Scope["levels"]): Relation | undefined {
  const relations = levels.flat();
  if (column.table !== undefined) return relations.find(({ label }) => sameName(label, column.table));
  const listing = relations.find(({ columns }) => columns?.some((name) => sameName(name, column.name)));
  return listing ?? relations.find(({ columns }) => !columns) ?? relations[0];
}

function visit(statement: Statement, outer: Scope, visitor: Visitor): void {
  let common = outer.common;
  const commonNamed = (name: string): Relation | undefined => common.find(({ label }) => sameName(label, name));
  const columnsOf: ColumnsOf = (name) => (commonNamed(name) ?? { columns: visitor.columnsOf(name) }).columns;
  const derived = (inner: Statement, label: string | undefined): Relation => {
    visit(inner, { levels: outer.levels, common }, visitor);
    const open = itemsOf(inner).some((item) => item.kind === "all");
    return { label, query: inner, columns: open ? undefined : outputNames(inner, columnsOf) };
  };
  for (const table of statement.with) common = [derived(table.statement, table.name), ...common];

  const relations = writtenRelations(statement, visitor.columnsOf);
  for (const source of sourcesOf(statement)) {
    const { from } = source;
    const label = labelOf(source);
    if (typeof from !== "string") relations.push({ ...derived(from, label), resource: from.entries?.resource });
    else if (commonNamed(from)) relations.push({ ...commonNamed(from), label });
    else {
      visitor.onRead?.(from);
      relations.push({ label, table: from, columns: columnsOf(from) });
    }
  }
  if (statement.kind === "insert" && statement.query) derived(statement.query, undefined);

  const scope = { levels: [relations, ...outer.levels], common };
  const aliasUses = usesOfAliases(statement);
  for (const expr of expressionsOf(statement).flatMap(subExpressions)) {
    if ("query" in expr) visit(expr.query, scope, visitor);
    if (expr.kind === "column" && !aliasUses.has(expr)) visitor.onColumn?.(expr, resolve(expr, scope.levels));
  }
}

function writtenRelations(statement: Statement, columnsOf: ColumnsOf): Relation[] {
  if (statement.kind === "select") return [];
  const { table, alias } = statement;
  const labels = statement.kind === "insert" ? [alias ?? table, "excluded"] : [alias ?? table];
  return labels.map((label) => ({ label, table, columns: columnsOf(table) }));
}

/** ORDER BY, GROUP BY and HAVING may name a selected value by its alias. */
function usesOfAliases(statement: Statement): Set<Expr> {
  if (statement.kind !== "select") return new Set();
  const { items, orderBy, groupBy, having } = statement;
  const isAlias = (expr: Expr): boolean =>
    expr.kind === "column" &&
    expr.table === undefined &&
    items.some((item) => item.kind === "value" && sameName(item.alias, expr.name));
  return new Set(
    [...orderBy.map(({ expr }) => expr), ...groupBy, ...(having ? subExpressions(having) : [])].filter(isAlias),
  );
}

const TOP: Scope = { levels: [], common: [] };

/**
 * The real table, as the statement spells it, of each column node. A column that no table lists goes to the nearest
 * table whose columns are unknown, else to the nearest table. Columns of subqueries and WITH names have no owner.
 */
export function columnOwners(statement: Statement, columnsOf: ColumnsOf): Map<ColumnExpr, string> {
  const owners = new Map<ColumnExpr, string>();
  visit(statement, TOP, {
    columnsOf,
    onColumn: (column, relation) => relation?.table && owners.set(column, relation.table),
  });
  return owners;
}

/** For each column of a view, a subquery or a WITH name, the statement whose result it is. */
export function derivedColumns(statement: Statement, columnsOf: ColumnsOf): Map<ColumnExpr, Statement> {
  const queries = new Map<ColumnExpr, Statement>();
  const onColumn: Visitor["onColumn"] = (column, relation) => relation?.query && queries.set(column, relation.query);
  if (statementsIn(statement).length > 1) visit(statement, TOP, { columnsOf, onColumn });
  return queries;
}

/** The columns that can belong to nothing: an unknown qualifier, or no table in scope at all. */
export function strayColumns(statement: Statement): ColumnExpr[] {
  const stray: ColumnExpr[] = [];
  visit(statement, TOP, { columnsOf: () => undefined, onColumn: (column, relation) => relation || stray.push(column) });
  return stray;
}

/** The real tables in FROM clauses at any depth, each once. The table that a write names is not counted. */
export function tablesRead(statement: Statement): string[] {
  const tables = new Set<string>();
  visit(statement, TOP, { columnsOf: () => undefined, onRead: (table) => tables.add(table) });
  return [...tables];
}

export function resourcesRead(statement: Statement): string[] {
  return unique(
    statementsIn(statement).flatMap((part) => (part.kind === "select" ? (part.entries?.resource ?? []) : [])),
  );
}

/** A column of a resource's entries: a part of their key, from 0, or else their value. */
export interface EntryColumn {
  readonly resource: string;
  readonly keyPart?: number;
}

export function entryColumns(statement: Statement): Map<ColumnExpr, EntryColumn> {
  const found = new Map<ColumnExpr, EntryColumn>();
  const onColumn = (column: ColumnExpr, { resource, columns = [] }: Relation = {}): void => {
    const at = columns.indexOf(column.name);
    if (resource !== undefined) found.set(column, { resource, keyPart: at < columns.length - 1 ? at : undefined });
  };
  if (resourcesRead(statement).length > 0) visit(statement, TOP, { columnsOf: () => undefined, onColumn });
  return found;
}
