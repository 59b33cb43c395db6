import type { Delete, Row, Update, Value } from "../../../model/sql.js";
import type { Storage } from "../engine.js";
import type { Table, Version } from "../table.js";
import { compileAssignments } from "./assignments.js";
import { compileCount, compileSortKey, deliver } from "./delivery.js";
import { type Frame, isStored } from "./frame.js";
import { compileJoin, type Join } from "./join.js";
import { compileOutputs } from "./output.js";
import type { Relation, Scope } from "./scope.js";

interface Target {
  readonly slot: number;
  readonly join: Join;
  /** Absent for a DELETE. */
  readonly assign: ((frame: Frame) => Row) | undefined;
}

/** Changes the frame's target row, following it to its newest version. Returns it as the statement leaves it. */
function changeRow(
  frame: Frame,
  storage: Storage,
  { slot, join, assign }: Target,
  found: Version,
): Version | undefined {
  let row = found;
  for (;;) {
    const values = assign?.(frame);
    if (values) row.table.validate(values);
    const newest = storage.claim(row, values);
    if (newest === row) {
      if (values) return storage.update(row, values);
      storage.remove(row);
      return row;
    }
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
export function compileChange(statement: Update | Delete, outer: Scope): Relation {
  const scope = outer.inner(statement.with);
  const table = scope.compilation.schema.table(statement.table);
  const from = [{ from: statement.table, alias: statement.alias, join: "inner" } as const, ...statement.from];
  const join = compileJoin({ ...statement, from, changes: statement.kind }, scope);
  const slot = scope.bindings[0]?.slot ?? 0;
  const assign = statement.kind === "update" ? compileAssignments(statement.set, table, slot, scope) : undefined;
  const outputs = compileOutputs(statement.returning, scope.bindings, scope);
  const sortKeys = statement.orderBy.map((ordering) => compileSortKey(ordering, scope.compile(ordering.expr), scope));
  const limitOf = compileCount(statement.limit, Number.POSITIVE_INFINITY, scope);
  const delivery = { join, sortKeys, gathers: from.length > 1 || movesRows(statement, table, join) };
  const target = { slot, join, assign };
  return {
    columns: outputs.map(({ name }) => name),
    rows: (frame) => {
      const around = frame.tuple;
      const rows: Value[][] = [];
      const met = new Set<string>();
      const take = (): boolean => {
        const found = frame.tuple[slot];
        if (!frame.writer || !isStored(found) || met.has(found.place)) return false;
        const result = changeRow(frame, frame.writer.storage, target, found);
        if (!result) return false;
        met.add(found.place);
        const read = frame.tuple[slot];
        frame.tuple[slot] = result;
        rows.push(outputs.map(({ evaluate }) => evaluate(frame)));
        frame.tuple[slot] = read;
        return true;
      };
      deliver(frame, delivery, { limit: limitOf(frame), particular: true, take });
      frame.tuple = around;
      return rows;
    },
  };
}
