import type { RowVisitor, Scan } from "../engine.js";
import { checkSerializable, type PostgresNote, readOf } from "./serializable.js";
import { SnapshotStorage } from "./snapshot-storage.js";

/** At serializable, it also notes what is read. */
export class PostgresStorage extends SnapshotStorage<PostgresNote> {
  override scan(scan: Scan, visitor: RowVisitor): boolean {
    const { run } = this;
    if (run.own.isolation !== "serializable") return super.scan(scan, visitor);
    const { table, index } = scan;
    const ranges = visitor.ranges();
    const last = run.visibleRows(table).find((row) => visitor.matches(row) && !visitor.visit(row));
    for (const range of ranges) run.note(readOf(table, index?.columns ?? [], range, last?.position));
    return last === undefined;
  }

  override finish(): void {
    const { run } = this;
    super.finish();
    checkSerializable(run.own, { committed: run.start.committed, transactions: run.transactions });
  }
}
