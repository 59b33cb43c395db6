/** The SQL that other notations hold in their checks and keys. */
import type { Unread } from "../../../model/design.js";
import type { Reference } from "../../../model/entity.js";
import type { Expr } from "../../../model/sql.js";
import { withoutTextCasts } from "../../../sql/columns.js";
import { attempt, parseExpression, SqlError } from "../../../sql/parse.js";
import type { Line } from "../lines.js";
import { unreadPart } from "../unread.js";
import { deletePolicyOf } from "./reference.js";

/** Undefined where it is not simulated, or is no SQL. */
export function sqlIn(text: string | undefined): Expr | undefined {
  const parsed = text === undefined ? undefined : attempt(() => parseExpression(text));
  return parsed && !(parsed instanceof SqlError) ? withoutTextCasts(parsed) : undefined;
}

/** A part of a table that may refuse a write. `columns` are those that it is about, besides the ones that it names. */
export function unreadGuard(line: Line, table: string, cause: string, columns: readonly string[] = []): Unread {
  const words = [...columns, ...(line.text.match(/[\p{L}\p{N}_]+/gu) ?? [])];
  return { ...unreadPart(line, "schema", cause), guard: { table, words } };
}

export function updateActionOf(text: string): Pick<Reference, "onUpdate"> {
  const onUpdate = (["cascade", "set null", "set default"] as const).find((action) => action === deletePolicyOf(text));
  return onUpdate ? { onUpdate } : {};
}

/** Each table's own name, or with its schema where it has a namesake, as in DDL. */
export function nameAmongOthers(name: string, schema: string | undefined, names: readonly string[]): string {
  const hasNamesake = names.filter((other) => other.toLowerCase() === name.toLowerCase()).length > 1;
  return hasNamesake && schema !== undefined && schema !== "public" ? `${schema}.${name}` : name;
}
