import { unique } from "../../../model/collections.js";
import type { Value } from "../../../model/sql.js";
import { compareValues } from "../../expression/values.js";
import type { Index } from "../indexes.js";
import type { Bound, IndexRange } from "../range.js";
import type { Table } from "../table.js";
import type { Restriction } from "./conditions.js";
import type { Frame } from "./frame.js";

/** An ORDER BY that names only columns of one table, all in one direction. */
export interface ColumnOrder {
  readonly columns: readonly string[];
  readonly descending: boolean;
  readonly limited: boolean;
}

/** How the rows of one table are looked up. It is chosen by rule, where a server would also weigh statistics. */
export interface AccessPath {
  readonly index: Index | undefined;
  /** Higher for one that meets fewer rows. */
  readonly rank: number;
  /** Whether it gives the rows in the order that the statement asks for. */
  readonly ordered: boolean;
  ranges(frame: Frame): readonly IndexRange[];
  /** The value that the table's plain key has in every row that can match. */
  readonly key?: (frame: Frame) => Value | undefined;
}

const EVERYTHING: readonly IndexRange[] = [{ prefix: [] }];
const RANK = { oneRow: 1000, equality: 10, bound: 4, identity: 2, order: 1 };

function pointsOf({ op, values }: Restriction, frame: Frame): Value[] {
  if (op === "is null") return [null];
  return unique(values.compiled(frame))
    .filter((value) => value !== null)
    .sort(compareValues);
}

/** The tightest of the bounds on one side: 1 for the low side, -1 for the high. */
function tightest(restrictions: readonly Restriction[], side: 1 | -1, frame: Frame): Bound | undefined {
  const bounds = restrictions
    .filter(({ op }) => op.startsWith(side === 1 ? ">" : "<"))
    .map(({ op, values }) => ({ value: values.compiled(frame)[0] ?? null, inclusive: op.endsWith("=") }));
  bounds.sort((a, b) => side * compareValues(b.value, a.value) || Number(a.inclusive) - Number(b.inclusive));
  return bounds.find(({ value }) => value === null) ?? bounds[0];
}

function rangesOf(equalities: readonly Restriction[], bounds: readonly Restriction[], frame: Frame): IndexRange[] {
  let prefixes: Value[][] = [[]];
  for (const equality of equalities) {
    const points = pointsOf(equality, frame);
    prefixes = prefixes.flatMap((prefix) => points.map((point) => [...prefix, point]));
  }
  if (bounds.length === 0) return prefixes.map((prefix) => ({ prefix }));
  const low = tightest(bounds, 1, frame);
  const high = tightest(bounds, -1, frame);
  if (low?.value === null || high?.value === null) return [];
  const order = low && high ? compareValues(low.value, high.value) : -1;
  if (order === 0 && low?.inclusive && high?.inclusive) return prefixes.map((p) => ({ prefix: [...p, low.value] }));
  // NULL sorts first, and no comparison holds for it.
  return order < 0 ? prefixes.map((prefix) => ({ prefix, low: low ?? { value: null, inclusive: false }, high })) : [];
}

function givesOrder(index: Index, restrictions: readonly Restriction[], order: ColumnOrder): boolean {
  const varies = (name: string): boolean => !restrictions.some(({ column, op }) => column === name && op === "=");
  const sorted = unique([...index.columns, ...(index.table.identity?.columns ?? [])]).filter(varies);
  return order.columns.filter(varies).every((name, at) => sorted[at] === name);
}

function pathThrough(index: Index, restrictions: readonly Restriction[], order: ColumnOrder | undefined): AccessPath {
  const on = (name: string | undefined, ...ops: Restriction["op"][]): Restriction[] =>
    ops.flatMap((op) => restrictions.filter((other) => other.column === name && other.op === op));
  const equalities: Restriction[] = [];
  for (const name of index.columns) {
    const [equality] = on(name, "=", "is null", "in");
    if (!equality) break;
    equalities.push(equality);
  }
  const bounds = on(index.columns[equalities.length], "<", "<=", ">", ">=");
  const whole = index.unique && equalities.length === index.columns.length;
  const oneRow = whole && equalities.every(({ op }) => op === "=");
  const ordered = oneRow || (order !== undefined && givesOrder(index, restrictions, order));
  const narrowing = equalities.length * RANK.equality + (bounds.length > 0 ? RANK.bound : 0);
  const identity = narrowing > 0 && index === index.table.identity ? RANK.identity : 0;
  const sorting = ordered && order?.limited ? RANK.order : 0;
  const rank = (oneRow ? RANK.oneRow : narrowing + sorting) + identity;
  const point = oneRow && index.table.isPlainKey(index.columns) ? equalities[0] : undefined;
  const key = point?.isGiven ? (frame: Frame): Value | undefined => point.values.compiled(frame)[0] : undefined;
  return { index, rank, ordered, ranges: (frame) => rangesOf(equalities, bounds, frame), key };
}

export function chooseAccessPath(table: Table, restrictions: readonly Restriction[], order?: ColumnOrder): AccessPath {
  const { identity } = table;
  const ordered = identity !== undefined && order !== undefined && givesOrder(identity, restrictions, order);
  const wholeTable: AccessPath = { index: ordered ? identity : undefined, rank: 0, ordered, ranges: () => EVERYTHING };
  return table.indexes
    .filter((index) => !index.holds)
    .map((index) => pathThrough(index, restrictions, order))
    .reduce((best, path) => (path.rank > best.rank ? path : best), wholeTable);
}
