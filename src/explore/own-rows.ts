/** Most operations are about one row, which they name first. This tells what else they touch. */

import { claimOn, partsOfClaim } from "../analysis/access/claim-names.js";
import { type Claims, claimsOfFootprint } from "../analysis/access/conflicts.js";
import { footprintOf, footprintOfStep, statementsOfStep, tablesTouched } from "../analysis/access/footprint.js";
import { rowOf } from "../analysis/access/of-instructions.js";
import { insertedInto } from "../analysis/statements.js";
import { memoised, uniqueBy } from "../model/collections.js";
import { type Design, named, type Operation } from "../model/design.js";
import { primaryKeyOf } from "../model/entity.js";
import type { Expr, Row, Statement } from "../model/sql.js";
import { allSteps, type Step } from "../model/steps.js";
import { leadingTable } from "../sql/stores.js";
import { equalitiesOf, statementsIn } from "../sql/walk.js";
import type { Lab } from "./prepared-design.js";

interface NamedRow {
  readonly table: string;
  readonly parameter: string;
}

interface Sending {
  readonly operation: Operation;
  readonly params: Row;
}

export interface OwnRow {
  readonly operation: Operation;
  readonly row: NamedRow | undefined;
  readonly otherSteps: readonly Step[];
  readonly own: Claims;
  readonly others: Claims;
  /** Without its inserts, which meet a row that is named only where that is missing. */
  readonly onOldRows: Claims;
}

function claimsOfSteps(design: Design, steps: readonly Step[]): Claims {
  const all = steps.map((step) => claimsOfFootprint(footprintOfStep(step, design), design));
  const side = (name: keyof Claims): Set<string> => new Set(all.flatMap((each) => [...each[name]]));
  return { reads: side("reads"), writes: side("writes") };
}

/** The key of a row that is inserted or updated. An update counts whatever it sets, a foreign key too. */
function keyWrittenBy(design: Design, statement: Statement): Expr[] | undefined {
  if (statement.kind !== "insert" && statement.kind !== "update") return undefined;
  const entity = named(design.entities, statement.table);
  if (!entity || (statement.kind === "update" && statementsIn(statement).length > 1)) return undefined;
  return primaryKeyOf(entity).flatMap((name) =>
    statement.kind === "insert"
      ? (insertedInto(entity, statement, name) ?? [])
      : equalitiesOf(statement.where).flatMap(({ column, value }) => (column.name === name ? value : [])),
  );
}

function rowNamedBy({ design, machine }: Lab, operation: Operation, step: Step, byWrite = false): NamedRow | undefined {
  const [statement, further] = statementsOfStep(step);
  if (!statement || further) return undefined;
  const written = byWrite ? keyWrittenBy(design, statement) : undefined;
  const [table = ""] = written ? [leadingTable(statement)] : tablesTouched(footprintOfStep(step, design));
  const key = written ?? [rowOf(statement, design)];
  const [point] = key;
  return key.length === 1 && point?.kind === "variable" && machine.programOf(operation).parameters.includes(point.name)
    ? { table, parameter: point.name }
    : undefined;
}

function takenAsOwn(lab: Lab, operation: Operation, row: NamedRow | undefined, byWrite = false): OwnRow {
  const { design } = lab;
  const steps = allSteps(operation.steps);
  const ownSteps = row ? steps.filter((step) => rowNamedBy(lab, operation, step, byWrite)?.table === row.table) : [];
  const otherSteps = steps.filter((step) => !ownSteps.includes(step));
  const others = claimsOfSteps(design, otherSteps);
  const writes = new Set(others.writes);
  for (const inserted of footprintOf(operation, design).inserts) writes.delete(claimOn("rows", inserted));
  const onOldRows = { reads: others.reads, writes };
  return { operation, row, otherSteps, own: claimsOfSteps(design, ownSteps), others, onOldRows };
}

export const ownRowIn = memoised((lab: Lab) =>
  memoised((operation: Operation): OwnRow => {
    const rows = allSteps(operation.steps).map((step) => rowNamedBy(lab, operation, step));
    return takenAsOwn(lab, operation, rows.find(Boolean));
  }),
);

/** The operation as being about each row that it names or inserts. One may name first what it shares with others. */
export const possibleOwnRowsIn = memoised((lab: Lab) =>
  memoised((operation: Operation): readonly OwnRow[] => {
    const rows = allSteps(operation.steps).flatMap((step) => rowNamedBy(lab, operation, step, true) ?? []);
    return uniqueBy(rows, ({ table }) => table).map((row) => takenAsOwn(lab, operation, row, true));
  }),
);

/** Undefined unless both are about rows of one table. */
export function onOneRow(lab: Lab, a: Sending, b: Sending): boolean | undefined {
  const [mine, theirs] = [ownRowIn(lab)(a.operation).row, ownRowIn(lab)(b.operation).row];
  return mine && mine.table === theirs?.table ? a.params[mine.parameter] === b.params[theirs.parameter] : undefined;
}

function meetingClaims(a: Claims, b: Claims): string[] {
  const isOverwritten = (claim: string): boolean =>
    ["column", "resource"].includes(partsOfClaim(claim).kind) && b.writes.has(claim);
  return [
    ...[...a.reads].filter((claim) => b.writes.has(claim)),
    ...[...a.writes].filter((claim) => b.reads.has(claim) || isOverwritten(claim)),
  ];
}

/** The claims by which two requests that name different rows could still affect each other. */
export function claimsBetween(lab: Lab, mine: OwnRow, theirs: OwnRow): string[] {
  const { invariants } = lab.scopeOf(theirs.operation);
  const shared = lab.scopeOf(mine.operation).invariants.filter((each) => invariants.includes(each));
  return [
    ...meetingClaims(mine.others, theirs.others),
    ...meetingClaims(mine.onOldRows, theirs.own),
    ...meetingClaims(theirs.onOldRows, mine.own),
    ...shared.map(({ name }) => claimOn("invariant", name)),
  ];
}

export function claimsBeyondOwnRows(lab: Lab, a: Operation, b: Operation): string[] {
  return claimsBetween(lab, ownRowIn(lab)(a), ownRowIn(lab)(b));
}
