import { UPDATE } from "../postgres/locks.js";
import { refuse } from "../refusal.js";
import type { Run } from "../run.js";
import type { Keyed, Transaction } from "../state.js";

/** It has changed a page, so its commit lengthens the log. */
export const WROTE: Keyed = { key: "wrote" };
/** The log has grown since its snapshot. */
export const OUTDATED: Keyed = { key: "outdated" };

export function hasNote({ notes }: Pick<Transaction, "notes">, note: Keyed): boolean {
  return notes.includes(note);
}

/** A transaction that has read nothing waits for the lock. One that has a snapshot cannot, whatever its busy timeout. */
export function takeWriteLock(run: Run, store: string): void {
  const request = { resource: `writer ${store}`, modes: UPDATE, table: "the database" };
  if (run.held(request.resource)) return;
  if (run.own.missed && run.isBlocked(request))
    refuse("deadlock", "the database is locked: it has read, and another transaction is writing");
  if (hasNote(run.own, OUTDATED))
    refuse("deadlock", "the database is locked: another transaction has committed since it read");
  run.acquire(request);
  run.own.missed = [];
}
