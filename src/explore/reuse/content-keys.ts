/** Names facts and trials by what they hold, so that they can be known again in another version of a design. */
import { hash } from "node:crypto";
import { columnSlot, partsOf, resourceSlot, type Slot } from "../../analysis/dataflow/slots.js";
import { lostWithMemory } from "../../analysis/roles/roles.js";
import { groupBy, memoised, unique } from "../../model/collections.js";
import { type Design, named } from "../../model/design.js";
import { primaryKeyOf, VALUE_ROLES } from "../../model/entity.js";
import { lifetimeGivenBy } from "../../model/lifetimes.js";
import { allSteps, resourceOf } from "../../model/steps.js";
import { featuresOf } from "../../simulate/database/features.js";
import type { Trial } from "../experiments/trial.js";
import { IGNORED } from "../outcome/ignored-state.js";
import type { Lab, Scope } from "../prepared-design.js";

/** These say where and how a fact was written, and nothing of what it does. */
const PLACES = new Set(["span", "conditional"]);

export function withoutPlaces(key: string, value: unknown): unknown {
  return PLACES.has(key) && typeof value === "object" ? undefined : value;
}

export function digest(text: string): string {
  return hash("sha256", text, "base64");
}

/** Equal for equal operations or declarations, in any version of a design. */
export const contentOf = memoised((fact: object): string => digest(JSON.stringify(fact, withoutPlaces)));

/** How the rest of the design uses a value decides how its runs are judged. */
function standingOf({ roles, usage, design }: Lab, slot: Slot): unknown {
  const { isKey, kind, slots } = usage.domainOf(slot);
  const isMadeUp = usage.writesTo(slot).some(({ term }) => term.traits.includes("opaque"));
  const isPrimaryKey = ({ kind, owner, name }: ReturnType<typeof partsOf>): boolean => {
    const entity = kind === "column" ? named(design.entities, owner) : undefined;
    return entity !== undefined && primaryKeyOf(entity).join() === name;
  };
  const keys = slots.filter((other) => isPrimaryKey(partsOf(other)));
  const uses = [usage.isQuantity(slot), usage.isAmount(slot), isKey, kind, isMadeUp, keys];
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

/** What any operation does with a resource can make its entries claims, or give them a lifetime. */
const usesIn = memoised(({ operations }: Design) =>
  groupBy(
    operations.flatMap(({ steps }) => allSteps(steps)),
    resourceOf,
  ),
);

function usesOf(design: Design, resource: string): string[] {
  const steps = usesIn(design).get(resource) ?? [];
  return unique(steps.map((step) => `${step.kind} ${"ifAbsent" in step && step.ifAbsent} ${lifetimeGivenBy(step)}`));
}

function resourceContent(lab: Lab, name: string): unknown {
  const resource = named(lab.design.resources, name);
  return (
    resource && [
      contentOf(resource),
      standingOf(lab, resourceSlot(name)),
      usesOf(lab.design, name).sort(),
      lab.machine.evictionHandlersOf(name).map(contentOf),
      IGNORED.map((rule) => rule.resource?.(lab.design, resource)),
    ]
  );
}

export const scopeContent = memoised((lab: Lab) => {
  const { database, isolation, instances, queues, externals, resources } = lab.design;
  const { lockedTables, ...features } = featuresOf(lab.design.operations);
  const common = [
    database,
    [...(lab.design.stores ?? [])],
    lab.design.foreignKeys,
    [...lockedTables],
    features,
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
        scope.mirrors.map(({ query }) => contentOf(query)),
        scope.resources.map((name) => resourceContent(lab, name)),
      ]),
    ),
  );
});

/** Equal for trials that run the same steps on the same data and, invariants apart, judge them alike. */
export function trialContent({ lab, operations, start, world, calls, scenario }: Trial): string {
  const scopes = operations.map((operation) => scopeContent(lab)(lab.scopeOf(operation)));
  return digest(JSON.stringify([scopes, start, world.refusals, calls, scenario !== undefined]));
}
