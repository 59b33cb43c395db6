/** Whether some programs can deadlock on PostgreSQL, told from the order in which their transactions lock tables. */

import { footprintOfStatement, tablesWritten } from "../../analysis/access/footprint.js";
import { rowOf } from "../../analysis/access/of-instructions.js";
import { parentsOf, tablesBelow } from "../../analysis/access/references.js";
import { entityOf, isNewUuid, newRowOf } from "../../analysis/statements.js";
import { demandsRow } from "../../analysis/steps.js";
import { memoised } from "../../model/collections.js";
import { type Design, named } from "../../model/design.js";
import type { Expr, Statement } from "../../model/sql.js";
import { isOrderingOperator } from "../../simulate/expression/operators.js";
import type { Machine } from "../../simulate/machine.js";
import { followersOf } from "../../simulate/program/liveness.js";
import { type Instruction, type Program, ROWS } from "../../simulate/program/types.js";
import { conjuncts, statementsIn } from "../../sql/walk.js";

/** The instructions that can follow these, up to and with the first for which `stops` holds. */
export function reachedFrom(
  { instructions }: Program,
  starts: readonly number[],
  stops: (pc: number) => boolean,
): Set<number> {
  const followersAt = (pc: number): number[] => (instructions[pc] ? followersOf(instructions[pc]) : []);
  const reached = new Set(starts.flatMap(followersAt));
  for (const pc of reached) if (!stops(pc)) for (const next of followersAt(pc)) reached.add(next);
  return reached;
}

export function isEnd({ step }: Partial<Instruction> = {}): boolean {
  return step?.kind === "commit" || step?.kind === "rollback";
}

/** The one row that an instruction names, where that is the same row throughout a run. */
function fixedRowAt({ instructions, parameters, slots }: Program, pc: number, design: Design): string | undefined {
  const statement = instructions[pc]?.statement;
  const point = statement && rowOf(statement, design);
  if (!statement || !point) return undefined;
  const [table] = footprintOfStatement(statement, design).reads.keys();
  if (point.kind === "literal") return JSON.stringify([table, point.value]);
  const isRebound = instructions.some(({ binds }) => binds.includes(slots.get(point.name) ?? -1));
  return parameters.includes(point.name) && !isRebound ? `${table}:${point.name}` : undefined;
}

/** The instructions that can run inside a transaction before any of `passed` has. */
function inTransactionBefore(program: Program, passed: number): Set<number> {
  const { instructions } = program;
  const begins = [...instructions.keys()].filter((pc) => instructions[pc]?.step?.kind === "begin");
  return reachedFrom(program, begins, (pc) => pc === passed || isEnd(instructions[pc]));
}

/** Its request is turned away at once unless the statement finds a row. A column of no row is NULL, and passes no comparison. */
export function mustMatch({ instructions, slots }: Program, pc: number): boolean {
  const [own, check] = [instructions[pc], instructions[pc + 1]?.step];
  const isColumn = (expr: Expr): boolean => {
    const slot = expr.kind === "variable" ? slots.get(expr.name) : undefined;
    return slot !== undefined && slot !== ROWS && own?.binds.includes(slot) === true;
  };
  const comparesColumn = (test: Expr): boolean =>
    test.kind === "binary" &&
    (test.op === "=" || isOrderingOperator(test.op)) &&
    [test.left, test.right].some(isColumn);
  return (
    own?.rescues.length === 0 &&
    check?.kind === "require" &&
    conjuncts(check.condition).some((test) => demandsRow(test) || comparesColumn(test))
  );
}

/** It locks the row with its key, whatever that row holds. Of a row that is not there, nothing is left to lock. */
function locksByKeyAlone(statement: Statement | undefined): boolean {
  return (
    statement?.kind === "select" &&
    statement.lock?.strength.endsWith("update") === true &&
    statement.where?.kind === "binary" &&
    statement.where.op === "=" &&
    !statement.limit &&
    !statement.offset
  );
}

/** An earlier statement of its transaction is sure to have locked the row that it updates or reads. */
export function isLockedAlready(program: Program, pc: number, design: Design): boolean {
  const { instructions } = program;
  const own = instructions[pc]?.statement;
  // A SELECT FOR UPDATE takes a stronger lock than an UPDATE has.
  const row = own?.kind === "select" && own.lock ? undefined : fixedRowAt(program, pc, design);
  const locksIt = ({ statement }: Instruction, at: number): boolean =>
    ((statement?.kind === "update" && mustMatch(program, at)) || locksByKeyAlone(statement)) &&
    at !== pc &&
    fixedRowAt(program, at, design) === row;
  return (
    row !== undefined &&
    instructions.every(({ rescues }) => rescues.length === 0) &&
    inTransactionBefore(program, -1).has(pc) &&
    instructions.some((other, at) => locksIt(other, at) && !inTransactionBefore(program, at).has(pc))
  );
}

interface Locks {
  /** The tables in which it can wait for a row or a unique value. */
  readonly own: readonly string[];
  /** Those in which a foreign key makes it hold a key, which only `ousts` conflicts with. */
  readonly parents: readonly string[];
  readonly ousts: readonly string[];
}

export function locksOf(statement: Statement, design: Design): Locks {
  const footprint = footprintOfStatement(statement, design);
  const written = tablesWritten(footprint);
  if (rowOf(statement, design))
    return { own: [...written, ...footprint.rowLocks], parents: [], ousts: [...footprint.rowLocks] };
  const hasChosenKey = (table: string): boolean => {
    const { keys = [], columns = [] } = named(design.entities, table) ?? {};
    return keys.some(
      (key) => key.kind !== "index" && (key.parts || !key.columns.some((name) => named(columns, name)?.serial)),
    );
  };
  const changed = [...footprint.updates.keys(), ...footprint.deletes];
  const ousts = [...changed, ...tablesBelow(changed, design), ...footprint.rowLocks];
  const isSerialGiven =
    statement.kind !== "insert" ||
    statement.columns.length === 0 ||
    statement.columns.some((name) => named(named(design.entities, statement.table)?.columns ?? [], name)?.serial);
  return {
    own: [...ousts, ...[...footprint.inserts].filter((table) => isSerialGiven || hasChosenKey(table))],
    parents: [...footprint.inserts, ...footprint.updates.keys()].flatMap((table) => parentsOf(table, design)),
    ousts,
  };
}

/** It adds one row, and each unique key of that row has a new uuid in it. So it waits for no other row of its table. */
function addsFreshRow(statement: Statement, design: Design): boolean {
  const stored = newRowOf(design, statement);
  if (!stored || statementsIn(statement).length > 1) return false;
  const { keys = [] } = entityOf(design, statement) ?? {};
  return keys.every((key) => key.kind === "index" || (!key.parts && key.columns.map(stored).some(isNewUuid)));
}

/** For each statement that can be under way in a transaction: its locks, and those that it can go on to want. */
const waitsIn = memoised(({ design }: Machine) =>
  memoised((program: Program) => {
    const { instructions } = program;
    const locks = instructions.map(({ statement }) => statement && locksOf(statement, design));
    const inside = inTransactionBefore(program, -1);
    const wanted = instructions.map(({ statement }, pc) => {
      const all = locks[pc];
      if (!statement || !all || isLockedAlready(program, pc, design)) return undefined;
      return addsFreshRow(statement, design) ? { ...all, own: [] } : all;
    });
    return locks.flatMap((held, pc) => {
      const later = inside.has(pc) ? [...reachedFrom(program, [pc], (at) => isEnd(instructions[at]))] : [];
      return held ? { held, wanted: wanted[pc], later: later.flatMap((at) => wanted[at] ?? []) } : [];
    });
  }),
);

/** No transaction of these can wait for a lock while it holds one that the other is yet to want, in any table but `apart`. */
export function lockInOneOrder(machine: Machine, programs: readonly Program[], apart: readonly string[] = []): boolean {
  const waits = programs.flatMap(waitsIn(machine));
  const ousted = new Set(waits.flatMap(({ held }) => held.ousts));
  const tablesOf = ({ own, parents }: Locks): string[] =>
    [...own, ...parents.filter((table) => ousted.has(table))].filter((table) => !apart.includes(table));
  let edges = waits.flatMap(({ held, wanted, later }) => {
    const own = wanted ? tablesOf(wanted) : [];
    // One statement takes its tables in no known order.
    return tablesOf(held).flatMap((from) =>
      [...own.filter((to) => to !== from), ...later.flatMap(tablesOf)].map((to) => ({ from, to })),
    );
  });
  for (let count = -1; count !== edges.length; ) {
    count = edges.length;
    const sources = new Set(edges.map(({ from }) => from));
    edges = edges.filter(({ to }) => sources.has(to));
  }
  return edges.length === 0;
}
