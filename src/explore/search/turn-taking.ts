/**
 * Tells from the steps that two sets of operations can only take turns, at read committed on PostgreSQL. Transactions
 * that lock all they share take effect in the order of their commits. That fails only where one of them is split: it
 * looks at a row without a lock, the rival changes that row, and the two meet again.
 */

import { claimsOutsideTables, overlaps } from "../../analysis/access/conflicts.js";
import { footprintOf, footprintOfStatement, tablesTouched } from "../../analysis/access/footprint.js";
import { tablesSplitByTopic } from "../../analysis/access/poll-topics.js";
import { memoised, unique } from "../../model/collections.js";
import type { Operation } from "../../model/design.js";
import type { Statement } from "../../model/sql.js";
import { expressionsOfStep, statementOf } from "../../model/steps.js";
import type { Program } from "../../simulate/program/types.js";
import { allExpressions } from "../../sql/walk.js";
import type { Lab } from "../prepared-design.js";
import { rulesBetween } from "../shared-rules.js";
import { canDeadlock, lockInOneOrder } from "./lock-order.js";
import { isReadCommitted, locksOnlyRows } from "./merged-steps.js";
import { traitsOf } from "./program-traits.js";
import { followersInLap, Side } from "./split-runs.js";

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

/** The same as `takeTurns` for two runs by themselves. Each also makes at once all its changes to what a rule of both judges. */
export function runsTakeTurns(lab: Lab, a: Operation, b: Operation): boolean {
  const judged = new Set(rulesBetween(lab, a, b).flatMap(({ judges }) => [...judges]));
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
