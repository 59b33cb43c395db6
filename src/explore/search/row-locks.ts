/** The row locks that a statement can take on PostgreSQL, by table. */
import { footprintOfStatement, tablesWritten } from "../../analysis/access/footprint.js";
import { rowOf } from "../../analysis/access/of-instructions.js";
import { parentsOf, tablesBelow } from "../../analysis/access/references.js";
import { type Design, named } from "../../model/design.js";
import type { RowLock, Statement } from "../../model/sql.js";
import { statementsIn } from "../../sql/walk.js";

type Strength = RowLock["strength"];

export interface TableRowLock {
  readonly table: string;
  readonly strength: Strength;
}

/** The weakest first. Two conflict where their places add up to the last or more. */
const STRENGTHS: readonly Strength[] = ["key share", "share", "no key update", "update"];

export function areInConflict(a: TableRowLock, b: TableRowLock): boolean {
  return a.table === b.table && STRENGTHS.indexOf(a.strength) + STRENGTHS.indexOf(b.strength) >= STRENGTHS.length - 1;
}

export function anyInConflict(mine: readonly TableRowLock[], theirs: readonly TableRowLock[]): boolean {
  return mine.some((one) => theirs.some((other) => areInConflict(one, other)));
}

/** Others can still change all that it reads. */
export function holdsOnlyKeys(statement: Statement): boolean {
  return statement.kind === "select" && statement.lock?.strength === "key share";
}

function locksOn(tables: Iterable<string>, strength: Strength): TableRowLock[] {
  return Array.from(tables, (table) => ({ table, strength }));
}

/** Whether a new row can have to wait for another with the same unique value. */
function mayCollide(statement: Statement, table: string, { entities }: Design): boolean {
  const { keys = [], columns = [] } = named(entities, table) ?? {};
  const isSerial = (name: string): boolean => named(columns, name)?.serial === true;
  return (
    statement.kind !== "insert" ||
    statement.columns.length === 0 ||
    statement.columns.some(isSerial) ||
    keys.some((key) => key.kind !== "index" && (key.parts || !key.columns.some(isSerial)))
  );
}

/** The tables in which it can take a key away from under a foreign key. */
export function keysChangedBy(statement: Statement, design: Design): string[] {
  const { updates, deletes } = footprintOfStatement(statement, design);
  const changesKey = ([table, columns]: readonly [string, ReadonlySet<string>]): boolean =>
    named(design.entities, table)?.keys.some(
      (key) => key.kind !== "index" && (key.parts || key.columns.some((name) => columns.has(name))),
    ) ?? true;
  return [...deletes, ...[...updates].filter(changesKey).map(([table]) => table)];
}

/** The wait for a unique value counts as a lock for an update. */
export function rowLocksOf(statement: Statement, design: Design): TableRowLock[] {
  const footprint = footprintOfStatement(statement, design);
  const asked = statementsIn(statement).flatMap((part) =>
    part.kind === "select" && part.lock ? locksOn(footprint.rowLocks, part.lock.strength) : [],
  );
  if (rowOf(statement, design)) return [...asked, ...locksOn(tablesWritten(footprint), "no key update")];
  const [updated, rekeyed] = [[...footprint.updates.keys()], keysChangedBy(statement, design)];
  const colliding = [...footprint.inserts].filter((table) => mayCollide(statement, table, design));
  const parents = [...footprint.inserts, ...updated].flatMap((table) => parentsOf(table, design));
  return [
    ...asked,
    ...locksOn([...rekeyed, ...tablesBelow(rekeyed, design)], "update"),
    ...locksOn([...updated, ...colliding], "no key update"),
    ...locksOn(parents, "key share"),
  ];
}
