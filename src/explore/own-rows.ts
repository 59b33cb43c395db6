/** Most operations are about one row, which they name first. This tells what else they touch. */

import { claimOn, partsOfClaim } from "../analysis/access/claim-names.js";
import { type Claims, claimsOfFootprint } from "../analysis/access/conflicts.js";
import { footprintOf, footprintOfStep, statementsOfStep, tablesTouched } from "../analysis/access/footprint.js";
import { rowOf } from "../analysis/access/of-instructions.js";
import { memoised } from "../model/collections.js";
import type { Operation } from "../model/design.js";
import type { Row } from "../model/sql.js";
import { allSteps, type Step } from "../model/steps.js";
import type { Lab } from "./prepared-design.js";

interface NamedRow {
  readonly table: string;
  readonly parameter: string;
}

interface Sending {
  readonly operation: Operation;
  readonly params: Row;
}

interface OwnRow {
  readonly row: NamedRow | undefined;
  readonly otherSteps: readonly Step[];
  readonly own: Claims;
  readonly others: Claims;
  /** Without its inserts, which meet a row that is named only where that is missing. */
  readonly onOldRows: Claims;
}

export const ownRowIn = memoised(({ design, machine }: Lab) =>
  memoised((operation: Operation): OwnRow => {
    const { parameters } = machine.programOf(operation);
    const namedBy = (step: Step): NamedRow | undefined => {
      const [statement, further] = statementsOfStep(step);
      const point = statement && !further ? rowOf(statement, design) : undefined;
      const [table = ""] = tablesTouched(footprintOfStep(step, design));
      return point?.kind === "variable" && parameters.includes(point.name)
        ? { table, parameter: point.name }
        : undefined;
    };
    const claimsOf = (steps: readonly Step[]): Claims => {
      const all = steps.map((step) => claimsOfFootprint(footprintOfStep(step, design), design));
      const side = (name: keyof Claims): Set<string> => new Set(all.flatMap((each) => [...each[name]]));
      return { reads: side("reads"), writes: side("writes") };
    };
    const steps = allSteps(operation.steps);
    const row = steps.map(namedBy).find(Boolean);
    const ownSteps = row ? steps.filter((step) => namedBy(step)?.table === row.table) : [];
    const otherSteps = steps.filter((step) => !ownSteps.includes(step));
    const others = claimsOf(otherSteps);
    const writes = new Set(others.writes);
    for (const inserted of footprintOf(operation, design).inserts) writes.delete(claimOn("rows", inserted));
    return { row, otherSteps, own: claimsOf(ownSteps), others, onOldRows: { reads: others.reads, writes } };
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
export function claimsBeyondOwnRows(lab: Lab, a: Operation, b: Operation): string[] {
  const [mine, theirs] = [ownRowIn(lab)(a), ownRowIn(lab)(b)];
  const { invariants } = lab.scopeOf(b);
  return [
    ...meetingClaims(mine.others, theirs.others),
    ...meetingClaims(mine.onOldRows, theirs.own),
    ...meetingClaims(theirs.onOldRows, mine.own),
    ...lab.scopeOf(a).invariants.flatMap((each) => (invariants.includes(each) ? claimOn("invariant", each.name) : [])),
  ];
}
