/** Names facts and trials by what they hold, so that they can be known again in another version of a design. */
import { createHash } from "node:crypto";
import { memoised } from "../model/collections.js";
import { named } from "../model/design.js";
import { VALUE_ROLES } from "../model/entity.js";
import type { Trial } from "./experiments/trial.js";
import type { Lab, Scope } from "./lab.js";
import { IGNORED } from "./outcome/ignored.js";
import { lostWithMemory } from "./roles/roles.js";
import { columnSlot, resourceSlot, type Slot } from "./slots.js";

/** These say where and how a fact was written, and nothing of what it does. */
const PLACES = new Set(["span", "conditional"]);

export function withoutPlaces(key: string, value: unknown): unknown {
  return PLACES.has(key) && typeof value === "object" ? undefined : value;
}

export function digest(text: string): string {
  return createHash("sha256").update(text).digest("base64");
}

/** Equal for equal operations or declarations, in any version of a design. */
export const contentOf = memoised((fact: object): string => digest(JSON.stringify(fact, withoutPlaces)));

/** How the rest of the design uses a value decides how its runs are judged. */
function standingOf({ roles, usage }: Lab, slot: Slot): unknown {
  const uses = [usage.isQuantity(slot), usage.isAmount(slot), usage.domainOf(slot).isKey];
  return [VALUE_ROLES.filter((role) => roles.has(slot, role)), uses];
}

function tableContent(lab: Lab, name: string): unknown {
  const { design } = lab;
  const entity = named(design.entities, name);
  return (
    entity && [
      contentOf(entity),
      lab.roles.ofTable(name),
      IGNORED.map((rule) => rule.table?.(design, entity)),
      entity.columns.map((column) => [
        standingOf(lab, columnSlot(name, column.name)),
        IGNORED.map((rule) => rule.column?.(design, name, column.name)),
      ]),
    ]
  );
}

function resourceContent(lab: Lab, name: string): unknown {
  const resource = named(lab.design.resources, name);
  return (
    resource && [
      contentOf(resource),
      standingOf(lab, resourceSlot(name)),
      IGNORED.map((rule) => rule.resource?.(lab.design, resource)),
    ]
  );
}

const scopeContent = memoised((lab: Lab) => {
  const { database, isolation, instances, queues, externals, resources } = lab.design;
  const common = [
    database,
    [...(lab.design.stores ?? [])],
    isolation,
    instances,
    lab.scale.thresholds,
    [...lostWithMemory(lab.design)],
  ];
  const shared = contentOf([common, queues, externals, resources]);
  return memoised((scope: Scope): string =>
    digest(
      JSON.stringify([
        shared,
        scope.operations.map((operation) => [contentOf(operation), lab.restless.has(operation)]),
        scope.tables.map((name) => tableContent(lab, name)),
        scope.resources.map((name) => resourceContent(lab, name)),
      ]),
    ),
  );
});

/** Equal for trials that run the same steps on the same data and, invariants apart, judge them alike. */
export function trialContent({ lab, operations, start, calls, scenario }: Trial): string {
  const scopes = operations.map((operation) => scopeContent(lab)(lab.scopeOf(operation)));
  return digest(JSON.stringify([scopes, start, calls, scenario !== undefined]));
}
