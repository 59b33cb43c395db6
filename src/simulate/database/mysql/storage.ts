import { isUnsigned, type ValueKind } from "../../../model/entity.js";
import type { Row, Value } from "../../../model/sql.js";
import { type ConflictPolicy, type Insertion, type RowVisitor, type Scan, type Storage, visitAll } from "../engine.js";
import { Refused } from "../refusal.js";
import type { Table, Version } from "../table.js";
import { EXCLUSIVE, grant, locksGaps, type MysqlRun, SHARED } from "./locks.js";
import { LockingScan } from "./scan.js";
import { changeRow, insertRow, lockRow } from "./writes.js";

const ZEROES: Partial<Record<ValueKind, Value>> = { integer: 0, decimal: 0, time: 0, boolean: false };

/** INSERT IGNORE stores a type's zero in place of a NULL or a negative number that is not allowed. */
function withoutNulls(table: Table, values: Row): Row {
  const filled = Array.from(table.columns.values(), (column) => {
    const { name, kind } = column;
    if (isUnsigned(column) && Number(values[name]) < 0) return [name, 0];
    return [name, values[name] ?? (table.requires(name) ? (ZEROES[kind] ?? "") : null)];
  });
  return Object.fromEntries(filled);
}

/** A plain SELECT reads a snapshot. Everything else locks the newest rows as it finds them. */
export class MysqlStorage implements Storage {
  /** The lock that a duplicate gets: an upsert means to change it. */
  #duplicateMode = SHARED;

  constructor(private readonly run: MysqlRun) {
    if (run.awaited && !run.awaited.conflicts) grant(run, run.awaited);
  }

  locksAsItScans(scan: Scan): boolean {
    return this.#modeOf(scan) !== undefined;
  }

  scan(scan: Scan, visitor: RowVisitor): boolean {
    const mode = this.#modeOf(scan);
    if (mode !== undefined) return new LockingScan(this.run, scan, mode, visitor).walk();
    this.run.takeSnapshot();
    return visitAll(this.run.visibleRows(scan.table), visitor);
  }

  lock(row: Version): Version {
    return row;
  }

  /** The scan has locked it, but a cascade may have reached it since. */
  claim(row: Version): Version | undefined {
    return this.run.hasChanged(row) ? this.run.once(() => this.run.latest(row)) : row;
  }

  insert(table: Table, proposed: Row, policy: ConflictPolicy | undefined): Insertion {
    const ignores = policy !== undefined && !policy.sets;
    const values = ignores ? withoutNulls(table, proposed) : proposed;
    if (ignores && table.faultOf(values)) return undefined;
    table.validate(values);
    this.#duplicateMode = policy?.sets ? EXCLUSIVE : SHARED;
    const result = insertRow(this.run, table, values, this.#duplicateMode);
    if (!("refusal" in result)) return { row: result, duplicate: false };
    if (ignores) return undefined;
    if (!policy || !result.duplicate) throw new Refused(result.refusal);
    const row = lockRow(this.run, result.duplicate);
    return row && { row, duplicate: true };
  }

  update(row: Version, values: Row): Version {
    return changeRow(this.run, row, values, this.#duplicateMode);
  }

  remove(row: Version): void {
    changeRow(this.run, row, undefined, SHARED);
  }

  /** Every check was made row by row. */
  finish(): void {}

  /** Undefined for a consistent read. */
  #modeOf({ purpose: use, lock }: Scan): number | undefined {
    // What a trigger reads is locked as if the statement that fired it had read it.
    const { own, purpose } = this.run;
    if (use === "update" || use === "delete") return EXCLUSIVE;
    if (lock) return lock.strength.endsWith("update") ? EXCLUSIVE : SHARED;
    if (purpose === "query") return own.isolation === "serializable" && !own.single ? SHARED : undefined;
    return purpose === "consult" || locksGaps(own) ? SHARED : undefined;
  }
}
