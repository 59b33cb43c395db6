import { memoised } from "../../model/collections.js";
import { named, type Resource } from "../../model/design.js";
import { type Entity, primaryKeyOf } from "../../model/entity.js";
import { wordsOf } from "../../read/names.js";
import { isPerRequest } from "../../simulate/steps/resources.js";
import { footprintOf, tablesWritten } from "../access/footprint.js";
import { isMirrorColumn } from "../declared-rules.js";
import type { Lab } from "../lab.js";
import { columnSlot, keySlot, partsOf, resourceSlot, type Slot } from "../slots.js";
import { isConstant } from "../terms.js";

/** The parts that state plays, which decide whether a difference in it counts. */

const ATTEMPT_COUNT = /\b(attempts?|retry|retries|tries|deliveries|failures|errors?)\b/;
const CLAIM_MARK =
  /\b(lease[ds]?|heartbeat|fenc(e|ing)|(locked|claimed|updated|modified) (at|by|until)|claim token|worker|next (run|attempt|retry|try))\b/;
const VERSION = /\b(version|revision|rev|etag)( (no|num|number))?$/;
const STATUS = /\b(status|state|stage|phase)$/;
const LOG = /\b(logs?|audits?|history|histories|trail|attempts?|errors?|failures?|dead letters?)\b/;

function spelled(name: string): string {
  return wordsOf(name).join(" ");
}

export function isLog(table: string): boolean {
  return LOG.test(spelled(table));
}

export function isVersion(name: string): boolean {
  return VERSION.test(spelled(name));
}

export function isStatus(lab: Lab, table: string, column: string): boolean {
  const entity = named(lab.design.entities, table);
  if (entity?.lifecycles.some(({ field }) => field === column) || STATUS.test(spelled(column))) return true;
  const slot = columnSlot(table, column);
  const updates = lab.usage.writesTo(slot).filter(({ how }) => how === "update");
  return (
    lab.usage.domainOf(slot).kind === "text" && updates.length > 0 && updates.every(({ term }) => isConstant(term))
  );
}

export function countsAttempts(name: string): boolean {
  return ATTEMPT_COUNT.test(spelled(name)) || /\b(fail(ed)?|strikes?|declines?|rejections?)\b/.test(spelled(name));
}

/** Attempt counts and claim marks. A count that limits a request, as failed logins do, is data. */
export function isBookkeeping(lab: Lab, slot: Slot): boolean {
  const { kind, owner, name } = partsOf(slot);
  const words = spelled(kind === "column" ? name : owner);
  if (CLAIM_MARK.test(words)) return !lab.usage.isKeyColumn(slot);
  return (
    ATTEMPT_COUNT.test(words) && !lab.usage.testsOf(slot).some(({ operation }) => operation?.trigger.kind === "request")
  );
}

/** A cache in all but its declaration: steps fill it from a SELECT, and nothing adds to it. */
function isFilledFromDatabase(lab: Lab, { name, in: place }: Resource): boolean {
  const slot = resourceSlot(name);
  if (place === "storage" || lab.usage.isQuantity(slot)) return false;
  return lab.usage.writesTo(slot).some(({ term, operation }) => {
    const isRead = term.counts.length > 0 || term.slots.some((source) => partsOf(source).kind === "column");
    return isRead && (operation.trigger.kind !== "request" || footprintOf(operation, lab.design).gets.has(name));
  });
}

function holdsMessageIds(lab: Lab, slot: Slot): boolean {
  return lab.usage
    .writesTo(slot)
    .some(({ term }) =>
      term.slots.some((source) => partsOf(source).kind === "field" && partsOf(source).name === "message_id"),
    );
}

/** It only remembers which messages were handled. Whether their work was done shows elsewhere. */
function isInbox(lab: Lab, entity: Entity): boolean {
  const data = entity.columns.filter(
    ({ name, kind, serial }) => kind !== "time" && !serial && !lab.usage.isKeyColumn(columnSlot(entity.name, name)),
  );
  const isKeyedByMessage = entity.columns.some(({ name }) => holdsMessageIds(lab, columnSlot(entity.name, name)));
  return /\binbox(es)?$|^(processed|handled|seen) /.test(spelled(entity.name))
    ? isKeyedByMessage || data.length === 0
    : isKeyedByMessage && data.length === 0;
}

/** Its rows only wait to be relayed. Whether they were shows in what the relay does. */
function isRelayedOutbox(lab: Lab, { name }: Entity): boolean {
  const isNamedSo = /\boutbox/.test(spelled(name));
  if (!isNamedSo) return false;
  return lab.design.operations.some(
    (operation) =>
      operation.trigger.kind !== "request" && footprintOf(operation, lab.design).reads.has(name) && lab.acts(operation),
  );
}

/** Every column but its key copies other data. */
function isReadModel(lab: Lab, entity: Entity): boolean {
  const isKeyOrCopy = ({ name }: { name: string }): boolean =>
    primaryKeyOf(entity).includes(name) || isMirrorColumn(lab.design, entity.name, name);
  const isUpserted = lab.design.operations.some((operation) => {
    const footprint = footprintOf(operation, lab.design);
    return (
      footprint.inserts.has(entity.name) && (operation.trigger.kind !== "request" || footprint.updates.has(entity.name))
    );
  });
  return entity.mirrors.length > 0 && entity.columns.every(isKeyOrCopy) && isUpserted;
}

export function isMachinery(lab: Lab, entity: Entity): boolean {
  return (
    (entity.mirrors.length > 0 && isReadModel(lab, entity)) || isInbox(lab, entity) || isRelayedOutbox(lab, entity)
  );
}

export function isCopyOrMark(lab: Lab, resource: Resource): boolean {
  const isMark = holdsMessageIds(lab, keySlot(resource.name, 0)) || isBookkeeping(lab, resourceSlot(resource.name));
  return resource.mirrors !== undefined || isPerRequest(resource) || isMark || isFilledFromDatabase(lab, resource);
}

/** Losing it is intended, or it runs out by itself and only limits the requests that write it. */
export function isTransient(lab: Lab, { name, ephemeral, ttl }: Resource): boolean {
  const slot = resourceSlot(name);
  return ephemeral || (ttl !== undefined && (!lab.usage.isQuantity(slot) || lab.usage.testsOf(slot).length > 0));
}

/** What a crash may take without a finding: memory, and what a flush would have saved from it. */
export const lostWithMemory = memoised((lab: Lab): ReadonlySet<string> => {
  const { design } = lab;
  const memory = design.resources.filter((resource) => resource.in === "memory");
  const buffers = new Set(
    memory.filter((resource) => !resource.ephemeral && !isCopyOrMark(lab, resource)).map(({ name }) => name),
  );
  const flushes = design.operations
    .filter(({ trigger }) => trigger.kind !== "request" && trigger.kind !== "queue")
    .map((operation) => footprintOf(operation, design));
  const sinks = flushes
    .filter(({ gets }) => [...gets].some((name) => buffers.has(name)))
    .flatMap((footprint) => [
      ...tablesWritten(footprint),
      ...footprint.puts,
      ...footprint.calls,
      ...footprint.publishes,
    ]);
  return new Set([...memory.map(({ name }) => name), ...sinks]);
});
