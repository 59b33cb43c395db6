import type { Row } from "../../../model/sql.js";
import type { ConflictPolicy, Insertion, Plan } from "../engine.js";
import { findDuplicate } from "../postgres/rows.js";
import { SnapshotStorage } from "../postgres/snapshot-storage.js";
import type { Run } from "../run.js";
import type { Table, Version } from "../table.js";
import { takeWriteLock, WROTE } from "./write-lock.js";

/** Keys and references are kept as PostgreSQL keeps them. With one writer, none of its row locks is ever waited for. */
export class SqliteStorage extends SnapshotStorage {
  constructor(
    run: Run,
    private readonly plan: Plan,
  ) {
    // A write takes the lock before it looks at any row, so also when it finds none.
    if (plan.writes) takeWriteLock(run, plan.store);
    const { missed } = run.own;
    super(run);
    if (!plan.table) run.own.missed = missed;
  }

  override insert(table: Table, values: Row, policy: ConflictPolicy | undefined): Insertion {
    const { statement } = this.plan;
    const replaces = statement.kind === "insert" && statement.onConflict?.replaces && table === this.plan.table;
    const insertion = replaces && policy ? this.#replace(table, values) : super.insert(table, values, policy);
    if (insertion && !insertion.duplicate) this.run.note(WROTE);
    return insertion;
  }

  /** A row that stays as it was is not written again, but the index entries of the columns that are set are. */
  override update(row: Version, values: Row): Version {
    const result = super.update(row, values);
    if (result !== row || this.#setsIndexedColumn(row.table)) this.run.note(WROTE);
    return result;
  }

  override remove(row: Version): void {
    super.remove(row);
    this.run.note(WROTE);
  }

  /** REPLACE deletes the rows in its way, with all that their foreign keys set off, and then inserts. */
  #replace(table: Table, values: Row): Insertion {
    table.validate(values);
    for (const index of table.indexes) {
      const duplicate = findDuplicate(this.run, index, values);
      if (duplicate) this.remove(duplicate);
    }
    return super.insert(table, values, undefined);
  }

  #setsIndexedColumn({ indexes }: Table): boolean {
    return this.plan.sets.some((name) => indexes.some(({ key }) => key.columns.includes(name)));
  }
}
