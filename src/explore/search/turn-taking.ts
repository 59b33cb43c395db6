/**
 * Tells from the steps that two sets of operations can only take turns, at read committed on PostgreSQL. Transactions
 * that lock all they share take effect in the order of their commits. That fails only where one of them is split: it
 * looks at a row without a lock, the rival changes that row, and the two meet again.
 */

import { claimOn } from "../../analysis/access/claim-names.js";
import {
  type Claims,
  claimsOfFootprint,
  claimsOutsideTables,
  orderedFamilyOf,
  overlaps,
} from "../../analysis/access/conflicts.js";
import { footprintOf, footprintOfStatement, tablesTouched } from "../../analysis/access/footprint.js";
import { tablesSplitByTopic } from "../../analysis/access/poll-topics.js";
import { mirrorName } from "../../analysis/state/declared-mirrors.js";
import { memoised, unique } from "../../model/collections.js";
import { type Design, named, type Operation } from "../../model/design.js";
import type { Statement } from "../../model/sql.js";
import { expressionsOfStep, statementOf } from "../../model/steps.js";
import type { Program } from "../../simulate/program/types.js";
import { allExpressions } from "../../sql/walk.js";
import type { Lab } from "../prepared-design.js";
import { areInContact, type Contact, type ContactPoint, contactPointsOf } from "./contact-points.js";
import { isEnd, reachedFrom } from "./held-rows.js";
import { canDeadlock, lockInOneOrder } from "./lock-order.js";
import { isReadCommitted, locksOnlyRows } from "./merged-steps.js";
import { traitsOf } from "./program-traits.js";
import { anyInConflict, type TableRowLock } from "./row-locks.js";

function union<Item>(items: readonly Item[], pick: (item: Item) => Iterable<string>): Set<string> {
  return new Set(items.flatMap((item) => [...pick(item)]));
}

function joined(contacts: readonly Contact[]): Contact {
  return { does: union(contacts, ({ does }) => does), minds: union(contacts, ({ minds }) => minds) };
}

const pointsIn = memoised((design: Design) => memoised((program: Program) => contactPointsOf(program, design, [])));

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

/** The instructions that can follow one at all, and those that can follow once its locks are gone. */
interface Followers {
  readonly later: ReadonlySet<number>;
  readonly unlocked: ReadonlySet<number>;
}

/** For each instruction. Nothing follows a lap of the loop that starts at `head`. */
function followersOf(program: Program, head = Number.POSITIVE_INFINITY): Followers[] {
  const { instructions } = program;
  const isBegin = (pc: number): boolean => instructions[pc]?.step?.kind === "begin";
  const ends = [...instructions.keys()].filter((pc) => isEnd(instructions[pc]));
  const outside = reachedFrom(program, isBegin(0) ? ends : [0, ...ends], isBegin).add(0);
  const canFail = instructions.some(({ rescues }) => rescues.length > 0);
  return instructions.map((_, pc) => {
    const after = (pcs: readonly number[]): Set<number> => reachedFrom(program, pcs, (at) => at === head && pc > head);
    const later = after([pc]);
    const isOpen = !outside.has(pc) && !canFail;
    return { later, unlocked: isOpen ? after(ends.filter((end) => later.has(end))) : later };
  });
}

const followersIn = memoised((program: Program) => followersOf(program));

/** Each row of the loop that ends a poll is a piece of work by itself, and a rival may come between two of them. */
const followersInLap = memoised((program: Program): Followers[] => {
  const { trigger, steps } = program.operation;
  const loop = steps.at(-1);
  const isLoop = trigger.kind === "poll" && loop?.kind === "forRows" && !steps.some(({ kind }) => kind === "begin");
  const query = isLoop ? program.instructions.findIndex(({ step, statement }) => step === loop && statement) : -1;
  return query < 0 ? followersIn(program) : followersOf(program, query + 1);
});

/** Some programs that race as one. */
class Side {
  private readonly data: Contact;
  private readonly locks: readonly TableRowLock[];
  readonly writes: ReadonlySet<string>;
  private readonly fills: ReadonlySet<string>;
  /** What it can read without a lock, also on its way to being turned away. */
  private readonly sees: ReadonlySet<string>;
  /** Resources and externals, which no transaction covers. */
  private readonly outside: Contact;
  private readonly inserts: readonly string[];
  private readonly points: readonly (readonly ContactPoint[])[];

  constructor(
    private readonly lab: Lab,
    readonly programs: readonly Program[],
    apart: readonly string[],
    private readonly followers = followersIn,
  ) {
    const { design } = lab;
    this.points = programs.map((each) =>
      apart.length > 0 ? contactPointsOf(each, design, apart) : pointsIn(design)(each),
    );
    const points = this.points.flat();
    this.data = joined(points.map(({ data }) => data));
    this.locks = points.flatMap(({ locks }) => locks);
    this.writes = union(points, ({ writes }) => writes);
    this.fills = union(points, ({ fills }) => fills);
    // One that is turned away by its very first look has seen nothing else, and can tie nothing together.
    const isLoneLook = programs.length === 1 && points[0]?.peeks.size === 0;
    this.sees = union(points.slice(Number(isLoneLook)), ({ reads }) => reads);
    this.inserts = points
      .flatMap(({ statement }) => [...footprintOfStatement(statement, design).inserts])
      .filter((table) => !apart.includes(table));
    const claims = programs.map(({ operation }) => {
      const footprint = footprintOf(operation, design);
      // Their orders are still tried, which shows a key that two calls share.
      const calls = [...footprint.calls].filter((name) => apart.length === 0 || orderedFamilyOf(name, design));
      return claimsOutsideTables({ ...footprint, calls: new Set(calls) }, design);
    });
    this.outside = joined(claims.map(({ reads, writes }) => ({ does: writes, minds: new Set([...reads, ...writes]) })));
  }

  /** For each program, the statements that meet the rival's, or write something that is `judged`. */
  pointsMeeting(rival: Side, judged: ReadonlySet<string>): ContactPoint[][] {
    return this.points.map((all) =>
      all.filter(
        ({ data, locks, writes }) =>
          areInContact(data, rival.data) || anyInConflict(locks, rival.locks) || overlaps(writes, judged),
      ),
    );
  }

  private isWhole(program: Program, points: readonly ContactPoint[], rival: Side): boolean {
    const followers = this.followers(program);
    // A consumer that it sets off early would run within it.
    const publishes = program.instructions.flatMap(({ step }, pc) => (step?.kind === "publish" ? pc : []));
    return points.every(({ pc, isSingle, isImpatient, peeks }) => {
      const { later, unlocked } = followers[pc] as Followers;
      const next = points.filter((other) => later.has(other.pc));
      const earlier = points.filter((other) => followers[other.pc]?.later.has(pc));
      const meetsAgain =
        !isSingle ||
        next.some(({ isHeld }) => !isHeld || overlaps(peeks, rival.fills)) ||
        [...earlier, ...next].some(({ writes }) => overlaps(writes, rival.sees));
      return (
        !isImpatient &&
        !next.some((other) => unlocked.has(other.pc)) &&
        !(meetsAgain && overlaps(peeks, rival.writes)) &&
        !publishes.some((at) => followers[at]?.later.has(pc) || (later.has(at) && !unlocked.has(at)))
      );
    });
  }

  isNeverSplitBy(rival: Side, judged: ReadonlySet<string> = new Set()): boolean {
    // Serial keys tell a reader which insert came first, and that need not be the first to commit.
    const showsOrder = (table: string): boolean =>
      rival.inserts.includes(table) &&
      this.programs.some(({ operation }) => footprintOf(operation, this.lab.design).reads.has(table)) &&
      named(this.lab.design.entities, table)?.columns.some(({ serial }) => serial) === true;
    const meeting = this.pointsMeeting(rival, judged);
    return (
      !areInContact(this.outside, rival.outside) &&
      !this.inserts.some(showsOrder) &&
      this.programs.every((program, at) => this.isWhole(program, meeting[at] ?? [], rival))
    );
  }
}

/** Whether it has nothing which this reasoning does not know. */
function isKnown({ machine }: Lab, program: Program, isShared: (statement: Statement) => boolean): boolean {
  return (
    locksOnlyRows(machine)(program) &&
    isReadCommitted(traitsOf(machine, [program])) &&
    !weighsTime(program, isShared) &&
    !program.instructions.some(({ step }) => step && "replica" in step && step.replica)
  );
}

/** An operation with all that it sets off. Undefined where it has anything which this reasoning does not know. */
function sideOf(lab: Lab, operation: Operation, apart: readonly string[]): Side | undefined {
  const { machine, design } = lab;
  const programs = lab.scopeOf(operation).operations.map(machine.programOf);
  const isShared = (statement: Statement): boolean =>
    !tablesTouched(footprintOfStatement(statement, design)).some((table) => apart.includes(table));
  const isPlain = (program: Program): boolean => isKnown(lab, program, isShared) && !program.operation.clientRetries;
  return !traitsOf(machine, programs).seesLocks && programs.every(isPlain) ? new Side(lab, programs, apart) : undefined;
}

const sideIn = memoised((lab: Lab) => memoised((operation: Operation) => sideOf(lab, operation, [])));

/**
 * Whether no overlap of what one operation sets off with what the other does can differ from their taking turns. In the
 * tables that are `apart`, each has rows of its own.
 */
export function takeTurns(lab: Lab, a: Operation, b: Operation, apart: readonly string[] = []): boolean {
  const { machine } = lab;
  const [first, second] = [a, b].map((each) => (apart.length > 0 ? sideOf(lab, each, apart) : sideIn(lab)(each)));
  return (
    !!first &&
    !!second &&
    first.isNeverSplitBy(second) &&
    second.isNeverSplitBy(first) &&
    lockInOneOrder(machine, unique([...first.programs, ...second.programs]), apart) &&
    !first.programs.some((one) => second.programs.some((other) => canDeadlock(machine, one, other, apart)))
  );
}

const pieceIn = memoised((lab: Lab) =>
  memoised((operation: Operation) => new Side(lab, [lab.machine.programOf(operation)], [], followersInLap)),
);

function pieceOf(lab: Lab, operation: Operation, apart: readonly string[]): Side {
  return apart.length > 0
    ? new Side(lab, [lab.machine.programOf(operation)], apart, followersInLap)
    : pieceIn(lab)(operation);
}

interface Rule {
  readonly name: string;
  readonly judges: Claims["reads"];
}

/** The invariants and mirrors that an operation's own steps could break. */
const rulesIn = memoised((lab: Lab) =>
  memoised((operation: Operation): Rule[] => {
    const { invariants, mirrors } = lab.scopeOf(operation);
    const readsOf = (query: Statement): string[] => [
      ...claimsOfFootprint(footprintOfStatement(query, lab.design), lab.design).reads,
    ];
    const copyOf = (mirror: (typeof mirrors)[number]): string[] =>
      "resource" in mirror
        ? [claimOn("resource", mirror.resource.name)]
        : [claimOn("column", mirror.entity.name, mirror.column), claimOn("rows", mirror.entity.name)];
    return [
      ...invariants.map(({ name, never }) => ({ name, judges: new Set(readsOf(never)) })),
      ...mirrors.map((each) => ({
        name: mirrorName(each),
        judges: new Set([...readsOf(each.query), ...copyOf(each)]),
      })),
    ].filter(({ judges }) => overlaps(judges, lab.conflicts.claimsOf(operation).writes));
  }),
);

/** Those that each of two operations could break. */
export function rulesBetween(lab: Lab, a: Operation, b: Operation): Rule[] {
  return rulesIn(lab)(a).filter(({ name }) => named(rulesIn(lab)(b), name));
}

/** The same as `takeTurns` for two runs by themselves. Each also makes at once all its changes to what a rule of both judges. */
export function runsTakeTurns(lab: Lab, a: Operation, b: Operation): boolean {
  const judged = union(rulesBetween(lab, a, b), ({ judges }) => judges);
  if (judged.size === 0 && !lab.conflicts.collide(a, b)) return true;
  const { design, machine } = lab;
  const apart = judged.size > 0 ? [] : [...tablesSplitByTopic(a, b, design), ...tablesSplitByTopic(b, a, design)];
  const isWhole = (own: Operation, rival: Operation): boolean => {
    const [mine, theirs] = [pieceOf(lab, own, apart), pieceOf(lab, rival, apart)];
    const [meeting = []] = mine.pointsMeeting(theirs, judged);
    const { writes } = claimsOutsideTables(footprintOf(own, design), design);
    return (
      isKnown(lab, machine.programOf(own), (each) => meeting.some(({ statement }) => statement === each)) &&
      !overlaps(writes, judged) &&
      mine.isNeverSplitBy(theirs, judged)
    );
  };
  return isWhole(a, b) && isWhole(b, a) && !canDeadlock(machine, machine.programOf(a), machine.programOf(b), apart);
}
