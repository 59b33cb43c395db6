/** A scenario names a row that one of its requests creates by the key that a sequence would give it. */
import { flowOf } from "../../analysis/dataflow/flow.js";
import { partsOf } from "../../analysis/dataflow/slots.js";
import { usageOf } from "../../analysis/dataflow/usage.js";
import { type Design, type Given, named, type Operation } from "../../model/design.js";
import { primaryKeyOf } from "../../model/entity.js";
import type { Row, Value } from "../../model/sql.js";
import { isGenerated } from "../../simulate/generated.js";
import type { Trail } from "../observed/trail.js";
import { historyOf } from "../observed/writes.js";

function createdKey(table: string, column: string, number: number, given: Given, trail: Trail): Value | undefined {
  const keys = (given.tables[table] ?? []).map((row) => row[column]).filter((key) => typeof key === "number");
  const created = historyOf(trail)
    .writes.filter(({ subject, before }) => subject === table && !before)
    .map(({ after }) => after?.[column] ?? null)
    .filter(isGenerated);
  return created[number - Math.max(0, ...keys) - 1];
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
      const isKey = entity !== undefined && primaryKeyOf(entity).join() === column;
      return (isKey ? createdKey(owner, column, value, given, trail) : undefined) ?? [];
    });
    return keys[0] ?? value;
  };
  return Object.fromEntries(Object.entries(params).map(([name, value]) => [name, resolved(name, value)]));
}
