/** A scenario names a row that one of its requests creates by the key that a sequence would give it. */

import { columnsIn } from "../../analysis/access/footprint.js";
import { flowOf } from "../../analysis/dataflow/flow.js";
import { partsOf } from "../../analysis/dataflow/slots.js";
import { usageOf } from "../../analysis/dataflow/usage.js";
import { unique } from "../../model/collections.js";
import { type Design, type Given, named, type Operation } from "../../model/design.js";
import { type Entity, primaryKeyOf } from "../../model/entity.js";
import type { Expr, Row, Select, Value } from "../../model/sql.js";
import { isRefusal } from "../../simulate/database/index.js";
import { isGenerated, isTime } from "../../simulate/generated.js";
import type { Machine } from "../../simulate/machine.js";
import type { World } from "../../simulate/world.js";
import { columnOwners } from "../../sql/scope.js";
import { allExpressions, childrenOf } from "../../sql/walk.js";
import type { Trail } from "../observed/trail.js";
import { historyOf } from "../observed/writes.js";

/** Of a key of several columns, those that name no other row. */
function ownKeyOf(entity: Entity): readonly string[] {
  const key = primaryKeyOf(entity);
  return key.filter((name) => key.length === 1 || !entity.references.some(({ columns }) => columns.includes(name)));
}

/** Each value of a key's column that the run has generated, with the number that a sequence would have given it. */
function numberedKeys(entity: Entity, column: string, given: Given, trail: Trail): [Value, number][] {
  const keys = (given.tables[entity.name] ?? []).map((row) => row[column]).filter((key) => typeof key === "number");
  const last = Math.max(0, ...keys);
  const inserts = historyOf(trail).writes.filter(({ subject, before }) => subject === entity.name && !before);
  const made = inserts.map(({ after }) => after?.[column] ?? null).filter((key) => isGenerated(key) && !isTime(key));
  return unique(made).map((key, at) => [key, last + at + 1]);
}

/** The parameters, with each such number replaced by the key that the run has generated. */
export function withGeneratedKeys(design: Design, operation: Operation, params: Row, given: Given, trail: Trail): Row {
  const { parameters } = flowOf(operation, design);
  const resolved = (name: string, value: Value): Value => {
    const slot = parameters.get(name);
    if (typeof value !== "number" || slot === undefined) return value;
    const columns = usageOf(design).domainOf(slot).slots.map(partsOf);
    const keys = columns.flatMap(({ kind, owner, name: column }) => {
      const entity = kind === "column" ? named(design.entities, owner) : undefined;
      const isKey = entity !== undefined && ownKeyOf(entity).includes(column);
      return isKey ? numberedKeys(entity, column, given, trail).filter(([, number]) => number === value) : [];
    });
    return keys[0]?.[0] ?? value;
  };
  return Object.fromEntries(Object.entries(params).map(([name, value]) => [name, resolved(name, value)]));
}

/** The end of a run as a query sees it: with those numbers for keys, where it holds a key against a number. */
export function withNumberedKeys(machine: Machine, query: Select, given: Given, trail: Trail): World {
  const { design } = machine;
  const { world } = trail;
  const { committed } = world.database;
  const owners = columnOwners(query, columnsIn(design.entities));
  const holdsGenerated = (expr: Expr): boolean =>
    expr.kind === "column" &&
    owners.has(expr) &&
    committed.rows(owners.get(expr) ?? "").some(({ values }) => isGenerated(values[expr.name] ?? null));
  const isNumber = (expr: Expr): boolean => expr.kind === "literal" && typeof expr.value === "number";
  const namesKey = allExpressions(query).some((expr) =>
    [holdsGenerated, isNumber].every((is) => childrenOf(expr).some(is)),
  );
  if (!namesKey) return world;
  // A key that one table takes over from another keeps the number of the first.
  const numbers = new Map(
    design.entities
      .flatMap((entity) => ownKeyOf(entity).flatMap((column) => numberedKeys(entity, column, given, trail)))
      .toReversed(),
  );
  const numbered = ({ values }: { readonly values: Row }): Row =>
    Object.fromEntries(Object.entries(values).map(([name, value]) => [name, numbers.get(value) ?? value]));
  const tables = design.entities.map(({ name }) => [name, committed.rows(name).map(numbered)]);
  const database = machine.database.load(Object.fromEntries(tables));
  return isRefusal(database) ? world : { ...world, database };
}
