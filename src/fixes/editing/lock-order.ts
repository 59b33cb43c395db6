import { stepsOf } from "../../analysis/access/of-tables.js";
import { entityOf, pinsOf } from "../../analysis/statements.js";
import { groupBy, unique } from "../../model/collections.js";
import type { Design, Operation } from "../../model/design.js";
import { primaryKeyOf } from "../../model/entity.js";
import type { Expr } from "../../model/sql.js";
import type { Step, Steps } from "../../model/steps.js";
import { column } from "../../sql/build.js";
import { equals } from "../../sql/compose.js";
import { lockQuery, textOf } from "./conditions.js";
import { replacing } from "./flow.js";
import { sqlStep } from "./steps.js";

/** A row that a statement locks, by its key. */
interface Held {
  readonly step: Step;
  readonly table: string;
  readonly key: string;
  readonly value: Expr;
}

function rowsHeld(design: Design, operation: Operation): Held[] {
  return stepsOf(operation).flatMap((step) => {
    if (step.kind !== "sql" || step.statement.kind === "insert") return [];
    if (step.statement.kind === "select" && !step.statement.lock) return [];
    const entity = entityOf(design, step.statement);
    const pins = pinsOf(step.statement);
    const key = [...(entity ? primaryKeyOf(entity) : []), ...pins.keys()].find((name) => pins.has(name));
    const value = key === undefined ? undefined : pins.get(key);
    return entity && key !== undefined && value ? [{ step, table: entity.name, key, value }] : [];
  });
}

function lockOf(rows: readonly [Held, ...Held[]]): Step {
  const [{ table, key, value, step }] = rows;
  const list = [...groupBy(rows, (row) => textOf(row.value)).values()].map(([row]) => row.value);
  if (list.length === 1) return sqlStep(lockQuery(table, equals(column(key), value)), step.span);
  const query = lockQuery(table, { kind: "in", operand: column(key), list, negated: false });
  return sqlStep({ ...query, orderBy: [{ expr: column(key), descending: false }] }, step.span);
}

/** Takes the operation's row locks up front: table by table in `order`, and by key within a table. */
export function lockingInOrder(design: Design, operation: Operation, order: readonly string[]): Steps | undefined {
  const held = rowsHeld(design, operation);
  const tables = [...groupBy(held, ({ table }) => table).values()];
  const sorted = tables.toSorted(([a], [b]) => order.indexOf(a.table) - order.indexOf(b.table));
  const hasSeveral = (rows: readonly Held[]): boolean => unique(rows.map(({ value }) => textOf(value))).length > 1;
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

/** Locks the operation's rows of one table by key, just before it first takes one of them. */
export function lockingTogether(design: Design, operation: Operation, table: string): Steps | undefined {
  const [first, ...rest] = rowsHeld(design, operation).filter((row) => row.table === table);
  return first && rest.length
    ? replacing(operation.steps, first.step, lockOf([first, ...rest]), first.step)
    : undefined;
}
