import { type Expr, UNIT_MILLISECONDS, type Value } from "../../../model/sql.js";
import { CITEXT_SEARCHES, type ExprOf } from "../../../simulate/expression/compile.js";
import { freshToken } from "../../../simulate/generated.js";
import { binary, call, literal, UUID } from "../../../sql/build.js";
import { functionNamed, lockFunction } from "../../../sql/functions.js";
import { boundsOfType } from "../../../sql/parse/types.js";
import { type Layout, NotReplayable } from "./layout.js";

interface Context {
  readonly layout: Layout;
  slot(value: Value): Expr;
  /** The value of an argument that is one. */
  given(arg: Expr): Value | undefined;
  isCitext(arg: Expr): boolean;
  now(): Expr;
  insertId(): Expr;
}

/** Named locks belong to no schema, so these get names of their own. */
function movedLock({ name, args }: ExprOf<"call">, { layout, slot }: Context): Expr {
  const [first = literal(null), ...rest] = args;
  if (!name.startsWith("pg_"))
    return call(name, call("concat", slot(`${layout.schemaName} `), call("md5", call("lower", first))), ...rest);
  const parts = args.flatMap((arg) => [arg, slot(",")]);
  return call(name, call("hashtext", slot(layout.schemaName)), call("hashtext", call("concat", ...parts)));
}

/** A range of whole numbers or days is written as the server keeps it: with its start, and without its end. */
function range({ name, args }: ExprOf<"call">, { slot, given }: Context): Expr {
  const [low = slot(null), high = slot(null), ends = slot("[)")] = args;
  const step = { integer: 1, date: UNIT_MILLISECONDS.day, decimal: 0, time: 0 }[boundsOfType(name) ?? "time"];
  if (!step) return call("numrange", low, high, ends);
  const [opening, closing] = String(given(ends));
  const moved = (bound: Expr, moves: boolean): Expr => (moves ? binary(bound, "+", slot(step)) : bound);
  return call("numrange", moved(low, opening === "("), moved(high, closing === "]"), slot("[)"));
}

function ofCitext({ name, args }: ExprOf<"call">, { isCitext }: Context): Expr {
  const searches = CITEXT_SEARCHES.has(name) && args[0] && isCitext(args[0]);
  return call(searches ? `${name}_any_case` : name, ...args.map((arg) => (isCitext(arg) ? call("plain", arg) : arg)));
}

/** A call whose arguments have been rewritten. */
export function rewriteCall(expr: ExprOf<"call">, context: Context): Expr {
  const { name, args } = expr;
  const { slot, layout } = context;
  if (functionNamed(name)?.name !== name) throw new NotReplayable(`${name}() is not a known function`);
  if (name === "now") return context.now();
  if (name === "uuid") return call("concat", slot(freshToken("")), UUID);
  if (name === "last_insert_id" && args.length === 0) return context.insertId();
  if (name === "unix_timestamp" && args.length === 0) return call(name, context.now());
  if (name.startsWith("hashtext")) return call("hashtext", call("concat", ...args));
  if (lockFunction(name)) return movedLock(expr, context);
  if (boundsOfType(name)) return range(expr, context);
  const keepsType = name === "coalesce" || functionNamed(name)?.aggregate;
  if (!keepsType && args.some(context.isCitext)) return ofCitext(expr, context);
  if (layout.schema.dialect === "postgres" || (name !== "date_part" && name !== "timestampdiff")) return expr;
  // The parser has made sure that the unit is one of a few words.
  const [unit, ...times] = args;
  return call(name, literal(String(unit && context.given(unit))), ...times.map((time) => call("to_datetime", time)));
}
