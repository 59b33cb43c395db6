/** A scenario names a row or an entry that one of its requests creates by the key that a sequence would give it. */

import { columnsIn } from "../../analysis/access/footprint.js";
import { flowOf } from "../../analysis/dataflow/flow.js";
import { partsOf, type Slot } from "../../analysis/dataflow/slots.js";
import { NOTHING, termOf } from "../../analysis/dataflow/terms.js";
import { usageOf } from "../../analysis/dataflow/usage.js";
import { unique } from "../../model/collections.js";
import { type Design, type Given, named, type Operation } from "../../model/design.js";
import { type Entity, primaryKeyOf } from "../../model/entity.js";
import type { Expr, Row, Select, Value } from "../../model/sql.js";
import { isGenerated, isTime } from "../../simulate/generated.js";
import { literal } from "../../sql/build.js";
import { columnOwners, entryColumns } from "../../sql/scope.js";
import { allExpressions, childrenOf, mapStatement } from "../../sql/walk.js";
import type { Trail } from "../observed/trail.js";
import { historyOf } from "../observed/writes.js";

interface KeyPart {
  readonly resource: string;
  readonly index: number;
}

/** Of a key of several columns, those that name no other row. */
function ownKeyOf(entity: Entity): readonly string[] {
  const key = primaryKeyOf(entity);
  return key.filter((name) => key.length === 1 || !entity.references.some(({ columns }) => columns.includes(name)));
}

/** Each key that the run has generated, with the number that a sequence would have given it after those that were given. */
function numbered(given: readonly (Value | undefined)[], written: readonly Value[]): [Value, number][] {
  const last = Math.max(0, ...given.filter((key) => typeof key === "number"));
  return unique(written.filter((key) => isGenerated(key) && !isTime(key))).map((key, at) => [key, last + at + 1]);
}

function keysOfRows(table: string, column: string, given: Given, trail: Trail): [Value, number][] {
  const inserts = historyOf(trail).writes.filter(({ subject, before }) => subject === table && !before);
  return numbered(
    (given.tables[table] ?? []).map((row) => row[column]),
    inserts.map(({ after }) => after?.[column] ?? null),
  );
}

/** Of resources that share one kind of key, as the Redis keys of one record do. */
function keysOfEntries(parts: readonly KeyPart[], given: Given, trail: Trail): [Value, number][] {
  const cells = historyOf(trail).writes.flatMap(({ event }) => (event.kind === "write" ? event.cell : []));
  return numbered(
    parts.flatMap(({ resource, index }) => (given.resources[resource] ?? []).map(({ key }) => key[index])),
    cells.flatMap((cell) =>
      parts.flatMap(({ resource, index }) => (resource === cell.resource && cell.key[index]) || []),
    ),
  );
}

/** The key that the run has generated, where a number in this slot names one. A table's key goes before a resource's. */
function keyNamedBy(design: Design, slot: Slot | undefined, value: Value, given: Given, trail: Trail): Value {
  if (typeof value !== "number" || slot === undefined) return value;
  const places = unique([slot, ...usageOf(design).domainOf(slot).slots]).map(partsOf);
  const columns = places.filter(({ kind, owner, name }) => {
    const entity = kind === "column" ? named(design.entities, owner) : undefined;
    return entity && ownKeyOf(entity).includes(name);
  });
  const parts = places.flatMap(({ kind, owner, name }) =>
    kind === "key" ? { resource: owner, index: Number(name) } : [],
  );
  const keys =
    columns.length > 0
      ? columns.flatMap(({ owner, name }) => keysOfRows(owner, name, given, trail))
      : keysOfEntries(parts, given, trail);
  return keys.find(([, number]) => number === value)?.[0] ?? value;
}

/** The parameters, with each such number replaced by its key. */
export function withGeneratedKeys(design: Design, operation: Operation, params: Row, given: Given, trail: Trail): Row {
  const { parameters } = flowOf(operation, design);
  return Object.fromEntries(
    Object.entries(params).map(([name, value]) => [
      name,
      keyNamedBy(design, parameters.get(name), value, given, trail),
    ]),
  );
}

/** The same for the numbers that a query holds against a column. */
export function askingForGeneratedKeys(design: Design, query: Select, given: Given, trail: Trail): Select {
  const columnsOf = columnsIn(design.entities);
  const meanings = {
    columnsOf,
    owners: columnOwners(query, columnsOf),
    entries: entryColumns(query),
    variable: () => NOTHING,
  };
  const keys = new Map<Expr, Value>();
  for (const parts of allExpressions(query).map(childrenOf)) {
    const column = parts.find(({ kind }) => kind === "column");
    const [slot] = column ? termOf(column, meanings).slots : [];
    for (const part of parts) {
      const key = part.kind === "literal" ? keyNamedBy(design, slot, part.value, given, trail) : null;
      if (isGenerated(key)) keys.set(part, key);
    }
  }
  return keys.size === 0
    ? query
    : mapStatement(query, (expr) => (keys.has(expr) ? literal(keys.get(expr) ?? null) : expr));
}
