/** The filter and the update that a write of one collection is sent as. */
import { named } from "../../model/design.js";
import type { Entity } from "../../model/entity.js";
import type { Assignment, Expr, Insert, Ordering } from "../../model/sql.js";
import { column, literal } from "../build.js";
import { isGiven, withProposed } from "../known-values.js";
import { computed, fieldName, filterOf, type Givens, holds, type MongoDocument } from "./expressions.js";

type Changes = MongoDocument | readonly MongoDocument[];

function fields(set: readonly Assignment[], value: (assignment: Assignment) => unknown): MongoDocument {
  return Object.fromEntries(set.map((each) => [fieldName(each.column), value(each)]));
}

/** What `column = column + n` adds. `$inc` fails on a NULL, where SQL keeps it. */
function stepOf({ column: name, value }: Assignment, entity: Entity): Expr | undefined {
  const isOwn =
    value.kind === "binary" && value.left.kind === "column" && value.left.name === name && isGiven(value.right);
  if (!isOwn || !(entity.inferred || named(entity.columns, name)?.notNull)) return undefined;
  if (value.op === "-") return { kind: "unary", op: "-", operand: value.right };
  return value.op === "+" ? value.right : undefined;
}

function operatorsOf(set: readonly Assignment[], entity: Entity, givens: Givens): MongoDocument | undefined {
  const plain = set.filter(({ value }) => isGiven(value));
  const steps = set.filter((each) => stepOf(each, entity));
  if (plain.length + steps.length < set.length) return undefined;
  return {
    ...(plain.length > 0 && { $set: fields(plain, ({ value }) => givens.value(value)) }),
    ...(steps.length > 0 && { $inc: fields(steps, (each) => givens.value(stepOf(each, entity) ?? literal(0))) }),
  };
}

/** Update operators where they will do, and otherwise a pipeline. */
export function changesOf(set: readonly Assignment[], entity: Entity, givens: Givens): Changes {
  return operatorsOf(set, entity, givens) ?? [{ $set: fields(set, ({ value }) => computed(value, givens)) }];
}

export function sortOf(orderBy: readonly Ordering[]): Record<string, 1 | -1> | undefined {
  const keys = orderBy.flatMap(({ expr, descending }) =>
    expr.kind === "column" ? [[fieldName(expr.name), descending ? -1 : 1] as const] : [],
  );
  return keys.length > 0 && keys.length === orderBy.length ? Object.fromEntries(keys) : undefined;
}

export function documentOf(row: readonly Assignment[], givens: Givens): MongoDocument {
  return fields(row, ({ value }) => givens.value(value));
}

function matching(names: readonly string[], row: readonly Assignment[], givens: Givens): MongoDocument {
  const given = documentOf(
    row.filter((each) => names.includes(each.column)),
    givens,
  );
  return Object.fromEntries(names.map((name) => [name, given[name] ?? null]));
}

/** One row of `INSERT ... ON CONFLICT`, for `updateOne` with `upsert: true`. */
export function upsertOf(
  { onConflict }: Insert,
  row: readonly Assignment[],
  entity: Entity,
  givens: Givens,
): { filter: MongoDocument; changes: Changes } {
  const { target = [], targetWhere, where, set: written = [] } = onConflict ?? {};
  const keys =
    target.length > 0 ? [target] : entity.keys.filter(({ kind }) => kind !== "index").map(({ columns }) => columns);
  const [only, ...others] = keys.map((names) => matching(names, row, givens));
  const filter = {
    ...(only && others.length === 0 ? only : { $or: [only, ...others] }),
    ...filterOf(targetWhere, givens),
  };
  const set = written.map((each) => ({ ...each, value: withProposed(each.value, row) }));
  const givenFor = (name: string): Expr => row.find((each) => each.column === name)?.value ?? literal(null);
  const insertsAlike = (each: Assignment): boolean =>
    JSON.stringify(stepOf(each, entity) ?? each.value) === JSON.stringify(givenFor(each.column));
  const operators = !where && set.every(insertsAlike) && operatorsOf(set, entity, givens);
  const rest = row.filter(
    (each) => !set.some((other) => other.column === each.column) && !target.includes(each.column),
  );
  if (operators)
    return {
      filter,
      changes: {
        ...operators,
        ...((rest.length > 0 || set.length === 0) && { $setOnInsert: documentOf(rest, givens) }),
      },
    };

  const stored = (name: string): unknown => {
    const value = set.find((each) => each.column === name)?.value;
    const kept = computed(column(name), givens);
    if (!value) return kept;
    return where
      ? { $cond: [holds(withProposed(where, row), givens), computed(value, givens), kept] }
      : computed(value, givens);
  };
  // A document that is being inserted has no `_id` yet.
  const isNew = { $eq: [{ $type: "$_id" }, "missing"] };
  const all = fields([...rest, ...set], (each) => ({
    $cond: [isNew, computed(givenFor(each.column), givens), stored(each.column)],
  }));
  return { filter, changes: [{ $set: all }] };
}
