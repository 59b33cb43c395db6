import { ENGINES } from "../../../model/engines/index.js";
import type { Expr, Ordering, Value } from "../../../model/sql.js";
import type { Evaluate } from "../../expression/compile.js";
import { compareValues, numberOf } from "../../expression/values.js";
import { refuse } from "../refusal.js";
import { type Frame, isStored, type Tuple } from "./frame.js";
import type { Join } from "./join.js";
import type { QueryScope } from "./scope.js";

interface SortKey extends Omit<Ordering, "expr"> {
  readonly evaluate: Evaluate<Frame>;
}

/** How a statement hands on the tuples that it found: in what order, and how many. */
export interface OrderAndLimit {
  readonly join: Join;
  readonly sortKeys: readonly SortKey[];
  /** Whether every tuple must be found before the first is used. */
  readonly gathers: boolean;
  /** Groups or thins out the tuples before they are sorted. */
  readonly reshape?: (frame: Frame, tuples: Tuple[]) => Tuple[];
}

interface Demand {
  readonly limit: number;
  /** Whether it matters which tuples the limit lets through. */
  readonly particular: boolean;
  /** Uses the frame's tuple; false when it turned out not to count. */
  take(): boolean;
}

export function compileSortKey(ordering: Ordering, evaluate: Evaluate<Frame>, scope: QueryScope): SortKey {
  const { descending } = ordering;
  const nullsAreLeast = ENGINES[scope.compilation.schema.engine].nullsAreLeast === true;
  return { evaluate, descending, nulls: ordering.nulls ?? (nullsAreLeast === descending ? "last" : "first") };
}

/** LIMIT or OFFSET. */
export function compileCount(expr: Expr | undefined, absent: number, scope: QueryScope): (frame: Frame) => number {
  if (!expr) return () => absent;
  const evaluate = scope.compile(expr);
  return (frame) => {
    const count = numberOf(evaluate(frame)) ?? absent;
    return count < 0 ? refuse("data", "LIMIT and OFFSET must not be negative") : Math.round(count);
  };
}

export function noteReads(frame: Frame, tuple: Tuple, { scans }: Join): void {
  for (const { slot } of scans) {
    const row = tuple[slot];
    if (isStored(row)) frame.reads.add(row);
  }
}

function compareBy(keys: readonly SortKey[], left: readonly Value[], right: readonly Value[]): number {
  for (const [at, { descending, nulls }] of keys.entries()) {
    const a = left[at] ?? null;
    const b = right[at] ?? null;
    const order = compareValues(a, b);
    const reversed = a === null || b === null ? nulls === "last" : descending;
    if (order !== 0) return reversed ? -order : order;
  }
  return 0;
}

function sorted(frame: Frame, tuples: Tuple[], keys: readonly SortKey[]): Tuple[] {
  if (keys.length === 0 || tuples.length < 2) return tuples;
  const keyed = tuples.map((tuple) => {
    frame.tuple = tuple;
    return { tuple, values: keys.map((key) => key.evaluate(frame)) };
  });
  return keyed.sort((a, b) => compareBy(keys, a.values, b.values)).map(({ tuple }) => tuple);
}

function gather(frame: Frame, { join, reshape, sortKeys }: OrderAndLimit): Tuple[] {
  const tuples: Tuple[] = [];
  join.each(frame, () => {
    tuples.push([...frame.tuple]);
    return true;
  });
  return sorted(frame, reshape ? reshape(frame, tuples) : tuples, sortKeys);
}

export function deliver(frame: Frame, delivery: OrderAndLimit, { limit, particular, take }: Demand): void {
  const { join, sortKeys, gathers, reshape } = delivery;
  let left = limit;
  const takeCurrent = (): boolean => {
    if (take()) {
      left--;
      noteReads(frame, frame.tuple, join);
    }
    return left > 0;
  };
  if (left === 0) return;
  const unordered = sortKeys.length === 0;
  const inScanOrder = join.scans.some(({ scan }) => frame.reader.locksAsItScans(scan));
  const chooses = unordered && particular && !inScanOrder && Number.isFinite(limit);
  if (!gathers && !reshape && !chooses && (unordered || join.keyOrdered || (inScanOrder && join.ordered))) {
    join.each(frame, takeCurrent);
    return;
  }
  const tuples = gather(frame, delivery);
  while (tuples.length > 0 && left > 0) {
    const next = chooses && tuples.length > left ? frame.choose(tuples.length) : 0;
    frame.tuple = tuples.splice(next, 1)[0] ?? [];
    takeCurrent();
  }
}
