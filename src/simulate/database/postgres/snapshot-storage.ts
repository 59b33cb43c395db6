import type { Row, RowLock } from "../../../model/sql.js";
import { type ConflictPolicy, type Insertion, type RowVisitor, type Scan, type Storage, visitAll } from "../engine.js";
import { refuse } from "../refusal.js";
import type { Run } from "../run.js";
import type { Keyed } from "../state.js";
import type { Table, Version } from "../table.js";
import { findRival } from "./conflicting-rows.js";
import { runRowEvents } from "./foreign-keys.js";
import { MODES, rowRequest } from "./locks.js";
import {
  findDuplicate,
  keepsSnapshot,
  lockRow,
  missedChange,
  modeToWrite,
  refuseStale,
  writeMode,
  writeRow,
} from "./rows.js";

/** Every statement finds its rows in a snapshot, and only then locks them. Other engines build on it too. */
export class SnapshotStorage<Note extends Keyed = Keyed> implements Storage {
  constructor(protected readonly run: Run<Note>) {
    // Tables are locked before the statement starts, so one that waited for a table has read nothing yet.
    if (run.awaited?.conflicts && run.awaited.table && run.own.isolation === "read committed" && run.hasLearntNothing)
      run.own.missed = [];
    run.takeSnapshot();
  }

  locksAsItScans(): boolean {
    return false;
  }

  scan({ table }: Scan, visitor: RowVisitor): boolean {
    return visitAll(this.run.visibleRows(table, visitor.key()), visitor);
  }

  lock(row: Version, { strength, wait }: RowLock): Version | undefined {
    return this.#lock(row, MODES[strength], wait);
  }

  claim(row: Version, values: Row | undefined): Version | undefined {
    return this.#lock(row, modeToWrite(row, values), "wait");
  }

  insert(table: Table, values: Row, policy: ConflictPolicy | undefined): Insertion {
    table.validate(values);
    const duplicate = policy && this.run.once(() => this.#arbitrate(table, values, policy));
    if (duplicate) return policy.sets && { row: duplicate, duplicate: true };
    const row = writeRow(this.run, table, undefined, values);
    return row && { row, duplicate: false };
  }

  update(row: Version, values: Row): Version {
    return writeRow(this.run, row.table, row, values) ?? row;
  }

  remove(row: Version): void {
    writeRow(this.run, row.table, row);
  }

  finish(): void {
    runRowEvents(this.run, this.run.changes, "statement");
  }

  /** A statement passes over a row that it has changed itself. */
  #lock(row: Version, mode: number, wait: RowLock["wait"]): Version | undefined {
    return this.run.hasChanged(row) ? undefined : this.run.once(() => lockRow(this.run, row, mode, wait));
  }

  /** ON CONFLICT looks past the snapshot, at the newest rows. */
  #arbitrate(table: Table, values: Row, { arbiters, sets, any }: ConflictPolicy): Version | undefined {
    const { run } = this;
    for (const index of arbiters) {
      const row = findDuplicate(run, index, values);
      if (!row) continue;
      if (sets) {
        if (run.hasChanged(row)) refuse("data", `one statement upserts a row of ${row.table.name} twice`);
        const mode = writeMode(row.table, (columns) => columns.some((name) => sets.includes(name)));
        run.acquire(rowRequest(row, mode));
      }
      return keepsSnapshot(run) && missedChange(run, row) ? refuseStale(row) : row;
    }
    for (const rivalry of any && !sets ? table.rivalries : []) {
      const row = findRival(run, table, rivalry, values, undefined, true);
      if (row) return keepsSnapshot(run) && missedChange(run, row) ? refuseStale(row) : row;
    }
    return undefined;
  }
}
