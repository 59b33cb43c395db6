import type { Row, Value } from "../../../model/sql.js";
import { keyOfValues } from "../../expression/values.js";
import {
  type ConflictPolicy,
  type Insertion,
  type Plan,
  type RowVisitor,
  type Scan,
  type Storage,
  visitAll,
} from "../engine.js";
import { agreeOn, hasValues, type Index, takenRefusal, uniqueValues } from "../indexes.js";
import { runRowEvents } from "../postgres/foreign-keys.js";
import { rowRequest, UPDATE } from "../postgres/locks.js";
import { Refused, refuse } from "../refusal.js";
import type { Run } from "../run.js";
import { overlay } from "../snapshot.js";
import type { LockRequest } from "../state.js";
import type { Table, Version } from "../table.js";

export function refuseConflict(table: string | undefined): never {
  return refuse("serialization", `a write conflict: another request has written that document of ${table}`);
}

function entryRequest({ table, name }: Index, values: readonly Value[]): LockRequest {
  return { resource: table.schema.names.of(name + keyOfValues(values)), modes: UPDATE, table: table.name };
}

function holdsEntry(index: Index, values: readonly Value[], row: Version | undefined): boolean {
  return (
    row?.table === index.table && !!uniqueValues(index, row.values) && hasValues(row.compared, index.columns, values)
  );
}

/** Reads see a snapshot. The first to write a document or an entry of a unique index has it, and others conflict. */
export class MongoStorage implements Storage {
  constructor(
    private readonly run: Run,
    private readonly plan: Plan,
  ) {
    if (plan.table) run.takeSnapshot();
  }

  locksAsItScans(): boolean {
    return false;
  }

  scan({ table }: Scan, visitor: RowVisitor): boolean {
    return visitAll(this.run.visibleRows(table), visitor);
  }

  /** MongoDB has no locking read. It is run as the write that would stand for one. */
  lock(row: Version): Version {
    this.#take(row);
    return row;
  }

  /** An update that changes nothing writes nothing, so it conflicts with nobody. */
  claim(row: Version, values: Row | undefined): Version | undefined {
    if (this.run.hasChanged(row)) return undefined;
    if (!values || row.table.version(row.id, values) !== row) this.#take(row);
    return row;
  }

  insert(table: Table, values: Row, policy: ConflictPolicy | undefined): Insertion {
    const { statement } = this.plan;
    const filter = (statement.kind === "insert" && policy && statement.onConflict?.target) || [];
    const isMatch = (row: Version): boolean =>
      filter.length > 0
        ? agreeOn(filter, row.values, values) && policy?.arbiters[0]?.holds?.(row.values) !== false
        : table.indexes.some((index) => this.#collides(index, values, row));
    const match = policy && this.#documents(table).find(isMatch);
    if (match) return policy.sets && { row: match, duplicate: true };
    table.validate(values);
    const row = this.run.newRow(table, values);
    this.#write(undefined, row);
    return { row, duplicate: false };
  }

  update(row: Version, values: Row): Version {
    const after = row.table.version(row.id, values);
    if (after === row) this.run.rewrites.push({ row, before: row, after });
    else this.#write(row, after);
    return after;
  }

  remove(row: Version): void {
    this.#write(row, undefined);
  }

  /** Foreign keys and triggers are refused, and run as they are meant. */
  finish(): void {
    runRowEvents(this.run, this.run.changes, "statement");
  }

  #documents(table: Table): readonly Version[] {
    return overlay(this.run.visibleRows(table), table, this.run.own.writes);
  }

  #collides(index: Index, values: Row, other: Version): boolean {
    const entry = uniqueValues(index, values);
    return entry !== undefined && holdsEntry(index, entry, other);
  }

  #take(row: Version): void {
    const { run } = this;
    if (run.missed(row) && !run.held(row.place)) refuseConflict(row.table.name);
    run.acquire(rowRequest(row, UPDATE));
  }

  #write(before: Version | undefined, after: Version | undefined): void {
    const row = (after ?? before) as Version;
    if (before) this.#take(before);
    else this.run.hold(row.place, UPDATE);
    for (const index of row.table.indexes) {
      const [old, entry] = [before, after].map((each) => each && uniqueValues(index, each.values));
      if (old && entry && keyOfValues(old) === keyOfValues(entry)) continue;
      if (old) this.run.acquire(entryRequest(index, old));
      if (entry) this.#enter(index, entry);
    }
    this.run.write(row, after);
    this.run.changes.push({ row, before, after });
  }

  #enter(index: Index, entry: readonly Value[]): void {
    const { run } = this;
    const { table } = index;
    const request = entryRequest(index, entry);
    const holds = (row: Version | undefined): boolean => holdsEntry(index, entry, row);
    // What its snapshot shows is a duplicate, also where another is taking that entry away.
    if (this.#documents(table).some(holds)) throw new Refused(takenRefusal(index));
    const hasMoved = run.own.missed?.some(
      ({ place, row }) => holds(row) !== holds(run.start.committed.find(table, place)),
    );
    if (hasMoved && !run.held(request.resource)) refuseConflict(table.name);
    run.acquire(request);
  }
}
