import type { Expr } from "../../../model/sql.js";
import { compileRow, type Evaluate, type ExprOf } from "../../expression/compile.js";
import { isAmong, not } from "../../expression/operators.js";
import { keyOfValues } from "../../expression/values.js";
import { refuse } from "../refusal.js";
import { compileAggregate } from "./aggregates.js";
import type { Frame } from "./frame.js";
import type { Scope } from "./scope.js";

const ADVISORY_LOCK = /^pg_(try_)?advisory_xact_lock$/;

function compileAdvisoryLock(call: ExprOf<"call">, scope: Scope): Evaluate<Frame> | undefined {
  const [matched, tries] = ADVISORY_LOCK.exec(call.name) ?? [];
  if (!matched) return undefined;
  const args = compileRow({ kind: "tuple", items: call.args }, scope);
  return (frame) => {
    const key = args(frame);
    if (key.includes(null)) return null;
    const taken = frame.reader.advisoryLock(keyOfValues(key), !tries);
    return tries ? taken : "";
  };
}

/** The expressions that only a statement may hold; undefined for any other. */
export function compileSpecial(expr: Expr, scope: Scope): Evaluate<Frame> | undefined {
  switch (expr.kind) {
    case "call":
      return compileAggregate(expr, scope) ?? compileAdvisoryLock(expr, scope);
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
      const operand = compileRow(expr.operand, scope);
      const query = scope.subquery(expr.query);
      return (frame) => {
        const found = isAmong(operand(frame), query.rows(frame));
        return expr.negated ? not(found) : found;
      };
    }
    default:
      return undefined;
  }
}
