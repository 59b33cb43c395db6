import type { Facts, Guard } from "../facts/index.js";
import type { Owner, Store, Variable } from "../facts/program.js";
import { isLasting } from "./life.js";
import { Memory, type MemoryPiece } from "./memory.js";
import { Phases } from "./phases.js";
import { type SqlFile, tablesOf } from "./tables/index.js";
import type { CodeTable } from "./tables/table.js";

/** Where a program's state lives. The rules see only this. */
export interface StateMap {
  readonly memory: readonly MemoryPiece[];
  readonly owners: readonly Owner[];
  readonly tables: readonly CodeTable[];
  readonly stores: readonly Store[];
  readonly phases: Phases;
  /** Whether the source has a name in more places than its declaration, as a call that was not resolved would. */
  isMentioned(name: string): boolean;
}

export function mapOf(facts: Facts, sql: readonly SqlFile[], guard: Guard): StateMap {
  const phases = new Phases(facts);
  const memory = new Memory(facts, phases);
  const pieces: MemoryPiece[] = [];
  for (const variable of facts.variables) {
    guard(variable.unit.file, () => {
      const piece = memory.pieceOf(variable);
      if (piece) pieces.push(piece);
    });
  }
  return {
    memory: withoutSecondNames(pieces),
    owners: facts.owners,
    tables: tablesOf(facts, sql, guard),
    stores: facts.routines.flatMap(({ stores }) => stores),
    phases,
    isMentioned: (name) => facts.units.reduce((sum, { source }) => sum + usesOfName(source, name), 0) > 1,
  };
}

function usesOfName(source: string, name: string): number {
  if (!source.includes(name)) return 0;
  const code = source.replace(/^\s*(?:\/\/|#|\*).*$/gm, "");
  return code.split(/[^\w$#]+/).filter((word) => word === name).length;
}

/** A variable that only refers to another piece is not a piece itself. */
function withoutSecondNames(pieces: readonly MemoryPiece[]): MemoryPiece[] {
  const borrowed = new Set<Variable>();
  const known = new Set(pieces.map(({ variable }) => variable));
  // What is put on `globalThis` only to outlive a reload goes by the name that its module gives it.
  for (const { variable, holders } of pieces) {
    const isNamed = holders.some((each) => !each.depth && each.variable.role === "module" && known.has(each.variable));
    if (variable.isStatic && !variable.owner?.declared && isNamed) borrowed.add(variable);
  }
  for (const { variable, holders, life } of pieces) {
    if (borrowed.has(variable) || !isLasting(life)) continue;
    for (const holder of holders)
      if (holder.variable !== variable && holder.guess !== "among") borrowed.add(holder.variable);
  }
  return pieces.filter(({ variable }) => !borrowed.has(variable));
}
