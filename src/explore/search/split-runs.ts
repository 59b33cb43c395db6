import { claimsOutsideTables, orderedFamilyOf, overlaps } from "../../analysis/access/conflicts.js";
import { footprintOf, footprintOfStatement } from "../../analysis/access/footprint.js";
import { memoised } from "../../model/collections.js";
import { type Design, named } from "../../model/design.js";
import type { Program } from "../../simulate/program/types.js";
import type { Lab } from "../prepared-design.js";
import { areInContact, type Contact, type ContactPoint, contactPointsOf } from "./contact-points.js";
import { isEnd, reachedFrom } from "./held-rows.js";
import { anyInConflict, type TableRowLock } from "./row-locks.js";

function union<Item>(items: readonly Item[], pick: (item: Item) => Iterable<string>): Set<string> {
  return new Set(items.flatMap((item) => [...pick(item)]));
}

function joined(contacts: readonly Contact[]): Contact {
  return { does: union(contacts, ({ does }) => does), minds: union(contacts, ({ minds }) => minds) };
}

const pointsIn = memoised((design: Design) => memoised((program: Program) => contactPointsOf(program, design, [])));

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
export const followersInLap = memoised((program: Program): Followers[] => {
  const { trigger, steps } = program.operation;
  const loop = steps.at(-1);
  const isLoop = trigger.kind === "poll" && loop?.kind === "forRows" && !steps.some(({ kind }) => kind === "begin");
  const query = isLoop ? program.instructions.findIndex(({ step, statement }) => step === loop && statement) : -1;
  return query < 0 ? followersIn(program) : followersOf(program, query + 1);
});

/** Some programs that race as one. */
export class Side {
  private readonly data: Contact;
  private readonly locks: readonly TableRowLock[];
  private readonly writes: ReadonlySet<string>;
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
