/** Whether some programs can deadlock on PostgreSQL, told from the order in which their transactions lock tables. */
import { rowOf } from "../../analysis/access/of-instructions.js";
import { entityOf, isNewUuid, newRowOf } from "../../analysis/statements.js";
import { memoised } from "../../model/collections.js";
import type { Design } from "../../model/design.js";
import type { Statement } from "../../model/sql.js";
import type { Machine } from "../../simulate/machine.js";
import type { Program } from "../../simulate/program/types.js";
import { statementsIn } from "../../sql/walk.js";
import { addsOneRow } from "./contact-points.js";
import { inTransactionBefore, isEnd, isLockedAlready, reachedFrom } from "./held-rows.js";
import { anyInConflict, areInConflict, rowLocksOf, type TableRowLock } from "./row-locks.js";

/** It adds one row, and each unique key of that row has a new uuid in it. So it waits for no other row of its table. */
function addsFreshRow(statement: Statement, design: Design): boolean {
  const stored = newRowOf(design, statement);
  if (!stored || statementsIn(statement).length > 1) return false;
  const { keys = [] } = entityOf(design, statement) ?? {};
  return keys.every((key) => key.kind === "index" || (!key.parts && key.columns.map(stored).some(isNewUuid)));
}

/** A transaction can hold one lock, and wait for another. */
interface Wait {
  readonly held: TableRowLock;
  readonly wanted: TableRowLock;
  /** One statement takes both, in one table. */
  readonly isAmongRows: boolean;
}

const waitsIn = memoised(({ design }: Machine) =>
  memoised((program: Program): { readonly locks: readonly TableRowLock[]; readonly waits: readonly Wait[] } => {
    const { instructions } = program;
    const locks = instructions.map(({ statement }) => (statement ? rowLocksOf(statement, design) : []));
    const inside = inTransactionBefore(program, -1);
    const wanted = instructions.map(({ statement }, pc): readonly TableRowLock[] => {
      const all = locks[pc] ?? [];
      if (!statement || isLockedAlready(program, pc, design)) return [];
      return addsFreshRow(statement, design) ? all.filter(({ strength }) => strength === "key share") : all;
    });
    const waits = instructions.flatMap(({ statement }, pc) => {
      const later = inside.has(pc) ? [...reachedFrom(program, [pc], (at) => isEnd(instructions[at]))] : [];
      const isOnOneRow = !statement || addsOneRow(statement) || rowOf(statement, design) !== undefined;
      return (locks[pc] ?? []).flatMap((held) => [
        // One statement takes its tables and its rows in no known order.
        ...(wanted[pc] ?? [])
          .map((own) => ({ held, wanted: own, isAmongRows: own.table === held.table }))
          .filter(({ wanted: own, isAmongRows }) => !(isAmongRows && isOnOneRow && own === held)),
        ...later.flatMap((at) => wanted[at] ?? []).map((next) => ({ held, wanted: next, isAmongRows: false })),
      ]);
    });
    return { locks: locks.flat(), waits };
  }),
);

/** No transaction of these can wait for a lock while an earlier statement holds one that another is yet to want, in any table but `apart`. */
export function lockInOneOrder(machine: Machine, programs: readonly Program[], apart: readonly string[] = []): boolean {
  const all = programs.map(waitsIn(machine));
  const locks = all.flatMap((each) => each.locks);
  const canBlock = (lock: TableRowLock): boolean => !apart.includes(lock.table) && anyInConflict([lock], locks);
  let edges = all
    .flatMap(({ waits }) => waits)
    .filter(({ held, wanted, isAmongRows }) => !isAmongRows && canBlock(held) && canBlock(wanted));
  for (let count = -1; count !== edges.length; ) {
    count = edges.length;
    const sources = new Set(edges.map(({ held }) => held.table));
    edges = edges.filter(({ wanted }) => sources.has(wanted.table));
  }
  return edges.length === 0;
}

/** Whether one run of each can wait for the other, in any table but `apart`. */
export function canDeadlock(machine: Machine, a: Program, b: Program, apart: readonly string[] = []): boolean {
  const blocks = ({ held }: Wait, { wanted }: Wait): boolean =>
    areInConflict(held, wanted) && !apart.includes(held.table);
  const theirs = waitsIn(machine)(b).waits;
  return waitsIn(machine)(a).waits.some((mine) => theirs.some((other) => blocks(mine, other) && blocks(other, mine)));
}
