/** A rule's query reads a resource as a table of its entries. */
import type { Operation, Resource } from "../../model/design.js";
import { hasMembers, holesIn } from "../../model/redis/keys.js";
import type { FromItem, Select } from "../../model/sql.js";
import { allSteps } from "../../model/steps.js";
import { literal } from "../../sql/build.js";
import { mapStatement, sameName, statementsIn } from "../../sql/walk.js";
import type { Part } from "../draft.js";
import type { Context } from "./context.js";
import { selecting } from "./steps/statements.js";

function columnsOf({ name, redis }: Part<Resource>, operations: readonly Operation[]): string[] {
  const places = operations
    .flatMap(({ steps }) => allSteps(steps))
    .flatMap((step) => ("place" in step ? step.place : []));
  const lengths = places.filter(({ resource }) => resource === name).map(({ key }) => key.length);
  const parts = redis ? holesIn(redis) : Math.max(0, ...lengths);
  const keys = Array.from({ length: parts }, (_, at) => (at === 0 ? "key" : `key${at + 1}`));
  return [...keys, ...(redis && hasMembers(redis) ? ["member"] : []), "value"];
}

/** To all that looks at tables it is a subquery with these columns and no row. */
function entriesOf(resource: Part<Resource>, operations: readonly Operation[]): Select {
  return {
    ...selecting(literal(null)),
    items: columnsOf(resource, operations).map((alias) => ({ kind: "value", expr: literal(null), alias })),
    where: literal(false),
    entries: { resource: resource.name, rows: [] },
  };
}

export function withResourcesAsTables(query: Select, operations: readonly Operation[], context: Context): Select {
  const { catalog, resources } = context;
  const common = statementsIn(query).flatMap((part) => part.with);
  const source = (written: FromItem): FromItem => {
    const { schema, from, ...rest } = written;
    if (typeof from !== "string" || common.some(({ name }) => sameName(name, from))) return written;
    // A field of a hash is a resource with a dot in its name.
    const name = schema === undefined ? from : `${schema}.${from}`;
    const resource = sameName(catalog.find(name)?.name, name) ? undefined : resources.get(name);
    return resource ? { ...rest, from: entriesOf(resource, operations), alias: rest.alias ?? from } : written;
  };
  return mapStatement(
    query,
    (expr) => expr,
    (part) => (part.kind === "select" ? { ...part, from: part.from.map(source) } : part),
  );
}
