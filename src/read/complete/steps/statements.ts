import type { ColumnExpr, Expr, FromItem, Select, SelectItem, Statement } from "../../../model/sql.js";
import { column, compact, variable } from "../../../sql/build.js";
import { outputNames } from "../../../sql/output-names.js";
import { columnOwners, strayColumns } from "../../../sql/scope.js";
import {
  expressionsOf,
  itemsOf,
  labelOf,
  mapStatement,
  sourcesOf,
  statementsIn,
  subExpressions,
} from "../../../sql/walk.js";
import { NameIndex, spellingKey } from "../../names.js";
import { didYouMean } from "../../suggest.js";
import type { NameSite } from "../remarks.js";
import type { Catalog, CatalogTable } from "../schema/catalog.js";
import { resolveInsert } from "./inserts.js";
import { checkRangeOperators, withTablesFound } from "./tables.js";

function indexOf(names: readonly (string | undefined)[], looseKey?: (name: string) => string): NameIndex<string> {
  const index = new NameIndex<string>(looseKey);
  for (const name of names) if (name !== undefined && !index.get(name)) index.add(name, name);
  return index;
}

/** A query of one expression, so that what works on statements works on it too. */
export function selecting(expr: Expr, table?: string): Select {
  const from = table === undefined ? [] : [{ from: table, join: "inner" as const }];
  return {
    kind: "select",
    with: [],
    distinct: false,
    items: [{ kind: "value", expr }],
    from,
    groupBy: [],
    orderBy: [],
  };
}

/** A table that the statement takes `*` from, and that may have more columns than are known. */
export function openStarredTable(statement: Statement, catalog: Catalog): CatalogTable | undefined {
  if (!itemsOf(statement).some(({ kind }) => kind === "all")) return undefined;
  const names = "table" in statement ? [statement.table] : statement.from.map(({ from }) => from);
  return names.map((name) => (typeof name === "string" ? catalog.find(name) : undefined)).find((table) => table?.open);
}

/** Spells the tables, aliases and columns of one statement as they are declared. */
class Resolver {
  private readonly parts: readonly Statement[];
  private readonly common: NameIndex<string>;
  private readonly labels: NameIndex<string>;
  private readonly unowned = new Set<Expr>();

  constructor(
    private readonly statement: Statement,
    private readonly catalog: Catalog,
    private readonly site: NameSite,
  ) {
    this.parts = statementsIn(statement);
    const common = this.parts.flatMap((part) => part.with.map(({ name }) => name));
    const aliases = this.parts.flatMap((part) => [...sourcesOf(part), ...("table" in part ? [part] : [])]);
    this.common = indexOf(common);
    this.labels = indexOf(["excluded", ...common, ...aliases.map(({ alias }) => alias)]);
  }

  resolve(): Statement {
    const owners = this.owners();
    const stray = new Set([...strayColumns(this.statement), ...this.columnsAmongValues()]);
    const change = (expr: Expr): Expr => {
      if (expr.kind !== "column") return expr;
      return stray.has(expr) ? this.strayColumn(expr) : this.column(expr, owners.get(expr));
    };
    const resolved = mapStatement(this.statement, change, (part) => this.names(part));
    return this.unowned.size ? this.withDerivedColumns(resolved) : resolved;
  }

  private columnsAmongValues(): Expr[] {
    const values = this.parts.flatMap((part) => (part.kind === "insert" ? part.values.flat() : []));
    return values.flatMap(subExpressions).filter(({ kind }) => kind === "column");
  }

  /** A listed column belongs to the table that lists it; any other to the nearest table that may have more. */
  private owners(): Map<ColumnExpr, string> {
    const { catalog } = this;
    const isInferred = (name: string): boolean => catalog.find(name)?.entity.inferred ?? true;
    const owners = columnOwners(this.statement, (name) => (isInferred(name) ? undefined : catalog.columnsOf(name)));
    const missing = [...owners].filter(([{ name }, table]) => !catalog.find(table)?.find(name));
    if (!missing.length) return owners;
    const others = columnOwners(this.statement, (name) =>
      catalog.find(name)?.open ? undefined : catalog.columnsOf(name),
    );
    for (const [expr, table] of missing) owners.set(expr, others.get(expr) ?? table);
    return owners;
  }

  /** In a subquery over one inferred table, a plain name is that table's even when an outer table has it too. */
  private claimInnerColumns(part: Statement): void {
    const [source, ...others] = sourcesOf(part);
    const table = typeof source?.from === "string" && !others.length ? this.catalog.find(source.from) : undefined;
    if (part.kind !== "select" || !table?.entity.inferred) return;
    for (const expr of expressionsOf(part).flatMap(subExpressions)) {
      if (expr.kind === "column" && !expr.table && !this.unowned.has(expr)) table.ensure(expr.name, this.site.span);
    }
  }

  private label(name: string): string {
    return this.labels.get(name) ?? this.catalog.find(name)?.name ?? name;
  }

  private column(expr: ColumnExpr, owner: string | undefined): Expr {
    const table = owner === undefined ? undefined : this.catalog.table(owner, this.site.span);
    const mend = `Add it to the table's fields, or write \`:${expr.name}\` for a variable.`;
    const spelled = column(
      table?.column(expr.name, this.site, mend) ?? expr.name,
      expr.table && this.label(expr.table),
    );
    if (!table) this.unowned.add(spelled);
    return spelled;
  }

  private strayColumn(expr: ColumnExpr): Expr {
    const { table, name } = expr;
    if (this.site.lenient) return variable(table === undefined ? name : `${table}_${name}`);
    if (table === undefined) this.site.fail(`\`${name}\` is not a column here`, `Write \`:${name}\` for a variable.`);
    else {
      const tables = this.parts.flatMap(sourcesOf).flatMap(({ from }) => (typeof from === "string" ? [from] : []));
      const mend = didYouMean(table, [...tables, ...this.labels.names()]) ?? "Join that table, or use its alias.";
      this.site.fail(`\`${table}.${name}\` names a table that the statement does not read here`, mend);
    }
    return expr;
  }

  private source(source: FromItem): FromItem {
    const { from, alias } = source;
    const name = typeof from === "string" && (this.common.get(from) ?? this.catalog.table(from, this.site.span).name);
    return compact({ ...source, from: name || from, alias: alias && this.label(alias) });
  }

  private items(part: Statement): SelectItem[] {
    return itemsOf(part).map((item) =>
      item.kind === "all" && item.table ? { ...item, table: this.label(item.table) } : item,
    );
  }

  private names(part: Statement): Statement {
    const common = part.with.map((table) => ({ ...table, name: this.label(table.name) }));
    const from = sourcesOf(part).map((source) => this.source(source));
    if (part.kind === "select") {
      const lock = part.lock && { ...part.lock, of: part.lock.of.map((name) => this.label(name)) };
      const select = compact({ ...part, with: common, from, items: this.items(part), lock });
      if (this.parts.length > 1) this.claimInnerColumns(select);
      return select;
    }
    const table = this.catalog.table(part.table, this.site.span);
    const shared = {
      with: common,
      table: table.name,
      alias: part.alias && this.label(part.alias),
      returning: this.items(part),
    };
    if (part.kind === "insert")
      return resolveInsert(compact({ ...part, ...shared }), table, this.site, this.catalog.columnsOf);
    if (part.kind === "delete") return compact({ ...part, ...shared, from });
    const set = part.set.map((item) => ({ ...item, column: table.column(item.column, this.site) }));
    const joinedSet = part.joinedSet?.map((item) => {
      const label = this.label(item.label);
      const owner = from.find((source) => labelOf(source) === label)?.from;
      const joined = this.catalog.table(typeof owner === "string" ? owner : label, this.site.span);
      return { ...item, label, column: joined.column(item.column, this.site) };
    });
    return compact({ ...part, ...shared, from, set, joinedSet });
  }

  /** Columns of subqueries and WITH names, and aliases in ORDER BY, are spelled as what selects them. */
  private withDerivedColumns(statement: Statement): Statement {
    const [, ...inner] = statementsIn(statement);
    const aliases = itemsOf(statement).map((item) => (item.kind === "value" ? item.alias : undefined));
    const outputs = indexOf(
      [...inner.flatMap((part) => outputNames(part, this.catalog.columnsOf)), ...aliases],
      spellingKey,
    );
    return mapStatement(statement, (expr) => {
      if (expr.kind !== "column" || !this.unowned.has(expr)) return expr;
      const name = outputs.get(expr.name) ?? this.throughStar(expr.name, inner);
      const mend = didYouMean(expr.name, outputs.names()) ?? "Select it there.";
      if (name === undefined) this.site.fail(`no subquery or WITH query gives a column \`${expr.name}\``, mend);
      return { ...expr, name: name ?? expr.name };
    });
  }

  private throughStar(name: string, inner: readonly Statement[]): string | undefined {
    const tables = inner.map((part) => openStarredTable(part, this.catalog));
    return tables.find(Boolean)?.ensure(name, this.site.span);
  }
}

/** Undeclared tables are inferred, and gain the columns that it uses. May throw Unreadable. */
export function resolveStatement<S extends Statement>(statement: S, catalog: Catalog, site: NameSite): S {
  const resolved = new Resolver(withTablesFound(statement, catalog), catalog, site).resolve();
  checkRangeOperators(resolved, catalog);
  return resolved as S;
}

/** An expression over one table's columns, or one that reaches tables only through subqueries. */
export function resolveExpression(expr: Expr, catalog: Catalog, site: NameSite, table?: string): Expr {
  if (table === undefined && !statementsIn(expr).length) return expr;
  const [item] = resolveStatement(selecting(expr, table), catalog, site).items;
  return item?.kind === "value" ? item.expr : expr;
}
