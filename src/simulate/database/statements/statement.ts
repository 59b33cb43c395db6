import type { Statement } from "../../../model/sql.js";
import { type Purpose, type Reader, type Storage, visitAll } from "../engine.js";
import { refusalIn } from "../refusal.js";
import { type Run, rowChange } from "../run.js";
import type { Schema } from "../schema.js";
import type { Committed } from "../snapshot.js";
import type { Answer, Environment, Prepared } from "../types.js";
import { compileChange } from "./change.js";
import { Frame } from "./frame.js";
import { compileInsert } from "./insert.js";
import { rowOf } from "./join.js";
import { type Compilation, type Relation, Scope } from "./scope.js";
import { compileSelect } from "./select.js";

export interface CompiledStatement extends Prepared {
  /** Throws to wait or to refuse. */
  execute(run: Run, storage: Storage, environment: Environment): Answer;
  /** A query that fails gives no rows. */
  query(snapshot: Committed, environment: Environment): Answer;
}

function compileRelation(statement: Statement, outer: Scope): Relation {
  if (statement.kind === "select") return compileSelect(statement, outer);
  return statement.kind === "insert" ? compileInsert(statement, outer) : compileChange(statement, outer);
}

function purposeOf(statement: Statement): Purpose {
  if (statement.kind === "select") return "query";
  const copies = statement.kind === "insert" ? statement.query : statement.kind === "update" && !statement.from.length;
  return copies ? "copy" : "consult";
}

function readerOf(snapshot: Committed): Reader {
  return {
    locksAsItScans: () => false,
    scan: ({ table }, visitor) => visitAll(snapshot.rows(table.name), visitor),
    lock: (row) => row,
    advisoryLock: () => true,
  };
}

export function compileStatement(statement: Statement, schema: Schema): CompiledStatement {
  const compilation: Compilation = {
    schema,
    purpose: purposeOf(statement),
    writes: statement.kind !== "select",
    relation: compileRelation,
    writers: [],
    slots: 0,
    used: new Set(),
  };
  const relation = compileRelation(statement, new Scope(compilation));
  const { columns } = relation;
  const answer = (frame: Frame): Answer => {
    const rows = relation.rows(frame);
    for (const writer of compilation.writers) writer.rows(frame);
    frame.writer?.storage.finish();
    return {
      rows: columns.length > 0 || statement.kind === "select" ? rows.map((values) => rowOf(columns, values)) : [],
      count: rows.length,
      reads: [...frame.reads].map((row) => ({ table: row.table.name, row })),
      changes: frame.writer?.run.changes.concat(frame.writer.run.rewrites).map(rowChange) ?? [],
    };
  };
  return {
    columns,
    execute: (run, storage, environment) => answer(new Frame(environment, storage, { run, storage })),
    query: (snapshot, environment) => {
      try {
        return answer(new Frame(environment, readerOf(snapshot)));
      } catch (thrown) {
        refusalIn(thrown);
        return { rows: [], count: 0, reads: [], changes: [] };
      }
    },
  };
}
