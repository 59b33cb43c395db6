import type { Value } from "../../../model/sql.js";
import { comparePrefix } from "../../expression/values.js";
import type { RowVisitor, Scan } from "../engine.js";
import { edgeOf, type IndexRange, isWithin } from "../range.js";
import { refuse } from "../refusal.js";
import type { Version } from "../table.js";
import {
  contentsOf,
  EXCLUSIVE,
  GAP,
  isMarkedDeleted,
  lockRecord,
  locksGaps,
  type MysqlRun,
  requestFor,
  rowAt,
} from "./locks.js";
import { type IndexRecord, type Tree, treesOf } from "./records.js";

/** What locking a record came to: the modes that were held on it before, if it was locked. */
type Locking = "gone" | "skipped" | number;

interface Reading {
  /** False when the visitor wants no more. */
  readonly goesOn: boolean;
  /** The record stands for a row. */
  readonly found: boolean;
  /** The record is still in the index, if only marked as deleted. */
  readonly exists: boolean;
}

function treeFor({ table, index, needed, purpose }: Scan): Tree {
  const { clustered, all } = treesOf(table);
  if (index) return all.find((tree) => tree.index === index) ?? clustered;
  if (purpose === "update" || purpose === "delete") return clustered;
  // An index that holds every column needed is smaller than the table, so it is read instead.
  return all.find((tree) => !tree.clustered && !tree.index.holds && covers(tree, needed)) ?? clustered;
}

function covers(tree: Tree, needed: ReadonlySet<string>): boolean {
  return [...needed].every((name) => tree.columns.includes(name));
}

/** A locking read: it walks an index over the newest rows, and locks each record before it looks at it. */
export class LockingScan {
  readonly #tree: Tree;
  readonly #gap: number;

  constructor(
    private readonly run: MysqlRun,
    private readonly scan: Scan,
    private readonly mode: number,
    private readonly visitor: RowVisitor,
  ) {
    this.#tree = treeFor(scan);
    this.#gap = locksGaps(run.own) ? GAP : 0;
  }

  /** False when the visitor ended it. */
  walk(): boolean {
    const ranges = this.visitor.ranges();
    if (!this.scan.descending) return ranges.every((range) => this.#walkUp(range));
    return ranges.toReversed().every((range) => (this.#isUnique(range) ? this.#walkUp(range) : this.#walkDown(range)));
  }

  #isUnique({ prefix }: IndexRange): boolean {
    const { unique, columns } = this.#tree.index;
    return unique && prefix.length === columns.length && !prefix.includes(null);
  }

  /** Whether a record is the one row at an edge of a range of the primary key, so that nothing fits beyond it. */
  #isAtEdge(record: IndexRecord, edge: readonly Value[]): boolean {
    const { clustered, index } = this.#tree;
    return (
      clustered && index.unique && edge.length === index.columns.length && comparePrefix(record.values, edge) === 0
    );
  }

  #walkUp(range: IndexRange): boolean {
    const { run } = this;
    const tree = this.#tree;
    const unique = this.#isUnique(range);
    let record = run.once(() => tree.seek(contentsOf(run), (other) => isWithin(other.values, range, 1)));
    while (record !== tree.end && isWithin(record.values, range, -1)) {
      const current = record;
      const exact = this.#isAtEdge(current, edgeOf(range.prefix, range.low));
      const alone = exact || (unique && run.once(() => !isMarkedDeleted(run, current)));
      const { goesOn, found, exists } = this.#read(current, alone ? 0 : this.#gap, unique);
      if (!goesOn) return false;
      const last = (unique || this.#gap !== 0) && exists && this.#isAtEdge(current, edgeOf(range.prefix, range.high));
      if (last || (unique && found)) return true;
      record = run.once(() => tree.after(contentsOf(run), current));
    }
    return this.#lockBeyond(record, range, 1);
  }

  #walkDown(range: IndexRange): boolean {
    const { run } = this;
    const tree = this.#tree;
    let record = run.once(() => {
      const contents = contentsOf(run);
      const above = tree.seek(contents, (other) => !isWithin(other.values, range, -1));
      lockRecord(run, above, this.#gap);
      return tree.seek(contents, (other) => isWithin(other.values, range, -1), -1);
    });
    while (record !== tree.end && isWithin(record.values, range, 1)) {
      const current = record;
      if (!this.#read(current, this.#gap, false).goesOn) return false;
      record = run.once(() => tree.after(contentsOf(run), current, -1));
    }
    return record === tree.end || this.#lockBeyond(record, range, -1);
  }

  /**
   * A search for equal values knows where to stop, and so does one that locks gaps up the primary key. Any other
   * locks the next row before it finds that row to be out of range.
   */
  #lockBeyond(first: IndexRecord, range: IndexRange, direction: 1 | -1): boolean {
    const { run } = this;
    const tree = this.#tree;
    const knowsEnd = direction === 1 && ((tree.clustered && this.#gap !== 0) || !(range.low || range.high));
    let record = first;
    while (!knowsEnd && record !== tree.end) {
      const current = record;
      if (this.#read(current, this.#gap, false, false).found) return true;
      record = run.once(() => tree.after(contentsOf(run), current, direction));
    }
    if (direction === 1) run.perform(() => lockRecord(run, record, this.#gap));
    return true;
  }

  #read(record: IndexRecord, gap: number, unique: boolean, inRange = true): Reading {
    const { run, visitor } = this;
    if (!unique && this.#passesUnlocked(record)) return { goesOn: true, found: false, exists: true };
    const locking = this.#lock(record, this.mode | gap);
    if (typeof locking !== "number") return { goesOn: true, found: false, exists: locking === "skipped" };
    const locked = new Map([[record, locking]]);
    const row = this.#fetch(record, locked);
    if (row && inRange && visitor.matches(row)) return { goesOn: visitor.visit(row), found: true, exists: true };
    if (!this.#gap) {
      run.perform(() => {
        for (const [{ key }, before] of locked) run.hold(key, before);
      });
    }
    return { goesOn: true, found: row !== undefined, exists: true };
  }

  /** From a secondary index the row itself is locked too, unless a shared read needs nothing from it. */
  #fetch(record: IndexRecord, locked: Map<IndexRecord, number>): Version | undefined {
    const { run, scan } = this;
    const row = run.once(() => rowAt(run, record));
    const primary = treesOf(scan.table).clustered.recordOf(row);
    if (!primary || primary === record || (this.mode !== EXCLUSIVE && covers(this.#tree, scan.needed))) return row;
    const locking = this.#lock(primary, this.mode);
    if (typeof locking !== "number") return undefined;
    locked.set(primary, locking);
    return run.once(() => rowAt(run, record));
  }

  /** At read committed an UPDATE passes a locked row whose last committed version does not match. */
  #passesUnlocked(record: IndexRecord): boolean {
    const { run, scan } = this;
    if (this.#gap || scan.purpose !== "update" || !scan.alone || !this.#tree.clustered) return false;
    if (!run.once(() => run.isBlocked(requestFor(record, this.mode)))) return false;
    const committed = run.once(() => run.start.committed.find(scan.table, record.place));
    return !committed || !this.visitor.matches(committed);
  }

  /** A lock that had to be waited for counts as held before, and so is never given back. */
  #lock(record: IndexRecord, modes: number): Locking {
    const { run, scan } = this;
    return run.once(() => {
      if (!record.tree.holds(contentsOf(run), record)) return "gone";
      const wait = scan.lock?.wait ?? "wait";
      if (wait !== "wait" && run.isBlocked(requestFor(record, modes))) {
        return wait === "nowait" ? refuse("lock not available", `a row of ${scan.table.name} is locked`) : "skipped";
      }
      const before = run.held(record.key);
      lockRecord(run, record, modes);
      return before;
    });
  }
}
