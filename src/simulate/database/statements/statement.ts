import type { Statement, TableLock, Value } from "../../../model/sql.js";
import { joinedUpdatesOf } from "../../../sql/columns.js";
import { leadingTable } from "../../../sql/stores.js";
import { rowUpdateOf, sourceNames, statementsIn } from "../../../sql/walk.js";
import { rowChange } from "../changes.js";
import { type Engine, type Plan, type RowReader, type Storage, visitAll } from "../engine.js";
import { useTable } from "../named-locks.js";
import { refusalIn } from "../refusal.js";
import { RowAtATime } from "../row-at-a-time.js";
import type { Run } from "../run.js";
import type { Schema } from "../schema.js";
import type { Committed } from "../snapshot.js";
import type { Keyed } from "../state.js";
import type { Table } from "../table.js";
import type { Environment, Prepared, Purpose, StatementResult } from "../types.js";
import { compileChange } from "./change.js";
import { Frame } from "./frame.js";
import { compileInsert } from "./insert.js";
import { rowOf } from "./join.js";
import { type Compilation, type CompiledQuery, QueryScope } from "./scope.js";
import { compileSelect } from "./select.js";
import { triggersFor } from "./triggers.js";

export interface CompiledStatement extends Prepared {
  /** It can take a serial key. */
  readonly mayNumber?: boolean;
  /** Throws to wait or to refuse. */
  execute<Note extends Keyed>(
    run: Run<Note>,
    engine: Engine<Note>,
    environment: Environment,
    done?: readonly string[],
  ): StatementResult;
  /** A query that fails gives no rows. */
  query?(snapshot: Committed, environment: Environment): StatementResult;
}

export const NO_ANSWER: StatementResult = { rows: [], count: 0, reads: [], changes: [] };

function compileRelation(statement: Statement, outer: QueryScope): CompiledQuery {
  if (statement.kind === "select") return compileSelect(statement, outer);
  return statement.kind === "insert" ? compileInsert(statement, outer) : compileChange(statement, outer);
}

function purposeOf(statement: Statement): Purpose {
  if (statement.kind === "select") return "query";
  const copies = statement.kind === "insert" ? statement.query : statement.kind === "update" && !statement.from.length;
  return copies ? "copy" : "consult";
}

function readerOf(snapshot: Committed): RowReader {
  return {
    locksAsItScans: () => false,
    scan: ({ table }, visitor) => visitAll(snapshot.rows(table.name), visitor),
    lock: (row) => row,
  };
}

/** The locks that it takes on whole tables, of those that some step locks. */
function tableUses(statement: Statement, schema: Schema): { table: Table; mode: TableLock["mode"] }[] {
  const uses = (names: readonly string[], mode: TableLock["mode"]): ReturnType<typeof tableUses> =>
    names.filter((name) => schema.features.lockedTables.has(name)).map((name) => ({ table: schema.table(name), mode }));
  return statementsIn(statement).flatMap((part) => {
    if (part.kind !== "select") {
      const written = [part.table, ...joinedUpdatesOf(part).map(({ table }) => table)];
      return [...uses(written, "row exclusive"), ...uses(sourceNames(part), "access share")];
    }
    const locking = schema.dialect === "mysql" && part.lock?.strength === "update" ? "row exclusive" : "row share";
    return uses(sourceNames(part), part.lock ? locking : "access share");
  });
}

/** A statement that can run by itself or inside a trigger. */
export interface Body extends Prepared {
  rows(frame: Frame): readonly Value[][];
  /** For a query of no table, which is no statement to the engine. */
  values(frame: Frame): readonly Value[][];
}

export function compileBody(statement: Statement, schema: Schema): Body {
  const compilation: Compilation = {
    schema,
    purpose: purposeOf(statement),
    writes: statement.kind !== "select",
    relation: compileRelation,
    writers: [],
    slots: 0,
    used: new Set(),
  };
  const relation = compileRelation(statement, new QueryScope(compilation));
  const uses = tableUses(statement, schema);
  return {
    columns: relation.columns,
    values: relation.rows,
    rows: (frame) => {
      for (const { table, mode } of uses) if (frame.writer) useTable(frame.writer.run, table, mode);
      const rows = relation.rows(frame);
      for (const writer of compilation.writers) writer.rows(frame);
      frame.writer?.storage.finish();
      return rows;
    },
  };
}

function planOf(statement: Statement, schema: Schema): Plan {
  const name = leadingTable(statement);
  const table = name === undefined ? undefined : schema.table(name);
  return {
    statement,
    table,
    store: table?.entity.store ?? "",
    writes: statementsIn(statement).some((part) => part.kind !== "select" || part.lock),
    sets: rowUpdateOf(statement)?.set?.map(({ column }) => column) ?? [],
  };
}

export function compileStatement(
  statement: Statement,
  schema: Schema,
  { manner }: Pick<Engine, "manner">,
): CompiledStatement {
  const plan = planOf(statement, schema);
  const body = compileBody(statement, schema);
  const { columns } = body;
  const purpose = purposeOf(statement);
  const takesSerial = ({ kind, table }: Exclude<Statement, { kind: "select" }>): boolean =>
    kind === "insert" && schema.table(table).entity.columns.some(({ serial }) => serial);
  const answer = (frame: Frame): StatementResult => {
    const rows = body.rows(frame);
    const run = frame.writer?.run;
    return {
      rows: columns.length > 0 || statement.kind === "select" ? rows.map((values) => rowOf(columns, values)) : [],
      count: rows.length + frame.miscount,
      reads: [...frame.reads].map((row) => ({ table: row.table.name, row })),
      changes: run?.changes.concat(run.triggered, run.rewrites).map(rowChange) ?? [],
      insertId: frame.insertId,
    };
  };
  return {
    columns,
    manner: manner?.(plan),
    mayNumber:
      schema.hasTriggers || statementsIn(statement).some((part) => part.kind !== "select" && takesSerial(part)),
    execute: (run, engine, environment, done) => {
      const whole = engine.open(run, plan);
      const portion = done && new RowAtATime(whole, done);
      const storage: Storage = portion ?? whole;
      const frame = new Frame(environment, storage, { run, storage });
      run.purpose = purpose;
      if (schema.hasTriggers) run.fire = triggersFor(frame, environment);
      const result = answer(frame);
      return portion?.hasMore ? { ...result, rest: portion.done } : result;
    },
    query: (snapshot, environment) => {
      try {
        return answer(new Frame(environment, readerOf(snapshot)));
      } catch (thrown) {
        refusalIn(thrown);
        return NO_ANSWER;
      }
    },
  };
}
