import { statementsOf } from "../../analysis/access/of-tables.js";
import { entityOf, tableOf } from "../../analysis/statements.js";
import { unique } from "../../model/collections.js";
import { type Design, named, type Operation } from "../../model/design.js";
import type { Entity } from "../../model/entity.js";
import { type Step, type Steps, statementOf } from "../../model/steps.js";
import { statementsIn } from "../../sql/walk.js";
import { anchorRow, isLockable, locking, lockQuery } from "../editing/conditions.js";
import { changed, isSql, replacing } from "../editing/flow.js";
import { sqlStep } from "../editing/steps.js";
import { holdingFrom, mainWrites } from "../editing/transactions.js";
import { racersOf, type Site, suspectsOf } from "../flaw.js";
import { offer, type Technique } from "../technique.js";

function lockingRead(steps: Steps, read: Step): Steps | undefined {
  if (!isSql(read, "select") || !isLockable(read.statement)) return undefined;
  const isLocked = read.statement.lock?.strength === "update";
  const locked = isLocked ? read : sqlStep(locking(read.statement), read.span);
  return holdingFrom(isLocked ? steps : replacing(steps, read, locked), locked);
}

/** The operation locks the anchor's row when it first comes near it, and keeps it until its writes are committed. */
function takingTurns(design: Design, operation: Operation, anchor: Entity): Steps | undefined {
  const { steps } = operation;
  const [first] = statementsOf(operation).flatMap(({ step, statement }) => {
    const row = anchorRow(design, statement, anchor);
    return row ? [{ step, statement, row }] : [];
  });
  if (!first || mainWrites(steps).length === 0) return undefined;
  const { step, statement, row } = first;
  if (statement === statementOf(step) && tableOf(statement) === anchor.name) {
    if (statement.kind === "select") return lockingRead(steps, step);
    // A write locks its row itself, but its subqueries would still see the time before it waited.
    if (statementsIn(statement).length === 1) return mainWrites(steps).length > 1 ? holdingFrom(steps, step) : steps;
  }
  const lock = sqlStep(lockQuery(anchor.name, row), step.span);
  return holdingFrom(replacing(steps, step, lock, step), lock);
}

/** The tables that the racing steps name, then their parents. */
export function anchorsFor(design: Design, site: Site): Entity[] {
  const statements = [site.check, ...suspectsOf(site)].flatMap((step) => (step && statementOf(step)) ?? []);
  const tables = statements.flatMap(statementsIn).flatMap((each) => entityOf(design, each) ?? []);
  const parents = tables.flatMap(({ references }) =>
    references.flatMap(({ parent }) => named(design.entities, parent) ?? []),
  );
  return unique([...tables, ...parents]);
}

const WAITING = "Requests for one row wait for each other, so keep the transaction short.";

export const rowLock: Technique = ({ site }, design) => {
  const { operation, check, cause } = site;
  if (!operation || cause === "alone" || cause === "fault") return [];
  const racers = racersOf(site);
  const anchored = anchorsFor(design, site).flatMap((anchor) => {
    if (!takingTurns(design, operation, anchor)) return [];
    const operations = changed(racers, (each) => takingTurns(design, each, anchor));
    const title = `Lock the row of ${anchor.name} first, in ${operations.length > 1 ? "both operations" : "a transaction"}`;
    return offer(title, WAITING, operations);
  });
  if (anchored.length) return anchored.slice(0, 2);
  const operations = changed([operation], ({ steps }) => check && lockingRead(steps, check));
  return offer("Lock the rows that are checked, in a transaction", WAITING, operations);
};
