import { memoised, unique } from "../model/collections.js";
import type {
  Assignment,
  ColumnExpr,
  Expr,
  FromItem,
  OnConflict,
  Ordering,
  Select,
  SelectItem,
  Statement,
} from "../model/sql.js";
import { binary, compact } from "./build.js";

type Change = (expr: Expr) => Expr;

function isStatement(node: Statement | Expr): node is Statement {
  return "with" in node;
}

/** The operands of an expression. A subquery's own expressions are not among them. */
export function childrenOf(expr: Expr): readonly Expr[] {
  switch (expr.kind) {
    case "binary":
      return [expr.left, expr.right];
    case "in":
      return [expr.operand, ...expr.list];
    case "between":
      return [expr.operand, expr.low, expr.high];
    case "case":
      return [
        ...expr.branches.flatMap(({ when, result }) => [when, result]),
        ...(expr.otherwise ? [expr.otherwise] : []),
      ];
    case "call":
      return expr.args;
    case "interval":
      return [expr.amount];
    case "tuple":
      return expr.items;
    default:
      return "operand" in expr ? [expr.operand] : [];
  }
}

/** The expression itself and all inside it, without entering subqueries. */
export function subExpressions(expr: Expr): Expr[] {
  const found: Expr[] = [];
  const visit = (node: Expr): void => {
    found.push(node);
    childrenOf(node).forEach(visit);
  };
  visit(expr);
  return found;
}

/** The FROM items; none for an insert. */
export function sourcesOf(statement: Statement): readonly FromItem[] {
  return statement.kind === "insert" ? [] : statement.from;
}

/** The FROM items that are names, and not subqueries. */
export function sourceNames(statement: Statement): string[] {
  return sourcesOf(statement).flatMap(({ from }) => (typeof from === "string" ? from : []));
}

/** The SET and WHERE by which an UPDATE or an upsert changes a row that exists. */
export function rowUpdateOf(statement: Statement): Pick<OnConflict, "set" | "where"> | undefined {
  if (statement.kind === "insert") return statement.onConflict;
  return statement.kind === "update" ? statement : undefined;
}

/** What SELECT or RETURNING lists. */
export function itemsOf(statement: Statement): readonly SelectItem[] {
  return statement.kind === "select" ? statement.items : statement.returning;
}

/** The top of each expression in a statement's own clauses. */
export function expressionsOf(statement: Statement): Expr[] {
  const found = itemsOf(statement).map((item) => (item.kind === "value" ? item.expr : undefined));
  const valuesOf = (set: readonly Assignment[] = []): Expr[] => set.map((item) => item.value);
  if (statement.kind === "insert") {
    const { values, onConflict } = statement;
    const conflict = [
      ...(onConflict?.targetParts ?? []),
      onConflict?.targetWhere,
      ...valuesOf(onConflict?.set),
      onConflict?.where,
    ];
    return [...values.flat(), ...conflict, ...found].filter((expr) => expr !== undefined);
  }
  if (statement.kind === "update") found.push(...valuesOf(statement.set), ...valuesOf(statement.joinedSet));
  found.push(...statement.from.map((source) => source.on), statement.where);
  if (statement.kind === "select") found.push(...statement.groupBy, statement.having, statement.offset);
  found.push(...statement.orderBy.map((ordering) => ordering.expr), statement.limit);
  return found.filter((expr) => expr !== undefined);
}

/** The subqueries of an expression, without those nested in them. */
export function queriesOf(expr: Expr): Select[] {
  const found: Select[] = "query" in expr ? [expr.query] : [];
  for (const child of childrenOf(expr)) found.push(...queriesOf(child));
  return found;
}

const nestedIn = memoised((statement: Statement): readonly Statement[] => {
  const nested = statement.with.map((common): Statement => common.statement);
  for (const { from } of sourcesOf(statement)) if (typeof from !== "string") nested.push(from);
  if (statement.kind === "insert" && statement.query) nested.push(statement.query);
  for (const expr of expressionsOf(statement)) nested.push(...queriesOf(expr));
  return [statement, ...nested.flatMap(nestedIn)];
});

/** The statement itself and every statement nested in it, or every statement in an expression. */
export function statementsIn(node: Statement | Expr): readonly Statement[] {
  return isStatement(node) ? nestedIn(node) : queriesOf(node).flatMap(nestedIn);
}

/** Every expression at any depth, subqueries included. */
export const allExpressions = memoised((node: Statement | Expr): readonly Expr[] =>
  [...(isStatement(node) ? [] : [node]), ...statementsIn(node).flatMap(expressionsOf)].flatMap(subExpressions),
);

/** The names of the variables used at any depth, each once. */
export function variablesIn(node: Statement | Expr): string[] {
  return unique(allExpressions(node).flatMap((expr) => (expr.kind === "variable" ? [expr.name] : [])));
}

function mapChildren(expr: Expr, map: Change): Expr {
  switch (expr.kind) {
    case "binary":
      return { ...expr, left: map(expr.left), right: map(expr.right) };
    case "in":
      return { ...expr, operand: map(expr.operand), list: expr.list.map(map) };
    case "between":
      return { ...expr, operand: map(expr.operand), low: map(expr.low), high: map(expr.high) };
    case "case": {
      const branches = expr.branches.map(({ when, result }) => ({ when: map(when), result: map(result) }));
      return compact({ ...expr, branches, otherwise: expr.otherwise && map(expr.otherwise) });
    }
    case "call":
      return { ...expr, args: expr.args.map(map) };
    case "interval":
      return { ...expr, amount: map(expr.amount) };
    case "tuple":
      return { ...expr, items: expr.items.map(map) };
    default:
      return "operand" in expr ? { ...expr, operand: map(expr.operand) } : expr;
  }
}

type StatementChange = (statement: Statement) => Statement;

/**
 * Rebuilds an expression from the leaves up, subqueries included. Leaves reach `change` as the very same objects, so
 * they can be looked up in what `columnOwners` gave. `changeStatement` must keep a statement's kind.
 */
export function mapExpr(expr: Expr, change: Change, changeStatement?: StatementChange): Expr {
  const mapped = mapChildren(expr, (child) => mapExpr(child, change, changeStatement));
  return change("query" in mapped ? { ...mapped, query: mapStatement(mapped.query, change, changeStatement) } : mapped);
}

/** As `mapExpr`, for every expression of a statement and of those nested in it. */
export function mapStatement<S extends Statement>(statement: S, change: Change, changeStatement?: StatementChange): S {
  const nested = <T extends Statement>(inner: T): T => mapStatement(inner, change, changeStatement);
  const common = statement.with.map((table) => ({ ...table, statement: nested(table.statement) }));
  const clauses = mapClauses(statement, (expr) => mapExpr(expr, change, changeStatement), nested);
  const mapped = compact(Object.assign({}, statement, clauses, { with: common }));
  return (changeStatement?.(mapped) ?? mapped) as S;
}

/** The clauses that hold expressions. */
function mapClauses(statement: Statement, map: Change, nested: (query: Select) => Select): object {
  const maybe = (expr: Expr | undefined): Expr | undefined => expr && map(expr);
  const assign = <A extends Assignment>(item: A): A => ({ ...item, value: map(item.value) });
  const items = itemsOf(statement).map((item) => (item.kind === "value" ? { ...item, expr: map(item.expr) } : item));
  if (statement.kind === "insert") {
    const { onConflict: old, query } = statement;
    const onConflict =
      old &&
      compact({
        ...old,
        targetParts: old.targetParts?.map(map),
        targetWhere: maybe(old.targetWhere),
        set: old.set?.map(assign),
        where: maybe(old.where),
      });
    const values = statement.values.map((row) => row.map(map));
    return { values, query: query && nested(query), onConflict, returning: items };
  }
  const shared = {
    from: statement.from.map((item) => {
      const from = typeof item.from === "string" ? item.from : nested(item.from);
      return compact(item.on ? { ...item, from, on: map(item.on) } : { ...item, from });
    }),
    where: maybe(statement.where),
    orderBy: statement.orderBy.map((ordering): Ordering => ({ ...ordering, expr: map(ordering.expr) })),
    limit: maybe(statement.limit),
  };
  if (statement.kind === "delete") return { returning: items, ...shared };
  if (statement.kind === "update") {
    const sets = { set: statement.set.map(assign), joinedSet: statement.joinedSet?.map(assign) };
    return { returning: items, ...sets, ...shared };
  }
  const { groupBy, having, offset } = statement;
  return { items, groupBy: groupBy.map(map), having: maybe(having), offset: maybe(offset), ...shared };
}

/** The parts that AND joins; none for no condition. */
export function conjuncts(expr: Expr | undefined): Expr[] {
  if (!expr) return [];
  return expr.kind === "binary" && expr.op === "and" ? [...conjuncts(expr.left), ...conjuncts(expr.right)] : [expr];
}

/** The columns that a condition holds equal to something, whichever side they are written on. */
export function equalitiesOf(condition: Expr | undefined): { column: ColumnExpr; value: Expr }[] {
  const pin = (column: Expr, value: Expr): { column: ColumnExpr; value: Expr }[] =>
    column.kind === "column" ? [{ column, value }] : [];
  return conjuncts(condition).flatMap((part) =>
    part.kind === "binary" && part.op === "=" ? [...pin(part.left, part.right), ...pin(part.right, part.left)] : [],
  );
}

/** Undefined when there is nothing to join. */
export function andAll(exprs: readonly (Expr | undefined)[]): Expr | undefined {
  const [first, ...rest] = exprs.flatMap(conjuncts);
  return first && rest.reduce((left, right) => binary(left, "and", right), first);
}

export function sameName(a: string | undefined, b: string | undefined): boolean {
  return a?.toLowerCase() === b?.toLowerCase();
}

/** The name by which a statement's columns refer to a source. */
export function labelOf({ alias, from }: Pick<FromItem, "alias" | "from">): string | undefined {
  return alias ?? (typeof from === "string" ? from : undefined);
}

export function withoutCasts(expr: Expr): Expr {
  return expr.kind === "cast" ? withoutCasts(expr.operand) : expr;
}
