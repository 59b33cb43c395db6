/** A scenario names a row that one of its requests creates by the key that a sequence would give it. */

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

/** The key that the run has generated, where a number in this slot names one. */
function keyNamedBy(design: Design, slot: Slot | undefined, value: Value, given: Given, trail: Trail): Value {
  if (typeof value !== "number" || slot === undefined) return value;
  const keys = unique([slot, ...usageOf(design).domainOf(slot).slots])
    .map(partsOf)
    .flatMap(({ kind, owner, name }) => {
      const entity = kind === "column" ? named(design.entities, owner) : undefined;
      return entity && ownKeyOf(entity).includes(name) ? numberedKeys(entity, name, given, trail) : [];
    });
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
