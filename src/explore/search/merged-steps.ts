/**
 * Lipton's reduction. A write that has locked its one row and is not yet committed can be put off past whatever others
 * do next, so nobody needs a turn straight after it. Nor does anybody before a transaction that only lets go.
 */

import { footprintOf, footprintOfStatement, tablesIn, tablesTouched } from "../../analysis/access/footprint.js";
import { rowOf } from "../../analysis/access/of-instructions.js";
import { referrersOf, tablesBeside } from "../../analysis/access/references.js";
import { mirrorsOf } from "../../analysis/state/declared-mirrors.js";
import { memoised } from "../../model/collections.js";
import { type Design, named } from "../../model/design.js";
import type { Entity } from "../../model/entity.js";
import type { Statement } from "../../model/sql.js";
import type { Event, Move } from "../../simulate/events.js";
import type { Machine } from "../../simulate/machine.js";
import type { Program } from "../../simulate/program/types.js";
import type { Actor, World } from "../../simulate/world.js";
import { lockFunction } from "../../sql/functions.js";
import { allExpressions, statementsIn } from "../../sql/walk.js";
import { lockInOneOrder } from "./lock-order.js";
import type { Traits } from "./program-traits.js";
import { holdsOnlyKeys } from "./row-locks.js";

/** Steps that wait for nothing but rows. One of any other kind turns the reduction off. */
const KNOWN_STEPS = new Set(
  "sql begin commit rollback require end let pass if forRows forItems try get set add remove call publish show".split(
    " ",
  ),
);
export const LOCAL_EVENTS = new Set(["start", "branch", "pass", "let", "show"]);

function isPlainTable({ store, triggers, exclusions, keys, references }: Entity): boolean {
  return store === undefined && !triggers && !exclusions && ![...keys, ...references].some(({ deferred }) => deferred);
}

/** It runs on PostgreSQL, where the only locks that it meets are those of rows and of unique values. */
export const locksOnlyRows = memoised(({ design }: Machine) =>
  memoised(({ instructions, operation }: Program): boolean => {
    const tables = tablesTouched(footprintOf(operation, design));
    const entities = [...tables, ...tablesBeside(tables, design)].map((table) => named(design.entities, table));
    const expressions = instructions.flatMap(({ statement }) => (statement ? allExpressions(statement) : []));
    return (
      design.database === "postgres" &&
      entities.every((entity) => entity && isPlainTable(entity)) &&
      instructions.every(({ step }) => !step || KNOWN_STEPS.has(step.kind)) &&
      !expressions.some((expr) => expr.kind === "call" && lockFunction(expr.name))
    );
  }),
);

export function isReadCommitted({ isolations }: Traits): boolean {
  return isolations.size === 1 && isolations.has("read committed");
}

const judgedIn = memoised((design: Design): string[] =>
  [...design.invariants.map(({ never }) => never), ...mirrorsOf(design).map(({ query }) => query)].flatMap((query) =>
    tablesIn(query, design),
  ),
);

export class Strides {
  private readonly isLockingWrite = memoised((statement: Statement): boolean => {
    const { design } = this.machine;
    if (statement.kind !== "insert") {
      const [locked] = footprintOfStatement(statement, design).rowLocks;
      const locksAlone = locked !== undefined && !holdsOnlyKeys(statement) && referrersOf(locked, design).length === 0;
      return rowOf(statement, design) !== undefined && (statement.kind === "update" || locksAlone);
    }
    const { table, values, onConflict, returning } = statement;
    if (values.length !== 1 || onConflict || statementsIn(statement).length > 1) return false;
    // Serial keys tell which insert came first, to whoever gets to see them.
    const isRead =
      returning.length > 0 ||
      judgedIn(design).includes(table) ||
      this.programs.some(({ operation }) => footprintOf(operation, design).reads.has(table));
    return !isRead || !named(design.entities, table)?.columns.some(({ serial }) => serial);
  });

  constructor(
    private readonly machine: Machine,
    private readonly programs: readonly Program[],
    /** Whoever waits for a lock gets what it would have got by coming later. */
    private readonly hidesWaits: boolean,
  ) {}

  private canBePutOff(event: Event): boolean {
    if (event.kind !== "sql") return LOCAL_EVENTS.has(event.kind);
    return event.answer.count === 1 && this.isLockingWrite(event.statement);
  }

  /** Whether others need no turn in which to begin waiting for the actor's locks, before its next move frees them. */
  mayGoOn({ phase, attempt, pc }: Actor): boolean {
    return this.hidesWaits || (phase.kind !== "closing" && attempt.program.instructions[pc]?.step?.kind !== "commit");
  }

  /** Whether the actor, having made this move from `before`, makes its next before anybody else moves. */
  goesOn(before: World, { events, world }: Move, actor: Actor): boolean {
    const { phase, transaction } = actor;
    if (phase.kind === "closing" && phase.ending !== "ok") return true;
    if (!transaction || (phase.kind !== "running" && phase.kind !== "closing")) return false;
    return this.mayGoOn(actor) && world.ticks === before.ticks && events.every((event) => this.canBePutOff(event));
  }
}

const stridesIn = memoised((_: Machine) => new Map<string, Strides | undefined>());

/** Undefined where that could lose an outcome, such as a deadlock. */
export function stridesOf(
  machine: Machine,
  programs: readonly Program[],
  traits: Traits,
  overlap: number,
): Strides | undefined {
  if (!isReadCommitted(traits) || traits.seesLocks || (traits.splitsCommits && overlap > 2)) return undefined;
  const known = stridesIn(machine);
  const key = programs.map(({ operation }) => operation.name).join("\n");
  if (!known.has(key)) {
    const isSafe = programs.every(locksOnlyRows(machine)) && lockInOneOrder(machine, programs);
    known.set(key, isSafe ? new Strides(machine, programs, !traits.splitsCommits) : undefined);
  }
  return known.get(key);
}
