import { memoised } from "../../model/collections.js";
import { type Design, named } from "../../model/design.js";
import { type Entity, primaryKeyOf } from "../../model/entity.js";
import type { Delete, Expr, Statement } from "../../model/sql.js";
import { featuresOf } from "../../simulate/database/features.js";
import type { ExprOf } from "../../simulate/expression/compile.js";
import type { Machine } from "../../simulate/machine.js";
import { followersOf } from "../../simulate/program/liveness.js";
import type { Instruction, Program } from "../../simulate/program/types.js";
import { lockFunction } from "../../sql/functions.js";
import { factsOfStatement } from "../../sql/stores.js";
import { statementsOfTriggers } from "../../sql/triggered.js";
import { allExpressions, equalitiesOf, sourcesOf, statementsIn } from "../../sql/walk.js";
import { orderedFamilyOf } from "./conflicts.js";
import { type Footprint, footprintOfStatement, footprintOfStep, resourcesWritten, tablesWritten } from "./footprint.js";
import { tablesBelow, tablesBeside } from "./references.js";
import { needsWriteLock, writeLockOf } from "./write-locks.js";

type Point = ExprOf<"literal" | "variable">;

/** One thing that a move touches. Without a `row` it may be any part of it. */
export interface Access {
  readonly name: string;
  readonly writes: boolean;
  /** For the two kinds that the search treats apart. A call key is the idempotency key of a call. */
  readonly kind?: "resource" | "call key";
  /** A literal or a parameter that equals the row's primary key. */
  readonly row?: Point;
  /** Those that it reads without a lock, or sets in a row that it names. Absent where the others count too. */
  readonly columns?: readonly string[];
}

/** What the primary key must equal, for a statement that can touch no other row. */
export function rowOf(statement: Statement, { entities }: Pick<Design, "entities">): Point | undefined {
  if (statement.kind === "insert" || statement.kind === "delete" || statementsIn(statement).length > 1)
    return undefined;
  const tables = [
    ...(statement.kind === "update" ? [statement.table] : []),
    ...sourcesOf(statement).map(({ from }) => from),
  ];
  const entity = tables.length === 1 && typeof tables[0] === "string" ? named(entities, tables[0]) : undefined;
  if (!entity || primaryKeyOf(entity).length !== 1) return undefined;
  if (statement.kind === "update" && statementsOfTriggers(entity.triggers).length > 0) return undefined;
  if (statement.kind === "update" && statement.set.some(({ column }) => isIndexed(entity, column))) return undefined;
  const value = equalitiesOf(statement.where).find(({ column }) => column.name === primaryKeyOf(entity)[0])?.value;
  return value?.kind === "literal" || value?.kind === "variable" ? value : undefined;
}

/** What the primary key must equal in a DELETE, whatever happens to the rows that refer to it. */
export function rowDeletedBy(statement: Delete, design: Pick<Design, "entities">): Point | undefined {
  return rowOf({ ...statement, kind: "update", set: [] }, design);
}

function isIndexed({ keys, references, columns, exclusions, triggers }: Entity, column: string): boolean {
  // Then a column that is in no key can still decide what the row collides with.
  const isPartial =
    keys.some((key) => key.where) || columns.some(({ computed }) => computed) || !!exclusions || !!triggers;
  return isPartial || [...keys, ...references].some(({ columns }) => columns.includes(column));
}

function invariantAccesses(footprint: Footprint, design: Design): Access[] {
  const written = [...tablesWritten(footprint), ...tablesBelow(footprint.deletes, design)];
  return design.invariants
    .filter(({ never }) => written.some((table) => footprintOfStatement(never, design).reads.has(table)))
    .map(({ name }) => ({ name: `invariant ${name}`, writes: true }));
}

function statementAccesses(statement: Statement, design: Design, isFixed: (expr: Expr) => boolean): Access[] {
  const footprint = footprintOfStatement(statement, design);
  const written = tablesWritten(footprint);
  const point = rowOf(statement, design);
  const row = point && isFixed(point) ? point : undefined;
  const neighbours = point ? [] : tablesBeside(written, design);
  // In MySQL the subqueries of a write take shared locks.
  const locksReads = factsOfStatement(design, statement).locksGaps === true && written.length > 0;
  const writer = writeLockOf(statement, design);
  const isAdvisory = allExpressions(statement).some((expr) => expr.kind === "call" && lockFunction(expr.name));
  // Only there is a plain read sure to neither wait for a write nor make it fail.
  const hasColumns = design.database === "postgres" && !design.stores;
  const onTable = (table: string, writes: boolean, columns?: Iterable<string>): Access => ({
    name: `table ${table}`,
    writes,
    row,
    columns: hasColumns && columns ? [...columns] : undefined,
  });
  return [
    ...[...footprint.reads].map(([table, columns]) =>
      locksReads || footprint.rowLocks.has(table) ? onTable(table, true) : onTable(table, false, columns),
    ),
    ...[...written, ...neighbours].map((table) => onTable(table, true, point && footprint.updates.get(table))),
    ...invariantAccesses(footprint, design),
    ...(writer ? [{ name: writer, writes: needsWriteLock(statement) }] : []),
    ...(isAdvisory ? [{ name: "advisory locks", writes: true }] : []),
  ];
}

function stepAccesses({ step }: Instruction, design: Design): Access[] {
  if (!step) return [];
  const footprint = footprintOfStep(step, design);
  const onResource = (name: string, writes: boolean): Access => ({
    name: `resource ${name}`,
    writes,
    kind: "resource",
  });
  const sent = [
    ...[...footprint.publishes].map((name) => `queue ${name}`),
    ...[...footprint.calls].flatMap((name) => orderedFamilyOf(name, design) ?? []).map((name) => `external ${name}`),
  ];
  const keyed: Access[] =
    step.kind === "call" && step.key ? [{ name: `keys of ${step.external}`, writes: true, kind: "call key" }] : [];
  return [
    ...[...footprint.gets].map((name) => onResource(name, false)),
    ...[...resourcesWritten(footprint), ...footprint.mutexes].map((name) => onResource(name, true)),
    ...sent.map((name) => ({ name, writes: true })),
    ...keyed,
  ];
}

interface ProgramAccesses {
  /** By instruction: what it touches itself. */
  readonly own: readonly (readonly Access[])[];
  /** By instruction: what the move that starts there can touch. */
  readonly next: readonly (readonly Access[])[];
  /** By instruction: what it and all after it can touch. */
  readonly future: readonly (readonly Access[])[];
  /** What its statements touch, and so what ending a transaction does. */
  readonly statements: readonly Access[];
}

function reachable(program: Program, from: number, stopsAtSecondVisible: boolean): Set<number> {
  const found = new Set<number>();
  const visited = new Set<number>();
  const visit = (pc: number, acted: boolean): void => {
    const instruction = program.instructions[pc];
    const code = pc * 2 + Number(acted);
    if (!instruction || visited.has(code) || (stopsAtSecondVisible && acted && instruction.visible)) return;
    visited.add(code);
    found.add(pc);
    for (const follower of followersOf(instruction)) visit(follower, acted || instruction.visible);
  };
  visit(from, false);
  return found;
}

export const accessesIn = memoised((machine: Machine) =>
  memoised((program: Program): ProgramAccesses => {
    const { design } = machine;
    const { instructions, parameters, slots } = program;
    const rebound = new Set(instructions.flatMap(({ binds }) => binds));
    const isFixed = (expr: Expr): boolean =>
      expr.kind !== "variable" || (parameters.includes(expr.name) && !rebound.has(slots.get(expr.name) ?? -1));
    const ofStatements = instructions.map(({ statement }) =>
      statement ? statementAccesses(statement, design, isFixed) : [],
    );
    const locked = instructions.flatMap(({ step }) =>
      step?.kind === "control" ? [...footprintOfStep(step, design).rowLocks] : [],
    );
    const statements = [...ofStatements.flat(), ...locked.map((table) => ({ name: `table ${table}`, writes: true }))];
    const own = instructions.map((instruction, pc) => {
      const kind = instruction.step?.kind;
      // Any step may end the request, and with it the locks of its connection.
      const isWide =
        (kind === "begin" && instruction.visible) ||
        kind === "commit" ||
        kind === "rollback" ||
        kind === "control" ||
        featuresOf(design.operations).connectionLocks;
      return [...(isWide ? statements : (ofStatements[pc] ?? [])), ...stepAccesses(instruction, design)];
    });
    const gather = (oneMove: boolean): Access[][] =>
      instructions.map((_, pc) => [...new Set([...reachable(program, pc, oneMove)].flatMap((at) => own[at] ?? []))]);
    return { own, next: gather(true), future: gather(false), statements };
  }),
);
