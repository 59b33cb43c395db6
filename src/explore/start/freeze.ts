import { groupBy } from "../../model/collections.js";
import type { Given } from "../../model/design.js";
import type { Row, Value } from "../../model/sql.js";
import { isGenerated, isTime, serialParts, tokenName } from "../../simulate/generated.js";
import type { Machine } from "../../simulate/machine.js";
import type { World } from "../../simulate/world.js";
import type { Start } from "./world.js";

export interface Frozen {
  readonly start: Start;
  /** The same renaming, for values that live outside the data. */
  readonly plain: (values: Row) => Row;
}

/** The highest whole number in a table's serial column, among the rows that were given. */
function lastKeyOf(machine: Machine, tableIndex: number, before: Given): number {
  const entity = machine.design.entities[tableIndex];
  const columns = entity?.columns.filter(({ serial }) => serial) ?? [];
  const keys = (before.tables[entity?.name ?? ""] ?? []).flatMap((row, index) =>
    columns.map(({ name }) => row[name] ?? index + 1),
  );
  return Math.max(0, ...keys.map(Number).filter((key) => !isGenerated(key)));
}

/**
 * A world at rest as plain data, with ordinary values in place of generated ones. Memory is the first instance's.
 * `salt` keeps the tokens of different runs apart.
 */
export function freeze(machine: Machine, world: World, before: Given, salt = ""): Frozen {
  const plainValue = (value: Value): Value => {
    if (!isGenerated(value)) return value;
    if (typeof value === "string") return tokenName(value, `new${salt}-`);
    const serial = serialParts(value);
    if (serial) return lastKeyOf(machine, serial.tableIndex, before) + serial.count;
    return isTime(value) ? Math.floor(value) : value;
  };
  const plain = (values: Row): Row =>
    Object.values(values).some(isGenerated)
      ? Object.fromEntries(Object.entries(values).map(([name, value]) => [name, plainValue(value)]))
      : values;

  const { committed } = world.database;
  const tables = [...new Set([...Object.keys(before.tables), ...committed.tables()])].map((table) => [
    table,
    committed.rows(table).map(({ values }) => plain(values)),
  ]);
  const cells = groupBy(
    [...world.cells.values()].filter(({ instance }) => instance <= 0),
    ({ resource }) => resource,
  );
  const resources = [...new Set([...Object.keys(before.resources), ...cells.keys()])].map((resource) => [
    resource,
    (cells.get(resource) ?? []).map(({ key, value }) => ({ key: key.map(plainValue), value: plainValue(value) })),
  ]);
  const effects = world.effects.map((effect) => ({
    ...effect,
    args: effect.args.map(plainValue),
    key: effect.key === undefined ? undefined : plainValue(effect.key),
    result: plainValue(effect.result),
  }));
  return { start: { tables: Object.fromEntries(tables), resources: Object.fromEntries(resources), effects }, plain };
}
