import { groupBy, memoised } from "../../model/collections.js";
import type { Design, Resource } from "../../model/design.js";
import type { Entity } from "../../model/entity.js";
import { changesOf } from "../access/of-resources.js";
import { type StepUse, writesTo } from "../access/of-tables.js";
import { isLock } from "../resources.js";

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

/** The writes of each service, under its name in lower case. Operations that name no service are left out. */
export function writesByService({ writes }: Holding): Map<string, [StepUse, ...StepUse[]]> {
  const known = writes.filter(({ operation }) => operation.service !== undefined);
  return groupBy(known, ({ operation }) => operation.service?.toLowerCase() ?? "");
}

/** The declared owner; else the service that creates the rows; else the one that writes most. */
export function likelyOwner(holding: Holding): string | undefined {
  const creates = ({ step }: StepUse): boolean => step.kind === "sql" && step.statement.kind === "insert";
  const services = [...writesByService(holding).values()].sort((a, b) => b.length - a.length);
  return holding.owner ?? (services.find((writes) => writes.some(creates)) ?? services[0])?.[0].operation.service;
}

/** The writes of every service but the owner. */
export function foreignWrites(holding: Holding): [StepUse, ...StepUse[]][] {
  const services = writesByService(holding);
  services.delete(likelyOwner(holding)?.toLowerCase() ?? "");
  return [...services.values()];
}
