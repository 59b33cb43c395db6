import { columnSlot } from "../../../analysis/dataflow/slots.js";
import type { Usage } from "../../../analysis/dataflow/usage.js";
import { groupBy } from "../../../model/collections.js";
import type { Entry, Given } from "../../../model/design.js";
import type { Row, Value } from "../../../model/sql.js";
import { isGenerated, isTime, serialParts, tokenName } from "../../../simulate/generated.js";
import type { Machine } from "../../../simulate/machine.js";
import type { Cell, World } from "../../../simulate/world.js";
import { rowsOf } from "./data.js";
import { rewound } from "./timers.js";
import type { Start } from "./world.js";

interface Frozen {
  readonly start: Start;
  /** The same renaming, for values that live outside the data. */
  readonly plain: (values: Row) => Row;
}

/** The highest whole number in a table's serial column, among the rows that were given. */
function lastKeyOf(machine: Machine, tableIndex: number, before: Given, usage?: Usage): number {
  const entity = machine.design.entities[tableIndex];
  const columns = entity?.columns.filter(({ serial }) => serial) ?? [];
  const keys = rowsOf(before, entity?.name ?? "").flatMap((row, index) =>
    columns.map(({ name }) => row[name] ?? index + 1),
  );
  const offsets = columns.map(({ name }) => usage?.domainOf(columnSlot(entity?.name ?? "", name)).offset ?? 0);
  return Math.max(0, ...offsets, ...keys.map(Number).filter((key) => !isGenerated(key)));
}

function entryOf({ key, value, expiry }: Cell, clock: number): Entry {
  return expiry ? { key, value, lifetime: expiry.after, left: Math.floor(expiry.at) - clock } : { key, value };
}

/** A world at rest as plain data. Memory is the first instance's. */
export function dataOf({ database: { committed }, cells, clock }: World): Given {
  const entries = groupBy(
    [...cells.values()].filter(({ instance }) => instance <= 0),
    ({ resource }) => resource,
  );
  return {
    tables: Object.fromEntries(
      committed.tables().map((table) => [table, committed.rows(table).map(({ values }) => values)]),
    ),
    resources: Object.fromEntries(
      Array.from(entries, ([name, all]) => [name, all.map((cell) => entryOf(cell, clock))]),
    ),
  };
}

/** Each list changed, with an empty one for each name that only `before` has. */
function mapLists<Item>(
  lists: Readonly<Record<string, readonly Item[]>>,
  before: object,
  change: (item: Item) => Item,
): Record<string, Item[]> {
  return Object.fromEntries([
    ...Object.keys(before).map((name) => [name, []]),
    ...Object.entries(lists).map(([name, items]) => [name, items.map(change)]),
  ]);
}

/** A world's data with ordinary values in place of generated ones. `salt` keeps the tokens of different runs apart. With `usage` it is the start of a later run. */
export function freeze(machine: Machine, world: World, before: Given, salt = "", usage?: Usage): Frozen {
  // A later run generates the same keys again, so a text that holds one must follow its row.
  const plainDigits = (digits: string): string =>
    serialParts(Number(digits)) ? `${plainValue(Number(digits))}` : digits;
  const plainValue = (given: Value): Value => {
    const value = usage ? rewound(world, given) : given;
    if (typeof value === "string") return tokenName(value, `new${salt}-`).replace(/\d{10,}/g, plainDigits);
    if (!isGenerated(value)) return value;
    const serial = serialParts(value);
    if (serial) return lastKeyOf(machine, serial.tableIndex, before, usage) + serial.count;
    return isTime(value) ? Math.floor(value) : value;
  };
  const plain = (values: Row): Row =>
    Object.values(values).some((value) => plainValue(value) !== value)
      ? Object.fromEntries(Object.entries(values).map(([name, value]) => [name, plainValue(value)]))
      : values;

  const data = dataOf(world);
  const tables = mapLists(data.tables, before.tables, plain);
  const resources = mapLists(data.resources, before.resources, ({ key, value, ...rest }) => ({
    ...rest,
    key: key.map(plainValue),
    value: plainValue(value),
  }));
  const effects = world.effects.map((effect) => ({
    ...effect,
    args: effect.args.map(plainValue),
    key: effect.key === undefined ? undefined : plainValue(effect.key),
    result: plainValue(effect.result),
  }));
  return { start: { tables, resources, effects }, plain };
}
