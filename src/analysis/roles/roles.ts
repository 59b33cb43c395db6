import { memoised, remembered } from "../../model/collections.js";
import { type Design, named, type Operation, type Resource } from "../../model/design.js";
import type { Entity, TableRole, ValueRole } from "../../model/entity.js";
import { ttlOf } from "../../model/lifetimes.js";
import { allSteps, type Step } from "../../model/steps.js";
import { isPerRequest } from "../../simulate/steps/resources.js";
import { footprintOf, tablesWritten } from "../access/footprint.js";
import { keySlot, partsOf, resourceSlot, type Slot } from "../dataflow/slots.js";
import { type Usage, usageOf } from "../dataflow/usage.js";
import { holdsMessageIds, tableRoleByUse } from "./of-tables.js";
import { isOnlyFilledBesideWork, soundsLikeMessagesToSend, soundsLikeOutbox } from "./outbox.js";
import { valueRolesByUse } from "./value-roles.js";

/** Whether the step stores, as it is, what an external with no effect has answered. */
function storesLookup({ externals }: Design, { steps }: Operation, store: Step | undefined): boolean {
  if (store?.kind !== "set" || store.ifAbsent || store.value.kind !== "variable") return false;
  const { name } = store.value;
  return allSteps(steps).some(
    (step) => step.kind === "call" && step.result === name && named(externals, step.external)?.effect === "none",
  );
}

/** The part that each piece of state plays: as the design declares it, or else as its steps use it. */
export class Roles {
  private readonly usage: Usage;
  private readonly values = new Map<Slot, readonly ValueRole[]>();
  private readonly tables = new Map<string, TableRole>();

  constructor(private readonly design: Design) {
    this.usage = usageOf(design);
  }

  /** Undefined where the design does not say. */
  declared(slot: Slot): readonly ValueRole[] | undefined {
    const { kind, owner, name } = partsOf(slot);
    if (kind === "resource") return named(this.design.resources, owner)?.roles;
    return named(this.design.entities, owner)?.roles?.find(({ column }) => column === name)?.roles;
  }

  /** Of a column, or of a resource's values. */
  has(slot: Slot, role: ValueRole): boolean {
    const resolve = (): readonly ValueRole[] => this.declared(slot) ?? valueRolesByUse(this.design, this.usage, slot);
    return remembered(this.values, slot, resolve).includes(role);
  }

  ofTable(name: string): TableRole {
    return remembered(this.tables, name, () => {
      const entity = named(this.design.entities, name);
      return entity ? (entity.role ?? tableRoleByUse(this.design, this.usage, entity)) : "data";
    });
  }

  /** It has that role, or its names say that it was meant to. Only the role allows a difference. */
  isMeantAsOutbox(entity: Entity): boolean {
    if (entity.role || this.ofTable(entity.name) === "outbox") return this.ofTable(entity.name) === "outbox";
    return (
      soundsLikeOutbox(entity) || (soundsLikeMessagesToSend(entity) && isOnlyFilledBesideWork(this.design, entity))
    );
  }

  /** Declared as a mirror, or a cache in all but that: steps fill it from a SELECT or a lookup, and nothing adds to it. */
  isCopy({ name, in: place, mirrors }: Resource): boolean {
    const slot = resourceSlot(name);
    if (mirrors) return true;
    if (place === "storage" || this.usage.isQuantity(slot) || this.declared(slot)) return false;
    return this.usage.writesTo(slot).some(({ term, operation, step }) => {
      const isRead = term.counts.length > 0 || term.slots.some((source) => partsOf(source).kind === "column");
      const isAskedFirst = footprintOf(operation, this.design).gets.has(name);
      if (isRead) return operation.trigger.kind !== "request" || isAskedFirst;
      return isAskedFirst && storesLookup(this.design, operation, step);
    });
  }

  /** It only remembers which messages were handled. */
  isInbox({ name }: Resource): boolean {
    return holdsMessageIds(this.usage, keySlot(name, 0));
  }

  isBookkeeping(slot: Slot): boolean {
    return this.has(slot, "attempts") || this.has(slot, "claim");
  }

  /** It holds nothing that is not elsewhere too, or that outlasts the work in hand. */
  isCopyOrMark(resource: Resource): boolean {
    const isMark = this.isInbox(resource) || this.isBookkeeping(resourceSlot(resource.name));
    return isMark || isPerRequest(resource) || this.isCopy(resource);
  }

  /** Losing it is intended, or it runs out by itself and only limits the requests that write it. */
  isTransient({ name, ephemeral }: Resource): boolean {
    const ttl = ttlOf(this.design, name);
    const slot = resourceSlot(name);
    return ephemeral || (ttl !== undefined && (!this.usage.isQuantity(slot) || this.usage.testsOf(slot).length > 0));
  }
}

export const rolesOf = memoised((design: Design): Roles => new Roles(design));

/** What a crash may take without a finding: memory, and what a flush would have saved from it. */
export const lostWithMemory = memoised((design: Design): ReadonlySet<string> => {
  const memory = design.resources.filter((resource) => resource.in === "memory");
  const buffers = new Set(
    memory.filter((resource) => !resource.ephemeral && !rolesOf(design).isCopyOrMark(resource)).map(({ name }) => name),
  );
  const sinks = design.operations
    .filter(({ trigger }) => trigger.kind !== "request" && trigger.kind !== "queue")
    .map((operation) => footprintOf(operation, design))
    .filter(({ gets }) => [...gets].some((name) => buffers.has(name)))
    .flatMap((footprint) => [
      ...tablesWritten(footprint),
      ...footprint.puts,
      ...footprint.calls,
      ...footprint.publishes,
    ]);
  return new Set([...memory.map(({ name }) => name), ...sinks]);
});
