import type { Dialect, Expr, Value } from "../../model/sql.js";
import type { Environment } from "../database/types.js";
import { compile } from "./compile.js";

export { compareValues, isTrue } from "./values.js";

/** Compiles a step's expression, which has no columns and no subqueries. The closure never throws. */
export function compileExpression(expr: Expr, dialect: Dialect = "postgres"): (environment: Environment) => Value {
  return compile<Environment>(expr, { dialect });
}
