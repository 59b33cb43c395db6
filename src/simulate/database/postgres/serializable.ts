/**
 * Serializable snapshot isolation. One transaction precedes a concurrent one when it read what the other wrote, and
 * so did not see it. A transaction fails when it is in a chain of three (first and last may be the same) whose last
 * member committed first. The edges are worked out from reads and writes when needed, so no transaction names another.
 */
import type { Value } from "../../../model/sql.js";
import { comparePrefix } from "../../expression/values.js";
import type { VersionChange } from "../changes.js";
import { valuesOf } from "../indexes.js";
import { type IndexRange, isWithin } from "../range.js";
import { refuse } from "../refusal.js";
import { changed, keyOfSet, type State, type Transaction } from "../state.js";
import type { Table, Version } from "../table.js";

/** A predicate lock: the rows of a table in a range of these columns, whether or not they exist. */
interface Read {
  readonly kind: "read";
  readonly key: string;
  readonly table: Table;
  readonly columns: readonly string[];
  readonly range: IndexRange;
  /** The key of the row at which the scan stopped, if it did. */
  readonly upTo: readonly Value[];
}

interface Footprint {
  readonly reads: readonly Read[];
  /** The versions that it replaced, and those that it made. */
  readonly written: readonly Version[];
}

/** A transaction that committed while the one that holds this note was open. They are noted in commit order. */
interface Overlap extends Footprint {
  readonly kind: "overlap";
  readonly key: string;
  /** It precedes a transaction that had committed before it. */
  readonly precedesEarlier: boolean;
  /** How many had committed while it was open. */
  readonly overlapped: number;
}

export type PostgresNote = Read | Overlap;

export function readOf(
  table: Table,
  columns: readonly string[],
  range: IndexRange,
  upTo: readonly Value[] = [],
): PostgresNote {
  const key = table.schema.names.of(JSON.stringify([table.name, columns, range, upTo]));
  return { kind: "read", key, table, columns, range, upTo };
}

function isTracked({ isolation, missed }: Transaction): boolean {
  return isolation === "serializable" && missed !== undefined;
}

function readsOf({ notes }: Transaction<PostgresNote>): Read[] {
  return notes.filter((note) => note.kind === "read");
}

function overlapsOf({ notes }: Transaction<PostgresNote>): Overlap[] {
  return notes.filter((note) => note.kind === "overlap");
}

function covers({ table, columns, range, upTo }: Read, row: Version): boolean {
  if (row.table !== table || comparePrefix(row.position, upTo) > 0) return false;
  const values = valuesOf(row.compared, columns);
  return isWithin(values, range, 1) && isWithin(values, range, -1);
}

function precedes(reads: readonly Read[], written: readonly Version[]): boolean {
  return reads.some((read) => written.some((row) => covers(read, row)));
}

function isInMiddle(
  own: Transaction<PostgresNote>,
  state: Pick<State<PostgresNote>, "committed" | "transactions">,
): boolean {
  const overlaps = overlapsOf(own);
  const reads = readsOf(own);
  const last = overlaps.findIndex((other) => precedes(reads, other.written));
  if (last < 0) return false;
  const written = own.writes
    .flatMap(({ table, place, row }) => [state.committed.find(table, place), row])
    .filter((row) => row !== undefined);
  // One that wrote nothing is harmless unless its snapshot already held the last one's work.
  const leads = (first: Overlap, commitsAfterLast: number): boolean =>
    (first.written.length > 0 || commitsAfterLast > first.overlapped) && precedes(first.reads, written);
  return (
    overlaps.slice(last).some(leads) ||
    state.transactions.some((other) => other !== own && precedes(readsOf(other), written))
  );
}

export function checkSerializable(
  own: Transaction<PostgresNote>,
  state: Pick<State<PostgresNote>, "committed" | "transactions">,
): void {
  if (!isTracked(own)) return;
  const isFirst = overlapsOf(own).some((middle) => middle.precedesEarlier && precedes(readsOf(own), middle.written));
  if (isFirst || isInMiddle(own, state)) {
    refuse("serialization", "no one-at-a-time order fits what it and a concurrent transaction read and wrote");
  }
}

/** Tells the open transactions of one that has committed. */
export function noteCommit(
  state: State<PostgresNote>,
  ended: Transaction<PostgresNote>,
  changes: readonly VersionChange[],
): State<PostgresNote> {
  if (!isTracked(ended)) return state;
  const reads = readsOf(ended);
  const written = changes.flatMap(({ before, after }) => [before, after]).filter((row) => row !== undefined);
  const earlier = overlapsOf(ended);
  const precedesEarlier = earlier.some((other) => precedes(reads, other.written));
  const overlap = { kind: "overlap", reads, written, precedesEarlier, overlapped: earlier.length } as const;
  const description = `(${keyOfSet(reads)};${keyOfSet(written)};${precedesEarlier};${earlier.length})`;
  const transactions = state.transactions.map((other) =>
    isTracked(other)
      ? changed(other, { notes: [...other.notes, { ...overlap, key: overlapsOf(other).length + description }] })
      : other,
  );
  return { ...state, transactions };
}
