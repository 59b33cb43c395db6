import { stepsOf } from "../../analysis/access/of-tables.js";
import { entityOf, pinsOf } from "../../analysis/statements.js";
import { groupBy, unique, uniqueBy } from "../../model/collections.js";
import type { Design, Operation } from "../../model/design.js";
import { primaryKeyOf } from "../../model/entity.js";
import type { Expr } from "../../model/sql.js";
import type { Step, Steps } from "../../model/steps.js";
import { binary, column } from "../../sql/build.js";
import { equals } from "../../sql/compose.js";
import { andAll } from "../../sql/walk.js";
import { lockQuery, textOf } from "./conditions.js";
import { replacing } from "./flow.js";
import { sqlStep } from "./steps.js";

/** The rows that a statement locks. */
interface Held {
  readonly step: Step;
  readonly table: string;
  readonly primaryKey: readonly string[];
  /** The columns of that key which it names, or else one other, with their values. */
  readonly pins: readonly (readonly [string, Expr])[];
}

function rowsHeld(design: Design, operation: Operation): Held[] {
  return stepsOf(operation).flatMap((step) => {
    if (step.kind !== "sql" || step.statement.kind === "insert") return [];
    if (step.statement.kind === "select" && !step.statement.lock) return [];
    const entity = entityOf(design, step.statement);
    const primaryKey = entity ? primaryKeyOf(entity) : [];
    const all = [...pinsOf(step.statement)];
    const ofKey = primaryKey.flatMap((key) => all.filter(([name]) => name === key));
    const pins = ofKey.length > 0 ? ofKey : all.slice(0, 1);
    return entity && pins.length > 0 ? [{ step, table: entity.name, primaryKey, pins }] : [];
  });
}

function conditionOf({ pins }: Held): Expr {
  return andAll(pins.map(([name, value]) => equals(column(name), value))) as Expr;
}

function distinctRows(rows: readonly Held[]): Held[] {
  return uniqueBy(rows, (row) => textOf(conditionOf(row)));
}

function lockOf(all: readonly [Held, ...Held[]]): Step {
  const [{ table, primaryKey, step }] = all;
  const rows = distinctRows(all);
  if (rows.length === 1) return sqlStep(lockQuery(table, conditionOf(all[0])), step.span);
  const pins = rows.flatMap((row) => row.pins);
  const names = unique(pins.map(([name]) => name));
  const [only] = names.length === 1 ? names : [];
  const where: Expr = only
    ? { kind: "in", operand: column(only), list: pins.map(([, value]) => value), negated: false }
    : rows.map(conditionOf).reduce((some, next) => binary(some, "or", next));
  const order = only || primaryKey.length === 0 ? names : primaryKey;
  const orderBy = order.map((name) => ({ expr: column(name), descending: false }));
  return sqlStep({ ...lockQuery(table, where), orderBy }, step.span);
}

/** Takes the operation's row locks in the tables of `order` together: table by table, and by key within a table. */
export function lockingInOrder(design: Design, operation: Operation, order: readonly string[]): Steps | undefined {
  const held = rowsHeld(design, operation).filter(({ table }) => order.includes(table));
  const tables = [...groupBy(held, ({ table }) => table).values()];
  const sorted = tables.toSorted(([a], [b]) => order.indexOf(a.table) - order.indexOf(b.table));
  const hasSeveral = (rows: readonly Held[]): boolean => distinctRows(rows).length > 1;
  const lastWrong = sorted.findLastIndex((rows, at) => hasSeveral(rows) || tables.indexOf(rows) > at);
  const [first] = held;
  return first && lastWrong >= 0
    ? replacing(operation.steps, first.step, ...sorted.slice(0, lastWrong + 1).map(lockOf), first.step)
    : undefined;
}

/** The tables in the order in which the operations first lock their rows. */
export function lockOrderOf(design: Design, operations: readonly Operation[]): string[] {
  return unique(operations.flatMap((operation) => rowsHeld(design, operation).map(({ table }) => table)));
}

/** Without the tables that only some lock, where two others remain. Such a row, an order say, often names the rest. */
export function sharedLockOrderOf(design: Design, operations: readonly Operation[]): string[] {
  const all = lockOrderOf(design, operations);
  const shared = all.filter((table) => operations.every((each) => lockOrderOf(design, [each]).includes(table)));
  return shared.length > 1 ? shared : all;
}

/** Locks the operation's rows of one table by key, just before it first takes one of them. */
export function lockingTogether(design: Design, operation: Operation, table: string): Steps | undefined {
  const [first, ...rest] = rowsHeld(design, operation).filter((row) => row.table === table);
  return first && rest.length
    ? replacing(operation.steps, first.step, lockOf([first, ...rest]), first.step)
    : undefined;
}
