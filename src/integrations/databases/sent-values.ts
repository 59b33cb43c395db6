import { membersOf } from "../../model/lists.js";
import { type Expr, type Statement, UNIT_MILLISECONDS } from "../../model/sql.js";
import type { Environment } from "../../simulate/database/types.js";
import { compileExpression } from "../../simulate/expression/index.js";
import { binary, literal } from "../../sql/build.js";
import { functionNamed } from "../../sql/functions.js";
import { childrenOf, mapStatement } from "../../sql/walk.js";
import { withImplied } from "./scratch/column-defaults.js";
import { type Layout, NotReplayable } from "./scratch/layout.js";

function isWorkedOut(expr: Expr): boolean {
  const isOwn = expr.kind === "column" || expr.kind === "default" || expr.kind === "tuple" || "query" in expr;
  const isAggregate = expr.kind === "call" && functionNamed(expr.name)?.aggregate;
  return !isOwn && !isAggregate && childrenOf(expr).every(({ kind }) => kind === "literal");
}

/** The statement as an application would send it: with its defaults, and a value for each part that uses no row. */
export function withValues<Kind extends Statement>(statement: Kind, layout: Layout, environment: Environment): Kind {
  const tableNamed: Parameters<typeof withImplied>[1] = (name) => {
    const table = layout.tables.get(name);
    if (!table || table.columnNames.length === 0) throw new NotReplayable(`the columns of ${name} are not known`);
    return table;
  };
  const whole = mapStatement(
    statement,
    (expr) => expr,
    (part) => withImplied(part, tableNamed),
  );
  return mapStatement(whole, (expr) => {
    if (isWorkedOut(expr)) return literal(compileExpression(expr)(environment));
    if (expr.kind === "interval") return binary(expr.amount, "*", literal(UNIT_MILLISECONDS[expr.unit]));
    const [only, second] = expr.kind === "in" ? expr.list : [];
    return expr.kind === "in" && only?.kind === "literal" && !second
      ? { ...expr, list: membersOf(only.value).map(literal) }
      : expr;
  });
}
