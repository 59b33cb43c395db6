/** The order in which a run really locks rows. */
import { memoised } from "../../../model/collections.js";
import { named } from "../../../model/design.js";
import type { Statement } from "../../../model/sql.js";
import type { EventOf } from "../../../simulate/events.js";
import { eventsOf, type Trail } from "../../observed/trail.js";
import type { Lab } from "../../prepared-design.js";
import { areInConflict, rowLocksOf, type TableRowLock } from "../../search/row-locks.js";
import type { Probe } from "../paths/single-run.js";

/** Of a statement that locks many rows, the first stand for the rest. */
const MOST_ROWS = 6;

interface RowLock extends TableRowLock {
  readonly row: string;
}

/** A transaction holds one lock, and asks for another in another table. */
interface LockPair {
  readonly held: RowLock;
  readonly wanted: RowLock;
}

const tableLocksIn = memoised(({ design }: Lab) => memoised((statement: Statement) => rowLocksOf(statement, design)));

function locksTaken(lab: Lab, { statement, answer }: EventOf<"sql">, { world }: Trail): RowLock[] {
  const parentsIn = (parent: string): string[] =>
    answer.changes.flatMap(({ table, before, after }) => {
      const references = named(lab.design.entities, table)?.references ?? [];
      return references
        .filter((each) => each.parent === parent && each.columns.some((name) => before?.[name] !== after?.[name]))
        .flatMap(({ columns, parentColumns }) =>
          world.database.committed
            .rows(parent)
            .filter(({ values }) => columns.every((name, at) => after?.[name] === values[parentColumns[at] ?? ""]))
            .map(({ id }) => id),
        );
    });
  const rowsIn = (name: string): string[] => [
    ...answer.reads.flatMap(({ table, row }) => (table === name ? row.id : [])),
    ...answer.changes.flatMap(({ table, id, before }) => (table === name && before ? id : [])),
  ];
  return tableLocksIn(lab)(statement).flatMap((lock) =>
    [...rowsIn(lock.table), ...(lock.strength === "key share" ? parentsIn(lock.table) : [])]
      .slice(0, MOST_ROWS)
      .map((row) => ({
        table: lock.table,
        strength: lock.strength,
        row,
      })),
  );
}

function lockPairsOf(lab: Lab, trail: Trail): LockPair[] {
  const [pairs, holding]: [LockPair[], RowLock[]] = [[], []];
  const isHeld = (lock: RowLock): boolean =>
    holding.some((own) => own.table === lock.table && own.row === lock.row && areInConflict(own, own));
  for (const event of eventsOf(trail)) {
    if (event.kind === "commit" || event.kind === "rollback") holding.length = 0;
    if (event.kind !== "sql") continue;
    const taken = locksTaken(lab, event, trail).filter((lock) => !isHeld(lock));
    for (const wanted of taken)
      for (const held of holding) if (held.table !== wanted.table) pairs.push({ held, wanted });
    holding.push(...taken);
  }
  return pairs;
}

const lockPairsIn = memoised((lab: Lab) =>
  memoised(({ trails }: Probe): LockPair[] => trails.flatMap((trail) => lockPairsOf(lab, trail))),
);

function crosses(lab: Lab, a: Probe, b: Probe, blocks: (held: RowLock, wanted: RowLock) => boolean): boolean {
  const theirs = lockPairsIn(lab)(b);
  return lockPairsIn(lab)(a).some((mine) =>
    theirs.some((other) => blocks(mine.held, other.wanted) && blocks(other.held, mine.wanted)),
  );
}

/** Whether two runs, each on any data, lock two tables in opposite orders. */
export function crossOnTables(lab: Lab, a: Probe, b: Probe): boolean {
  return crosses(lab, a, b, areInConflict);
}

/** Whether two runs on the same data lock two rows in opposite orders. */
export function crossOnRows(lab: Lab, a: Probe, b: Probe): boolean {
  return crosses(lab, a, b, (held, wanted) => held.row === wanted.row && areInConflict(held, wanted));
}
