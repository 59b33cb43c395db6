import type { Expr, Value } from "../../../model/sql.js";
import { lockFunction } from "../../../sql/functions.js";
import { compileRow, type Evaluate, type ExprOf, itemsIn } from "../../expression/compile.js";
import { isAmong, not } from "../../expression/operators.js";
import { meetWithoutCase } from "../../expression/typing.js";
import { folded, keyOfValues } from "../../expression/values.js";
import { useNamedLock } from "../named-locks.js";
import { refuse } from "../refusal.js";
import { compileAggregate } from "./aggregates.js";
import type { Frame } from "./frame.js";
import type { QueryScope } from "./scope.js";

function compileLock(call: ExprOf<"call">, scope: QueryScope): Evaluate<Frame> | undefined {
  const lock = lockFunction(call.name);
  if (!lock) return undefined;
  const args = compileRow({ kind: "tuple", items: call.args }, scope);
  const isMysqls = !call.name.startsWith("pg_");
  return (frame) => {
    const values = args(frame);
    if (values.includes(null)) return null;
    const key = isMysqls ? String(values[0]).toLowerCase() : keyOfValues(values);
    const use = isMysqls && values[1] === 0 ? { ...lock, action: "try" as const } : lock;
    const result = frame.writer ? useNamedLock(frame.writer.run, key, use) : true;
    if (isMysqls) return result === null ? null : Number(result);
    return lock.action === "take" ? "" : result === true;
  };
}

/** `LAST_INSERT_ID(value)` hands a value to the connection's later statements. */
function compileHandOver({ name, args: [value] }: ExprOf<"call">, scope: QueryScope): Evaluate<Frame> | undefined {
  if (name !== "last_insert_id" || !value) return undefined;
  const evaluate = scope.compile(value);
  return (frame) => {
    frame.insertId = evaluate(frame);
    return frame.insertId;
  };
}

/** The expressions that only a statement may hold; undefined for any other. */
export function compileSpecial(expr: Expr, scope: QueryScope): Evaluate<Frame> | undefined {
  switch (expr.kind) {
    case "call":
      return compileAggregate(expr, scope) ?? compileLock(expr, scope) ?? compileHandOver(expr, scope);
    case "exists": {
      const query = scope.subquery(expr.query);
      return (frame) => query.rows(frame, 1).length > 0;
    }
    case "subquery": {
      const query = scope.subquery(expr.query);
      return (frame) => {
        const rows = query.rows(frame);
        if (rows.length > 1) refuse("data", "a subquery that stands for one value gave several rows");
        return rows[0]?.[0] ?? null;
      };
    }
    case "inQuery": {
      const operand = compileRow(expr.operand, scope, []);
      const folds = itemsIn(expr.operand).map((item) => meetWithoutCase([item], scope));
      const compared = (row: readonly Value[]): Value[] =>
        row.map((value, at) => (folds[at] ? folded(value, scope.dialect) : value));
      const query = scope.subquery(expr.query);
      return (frame) => {
        const found = isAmong(operand(frame), query.rows(frame).map(compared));
        return expr.negated ? not(found) : found;
      };
    }
    default:
      return undefined;
  }
}
