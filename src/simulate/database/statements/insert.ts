import type { Insert, OnConflict, Row, Value } from "../../../model/sql.js";
import { isTrue } from "../../expression/values.js";
import type { ConflictPolicy, Storage } from "../engine.js";
import type { Index, Table, Version } from "../table.js";
import { compileAssignments } from "./assignments.js";
import type { Frame } from "./frame.js";
import { compileOutputs } from "./output.js";
import type { Relation, Scope } from "./scope.js";

/** Changes the duplicate that an upsert met; undefined when its WHERE says not to. */
type Upsert = (frame: Frame, storage: Storage, duplicate: Version, proposed: Row) => Version | undefined;

/** The rows to insert. An undefined value asks for the default. */
function compileProposals(insert: Insert, scope: Scope): (frame: Frame) => readonly (Value | undefined)[][] {
  if (insert.query) return scope.subquery(insert.query).rows;
  const rows = (insert.values.length > 0 ? insert.values : [[]]).map((row) =>
    row.map((expr) => (expr.kind === "default" ? undefined : scope.compile(expr))),
  );
  return (frame) => rows.map((row) => row.map((evaluate) => evaluate?.(frame)));
}

/** A target that names no key makes no insert a duplicate: the schema is what lacks the key, and a race shows it. */
function policyOf({ target, set }: OnConflict, table: Table): ConflictPolicy {
  const isNamed = ({ columns }: Index): boolean =>
    target.length === 0 || (columns.length === target.length && columns.every((name) => target.includes(name)));
  return { arbiters: table.indexes.filter((index) => index.unique && isNamed(index)), sets: set?.map((a) => a.column) };
}

function compileUpsert({ set = [], where }: OnConflict, table: Table, slot: number, scope: Scope): Upsert {
  const excluded = scope.bind("excluded", table.columnNames, table);
  const assign = compileAssignments(set, table, slot, scope);
  const condition = where && scope.compile(where);
  return (frame, storage, duplicate, proposed) => {
    frame.reads.add(duplicate);
    frame.tuple[slot] = duplicate;
    frame.tuple[excluded.slot] = { values: proposed };
    if (condition && !isTrue(condition(frame))) return undefined;
    const values = assign(frame);
    table.validate(values);
    return storage.update(duplicate, values);
  };
}

/** Gives one row for each that it inserted or updated. */
export function compileInsert(insert: Insert, outer: Scope): Relation {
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
      if (!frame.writer) return [];
      const { run, storage } = frame.writer;
      return proposals(frame).flatMap((given) => {
        const values = table.complete(
          (name) => given[columns.indexOf(name)],
          frame,
          () => run.serial(table),
        );
        const insertion = storage.insert(table, values, policy);
        const row = insertion?.duplicate ? upsert?.(frame, storage, insertion.row, values) : insertion?.row;
        frame.tuple[target.slot] = row;
        return row ? [outputs.map(({ evaluate }) => evaluate(frame))] : [];
      });
    },
  };
}
