/** New and changed declarations for fixes. */
import { type Design, named, type Operation, type Resource, type Trigger } from "../../model/design.js";
import { type Column, type Entity, emptyEntity, type ValueKind } from "../../model/entity.js";
import type { Span } from "../../model/source.js";
import type { Dialect, Value } from "../../model/sql.js";
import type { Steps } from "../../model/steps.js";
import { wordsOf } from "../../read/names.js";
import { literal } from "../../sql/build.js";
import { TYPE_OF_KIND } from "../../write/table-sql.js";

export const LOCK_TTL = 30_000;

export function snakeCase(name: string): string {
  return wordsOf(name).join("_") || "x";
}

/** The name, with a number after it if it is taken. */
export function freshName(wanted: string, ...lists: readonly (readonly { readonly name: string }[])[]): string {
  let name = wanted;
  for (let count = 2; lists.some((list) => named(list, name)); count++) name = `${wanted}_${count}`;
  return name;
}

export function newColumn(name: string, kind: ValueKind, span: Span): Column {
  const known = kind === "unknown" ? "text" : kind;
  return { name, span, type: TYPE_OF_KIND[known], kind: known, notNull: false };
}

/** A number that starts at zero. */
export function counterColumn(name: string, span: Span, kind: ValueKind = "integer"): Column {
  return { ...newColumn(name, kind === "decimal" ? kind : "integer", span), notNull: true, default: literal(0) };
}

export function serialKey(span: Span, dialect: Dialect): Column {
  return {
    ...newColumn("id", "integer", span),
    type: dialect === "mysql" ? "bigint" : "bigserial",
    notNull: true,
    serial: true,
  };
}

export function withColumn(entity: Entity, column: Column): Entity {
  return named(entity.columns, column.name) ? entity : { ...entity, columns: [...entity.columns, column] };
}

/** A table beside those of `neighbour`, so that one transaction can cover both. Its first column is its key. */
export function newTable(name: string, columns: readonly [Column, ...Column[]], neighbour: Entity | undefined): Entity {
  const [key] = columns;
  const keys = [{ kind: "primary", span: key.span, columns: [key.name] } as const];
  return { ...emptyEntity(name, key.span), columns, keys, store: neighbour?.store };
}

/** A new operation in the same service as `beside`. */
export function newOperation(
  design: Design,
  name: string,
  trigger: Trigger,
  steps: Steps,
  beside: Pick<Operation, "span" | "service">,
): Operation {
  const { span, service } = beside;
  return { name: freshName(name, design.operations), span, confidence: "confirmed", trigger, steps, service };
}

export function storedResource(name: string, initial: Value, span: Span): Resource {
  return { name, span, confidence: "confirmed", in: "storage", initial, ephemeral: false, lifetime: "process" };
}
