/** Keys of Redis that nothing declares. They may be a cache that leaks, or records that are meant to stay. */
import { footprintOf } from "../../analysis/access/footprint.js";
import { partsOf, resourceSlot } from "../../analysis/dataflow/slots.js";
import type { Churn } from "../../explore/observed/probes.js";
import type { Inquiry } from "../../fixes/flaw.js";
import { named, type Resource } from "../../model/design.js";
import { primaryKeyOf } from "../../model/entity.js";
import type { Value } from "../../model/sql.js";
import type { AuditContext } from "../context.js";

/** Each part of each key is the key of a row that is never deleted, so there are no more keys than records. */
export function hasKeyPerRow({ design, behaviour }: AuditContext, resource: Resource, { trail }: Churn): boolean {
  const { usage } = behaviour.lab;
  const { cells, database } = trail.world;
  const isKept = (table: string): boolean =>
    !design.operations.some((operation) => footprintOf(operation, design).deletes.has(table));
  const keySlots = usage.keySlotsOf(resource.name);
  const namesRow = (value: Value, at: number): boolean =>
    keySlots
      .filter((slot) => partsOf(slot).name === String(at))
      .flatMap((slot) => usage.domainOf(slot).slots.map(partsOf))
      .some(({ kind, owner, name }) => {
        const entity = kind === "column" ? named(design.entities, owner) : undefined;
        const isKey = entity && primaryKeyOf(entity).includes(name) && isKept(owner);
        return isKey && database.committed.rows(owner).some(({ values }) => String(values[name]) === String(value));
      });
  const own = [...cells.values()].filter((cell) => cell.resource === resource.name);
  return resource.undeclared === true && own.every(({ key }) => key.every(namesRow));
}

/** It holds what no other store does, and is no mark or count that is only of use for a while. */
export function mayBeRecords({ behaviour }: AuditContext, resource: Resource): boolean {
  const { roles } = behaviour.lab;
  const isPassing = roles.isCopyOrMark(resource) || roles.has(resourceSlot(resource.name), "throttle");
  return resource.undeclared === true && !isPassing;
}

export function askWhetherRecords({ design }: AuditContext, { name, span, redis }: Resource): Inquiry {
  const family = design.resources.filter((each) => each.redis?.name === redis?.name && each.undeclared);
  const declared = (facts: Partial<Resource>): { resources: Resource[] } => ({
    resources: family.map((each) => ({ ...each, ...facts, undeclared: undefined })),
  });
  return {
    key: ["store-of-record", redis?.name ?? name],
    text: `Is Redis the store of record for ${redis?.name ?? name}? Nothing gives its keys a lifetime or removes them.`,
    span,
    options: [
      { key: "A", label: "Yes: they are records, and are meant to stay", edit: declared({ in: "storage" }) },
      { key: "B", label: "No: they are only needed for a while", edit: declared({ ephemeral: true }) },
    ],
    recommended: "A",
  };
}
