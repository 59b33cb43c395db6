import { rowDeletedBy, rowOf } from "../../analysis/access/of-instructions.js";
import { referrersOf } from "../../analysis/access/references.js";
import { memoised } from "../../model/collections.js";
import { type Design, named } from "../../model/design.js";
import { enginesOf, levelOn } from "../../model/engines/index.js";
import type { Isolation, Statement } from "../../model/sql.js";
import type { Step } from "../../model/steps.js";
import type { Machine } from "../../simulate/machine.js";
import type { Program } from "../../simulate/program/types.js";
import { lockFunction } from "../../sql/functions.js";
import { triggersFiredBy } from "../../sql/triggered.js";
import { allExpressions, statementsIn } from "../../sql/walk.js";

/** What the programs of one search have in common, which decides the shortcuts that are safe. */
export interface Traits {
  readonly isolations: ReadonlySet<Isolation>;
  /** Some statement can tell that a row is locked without waiting for it. */
  readonly seesLocks: boolean;
  /** Somebody could tell a statement's work from its commit, so they must be separate moves. */
  readonly splitsCommits: boolean;
}

function looksAtLock(name: string): boolean {
  const action = lockFunction(name)?.action;
  return action === "try" || action === "look" || name === "get_lock";
}

function isImpatient(step: Step): boolean {
  return step.kind === "control" && step.control.kind === "lock tables" && step.control.nowait;
}

/** By its primary key, and with nothing that follows from it. */
function deletesOneRow(statement: Statement, design: Design): boolean {
  if (statement.kind !== "delete" || design.database !== "postgres" || design.stores) return false;
  const isLeaf =
    referrersOf(statement.table, design).length === 0 && !named(design.entities, statement.table)?.triggers;
  return isLeaf && rowDeletedBy(statement, design) !== undefined;
}

const traitsOfProgram = memoised((machine: Machine) =>
  memoised(({ instructions }: Program) => {
    const statements = instructions.flatMap(({ statement }) => statement ?? []);
    const locks = statements.flatMap(statementsIn).flatMap((part) => (part.kind === "select" ? (part.lock ?? []) : []));
    const functions = statements.flatMap(allExpressions).flatMap((expr) => (expr.kind === "call" ? expr.name : []));
    const steps = instructions.flatMap(({ step }) => step ?? []);
    const isSimple = statements.every((statement) => {
      const parts = statementsIn(statement);
      if (parts.every((part) => part.kind === "select" && !part.lock)) return true;
      if (machine.database.prepare(statement).manner?.looksFirst) return false;
      const isOneRowInsert =
        statement.kind === "insert" &&
        parts.length === 1 &&
        statement.values.length === 1 &&
        triggersFiredBy(statement, machine.design.entities).size === 0;
      return (
        isOneRowInsert || deletesOneRow(statement, machine.design) || rowOf(statement, machine.design) !== undefined
      );
    });
    return {
      isolations: instructions.flatMap(({ step }) => (step?.kind === "begin" ? (step.isolation ?? []) : [])),
      seesLocks: locks.some(({ wait }) => wait !== "wait") || functions.some(looksAtLock) || steps.some(isImpatient),
      isSimple,
    };
  }),
);

/** Each of its statements reads without locks, or writes one row that it names. */
export function isSimple(machine: Machine, program: Program): boolean {
  return traitsOfProgram(machine)(program).isSimple;
}

export function traitsOf(machine: Machine, programs: readonly Program[]): Traits {
  const each = programs.map(traitsOfProgram(machine));
  const engines = enginesOf(machine.design);
  const levels = engines.map((engine) => levelOn(engine, machine.design.isolation));
  const isolations = new Set([...levels, ...each.flatMap((traits) => traits.isolations)]);
  const seesLocks = each.some((traits) => traits.seesLocks);
  const failsOnWait =
    isolations.has("serializable") || (engines.includes("postgres") && isolations.has("repeatable read"));
  return { isolations, seesLocks, splitsCommits: seesLocks || failsOnWait || !each.every((traits) => traits.isSimple) };
}
