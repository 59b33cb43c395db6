import { memoised, unique } from "../../model/collections.js";
import { type Design, named, type Operation, type Resource } from "../../model/design.js";
import type { Entity, Mirror } from "../../model/entity.js";
import { ttlOf } from "../../model/lifetimes.js";
import type { Select } from "../../model/sql.js";
import { tablesRead } from "../../sql/scope.js";
import { footprintOf } from "../access/footprint.js";
import { changesOf, consumersOf, queuesPublishedBy } from "../access/of-resources.js";
import { type StepUse, stepsOf, type TableWrite, writesTo } from "../access/of-tables.js";
import { isPeriodic } from "../resources.js";
import { relaysOf } from "../roles/outbox.js";
import { rolesOf } from "../roles/roles.js";
import { assignedTo, columnNamesIn } from "../statements.js";

/** A column or a resource that copies the answer of a query. */
export interface Copy extends Mirror {
  /** "posts.comment_count", or the resource's name. */
  readonly name: string;
  readonly entity?: Entity;
  readonly column?: string;
  readonly resource?: Resource;
}

export const copiesOf = memoised((design: Design): Copy[] => [
  ...design.entities.flatMap((entity) =>
    entity.mirrors.map((mirror) => ({ ...mirror, name: `${entity.name}.${mirror.column}`, entity })),
  ),
  ...design.resources.flatMap((resource) =>
    resource.mirrors ? [{ ...resource.mirrors, name: resource.name, resource }] : [],
  ),
]);

/** The operations that write the copy. */
export function keepersOf(design: Design, { entity, column = "", resource }: Copy): Operation[] {
  const writes = entity
    ? writesTo(design, entity.name).filter(
        ({ statement }) => statement.kind === "insert" || assignedTo(statement, column),
      )
    : changesOf(design, resource?.name ?? "");
  return unique(writes.map(({ operation }) => operation));
}

/** The writes that may change what a query answers. */
export function writesUnder(design: Design, query: Select): TableWrite[] {
  const columns = unique(columnNamesIn(query));
  return tablesRead(query)
    .filter((table) => named(design.entities, table))
    .flatMap((table) => writesTo(design, table))
    .filter(({ statement }) => statement.kind !== "update" || columns.some((name) => assignedTo(statement, name)));
}

/** The operation itself, and the relays of the outboxes that it fills. */
function withRelays(design: Design, operation: Operation): Operation[] {
  const outboxes = [...footprintOf(operation, design).inserts].flatMap((table) => named(design.entities, table) ?? []);
  return [
    operation,
    ...outboxes.flatMap((each) =>
      relaysOf(design, each).filter((relay) => isPeriodic(relay) || rolesOf(design).isMeantAsOutbox(each)),
    ),
  ];
}

/** The publish that was meant to keep a copy fresh, when nothing consumes it and nothing else does the job. */
export function unheardPublish(design: Design, copy: Copy): StepUse | undefined {
  const keepers = keepersOf(design, copy);
  if (copy.entity?.fedBy || ttlOf(design, copy.resource?.name ?? "") !== undefined || keepers.some(isPeriodic))
    return undefined;
  const isKeptBy = (operation: Operation): boolean =>
    keepers.includes(operation) ||
    queuesPublishedBy(operation).some((queue) => consumersOf(design, queue).some((each) => keepers.includes(each)));
  return unique(writesUnder(design, copy.query).map(({ operation }) => operation))
    .map((operation) => withRelays(design, operation))
    .filter((chain) => !chain.some(isKeptBy))
    .flat()
    .flatMap((operation) => stepsOf(operation).map((step) => ({ operation, step })))
    .find(({ step }) => step.kind === "publish" && consumersOf(design, step.queue).length === 0);
}
