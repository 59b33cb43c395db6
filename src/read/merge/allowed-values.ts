import { groupsOf, unique } from "../../model/collections.js";
import type { Column, Entity } from "../../model/entity.js";
import type { Span } from "../../model/source.js";
import type { Expr } from "../../model/sql.js";
import { sameName, withoutCasts } from "../../sql/walk.js";
import type { EnumDraft } from "../draft.js";
import { spellingKey } from "../names.js";

function isColumn(expr: Expr, name: string): boolean {
  const inner = withoutCasts(expr);
  return inner.kind === "column" && sameName(inner.name, name);
}

function textsIn(list: readonly Expr[]): string[] | undefined {
  const texts = list.map(withoutCasts).flatMap((item) => (item.kind === "literal" ? [item.value] : []));
  return texts.length === list.length && texts.every((text) => typeof text === "string") ? texts : undefined;
}

/** The texts that a condition limits a column to; undefined when it sets no such limit. */
function valuesAllowed(condition: Expr, name: string): string[] | undefined {
  if (condition.kind === "in" && !condition.negated && isColumn(condition.operand, name))
    return textsIn(condition.list);
  if (condition.kind === "isNull" && !condition.negated && isColumn(condition.operand, name)) return [];
  if (condition.kind !== "binary") return undefined;
  if (condition.op === "=" && isColumn(condition.left, name)) return textsIn([condition.right]);
  if (condition.op !== "and" && condition.op !== "or") return undefined;
  const [left, right] = [valuesAllowed(condition.left, name), valuesAllowed(condition.right, name)];
  if (condition.op === "and") return left ?? right;
  return left && right && [...left, ...right];
}

/** The texts that a table's checks limit a column to. */
export function valuesChecked(checks: Entity["checks"], column: string): string[] | undefined {
  return checks.map(({ condition }) => valuesAllowed(condition, column)).find((values) => values?.length);
}

/** Without a schema's name, quotes or Prisma's `?`. */
function typeKey(type: string): string {
  return spellingKey(type.replace(/^.*\.|["`?]/g, ""));
}

/** Where the column's enum type is declared. */
export function enumSpanOf(column: Column, enums: readonly EnumDraft[]): Span | undefined {
  return enums.find(({ name }) => typeKey(name) === typeKey(column.type))?.span;
}

/** Gives each column the values that its enum type or its CHECK allows. */
export function withAllowedValues(entities: readonly Entity[], enums: readonly EnumDraft[]): Entity[] {
  const groups = groupsOf(enums, ({ name }) => typeKey(name));
  const types = new Map(groups.map((group) => [typeKey(group[0].name), group.flatMap(({ values }) => values)]));
  const limited = (column: Column, entity: Entity): Column => {
    const checked = valuesChecked(entity.checks, column.name);
    const allowed = checked ?? column.allowed ?? types.get(typeKey(column.type));
    const isUnchecked = checked ? undefined : column.isUnchecked;
    return allowed?.length ? { ...column, kind: "text", allowed: unique(allowed), isUnchecked } : column;
  };
  return entities.map((entity) => ({ ...entity, columns: entity.columns.map((column) => limited(column, entity)) }));
}
