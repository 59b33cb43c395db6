/** The parameters of a request that follows another. */

import { statementsOf, stepsOf } from "../../../analysis/access/of-tables.js";
import { entityOf, pinsOf } from "../../../analysis/statements.js";
import { type Design, named, type Operation } from "../../../model/design.js";
import type { Entity } from "../../../model/entity.js";
import { parseList } from "../../../model/lists.js";
import { type Row, UNIT_MILLISECONDS, type Value } from "../../../model/sql.js";
import type { Event } from "../../../simulate/events.js";
import { isTime } from "../../../simulate/generated.js";
import type { World } from "../../../simulate/world.js";
import { listedValues } from "../../../simulate/written-times.js";
import { variablesIn } from "../../../sql/walk.js";
import { withListsReversed } from "../../start/paths/list-choices.js";

const FIRST_FRESH_NUMBER = 1000;

/** A variable that a statement compares with a column, or inserts into it. */
interface Pin {
  readonly name: string;
  readonly entity: Entity;
  readonly column: string;
  readonly isInserted: boolean;
}

function pinsIn(design: Design, operation: Operation): Pin[] {
  return statementsOf(operation).flatMap(({ statement }) => {
    const entity = entityOf(design, statement);
    return [...pinsOf(statement)].flatMap(([column, value]) =>
      entity && value.kind === "variable"
        ? [{ name: value.name, entity, column, isInserted: statement.kind === "insert" }]
        : [],
    );
  });
}

/** The column of another table that the pinned one refers to. */
function parentOf({ entity, column }: Pin): { table: string; column: string } | undefined {
  const reference = entity.references.find(({ columns }) => columns.includes(column));
  return (
    reference && { table: reference.parent, column: reference.parentColumns[reference.columns.indexOf(column)] ?? "id" }
  );
}

/** The variables in calls' keys that name no row which was there before: the sender makes them up. */
function tokensOf(design: Design, operation: Operation): string[] {
  const pins = pinsIn(design, operation);
  const isOwnRow = (pin: Pin): boolean =>
    !parentOf(pin) &&
    pins.some((other) => other.isInserted && other.entity === pin.entity && other.column === pin.column);
  return stepsOf(operation)
    .flatMap((step) => (step.kind === "call" && step.key ? variablesIn(step.key) : []))
    .filter((name) => pins.every((pin) => pin.name !== name || isOwnRow(pin)));
}

/** The parameters of a new request, which is no retry of the one that had these: its ids and keys are its own. */
export function asNewRequest(design: Design, operation: Operation, params: Row, count: number): Row {
  const fresh = (value: Value | undefined): Value =>
    typeof value === "number" ? FIRST_FRESH_NUMBER + count : `request-${count}`;
  const names = [
    ...tokensOf(design, operation).filter((name) => Object.hasOwn(params, name)),
    ...(operation.trigger.kind === "queue" ? ["message_id"] : []),
  ];
  return { ...params, ...Object.fromEntries(names.map((name) => [name, fresh(params[name])])) };
}

/** The parameters, turned to the rows that these events wrote or read. */
export function aimedAt(design: Design, operation: Operation, params: Row, events: readonly Event[]): Row {
  const answers = events.flatMap((event) => (event.kind === "sql" ? [event.answer] : []));
  const rows = new Map<string, Row | undefined>([
    ...answers.flatMap(({ reads }) => reads.map(({ table, row }) => [table, row.values] as const)),
    ...answers.flatMap(({ changes }) => changes.map(({ table, before, after }) => [table, after ?? before] as const)),
  ]);
  const aims = pinsIn(design, operation).flatMap((pin): [string, Value][] => {
    const parent = parentOf(pin);
    const own = pin.isInserted && !parent ? undefined : rows.get(pin.entity.name)?.[pin.column];
    const value = own ?? (parent && rows.get(parent.table)?.[parent.column]) ?? null;
    return value !== null && Object.hasOwn(params, pin.name) ? [[pin.name, value]] : [];
  });
  // The first statement that names a parameter says what it is.
  return { ...params, ...Object.fromEntries(aims.toReversed()) };
}

function another(value: Value): Value {
  if (typeof value === "number") return value + (isTime(value) ? UNIT_MILLISECONDS.day : 1);
  if (typeof value === "string") return `${value}2`;
  return value === null ? null : !value;
}

/** The parameters with one changed, for each of them: to another row, or to the next value. */
export function variations(design: Design, operation: Operation, params: Row, world: World): Row[] {
  const pins = pinsIn(design, operation);
  return Object.entries(params).flatMap(([name, value]) => {
    if (parseList(value)) return withListsReversed({ [name]: value }).map((other) => ({ ...params, ...other }));
    const pin = pins.find((each) => each.name === name);
    const home = pin && (pin.isInserted ? parentOf(pin) : { table: pin.entity.name, column: pin.column });
    const stored =
      home && named(design.entities, home.table)
        ? world.database.committed.rows(home.table).map(({ values }) => values[home.column] ?? null)
        : undefined;
    const choices = listedValues(operation, name) ?? stored ?? [another(value)];
    const other = choices.find((each) => each !== value && each !== null);
    return other === undefined || name === "message_id" ? [] : [{ ...params, [name]: other }];
  });
}
