/** What a table would fill in by itself is written into the statement, so that scratch tables need no defaults. */
import type { Assignment, Insert, SelectItem, Statement } from "../../../model/sql.js";
import type { Table } from "../../../simulate/database/table.js";
import { binary, column, NOW } from "../../../sql/build.js";
import { outputName } from "../../../sql/output-names.js";
import { andAll } from "../../../sql/walk.js";

function withDefaults(insert: Insert, table: Table): Insert {
  const none = insert.values[0]?.length === 0 ? [] : table.columnNames.slice(0, insert.values[0]?.length);
  const listed = insert.columns.length > 0 ? insert.columns : none;
  const added = table.entity.columns.filter(
    (column) => column.default && !column.serial && !listed.includes(column.name),
  );
  const defaults = added.flatMap((column) => column.default ?? []);
  const values = insert.values.map((row) => [
    ...row.map((expr, at) => (expr.kind === "default" ? (table.columns.get(listed[at] ?? "")?.default ?? expr) : expr)),
    ...defaults,
  ]);
  const items = defaults.map((expr): SelectItem => ({ kind: "value", expr }));
  const query = insert.query && { ...insert.query, items: [...insert.query.items, ...items] };
  return { ...insert, columns: [...listed, ...added.map(({ name }) => name)], values, query };
}

/** Servers name a selected value differently, and rewriting it would rename it. */
function named(item: SelectItem): SelectItem {
  return item.kind === "all" ? item : { ...item, alias: item.alias ?? outputName(item.expr) };
}

/** `ON UPDATE CURRENT_TIMESTAMP` comes first, while the other columns still have their old values. */
function withStamps(set: readonly Assignment[], table: Table, label: string | undefined): Assignment[] {
  const filled = set.map(({ column: name, value }) => ({
    column: name,
    value: value.kind === "default" ? (table.columns.get(name)?.default ?? value) : value,
  }));
  const when = andAll(filled.map((each) => binary(column(each.column, label), "is not distinct from", each.value)));
  const stamps = table.entity.columns.flatMap(({ name, stamped }): Assignment[] => {
    if (!stamped || !when || set.some((each) => each.column === name)) return [];
    return [
      { column: name, value: { kind: "case", branches: [{ when, result: column(name, label) }], otherwise: NOW } },
    ];
  });
  return [...stamps, ...filled];
}

export function withImplied(statement: Statement, tableNamed: (name: string) => Table): Statement {
  if (statement.kind === "select") return { ...statement, items: statement.items.map(named) };
  const table = tableNamed(statement.table);
  const returning = statement.returning.map(named);
  const label = statement.alias ?? statement.table;
  if (statement.kind === "delete") return { ...statement, returning };
  if (statement.kind === "update") return { ...statement, set: withStamps(statement.set, table, label), returning };
  const { onConflict: conflict } = statement;
  const onConflict = conflict?.set ? { ...conflict, set: withStamps(conflict.set, table, label) } : conflict;
  return { ...withDefaults(statement, table), onConflict, returning };
}
