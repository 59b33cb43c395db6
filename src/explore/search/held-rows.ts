/** Which rows a transaction is sure to hold at each of its statements. */

import { footprintOfStatement } from "../../analysis/access/footprint.js";
import { rowOf } from "../../analysis/access/of-instructions.js";
import { demandsRow } from "../../analysis/steps.js";
import type { Design } from "../../model/design.js";
import type { Expr, Statement } from "../../model/sql.js";
import { isOrderingOperator } from "../../simulate/expression/operators.js";
import { followersOf } from "../../simulate/program/liveness.js";
import { type Instruction, type Program, ROWS } from "../../simulate/program/types.js";
import { conjuncts } from "../../sql/walk.js";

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
export function inTransactionBefore(program: Program, passed: number): Set<number> {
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
