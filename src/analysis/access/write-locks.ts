/** Where a store has one writer, any write can fail a transaction that has read, whatever rows the two are about. */
import { memoised } from "../../model/collections.js";
import { type Design, named, type Operation } from "../../model/design.js";
import type { Statement } from "../../model/sql.js";
import { allSteps } from "../../model/steps.js";
import { factsOfStatement, leadingTable, sentBy } from "../../sql/stores.js";

/** The name of the write lock that a statement's store has, if it has one. */
export function writeLockOf(statement: Statement, design: Design): string | undefined {
  if (!factsOfStatement(design, statement).hasOneWriter) return undefined;
  const table = named(design.entities, leadingTable(statement) ?? "");
  return table && `writer ${table.store ?? ""}`;
}

export function needsWriteLock(statement: Statement): boolean {
  return statement.kind !== "select" || statement.lock !== undefined;
}

interface LockUse {
  /** The locks that it takes. */
  readonly taken: readonly string[];
  /** Those that a transaction of it may ask for after it has read. */
  readonly late: readonly string[];
}

export const writeLocksIn = memoised((design: Design) =>
  memoised(({ steps }: Operation): LockUse => {
    const [taken, late] = [new Set<string>(), new Set<string>()];
    let read: Set<string> | undefined;
    for (const step of allSteps(steps)) {
      if (step.kind === "begin") read = step.immediate ? undefined : new Set();
      for (const statement of sentBy(step)) {
        const lock = writeLockOf(statement, design);
        if (lock === undefined) continue;
        if (!needsWriteLock(statement)) read?.add(lock);
        else if (taken.add(lock) && read?.has(lock)) late.add(lock);
      }
    }
    return { taken: [...taken], late: [...late] };
  }),
);
