import type { Control } from "../../../model/sql.js";
import type { Engine } from "../engine.js";
import { lockTables, unlockTables } from "../named-locks.js";
import { refuse } from "../refusal.js";
import type { Run } from "../run.js";
import type { Keyed } from "../state.js";
import { type CompiledStatement, NO_ANSWER } from "./statement.js";

function perform<Note extends Keyed>(control: Control, store: string, run: Run<Note>, engine: Engine<Note>): void {
  const { own } = run;
  if (control.kind === "reserve") engine.reserve?.(run, store);
  if (control.kind === "lock tables") lockTables(run, control.locks, control.nowait);
  if (control.kind === "unlock tables") unlockTables(run);
  if (!("name" in control)) return;
  const { kind, name } = control;
  if (kind === "savepoint") {
    const { writes, notes, locks, missed } = own;
    own.savepoints = [
      ...own.savepoints,
      { name, writes, notes: notes.length, locks, first: !missed && locks.size === 0 },
    ];
    return;
  }
  const at = own.savepoints.findLastIndex((savepoint) => savepoint.name === name);
  const savepoint = own.savepoints[at] ?? refuse("data", `there is no savepoint ${name}`);
  own.savepoints = own.savepoints.slice(0, kind === "release" ? at : at + 1);
  if (kind === "rollback to") engine.undo(run, savepoint);
}

/** None of these takes a snapshot. */
export function compileControl(control: Control, store: string): CompiledStatement {
  return {
    columns: [],
    execute: (run, engine) => {
      perform(control, store, run, engine);
      return NO_ANSWER;
    },
  };
}
