import { pinsOf } from "../../analysis/statements.js";
import type { Select } from "../../model/sql.js";

/** The column that a count or a sum goes up by with each row: none for a count. Undefined for any other query. */
export function summandOf({ items: [item], where }: Select): string[] | undefined {
  const outer = item?.kind === "value" ? item.expr : undefined;
  const expr = outer?.kind === "call" && outer.name === "coalesce" ? outer.args[0] : outer;
  if (expr?.kind !== "call" || where?.kind !== "binary" || where.op !== "=") return undefined;
  const [argument] = expr.args;
  if (expr.name === "count") return [];
  return expr.name === "sum" && argument?.kind === "column" ? [argument.name] : undefined;
}

/** The source's column that says whose copy a row counts towards, and the field of the copy's table that it holds. */
export function linkOf(query: Select): { readonly own: string; readonly field: string } | undefined {
  return [...pinsOf(query)].flatMap(([own, value]) =>
    value.kind === "variable" ? [{ own, field: value.name }] : [],
  )[0];
}
