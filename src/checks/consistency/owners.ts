import { groupBy, memoised } from "../../model/collections.js";
import type { Design, Resource } from "../../model/design.js";
import type { Entity } from "../../model/entity.js";
import type { Table } from "../../model/exhibit.js";
import { changesOf, isLock, operationNames } from "../resources.js";
import { type StepUse, writesTo } from "../statements.js";
import { listed } from "../wording.js";

/** A table or a resource, with the steps that write it. */
export interface Holding {
  readonly name: string;
  readonly owner?: string;
  readonly entity?: Entity;
  readonly resource?: Resource;
  readonly writes: readonly StepUse[];
}

export const holdingsOf = memoised((design: Design): Holding[] => [
  ...design.entities.map((entity) => ({
    name: entity.name,
    owner: entity.owner,
    entity,
    writes: writesTo(design, entity.name),
  })),
  ...design.resources
    .filter(({ name }) => !isLock(design, name))
    .map((resource) => ({
      name: resource.name,
      owner: resource.owner,
      resource,
      writes: changesOf(design, resource.name),
    })),
]);

function writersOf({ writes, entity }: Holding): string {
  const inside = [...groupBy(writes, ({ operation }) => operation.service)].map(
    ([service, own]) => `${service === undefined ? "" : `${service}: `}${listed(operationNames(own))}`,
  );
  return [...inside, ...(entity?.fedBy ? [entity.fedBy] : [])].join("; ");
}

export function ownersTable(design: Design): Table {
  const rows = holdingsOf(design)
    .filter((holding) => holding.owner !== undefined || writersOf(holding) !== "")
    .map((holding) => [holding.name, holding.owner ?? "not stated", writersOf(holding) || "nothing"]);
  return { kind: "table", title: "Owners and writers", columns: ["State", "Owner", "Written by"], rows };
}
