/** What is eventually consistent by design: it may lag, and that is no finding. */

import { stepsOn } from "../../analysis/access/of-resources.js";
import { isWrite, statementsOf, stepsOf } from "../../analysis/access/of-tables.js";
import { isLock, isPeriodic, operationNames } from "../../analysis/resources.js";
import { relaysOf } from "../../analysis/roles/outbox.js";
import { rolesOf } from "../../analysis/roles/roles.js";
import { type Copy, copiesOf, keepersOf } from "../../analysis/state/mirrors.js";
import { listed, listedNames, spokenDuration } from "../../analysis/wording.js";
import { type Design, named, type Resource } from "../../model/design.js";
import type { ListExhibit } from "../../model/exhibit.js";
import { ttlOf } from "../../model/lifetimes.js";
import type { Safeguard } from "../../model/report.js";

function outboxes(design: Design): Safeguard[] {
  return design.entities.flatMap((entity) => {
    const relays = rolesOf(design).isMeantAsOutbox(entity) ? relaysOf(design, entity) : [];
    return relays.length > 0 ? [{ subject: entity.name, technique: `outbox, relayed by ${listedNames(relays)}` }] : [];
  });
}

function feedOf(design: Design, copy: Copy): string | undefined {
  if (copy.entity?.fedBy) return `mirror fed by ${copy.entity.fedBy}`;
  const keepers = keepersOf(design, copy);
  const queues = keepers.flatMap(({ trigger }) => (trigger.kind === "queue" ? [trigger.queue] : []));
  if (queues.length > 0) return `mirror fed by the queue ${listed(queues)}`;
  const polls = keepers.filter(isPeriodic);
  return polls.length > 0 ? `mirror refreshed by ${listedNames(polls)}` : undefined;
}

function sagas(design: Design): Safeguard[] {
  const called = new Set(
    design.operations.flatMap(stepsOf).flatMap((step) => (step.kind === "call" ? [step.external] : [])),
  );
  const undoOf = (name: string): string[] => {
    const undo = named(design.externals, name)?.undo;
    return undo !== undefined && called.has(undo) ? [undo] : [];
  };
  return design.operations.flatMap((operation) => {
    const undos = stepsOf(operation).flatMap((step) => (step.kind === "call" ? undoOf(step.external) : []));
    return undos.length > 0 ? [{ subject: operation.name, technique: `saga, compensated by ${listed(undos)}` }] : [];
  });
}

/** The periodic operations that read a resource which others fill, and write a table. */
function flushesOf(design: Design, resource: Resource): string[] {
  const uses = stepsOn(design, resource.name);
  const isFilled = uses.some(({ operation, step }) => !isPeriodic(operation) && ["add", "set"].includes(step.kind));
  const flushes = uses.filter(
    ({ operation, step }) =>
      isPeriodic(operation) && ["get", "forEntries"].includes(step.kind) && statementsOf(operation).some(isWrite),
  );
  return isFilled && resource.in !== "storage" ? operationNames(flushes) : [];
}

function techniquesOf(design: Design, resource: Resource): string[] {
  if (isLock(design, resource.name)) return [];
  const flushes = flushesOf(design, resource);
  const ttl = ttlOf(design, resource.name);
  return [
    ...(ttl === undefined || (resource.in === "memory" && !resource.mirrors && !resource.ephemeral)
      ? []
      : [`cache with a ttl of ${spokenDuration(ttl)}`]),
    ...(flushes.length > 0 ? [`periodic flush by ${listed(flushes)}`] : []),
  ];
}

export function laggingSafeguards(design: Design): Safeguard[] {
  return [
    ...outboxes(design),
    ...copiesOf(design).flatMap((copy) => {
      const technique = feedOf(design, copy);
      return technique ? [{ subject: copy.name, technique }] : [];
    }),
    ...sagas(design),
    ...design.resources.flatMap((resource) =>
      techniquesOf(design, resource).map((technique) => ({ subject: resource.name, technique })),
    ),
  ];
}

export function byDesignList(design: Design, safeguards: readonly Safeguard[]): ListExhibit[] {
  const items = [
    ...safeguards.map(({ subject, technique }) => `${subject}: ${technique}`),
    ...design.resources.filter(({ ephemeral }) => ephemeral).map(({ name }) => `${name}: ephemeral, so it may be lost`),
  ];
  return items.length > 0 ? [{ kind: "list", title: "Eventually consistent by design", items }] : [];
}
