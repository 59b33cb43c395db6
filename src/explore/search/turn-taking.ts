/**
 * Tells from the steps that two sets of operations can only take turns. That is so when each operation meets the other
 * set in one row at most, and either in one statement or under one lock: it then takes effect at a single moment.
 */

import { overlaps } from "../../analysis/access/conflicts.js";
import { footprintOfStatement, tablesWritten } from "../../analysis/access/footprint.js";
import { rowOf } from "../../analysis/access/of-instructions.js";
import { memoised } from "../../model/collections.js";
import type { Design, Operation } from "../../model/design.js";
import type { Statement } from "../../model/sql.js";
import { expressionsOfStep } from "../../model/steps.js";
import type { Program } from "../../simulate/program/types.js";
import { allExpressions } from "../../sql/walk.js";
import type { Lab } from "../prepared-design.js";
import { fixedRowAt, isEnd, locksOf, reachedFrom } from "./lock-order.js";
import { isReadCommitted, locksOnlyRows } from "./merged-steps.js";
import { traitsOf } from "./program-traits.js";

/** Two sides meet where one `does` what the other `minds`. */
interface Contact {
  readonly does: ReadonlySet<string>;
  readonly minds: ReadonlySet<string>;
}

function contactOf(statement: Statement, design: Design): Contact {
  const footprint = footprintOfStatement(statement, design);
  const { own, parents, ousts } = locksOf(statement, design);
  const tagged = (tag: string, tables: Iterable<string>): string[] => [...tables].map((table) => `${tag} ${table}`);
  return {
    does: new Set([
      ...tagged("data", [...tablesWritten(footprint), ...ousts]),
      ...tagged("lock", own),
      ...tagged("key", [...ousts, ...footprint.inserts]),
    ]),
    minds: new Set([...tagged("data", footprint.reads.keys()), ...tagged("lock", own), ...tagged("key", parents)]),
  };
}

function meet(a: Contact, b: Contact): boolean {
  return overlaps(a.does, b.minds) || overlaps(a.minds, b.does);
}

function joined(contacts: readonly Contact[]): Contact {
  return {
    does: new Set(contacts.flatMap(({ does }) => [...does])),
    minds: new Set(contacts.flatMap(({ minds }) => [...minds])),
  };
}

/** The order in which two requests ask for the time need not be that of their turns. A stamp is compared with nothing. */
function weighsTime({ instructions }: Program): boolean {
  return instructions.some(({ step, statement }) => {
    const stamps = statement?.kind === "update" ? statement.set.map(({ value }) => value) : [];
    const added = statement?.kind === "insert" ? statement.values.flat() : [];
    return [...(statement ? [statement] : []), ...(step ? expressionsOfStep(step) : [])]
      .flatMap(allExpressions)
      .some((expr) => expr.kind === "call" && expr.name === "now" && !stamps.includes(expr) && !added.includes(expr));
  });
}

/** The first of these instructions locks a row whatever it holds, and the others name that row while it is locked. */
function staysLocked(program: Program, [first = 0, ...later]: readonly number[], design: Design): boolean {
  const { instructions } = program;
  const { statement } = instructions[first] ?? {};
  const row = fixedRowAt(program, first, design);
  const isLock =
    statement?.kind === "select" &&
    statement.lock?.strength.endsWith("update") &&
    statement.where?.kind === "binary" &&
    statement.where.op === "=" &&
    !statement.limit &&
    !statement.offset;
  if (!isLock || row === undefined || instructions.some(({ rescues }) => rescues.length > 0)) return false;
  const isBegin = (pc: number): boolean => instructions[pc]?.step?.kind === "begin";
  const ends = [...instructions.keys()].filter((pc) => isEnd(instructions[pc]));
  const afterEnd = reachedFrom(program, ends, () => false);
  const isOutside = first === 0 || (!isBegin(0) && reachedFrom(program, [0], isBegin).has(first));
  const before = reachedFrom(program, [0], (pc) => pc === first);
  return (
    !isOutside &&
    !afterEnd.has(first) &&
    later.every((pc) => fixedRowAt(program, pc, design) === row && !before.has(pc) && !afterEnd.has(pc))
  );
}

class Side {
  private readonly members: readonly {
    readonly program: Program;
    readonly contacts: readonly (Contact | undefined)[];
  }[];
  private readonly whole: Contact;
  /** Resources and externals, which no transaction covers. */
  private readonly outside: Contact;

  constructor(
    private readonly lab: Lab,
    programs: readonly Program[],
  ) {
    this.members = programs.map((program) => ({
      program,
      contacts: program.instructions.map(({ statement }) => statement && contactOf(statement, lab.design)),
    }));
    this.whole = joined(this.members.flatMap(({ contacts }) => contacts.flatMap((contact) => contact ?? [])));
    const claims = programs.map(({ operation }) => lab.conflicts.claimsOf(operation));
    const outsideOf = (names: Iterable<string>): Set<string> =>
      new Set([...names].filter((name) => !/^(rows|column) /.test(name)));
    this.outside = joined(
      claims.map(({ reads, writes }) => ({ does: outsideOf(writes), minds: outsideOf([...reads, ...writes]) })),
    );
  }

  meetsOnce(other: Side): boolean {
    const { design } = this.lab;
    return (
      !meet(this.outside, other.outside) &&
      this.members.every(({ program, contacts }) => {
        const points = [...contacts.keys()].filter((pc) => contacts[pc] && meet(contacts[pc], other.whole));
        const [first] = points;
        if (first === undefined) return true;
        const isOneRow = (pc: number): boolean =>
          rowOf(program.instructions[pc]?.statement as Statement, design) !== undefined;
        if (!points.every(isOneRow) || reachedFrom(program, [first], () => false).has(first)) return false;
        return points.length === 1 || staysLocked(program, points, design);
      })
    );
  }
}

/** An operation with all that it sets off. Undefined where that has anything which this reasoning does not know. */
const sideIn = memoised((lab: Lab) =>
  memoised((operation: Operation): Side | undefined => {
    const { machine } = lab;
    const programs = lab.scopeOf(operation).operations.map(machine.programOf);
    const traits = traitsOf(machine, programs);
    const isKnown = (program: Program): boolean =>
      locksOnlyRows(machine)(program) &&
      !weighsTime(program) &&
      !program.operation.clientRetries &&
      !program.instructions.some(({ step }) => step && "replica" in step && step.replica);
    return isReadCommitted(traits) && !traits.seesLocks && programs.every(isKnown)
      ? new Side(lab, programs)
      : undefined;
  }),
);

/** Whether no overlap of what one operation sets off with what the other does can differ from their taking turns. */
export function takeTurns(lab: Lab, a: Operation, b: Operation): boolean {
  const [first, second] = [sideIn(lab)(a), sideIn(lab)(b)];
  return !!first && !!second && first.meetsOnce(second) && second.meetsOnce(first);
}
