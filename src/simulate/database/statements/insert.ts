import type { Insert, OnConflict, Row, Value } from "../../../model/sql.js";
import { isTrue } from "../../expression/values.js";
import type { ConflictPolicy } from "../engine.js";
import type { Index } from "../indexes.js";
import type { Table, Version } from "../table.js";
import { compileAssignments } from "./assignments.js";
import type { Frame } from "./frame.js";
import { compileOutputs } from "./output.js";
import { afterWrite, beforeWrite, writeLocked } from "./row-writes.js";
import type { CompiledQuery, QueryScope } from "./scope.js";

/** Changes the duplicate that an upsert met; undefined when its WHERE says not to. */
type Upsert = (
  frame: Frame,
  writer: NonNullable<Frame["writer"]>,
  duplicate: Version,
  proposed: Row,
) => Version | undefined;

/** The rows to insert. An undefined value asks for the default. */
function compileProposals(insert: Insert, scope: QueryScope): (frame: Frame) => readonly (Value | undefined)[][] {
  if (insert.query) return scope.subquery(insert.query).rows;
  const rows = (insert.values.length > 0 ? insert.values : [[]]).map((row) =>
    row.map((expr) => (expr.kind === "default" ? undefined : scope.compile(expr))),
  );
  return (frame) => rows.map((row) => row.map((evaluate) => evaluate?.(frame)));
}

/** A target that names no key makes no insert a duplicate: the schema is what lacks the key, and a race shows it. */
function policyOf({ target, targetParts, set }: OnConflict, table: Table): ConflictPolicy {
  const isNamed = ({ key: { columns } }: Index): boolean =>
    target.length === 0 || (columns.length === target.length && columns.every((name) => target.includes(name)));
  const named = table.indexes.filter((index) => index.unique && isNamed(index));
  const exact = named.filter(({ key }) => !key.parts === !targetParts);
  const arbiters = target.length > 0 && exact.length > 0 ? exact : named;
  return { arbiters, sets: set?.map((a) => a.column), any: target.length === 0 };
}

function compileUpsert({ set = [], where }: OnConflict, table: Table, slot: number, scope: QueryScope): Upsert {
  const excluded = scope.bind("excluded", table.columnNames, table);
  const assign = compileAssignments(set, table, slot, scope);
  const condition = where && scope.compile(where);
  return (frame, writer, duplicate, proposed) => {
    frame.reads.add(duplicate);
    frame.tuple[slot] = duplicate;
    frame.tuple[excluded.slot] = { values: proposed };
    if (condition && !isTrue(condition(frame))) return undefined;
    const row = writeLocked(writer, duplicate, assign(frame));
    if (row && scope.dialect === "mysql") frame.miscount += row === duplicate ? -1 : 1;
    return row;
  };
}

/** Gives one row for each that it inserted or updated. */
export function compileInsert(insert: Insert, outer: QueryScope): CompiledQuery {
  const scope = outer.inner(insert.with);
  const table = scope.compilation.schema.table(insert.table);
  const columns = insert.columns.length > 0 ? insert.columns : table.columnNames;
  const proposals = compileProposals(insert, scope);
  const target = scope.bind(insert.alias ?? insert.table, table.columnNames, table);
  const outputs = compileOutputs(insert.returning, [target], scope);
  const policy = insert.onConflict && policyOf(insert.onConflict, table);
  const upsert = insert.onConflict?.set && compileUpsert(insert.onConflict, table, target.slot, scope);
  return {
    columns: outputs.map(({ name }) => name),
    rows: (frame) => {
      const { writer } = frame;
      if (!writer) return [];
      const { run, storage } = writer;
      return proposals(frame).flatMap((given) => {
        let serial: number | undefined;
        const proposed = table.complete(
          (name) => given[columns.indexOf(name)],
          frame,
          () => {
            serial = run.serial(table);
            return serial;
          },
        );
        const values = beforeWrite(run, table, undefined, proposed);
        const insertion = values && storage.insert(table, values, policy);
        if (!values || !insertion) return [];
        const row = insertion.duplicate ? upsert?.(frame, writer, insertion.row, values) : insertion.row;
        if (!insertion.duplicate) {
          // MySQL remembers the first key of a statement, and PostgreSQL the last.
          if (scope.dialect === "postgres" || frame.insertId === undefined) frame.insertId = serial;
          afterWrite(run, table, undefined, insertion.row.values);
        }
        frame.tuple[target.slot] = row;
        return row ? [outputs.map(({ evaluate }) => evaluate(frame))] : [];
      });
    },
  };
}
