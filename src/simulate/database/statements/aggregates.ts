import { remembered, unique } from "../../../model/collections.js";
import type { Value } from "../../../model/sql.js";
import { compileRow, type Evaluate, type ExprOf } from "../../expression/compile.js";
import { extreme } from "../../expression/functions.js";
import { OPERATORS } from "../../expression/operators.js";
import { isTrue, keyOfValues } from "../../expression/values.js";
import type { Frame, Tuple } from "./frame.js";
import type { QueryScope } from "./scope.js";

/** Gives one value for a group of tuples. */
export type Aggregate = (frame: Frame, group: readonly Tuple[]) => Value;

type Fold = (values: readonly Value[]) => Value;

const sum: Fold = (values) => (values.length > 0 ? values.reduce((a, b) => OPERATORS["+"](a, b), 0) : null);

const FOLDS: ReadonlyMap<string, Fold> = new Map<string, Fold>([
  ["count", (values) => values.length],
  ["sum", sum],
  ["avg", (values) => OPERATORS["/"](sum(values), values.length)],
  ["min", (values) => extreme(values, -1)],
  ["max", (values) => extreme(values, 1)],
  ["bool_and", (values) => (values.length > 0 ? values.every(isTrue) : null)],
  ["bool_or", (values) => (values.length > 0 ? values.some(isTrue) : null)],
]);

/** Undefined for a call that is no aggregate. */
export function compileAggregate(call: ExprOf<"call">, scope: QueryScope): Evaluate<Frame> | undefined {
  const fold = FOLDS.get(call.name);
  if (!fold) return undefined;
  const [argument = { kind: "literal", value: 1 }] = call.args;
  const parts = compileRow(argument, scope, call.name === "count" ? [] : undefined);
  const aggregate: Aggregate = (frame, group) => {
    const values = group.flatMap((tuple) => {
      frame.tuple = tuple;
      const row = parts(frame);
      return row.length === 1 ? row.filter((value) => value !== null) : [keyOfValues(row)];
    });
    return fold(call.distinct ? unique(values) : values);
  };
  const position = scope.aggregates.push(aggregate) - 1;
  return (frame) => frame.tuple[scope.groupSlot]?.values[position] ?? null;
}

/** One tuple for each group: its first, with the aggregates in the scope's group slot. */
export function groupTuples(
  frame: Frame,
  tuples: Tuple[],
  keys: readonly Evaluate<Frame>[],
  scope: QueryScope,
): Tuple[] {
  const groups = new Map<string, Tuple[]>(keys.length > 0 ? [] : [["", tuples]]);
  const outside = frame.tuple.map((row, slot) => (slot < scope.groupSlot ? row : undefined));
  for (const tuple of keys.length > 0 ? tuples : []) {
    frame.tuple = tuple;
    remembered(groups, keyOfValues(keys.map((key) => key(frame))), () => []).push(tuple);
  }
  return Array.from(groups.values(), (group) => {
    const values = Object.fromEntries(scope.aggregates.map((aggregate, at) => [at, aggregate(frame, group)]));
    const tuple = [...(group[0] ?? outside)];
    tuple[scope.groupSlot] = { values };
    return tuple;
  });
}
