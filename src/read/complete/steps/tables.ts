/** Decides which table each name of a statement means, before its columns are looked up. */
import type { ColumnExpr, Expr, FromItem, Statement, Update } from "../../../model/sql.js";
import { compact } from "../../../sql/build.js";
import { boundsOfType } from "../../../sql/parse/types.js";
import { columnOwners } from "../../../sql/scope.js";
import { allExpressions, andAll, labelOf, mapStatement, sameName, statementsIn } from "../../../sql/walk.js";
import type { Catalog } from "../schema/catalog.js";
import { Unreadable } from "./inserts.js";

const DEEPEST_VIEW = 8;

/** A table that keeps its schema in its name is still called by its own in the statement. */
function located(
  name: string,
  { schema, alias }: Pick<FromItem, "schema" | "alias">,
  catalog: Catalog,
): { name: string; alias?: string } {
  const whole = schema === undefined ? undefined : catalog.find(`${schema}.${name}`)?.name;
  return whole?.includes(".") ? { name: whole, alias: alias ?? name } : { name, alias };
}

/** MySQL finds the table of a column that SET does not qualify. With nothing left to set, the first table steps back. */
function withJoinedSet(update: Update, catalog: Catalog): Update {
  const has = (table: FromItem["from"], column: string): boolean =>
    typeof table === "string" && !!catalog.find(table)?.find(column);
  const ownerOf = (column: string): FromItem | undefined =>
    has(update.table, column) || catalog.find(update.table)?.open
      ? undefined
      : update.from.find(({ from }) => has(from, column));
  const moved = update.set.flatMap((each) => {
    const owner = ownerOf(each.column);
    return owner ? [{ ...each, label: labelOf(owner) ?? "" }] : [];
  });
  const [set, joinedSet] = [
    update.set.filter(({ column }) => !ownerOf(column)),
    [...(update.joinedSet ?? []), ...moved],
  ];
  const lead = update.from.find((source) => sameName(labelOf(source), joinedSet[0]?.label));
  if (!lead || typeof lead.from !== "string") return update;
  if (set.length > 0 || update.from.some(({ join }) => join === "left")) return { ...update, set, joinedSet };
  const others = [{ from: update.table, alias: update.alias }, ...update.from.filter((source) => source !== lead)];
  const isLead = ({ label }: { readonly label: string }): boolean => sameName(label, labelOf(lead));
  return compact({
    ...{ ...update, table: lead.from, alias: lead.alias },
    from: others.map(({ from, alias }): FromItem => compact({ from, alias, join: "inner" })),
    where: andAll([...update.from.map(({ on }) => on), update.where]),
    set: joinedSet.filter(isLead).map(({ column, value }) => ({ column, value })),
    joinedSet: joinedSet.every(isLead) ? undefined : joinedSet.filter((each) => !isLead(each)),
  });
}

/** The statement with no schemas, and with each view as its query. May throw Unreadable. */
export function withTablesFound<S extends Statement>(statement: S, catalog: Catalog, depth = 0): S {
  const common = statementsIn(statement).flatMap((part) => part.with.map(({ name }) => name.toLowerCase()));
  const viewNamed = (name: string): ReturnType<Catalog["views"]["get"]> =>
    common.includes(name.toLowerCase()) || sameName(catalog.find(name)?.name, name)
      ? undefined
      : catalog.views.get(name);
  const source = ({ schema, ...written }: FromItem): FromItem => {
    if (typeof written.from !== "string") return written;
    const { name, alias } = located(written.from, { schema, alias: written.alias }, catalog);
    const view = viewNamed(name);
    if (!view) return compact({ ...written, from: name, alias });
    if (!view.query || depth >= DEEPEST_VIEW) throw new Unreadable(`the view ${view.name} is not simulated`);
    return { ...written, from: withTablesFound(view.query, catalog, depth + 1), alias: alias ?? name };
  };
  return mapStatement(
    statement,
    (expr) => expr,
    (part) => {
      if (part.kind === "select") return { ...part, from: part.from.map(source) };
      const { name: table, alias } = located(part.table, part, catalog);
      if (viewNamed(table)) throw new Unreadable(`a write to the view ${table} is not simulated`);
      const head = { table, alias, schema: undefined };
      if (part.kind === "insert") return compact({ ...part, ...head });
      const write = compact({ ...part, ...head, from: part.from.map(source) });
      return write.kind === "update" ? withJoinedSet(write, catalog) : write;
    },
  );
}

/** `&&` and `@>` are simulated on ranges, and not on arrays, JSON or shapes. Throws Unreadable. */
export function checkRangeOperators(statement: Statement, catalog: Catalog): void {
  const uses = allExpressions(statement).flatMap((expr) =>
    expr.kind === "binary" && (expr.op === "&&" || expr.op === "@>") ? [expr] : [],
  );
  const owners = uses.length > 0 ? columnOwners(statement, catalog.columnsOf) : new Map<ColumnExpr, string>();
  const isRange = (expr: Expr): boolean => {
    if (expr.kind === "call") return boundsOfType(expr.name) !== undefined;
    if (expr.kind === "cast") return boundsOfType(expr.type) !== undefined;
    return expr.kind === "column" && !!boundsOfType(catalog.find(owners.get(expr) ?? "")?.find(expr.name)?.type ?? "");
  };
  const other = uses.find(({ left, right }) => !isRange(left) && !isRange(right));
  if (other) throw new Unreadable(`the operator \`${other.op}\` is simulated only on ranges`);
}
