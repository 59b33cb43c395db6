import type { Assignment, Row, Value } from "../../../model/sql.js";
import type { Table } from "../table.js";
import type { Frame } from "./frame.js";
import { noteSet } from "./row-writes.js";
import type { QueryScope } from "./scope.js";

/** Gives the values that SET makes of the row in `slot`. */
export function compileAssignments(
  set: readonly Assignment[],
  table: Table,
  slot: number,
  scope: QueryScope,
): (frame: Frame) => Row {
  const assignments = set.flatMap(({ column: name, value }) => {
    const column = table.columns.get(name);
    if (!column) return [];
    const evaluate = value.kind === "default" ? column.makeDefault : scope.compile(value);
    return [{ name, evaluate: (frame: Frame): Value => column.convert(evaluate(frame)) }];
  });
  // In MySQL each assignment sees those before it.
  const cumulative = scope.dialect === "mysql";
  const names = set.map(({ column }) => column);
  const stamps = table.entity.columns.filter(({ name, stamped }) => stamped && !names.includes(name));
  return (frame) => {
    noteSet(frame, table, names);
    const row = frame.tuple[slot];
    const values = { ...row?.values };
    if (cumulative) frame.tuple[slot] = { values };
    for (const { name, evaluate } of assignments) values[name] = evaluate(frame);
    frame.tuple[slot] = row;
    if (stamps.length > 0 && names.some((name) => values[name] !== row?.values[name])) {
      for (const { name } of stamps) values[name] = frame.now();
    }
    return table.withComputed(values);
  };
}
