/**
 * Tells from the steps that two sets of operations can only take turns, at read committed on PostgreSQL. Transactions
 * that lock all they share take effect in the order of their commits. That fails only where one of them is split: it
 * looks at a row without a lock, the rival changes that row, and the two meet again.
 */

import { claimOn, partsOfClaim } from "../../analysis/access/claim-names.js";
import {
  type Claims,
  claimsOfFootprint,
  claimsOutsideTables,
  orderedFamilyOf,
  overlaps,
} from "../../analysis/access/conflicts.js";
import { footprintOf, footprintOfStatement, tablesTouched, tablesWritten } from "../../analysis/access/footprint.js";
import { rowOf } from "../../analysis/access/of-instructions.js";
import { memoised, unique } from "../../model/collections.js";
import { type Design, named, type Operation } from "../../model/design.js";
import type { Statement } from "../../model/sql.js";
import { expressionsOfStep, statementOf } from "../../model/steps.js";
import type { Program } from "../../simulate/program/types.js";
import { columnsNamedIn } from "../../sql/columns.js";
import { allExpressions, statementsIn } from "../../sql/walk.js";
import type { Lab } from "../prepared-design.js";
import { isEnd, isLockedAlready, lockInOneOrder, locksOf, mustMatch, reachedFrom } from "./lock-order.js";
import { isReadCommitted, locksOnlyRows } from "./merged-steps.js";
import { traitsOf } from "./program-traits.js";

/** Two sides meet where one `does` what the other `minds`. */
interface Contact {
  readonly does: ReadonlySet<string>;
  readonly minds: ReadonlySet<string>;
}

/** One statement of a program. */
interface Point extends Claims {
  readonly pc: number;
  readonly data: Contact;
  readonly locks: Contact;
  /** It takes effect at one moment: it reads one snapshot, names one row, or adds one and is all that its request does. */
  readonly isSingle: boolean;
  readonly isInsert: boolean;
  /** The rows among which it can add, unhindered, the very one that another has just failed to lock. */
  readonly fills: ReadonlySet<string>;
  /** It takes no lock that its transaction does not have, and sees nothing new. */
  readonly isHeld: boolean;
  /** What it can read without a lock, and go on. A write that matches nothing locks nothing. */
  readonly peeks: ReadonlySet<string>;
}

function tagged(tag: string, tables: Iterable<string>): string[] {
  return [...tables].map((table) => `${tag} ${table}`);
}

function union<Item>(items: readonly Item[], pick: (item: Item) => Iterable<string>): Set<string> {
  return new Set(items.flatMap((item) => [...pick(item)]));
}

function meet(a: Contact, b: Contact): boolean {
  return overlaps(a.does, b.minds) || overlaps(a.minds, b.does);
}

function joined(contacts: readonly Contact[]): Contact {
  return { does: union(contacts, ({ does }) => does), minds: union(contacts, ({ minds }) => minds) };
}

/** It meets no rival in the tables that are `apart`. */
function pointAt(program: Program, pc: number, statement: Statement, design: Design, apart: readonly string[]): Point {
  const footprint = footprintOfStatement(statement, design);
  const shared = (tables: Iterable<string>): string[] => [...tables].filter((table) => !apart.includes(table));
  const onShared = (all: Iterable<string>): Set<string> =>
    new Set([...all].filter((claim) => !apart.includes(partsOfClaim(claim).owner)));
  const { reads, writes } = claimsOfFootprint(footprint, design);
  const claims = { reads: onShared(reads), writes: onShared(writes) };
  const locks = locksOf(statement, design);
  const [own, parents, ousts] = [shared(locks.own), shared(locks.parents), shared(locks.ousts)];
  const parts = statementsIn(statement);
  const isPlainRead = parts.every((part) => part.kind === "select" && !part.lock);
  const addsOne = statement.kind === "insert" && parts.length === 1 && statement.values.length === 1;
  const isInsert = addsOne && !statement.onConflict;
  const isLoneInsert = addsOne && program.instructions.every(({ visible }, at) => at === pc || !visible);
  const isKeyed = rowOf(statement, design) !== undefined;
  const isHeld = isLockedAlready(program, pc, design);
  const mayMiss = isKeyed && !isHeld && !mustMatch(program, pc);
  const [table = ""] = footprint.reads.keys();
  const tested = "where" in statement && statement.where ? columnsNamedIn(statement.where) : [];
  const ifMissed = [claimOn("rows", table), ...tested.map((column) => claimOn("column", table, column))];
  return {
    pc,
    ...claims,
    data: {
      does: new Set([...shared(tablesWritten(footprint)), ...ousts]),
      minds: new Set(shared(footprint.reads.keys())),
    },
    locks: {
      does: new Set([...tagged("lock", own), ...tagged("key", [...ousts, ...shared(footprint.inserts)])]),
      minds: new Set([...tagged("lock", own), ...tagged("key", parents)]),
    },
    isSingle: isPlainRead || isKeyed || isLoneInsert,
    isInsert,
    fills: new Set(isLoneInsert ? shared(locks.own).map((name) => claimOn("rows", name)) : []),
    isHeld,
    peeks: isPlainRead ? claims.reads : onShared(mayMiss ? ifMissed : []),
  };
}

function pointsOf(program: Program, design: Design, apart: readonly string[]): Point[] {
  return program.instructions.flatMap(({ statement }, pc) =>
    statement ? pointAt(program, pc, statement, design, apart) : [],
  );
}

const pointsIn = memoised((design: Design) => memoised((program: Program) => pointsOf(program, design, [])));

/** The order in which two requests ask for the time need not be that of their turns. A stamp is compared with nothing. */
export function weighsTime({ instructions }: Program, isShared = (_: Statement): boolean => true): boolean {
  return instructions.some(({ step, statement }) => {
    if (statement && step && statementOf(step) && !isShared(statement)) return false;
    const stamps = statement?.kind === "update" ? statement.set.map(({ value }) => value) : [];
    const added = statement?.kind === "insert" ? statement.values.flat() : [];
    return [...(statement ? [statement] : []), ...(step ? expressionsOfStep(step) : [])]
      .flatMap(allExpressions)
      .some((expr) => expr.kind === "call" && expr.name === "now" && !stamps.includes(expr) && !added.includes(expr));
  });
}

/** By instruction: those that can follow it at all, and those that can follow once its locks are gone. */
const followersIn = memoised((program: Program) => {
  const { instructions } = program;
  const after = (pcs: readonly number[]): Set<number> => reachedFrom(program, pcs, () => false);
  const isBegin = (pc: number): boolean => instructions[pc]?.step?.kind === "begin";
  const ends = [...instructions.keys()].filter((pc) => isEnd(instructions[pc]));
  const outside = reachedFrom(program, isBegin(0) ? ends : [0, ...ends], isBegin).add(0);
  const canFail = instructions.some(({ rescues }) => rescues.length > 0);
  return instructions.map((_, pc) => {
    const later = after([pc]);
    const isOpen = !outside.has(pc) && !canFail;
    return { later, unlocked: isOpen ? after(ends.filter((end) => later.has(end))) : later };
  });
});

/** An operation with all that it sets off. */
class Side {
  private readonly data: Contact;
  private readonly locks: Contact;
  private readonly writes: ReadonlySet<string>;
  private readonly fills: ReadonlySet<string>;
  /** What it can read without a lock, also on its way to being turned away. */
  private readonly sees: ReadonlySet<string>;
  /** Resources and externals, which no transaction covers. */
  private readonly outside: Contact;
  private readonly inserts: readonly string[];
  private readonly points: readonly (readonly Point[])[];

  constructor(
    private readonly lab: Lab,
    readonly programs: readonly Program[],
    apart: readonly string[],
  ) {
    const { design } = lab;
    this.points = programs.map(apart.length > 0 ? (each): Point[] => pointsOf(each, design, apart) : pointsIn(design));
    const points = this.points.flat();
    this.data = joined(points.map(({ data }) => data));
    this.locks = joined(points.map(({ locks }) => locks));
    this.writes = union(points, ({ writes }) => writes);
    this.fills = union(points, ({ fills }) => fills);
    // One that is turned away by its very first look has seen nothing else, and can tie nothing together.
    const isLoneLook = programs.length === 1 && points[0]?.peeks.size === 0;
    this.sees = union(points.slice(Number(isLoneLook)), ({ reads }) => reads);
    this.inserts = points.flatMap(({ isInsert, data }) => (isInsert ? [...data.does] : []));
    const claims = programs.map(({ operation }) => {
      const footprint = footprintOf(operation, design);
      // Their orders are still tried, which shows a key that two calls share.
      const calls = [...footprint.calls].filter((name) => apart.length === 0 || orderedFamilyOf(name, design));
      return claimsOutsideTables({ ...footprint, calls: new Set(calls) }, design);
    });
    this.outside = joined(claims.map(({ reads, writes }) => ({ does: writes, minds: new Set([...reads, ...writes]) })));
  }

  private isWhole(program: Program, all: readonly Point[], rival: Side): boolean {
    const points = all.filter(({ data, locks }) => meet(data, rival.data) || meet(locks, rival.locks));
    // A consumer that it sets off early would run within it.
    const publishes = program.instructions.flatMap(({ step }, pc) => (step?.kind === "publish" ? pc : []));
    return points.every(({ pc, isSingle, isInsert, locks, peeks }) => {
      const { later, unlocked } = followersIn(program)[pc] ?? { later: new Set(), unlocked: new Set() };
      const next = points.filter((other) => later.has(other.pc));
      const earlier = points.filter((other) => followersIn(program)[other.pc]?.later.has(pc));
      const meetsAgain =
        next.some(({ isHeld }) => !isHeld || overlaps(peeks, rival.fills)) ||
        earlier.some(({ writes }) => overlaps(writes, rival.sees));
      return (
        (isSingle || (isInsert && !meet(locks, rival.locks))) &&
        !next.some((other) => unlocked.has(other.pc)) &&
        !(meetsAgain && overlaps(peeks, rival.writes)) &&
        !publishes.some((at) => followersIn(program)[at]?.later.has(pc) || (later.has(at) && !unlocked.has(at)))
      );
    });
  }

  isNeverSplitBy(rival: Side): boolean {
    // Serial keys tell a reader which insert came first, and that need not be the first to commit.
    const showsOrder = (table: string): boolean =>
      rival.inserts.includes(table) &&
      this.data.minds.has(table) &&
      named(this.lab.design.entities, table)?.columns.some(({ serial }) => serial) === true;
    return (
      !meet(this.outside, rival.outside) &&
      !this.inserts.some(showsOrder) &&
      this.programs.every((program, at) => this.isWhole(program, this.points[at] ?? [], rival))
    );
  }
}

/** Undefined where it has anything which this reasoning does not know. */
function sideOf(lab: Lab, operation: Operation, apart: readonly string[]): Side | undefined {
  const { machine, design } = lab;
  const programs = lab.scopeOf(operation).operations.map(machine.programOf);
  const traits = traitsOf(machine, programs);
  const isShared = (statement: Statement): boolean =>
    !tablesTouched(footprintOfStatement(statement, design)).some((table) => apart.includes(table));
  const isKnown = (program: Program): boolean =>
    locksOnlyRows(machine)(program) &&
    !weighsTime(program, isShared) &&
    !program.operation.clientRetries &&
    !program.instructions.some(({ step }) => step && "replica" in step && step.replica);
  return isReadCommitted(traits) && !traits.seesLocks && programs.every(isKnown)
    ? new Side(lab, programs, apart)
    : undefined;
}

const sideIn = memoised((lab: Lab) => memoised((operation: Operation) => sideOf(lab, operation, [])));

/**
 * Whether no overlap of what one operation sets off with what the other does can differ from their taking turns. In the
 * tables that are `apart`, each has rows of its own.
 */
export function takeTurns(lab: Lab, a: Operation, b: Operation, apart: readonly string[] = []): boolean {
  const [first, second] = [a, b].map((each) => (apart.length > 0 ? sideOf(lab, each, apart) : sideIn(lab)(each)));
  return (
    !!first &&
    !!second &&
    first.isNeverSplitBy(second) &&
    second.isNeverSplitBy(first) &&
    lockInOneOrder(lab.machine, unique([...first.programs, ...second.programs]), apart)
  );
}
