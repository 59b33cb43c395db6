import type { Row, RowLock } from "../../model/sql.js";
import type { ConflictPolicy, Insertion, RowVisitor, Scan, Storage } from "./engine.js";
import type { Table, Version } from "./table.js";

/** Lets a statement write only the first row that it has not yet written, for an engine that commits each by itself. */
export class RowAtATime implements Storage {
  /** The rows that are done once this one is. */
  done: readonly string[];
  hasMore = false;
  #proposed = 0;

  constructor(
    private readonly whole: Storage,
    private readonly earlier: readonly string[],
  ) {
    this.done = earlier;
  }

  locksAsItScans(scan: Scan): boolean {
    return this.whole.locksAsItScans(scan);
  }

  scan(scan: Scan, visitor: RowVisitor): boolean {
    if (scan.purpose !== "update" && scan.purpose !== "delete") return this.whole.scan(scan, visitor);
    return this.whole.scan(scan, {
      ranges: () => visitor.ranges(),
      key: () => visitor.key(),
      matches: (row) => visitor.matches(row) && this.#admits(row.id),
      visit: (row) => visitor.visit(row),
    });
  }

  lock(row: Version, lock: RowLock): Version | undefined {
    return this.whole.lock(row, lock);
  }

  claim(row: Version, values: Row | undefined): Version | undefined {
    return this.whole.claim(row, values);
  }

  insert(table: Table, values: Row, policy: ConflictPolicy | undefined): Insertion {
    return this.#admits(String(this.#proposed++)) ? this.whole.insert(table, values, policy) : undefined;
  }

  update(row: Version, values: Row): Version {
    return this.whole.update(row, values);
  }

  remove(row: Version): void {
    this.whole.remove(row);
  }

  finish(): void {
    this.whole.finish();
  }

  #admits(name: string): boolean {
    if (this.earlier.includes(name)) return false;
    if (this.done === this.earlier) this.done = [...this.earlier, name];
    if (this.done.at(-1) !== name) this.hasMore = true;
    return this.done.at(-1) === name;
  }
}
