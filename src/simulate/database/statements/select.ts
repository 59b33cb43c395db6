import type { Expr, Select, Value } from "../../../model/sql.js";
import type { Evaluate } from "../../expression/compile.js";
import { isTrue, keyOfValues } from "../../expression/values.js";
import { groupTuples } from "./aggregates.js";
import { type Frame, isStored, type Tuple } from "./frame.js";
import { compileJoin, type Join } from "./join.js";
import { compileCount, compileSortKey, deliver, noteReads, type OrderAndLimit } from "./order-and-limit.js";
import { compileOutputs, type OutputColumn } from "./output.js";
import type { CompiledQuery, QueryScope } from "./scope.js";

/** ORDER BY and GROUP BY may give an output's position or name. */
function outputNamed(expr: Expr, outputs: readonly OutputColumn[]): Evaluate<Frame> | undefined {
  if (expr.kind === "literal" && typeof expr.value === "number") return outputs[expr.value - 1]?.compared;
  if (expr.kind !== "column" || expr.table !== undefined) return undefined;
  return outputs.find(({ name }) => name === expr.name)?.compared;
}

/** No index gives the order of groups, or of an alias, which hides a column of the same name. */
function sortsItsOutput({ items, groupBy, orderBy }: Select): boolean {
  if (groupBy.length > 0) return true;
  const names = orderBy.map(({ expr }) => (expr.kind === "column" && !expr.table ? expr.name : ""));
  return items.some((item) => item.kind === "value" && item.alias !== undefined && names.includes(item.alias));
}

/** Compiles GROUP BY, HAVING and DISTINCT. It comes last, when the scope knows all its aggregates. */
function compileReshape(
  select: Select,
  join: Join,
  outputs: readonly OutputColumn[],
  scope: QueryScope,
): OrderAndLimit["reshape"] {
  const keys = select.groupBy.map(
    (expr) => (expr.kind === "literal" ? outputNamed(expr, outputs) : undefined) ?? scope.compared(expr),
  );
  const having = select.having && scope.compile(select.having);
  const grouped = keys.length > 0 || scope.aggregates.length > 0;
  if (!grouped && !having && !select.distinct) return undefined;
  return (frame, found) => {
    for (const tuple of found) noteReads(frame, tuple, join);
    const seen = new Set<string>();
    const keeps = (tuple: Tuple): boolean => {
      frame.tuple = tuple;
      if (having && !isTrue(having(frame))) return false;
      if (!select.distinct) return true;
      const key = keyOfValues(outputs.map(({ compared }) => compared(frame)));
      const isFirst = !seen.has(key);
      seen.add(key);
      return isFirst;
    };
    return (grouped ? groupTuples(frame, found, keys, scope) : found).filter(keeps);
  };
}

/** Locks the rows of the frame's tuple. False when one is gone or skipped, or has changed and no longer matches. */
function lockTuple(frame: Frame, join: Join): boolean {
  let replaced = false;
  for (const { slot, scan } of join.scans) {
    const row = frame.tuple[slot];
    if (!scan.lock || !isStored(row)) continue;
    const newest = frame.reader.lock(row, scan.lock);
    if (!newest) return false;
    frame.tuple[slot] = newest;
    replaced ||= newest !== row;
  }
  return !replaced || join.recheck(frame);
}

/** In PostgreSQL a locking clause also covers the subqueries in FROM. */
function withLockedSubqueries(select: Select): Select {
  const { lock } = select;
  const from = select.from.map((source) => {
    const covered = lock && (lock.of.length === 0 || lock.of.includes(source.alias ?? ""));
    if (!covered || typeof source.from === "string") return source;
    return { ...source, from: { ...source.from, lock: source.from.lock ?? { ...lock, of: [] } } };
  });
  return { ...select, from };
}

export function compileSelect(written: Select, outer: QueryScope): CompiledQuery {
  const select = outer.dialect === "postgres" ? withLockedSubqueries(written) : written;
  const scope = outer.inner(select.with);
  const join = compileJoin(sortsItsOutput(select) ? { ...select, orderBy: [] } : select, scope);
  const outputs = compileOutputs(select.items, scope.bindings, scope);
  for (const { name, evaluate } of outputs) scope.aliases.set(name, evaluate);
  const [columns, { entries }] = [outputs.map(({ name }) => name), select];
  if (entries) return { columns, rows: () => entries.rows.map((row) => [...row]) };
  const sortKeys = select.orderBy.map((ordering) =>
    compileSortKey(ordering, outputNamed(ordering.expr, outputs) ?? scope.compared(ordering.expr), scope),
  );
  const limitOf = compileCount(select.limit, Number.POSITIVE_INFINITY, scope);
  const offsetOf = compileCount(select.offset, 0, scope);
  const delivery = { join, sortKeys, gathers: false, reshape: compileReshape(select, join, outputs, scope) };
  return {
    columns,
    rows: (frame, wanted = Number.POSITIVE_INFINITY) => {
      const around = frame.tuple;
      const rows: Value[][] = [];
      let toSkip = offsetOf(frame);
      const take = (): boolean => {
        // The rows that OFFSET skips are locked too.
        if (select.lock && !lockTuple(frame, join)) return false;
        if (toSkip-- <= 0) rows.push(outputs.map(({ evaluate }) => evaluate(frame)));
        return true;
      };
      const limit = Math.min(limitOf(frame), wanted) + toSkip;
      deliver(frame, delivery, { limit, particular: !Number.isFinite(wanted), take });
      frame.tuple = around;
      return rows;
    },
  };
}
