import {
  footprintOf,
  resourcesTouched,
  subjectsIn,
  tablesIn,
  tablesTouched,
  tablesWritten,
} from "../analysis/access/footprint.js";
import { referrersOf } from "../analysis/access/references.js";
import type { Behaviour } from "../explore/behaviour.js";
import { rivalsOf } from "../explore/experiments/sequences/tree.js";
import { type Flaw, racersOf, type Site } from "../fixes/flaw.js";
import { groupBy, memoised, unique } from "../model/collections.js";
import { type Design, named, type Operation } from "../model/design.js";
import { changesOnly, type Edit } from "../model/edit.js";
import type { Entity } from "../model/entity.js";
import { queueOf } from "../model/queues.js";
import type { Select } from "../model/sql.js";

/** The part of a design that an edit can affect, which is all that has to be audited again. */
export interface Neighbourhood {
  readonly design: Design;
  /** The operations whose runs the edit can change, by name. */
  readonly focus: ReadonlySet<string>;
  /** The operation that has the flaw, where the edit leaves it as it is. */
  readonly blamed: string | undefined;
  /** It changes lifecycles and nothing that runs. */
  readonly isAloneOnly: boolean;
}

/** Cascades and cycles are followed this many references from an edit; smaller schemas are taken whole. */
const MOST_RELATED = 40;

/** All that it uses, but for the queues to which it only sends. */
function namesHeededBy(operation: Operation, design: Design): string[] {
  const footprint = footprintOf(operation, design);
  const { trigger } = operation;

  return [
    ...tablesTouched(footprint),
    ...resourcesTouched(footprint),
    ...footprint.mutexes,
    ...footprint.calls,
    ...(trigger.kind === "queue" ? [trigger.queue, queueOf(design, operation)?.deadLetter ?? trigger.queue] : []),
    ...(trigger.kind === "evict" ? [trigger.resource] : []),
  ];
}

function namesUsedBy(operation: Operation, design: Design): string[] {
  return [...namesHeededBy(operation, design), ...footprintOf(operation, design).publishes];
}

const usersIn = memoised((design: Design) =>
  groupBy(
    design.operations.flatMap((operation) =>
      unique(namesUsedBy(operation, design)).map((name) => ({ name, operation })),
    ),
    ({ name }) => name,
  ),
);

function usersOf(design: Design, names: Iterable<string>): Operation[] {
  return unique([...names].flatMap((name) => usersIn(design).get(name) ?? []).map(({ operation }) => operation));
}

function changesOnlyLifecycles(design: Design, edit: Edit): boolean {
  const isAlike = (entity: Entity): boolean => {
    const old = named(design.entities, entity.name);
    return (
      old !== undefined &&
      (["columns", "keys", "checks", "references", "mirrors", "monotonic"] as const).every(
        (part) => old[part] === entity[part],
      )
    );
  };
  return changesOnly(edit, "entities") && (edit.entities ?? []).every(isAlike);
}

/** The nearest tables through references, in both directions. */
function related(design: Design, tables: readonly string[]): Set<string> {
  const found = new Set(tables);
  for (const table of found) {
    const neighbours = [
      ...(named(design.entities, table)?.references.map(({ parent }) => parent) ?? []),
      ...referrersOf(table, design).map(({ child }) => child.name),
    ];
    for (const neighbour of neighbours) if (found.size < tables.length + MOST_RELATED) found.add(neighbour);
  }
  return found;
}

function namesOf(...lists: (readonly ({ readonly name: string } | undefined)[] | undefined)[]): string[] {
  return lists.flatMap((list) => list?.flatMap((item) => item?.name ?? []) ?? []);
}

/** The tables that the edit's new or changed references point at. */
function newParents(design: Design, { entities = [] }: Edit): string[] {
  return entities.flatMap(({ name, references }) =>
    references
      .filter((reference) => !named(design.entities, name)?.references.includes(reference))
      .map(({ parent }) => parent),
  );
}

/** The operations that the edit replaces, as they were. */
function replacedBy(design: Design, { operations = [] }: Edit): Operation[] {
  return operations.flatMap(({ name }) => named(design.operations, name) ?? []);
}

function addedBy(design: Design, { operations = [] }: Edit): Operation[] {
  return operations.filter(({ name }) => !named(design.operations, name));
}

/** The operations, as they were, whose runs the edit can change. */
export function focusOf(design: Design, site: Site, edit: Edit): readonly Operation[] {
  if (edit.isolation !== undefined || edit.instances !== undefined) return design.operations;
  // A change to a table's keys, checks or lifecycles can show only when somebody writes to it.
  const constrained = [...namesOf(edit.entities), ...newParents(design, edit)];
  const writers = usersOf(design, constrained).filter((operation) =>
    tablesWritten(footprintOf(operation, design)).some((table) => constrained.includes(table)),
  );
  const remirrored = edit.entities?.filter(({ name, mirrors }) => mirrors !== named(design.entities, name)?.mirrors);
  const users = usersOf(design, [
    ...namesOf(remirrored, edit.resources, edit.queues, edit.externals),
    ...(edit.invariants ?? []).flatMap(({ never }) => subjectsIn(never, design)),
    ...addedBy(design, edit).flatMap((operation) => namesHeededBy(operation, design)),
    ...namesOf([site.resource]),
  ]);
  return unique([...replacedBy(design, edit), ...(site.operation ? [site.operation] : []), ...writers, ...users]);
}

/** The design with only these operations and tables, and without whatever needs another. */
function cutTo(design: Design, operations: ReadonlySet<Operation>, tables: ReadonlySet<string>): Design {
  const isAnswerable = (query: Select): boolean => tablesIn(query, design).every((name) => tables.has(name));
  const kept = design.operations.filter((operation) => operations.has(operation));
  return {
    ...design,
    entities: design.entities
      .filter(({ name }) => tables.has(name))
      .map((entity) =>
        entity.mirrors.every(({ query }) => isAnswerable(query)) ? entity : { ...entity, mirrors: [] },
      ),
    operations: kept,
    resources: design.resources.map((resource) =>
      resource.mirrors && !isAnswerable(resource.mirrors.query) ? { ...resource, mirrors: undefined } : resource,
    ),
    invariants: design.invariants.filter(({ never }) => isAnswerable(never)),
    scenarios: design.scenarios.filter(
      ({ requests, given, never }) =>
        (!never || isAnswerable(never)) &&
        requests.every(({ operation }) => named(kept, operation)) &&
        Object.keys(given.tables).every((name) => tables.has(name)),
    ),
  };
}

/** The operations, as they were, that the edit replaces or that have a part in the flaw's run. */
export function involvedIn(design: Design, { site, cast = [] }: Flaw, edit: Edit): Operation[] {
  return unique([...replacedBy(design, edit), ...racersOf(site), ...[site.fault?.operation ?? []].flat(), ...cast]);
}

/** `isNarrow` leaves out the operations that have no part in the flaw or the edit, for a quick first look. */
export function neighbourhoodOf(behaviour: Behaviour, flaw: Flaw, edit: Edit, isNarrow: boolean): Neighbourhood {
  const { lab } = behaviour;
  const { site } = flaw;
  const { design } = lab;
  const focus = focusOf(design, site, edit);
  const usedByEdit = (edit.operations ?? []).flatMap((operation) => namesUsedBy(operation, design));
  const partners = focus.flatMap((operation) => rivalsOf(behaviour, operation));
  const involved = involvedIn(design, flaw, edit);
  const near = unique(isNarrow ? involved : [...involved, ...focus, ...partners, ...usersOf(design, usedByEdit)]);
  const queues = near.flatMap(({ trigger }) => (trigger.kind === "queue" ? trigger.queue : []));
  const scope = lab.scopeOfAll([...near, ...usersOf(design, queues)]);
  const isTable = (name: string): boolean => named(design.entities, name) !== undefined;
  const changed = [...namesOf(edit.entities, [site.entity]), ...newParents(design, edit)].filter(isTable);
  const { tables } = lab.scopeOfData([...related(design, changed), ...scope.tables, ...usedByEdit.filter(isTable)]);
  return {
    design: cutTo(design, new Set(scope.operations), new Set(tables)),
    focus: new Set(namesOf(focus, addedBy(design, edit))),
    blamed: named(edit.operations ?? [], site.operation?.name ?? "") ? undefined : site.operation?.name,
    isAloneOnly: changesOnlyLifecycles(design, edit),
  };
}
