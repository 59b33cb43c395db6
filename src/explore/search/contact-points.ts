/** Where a program can meet another on PostgreSQL: each of its statements, with what it locks and what it sees without a lock. */
import { claimOn, partsOfClaim } from "../../analysis/access/claim-names.js";
import { type Claims, claimsOfFootprint, overlaps } from "../../analysis/access/conflicts.js";
import { footprintOfStatement, tablesTouched, tablesWritten } from "../../analysis/access/footprint.js";
import { rowOf } from "../../analysis/access/of-instructions.js";
import { parentsOf, tablesBelow } from "../../analysis/access/references.js";
import { type Design, named } from "../../model/design.js";
import type { Statement } from "../../model/sql.js";
import type { Program } from "../../simulate/program/types.js";
import { columnsNamedIn } from "../../sql/columns.js";
import { sourcesOf, statementsIn } from "../../sql/walk.js";
import { isLockedAlready, mustMatch } from "./held-rows.js";
import { holdsOnlyKeys, keysChangedBy, rowLocksOf, type TableRowLock } from "./row-locks.js";

/** Two sides meet where one `does` what the other `minds`. */
export interface Contact {
  readonly does: ReadonlySet<string>;
  readonly minds: ReadonlySet<string>;
}

export function areInContact(a: Contact, b: Contact): boolean {
  return overlaps(a.does, b.minds) || overlaps(a.minds, b.does);
}

/** One statement of a program. */
export interface ContactPoint extends Claims {
  readonly pc: number;
  readonly statement: Statement;
  /** What it writes, and what it or its foreign keys read. */
  readonly data: Contact;
  readonly locks: readonly TableRowLock[];
  /** It takes effect at one moment: it reads one snapshot, or names or adds one row. */
  readonly isSingle: boolean;
  /** It can tell that a row is locked without waiting for it. */
  readonly isImpatient: boolean;
  /** The rows among which it can add, unhindered, the very one that another has just failed to lock. */
  readonly fills: ReadonlySet<string>;
  /** It takes no lock that its transaction does not have, and sees nothing new. */
  readonly isHeld: boolean;
  /** What it can read without a lock, and go on. A write that matches nothing locks nothing. */
  readonly peeks: ReadonlySet<string>;
}

export function addsOneRow(statement: Statement): boolean {
  return statement.kind === "insert" && statement.values.length === 1 && statementsIn(statement).length === 1;
}

/** What a statement that writes or locks can see of rows that it does not lock. */
function unlockedReadsOf(statement: Statement, design: Design): string[] {
  const footprint = footprintOfStatement(statement, design);
  const all = [...claimsOfFootprint(footprint, design).reads];
  const rows = (table: string): string => claimOn("rows", table);
  if (holdsOnlyKeys(statement)) return all;
  if (statement.kind === "insert") {
    const written = statement.onConflict ? [rows(statement.table), ...keyColumnsOf(statement.table, design)] : [];
    return addsOneRow(statement) && !statement.onConflict ? [] : [...all, ...written];
  }
  const [table = "", other] = tablesTouched(footprint);
  const sources = sourcesOf(statement).length + Number(statement.kind !== "select");
  const isPlain = !other && sources === 1 && statementsIn(statement).length === 1 && statement.orderBy.length === 0;
  const tested = (statement.where ? columnsNamedIn(statement.where) : []).map((name) => claimOn("column", table, name));
  const below = tablesBelow(keysChangedBy(statement, design), design).map(rows);
  return [...(isPlain ? [rows(table), ...tested] : all), ...below];
}

function keyColumnsOf(table: string, { entities }: Design): string[] {
  const { keys = [], columns = [] } = named(entities, table) ?? {};
  const isOpen = keys.some(({ where, parts }) => where || parts);
  const names = isOpen ? columns.map(({ name }) => name) : keys.flatMap((key) => key.columns);
  return names.map((name) => claimOn("column", table, name));
}

function pointAt(
  program: Program,
  pc: number,
  statement: Statement,
  design: Design,
  apart: readonly string[],
): ContactPoint {
  const footprint = footprintOfStatement(statement, design);
  const shared = (tables: Iterable<string>): string[] => [...tables].filter((table) => !apart.includes(table));
  const onShared = (all: Iterable<string>): Set<string> =>
    new Set([...all].filter((claim) => !apart.includes(partsOfClaim(claim).owner)));
  const added = (table: string): string => claimOn("rows", table);
  const { reads, writes } = claimsOfFootprint(footprint, design);
  const locks = rowLocksOf(statement, design).filter(({ table }) => !apart.includes(table));
  const parts = statementsIn(statement);
  const isPlainRead = parts.every((part) => part.kind === "select" && !part.lock);
  const isKeyed = rowOf(statement, design) !== undefined;
  const isHeld = isLockedAlready(program, pc, design);
  const holdsItsRow = isKeyed && !holdsOnlyKeys(statement) && (isHeld || mustMatch(program, pc));
  const unlocked = holdsItsRow ? [] : unlockedReadsOf(statement, design);
  const parents = isKeyed ? [] : tablesWritten(footprint).flatMap((table) => parentsOf(table, design));
  const checked = [...parents, ...tablesBelow(keysChangedBy(statement, design), design)];
  const filled = shared(footprint.inserts).filter((table) => locks.some((lock) => lock.table === table));
  return {
    pc,
    statement,
    reads: onShared(reads),
    writes: onShared(writes),
    data: { does: onShared(writes), minds: onShared([...reads, ...unlocked, ...checked.map(added)]) },
    locks,
    isSingle: isPlainRead || isKeyed || addsOneRow(statement),
    isImpatient: parts.some((part) => part.kind === "select" && part.lock !== undefined && part.lock.wait !== "wait"),
    fills: new Set(filled.map(added)),
    isHeld,
    peeks: onShared(isPlainRead ? reads : unlocked),
  };
}

/** It meets no rival in the tables that are `apart`. */
export function contactPointsOf(program: Program, design: Design, apart: readonly string[]): ContactPoint[] {
  return program.instructions.flatMap(({ statement }, pc) =>
    statement ? pointAt(program, pc, statement, design, apart) : [],
  );
}
