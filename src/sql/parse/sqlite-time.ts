/** SQLite's functions of time, as the expressions that they stand for. */
import type { Expr } from "../../model/sql.js";
import { binary, call, NOW } from "../build.js";
import type { Cursor } from "./cursor.js";
import { expression } from "./expression.js";
import { cast } from "./interval.js";

/** `'+5 minutes'`, or `'-' || :days || ' days'`. */
function shifted(cursor: Cursor, time: Expr, modifier: Expr): Expr {
  // The model keeps UTC, and every fraction of a second.
  if (modifier.kind === "literal" && /^(utc|localtime|subsec(ond)?)$/i.test(String(modifier.value))) return time;
  const signed =
    modifier.kind === "binary" && modifier.op === "||" && modifier.left.kind === "binary" ? modifier.left : undefined;
  const sign = signed?.op === "||" && signed.left.kind === "literal" ? signed.left.value : undefined;
  const hasSign = signed && modifier.kind === "binary" && (sign === "+" || sign === "-");
  const interval = cast(hasSign ? { ...modifier, left: signed.right } : modifier, "interval");
  if (interval.kind !== "interval") cursor.unsupported("This modifier of a time", "Add or subtract an INTERVAL.");
  return binary(time, hasSign && sign === "-" ? "-" : "+", interval);
}

/** The arguments of `datetime()`: a time or `'now'`, and then its modifiers. */
export function datetime(cursor: Cursor): Expr {
  const [first, ...modifiers] = cursor.at(")") ? [] : cursor.list(() => expression(cursor));
  const isNow = !first || (first.kind === "literal" && /^now$/i.test(String(first.value)));
  return modifiers.reduce((time, modifier) => shifted(cursor, time, modifier), isNow ? NOW : first);
}

export function unixepoch(cursor: Cursor): Expr {
  return call("unix_timestamp", datetime(cursor));
}

/** Only the formats that keep the whole time. */
export function strftime(cursor: Cursor): Expr {
  const format = cursor.next().value;
  cursor.take(",");
  if (format === "%s") return unixepoch(cursor);
  return /^%Y-%m-%d[ T]%H:%M:%[Sf]Z?$/.test(format)
    ? datetime(cursor)
    : cursor.unsupported("This format of `strftime`");
}
