import { groupBy } from "../../../model/collections.js";
import type { Delete, Row, Update, Value } from "../../../model/sql.js";
import type { Table, Version } from "../table.js";
import { compileAssignments } from "./assignments.js";
import { type Frame, isStored } from "./frame.js";
import { compileJoin, type Join } from "./join.js";
import { compileCount, compileSortKey, deliver } from "./order-and-limit.js";
import { compileOutputs } from "./output.js";
import { hasTriggers, writeLocked } from "./row-writes.js";
import type { CompiledQuery, QueryScope } from "./scope.js";

interface Target {
  readonly slot: number;
  readonly join: Join;
  /** Absent for a DELETE. */
  readonly assign: ((frame: Frame) => Row) | undefined;
}

/** Changes the frame's target row, following it to its newest version. Returns it as the statement leaves it. */
function changeRow(
  frame: Frame,
  writer: NonNullable<Frame["writer"]>,
  { slot, join, assign }: Target,
  found: Version,
): Version | undefined {
  let row = found;
  for (;;) {
    const values = assign?.(frame);
    // Constraints are tested before the row is locked, unless a trigger may still change it.
    if (values && !hasTriggers(row.table, "before")) row.table.validate(values);
    const newest = writer.storage.claim(row, values);
    if (newest === row) return writeLocked(writer, row, values);
    frame.tuple[slot] = newest;
    if (!newest || !join.recheck(frame)) return undefined;
    row = newest;
  }
}

/** A scan would meet a row again that the statement has moved along its index. */
function movesRows(statement: Update | Delete, table: Table, join: Join): boolean {
  if (statement.kind === "delete") return false;
  const scanned = [...(join.scans[0]?.scan.index?.columns ?? []), ...(table.identity?.columns ?? [])];
  return statement.set.some(({ column }) => scanned.includes(column));
}

/** UPDATE and DELETE. They give one row for each that they matched. */
export function compileChange(statement: Update | Delete, outer: QueryScope): CompiledQuery {
  const scope = outer.inner(statement.with);
  const table = scope.compilation.schema.table(statement.table);
  const from = [{ from: statement.table, alias: statement.alias, join: "inner" } as const, ...statement.from];
  const joinedSets = groupBy(statement.kind === "update" ? (statement.joinedSet ?? []) : [], ({ label }) => label);
  const join = compileJoin({ ...statement, from, changes: statement.kind, alsoChanged: [...joinedSets.keys()] }, scope);
  const slot = scope.bindings[0]?.slot ?? 0;
  const assign = statement.kind === "update" ? compileAssignments(statement.set, table, slot, scope) : undefined;
  const outputs = compileOutputs(statement.returning, scope.bindings, scope);
  const sortKeys = statement.orderBy.map((ordering) => compileSortKey(ordering, scope.compared(ordering.expr), scope));
  const limitOf = compileCount(statement.limit, Number.POSITIVE_INFINITY, scope);
  const delivery = { join, sortKeys, gathers: from.length > 1 || movesRows(statement, table, join) };
  const joined = scope.bindings.flatMap(({ name, slot, table }): Target[] => {
    const set = joinedSets.get(name);
    return set && table ? [{ slot, join, assign: compileAssignments(set, table, slot, scope) }] : [];
  });
  const targets =
    statement.kind === "update" && statement.set.length === 0 ? joined : [{ slot, join, assign }, ...joined];
  return {
    columns: outputs.map(({ name }) => name),
    rows: (frame) => {
      const around = frame.tuple;
      const rows: Value[][] = [];
      const met = new Set<string>();
      const change = (target: Target): boolean => {
        const found = frame.tuple[target.slot];
        if (!frame.writer || !isStored(found) || met.has(found.place)) return false;
        const result = changeRow(frame, frame.writer, target, found);
        if (!result) return false;
        met.add(found.place);
        const read = frame.tuple[target.slot];
        frame.tuple[target.slot] = result;
        rows.push(outputs.map(({ evaluate }) => evaluate(frame)));
        frame.tuple[target.slot] = read;
        return true;
      };
      const take = (): boolean => targets.filter(change).length > 0;
      deliver(frame, delivery, { limit: limitOf(frame), particular: true, take });
      frame.tuple = around;
      return rows;
    },
  };
}
