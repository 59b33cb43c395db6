import type { Flaw } from "../analysis/flaw.js";
import type { Behaviour } from "../explore/behaviour.js";
import { referrersOf } from "../explore/conflicts.js";
import { footprintOf, resourcesTouched, tablesTouched, tablesWritten } from "../explore/footprint.js";
import { tablesIn } from "../explore/standards.js";
import { groupBy, memoised, unique } from "../model/collections.js";
import { type Design, named, type Operation } from "../model/design.js";
import type { Edit } from "../model/edit.js";
import type { Entity } from "../model/entity.js";

/** The part of a design that an edit can affect, which is all that has to be audited again. */
export interface Neighbourhood {
  readonly design: Design;
  /** The operations whose runs the edit can change, by name. */
  readonly focus: ReadonlySet<string>;
  /** It changes lifecycles and nothing that runs. */
  readonly isAloneOnly: boolean;
}

/** Cascades and cycles are followed this many references from an edit; smaller schemas are taken whole. */
const MOST_RELATED = 40;

function namesUsedBy(operation: Operation, design: Design): string[] {
  const footprint = footprintOf(operation, design);
  const { trigger } = operation;
  const source = trigger.kind === "queue" ? [trigger.queue] : trigger.kind === "evict" ? [trigger.resource] : [];
  return [
    ...tablesTouched(footprint),
    ...resourcesTouched(footprint),
    ...footprint.mutexes,
    ...footprint.publishes,
    ...footprint.calls,
    ...source,
  ];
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

const partnersIn = memoised(({ lab }: Behaviour) =>
  groupBy(
    lab.conflicts.pairs().flatMap(([a, b]) => [[a, b] as const, [b, a] as const]),
    ([first]) => first,
  ),
);

function changesOnlyLifecycles(design: Design, edit: Edit): boolean {
  const { entities = [], ...rest } = edit;
  const isAlike = (entity: Entity): boolean => {
    const old = named(design.entities, entity.name);
    return (
      old !== undefined &&
      (["columns", "keys", "checks", "references", "mirrors", "monotonic"] as const).every(
        (part) => old[part] === entity[part],
      )
    );
  };
  return Object.values(rest).every((value) => Array.isArray(value) && value.length === 0) && entities.every(isAlike);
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

/** `isNarrow` leaves out the operations that have no part in the flaw or the edit, for a quick first look. */
export function neighbourhoodOf(behaviour: Behaviour, flaw: Flaw, edit: Edit, isNarrow: boolean): Neighbourhood {
  const { lab } = behaviour;
  const { design } = lab;
  const { site } = flaw;
  const declared = [edit.entities, edit.resources, edit.queues, edit.externals, [site.entity, site.resource]].flatMap(
    (list) => list?.flatMap((item) => item?.name ?? []) ?? [],
  );
  const edited = (edit.operations ?? []).flatMap((operation) => named(design.operations, operation.name) ?? []);
  const added = (edit.operations ?? []).filter(({ name }) => !named(design.operations, name));
  // A change to a table's keys, checks or lifecycles can show only when somebody writes to it.
  const constrained = edit.entities?.map(({ name }) => name) ?? [];
  const redeclared = [
    edit.entities?.filter(({ name, mirrors }) => mirrors !== named(design.entities, name)?.mirrors),
    edit.resources,
    edit.queues,
    edit.externals,
  ].flatMap((list) => list?.map(({ name }) => name) ?? []);
  const parents = (edit.entities ?? []).flatMap(({ name, references }) =>
    references
      .filter((reference) => !named(design.entities, name)?.references.includes(reference))
      .map(({ parent }) => parent),
  );
  const watched = (edit.invariants ?? []).flatMap(({ never }) => tablesIn(never, design));
  const isGlobal = edit.isolation !== undefined || edit.instances !== undefined;
  const focus = isGlobal
    ? design.operations
    : unique([
        ...edited,
        ...(site.operation ? [site.operation] : []),
        ...usersOf(design, [...constrained, ...parents]).filter((operation) =>
          tablesWritten(footprintOf(operation, design)).some((table) => [...constrained, ...parents].includes(table)),
        ),
        ...usersOf(design, [
          ...redeclared,
          ...watched,
          ...added.flatMap((operation) => namesUsedBy(operation, design)),
        ]),
        ...usersOf(design, site.resource ? [site.resource.name] : []),
      ]);

  const usedByEdit = (edit.operations ?? []).flatMap((operation) => namesUsedBy(operation, design));
  const partners = focus
    .flatMap((operation) => partnersIn(behaviour).get(operation) ?? [])
    .map(([, partner]) => partner);
  const involved = [...edited, site.operation, site.rival, site.fault?.operation].filter(
    (operation) => operation !== undefined,
  );
  const near = unique(isNarrow ? involved : [...involved, ...focus, ...partners, ...usersOf(design, usedByEdit)]);
  const publishers = usersOf(
    design,
    near.flatMap(({ trigger }) => (trigger.kind === "queue" ? trigger.queue : [])),
  );
  const scope = lab.scopeOfAll([...near, ...publishers]);
  const operations = new Set(scope.operations);
  const all = lab.scopeOfData([
    ...related(
      design,
      [...declared, ...parents].filter((name) => named(design.entities, name)),
    ),
    ...scope.tables,
    ...usedByEdit.filter((name) => named(design.entities, name)),
  ]);
  const tables = new Set(all.tables);
  const hasTables = (names: readonly string[]): boolean => names.every((name) => tables.has(name));
  const entities = design.entities
    .filter(({ name }) => tables.has(name))
    .map((entity) =>
      entity.mirrors.every(({ query }) => hasTables(tablesIn(query, design))) ? entity : { ...entity, mirrors: [] },
    );
  const part: Design = {
    ...design,
    entities,
    operations: design.operations.filter((operation) => operations.has(operation)),
    resources: design.resources.map((resource) =>
      resource.mirrors && !hasTables(tablesIn(resource.mirrors.query, design))
        ? { ...resource, mirrors: undefined }
        : resource,
    ),
    invariants: design.invariants.filter(({ never }) => hasTables(tablesIn(never, design))),
    scenarios: design.scenarios.filter(
      ({ requests, given }) =>
        requests.every(({ operation }) => scope.operations.some(({ name }) => name === operation)) &&
        hasTables(Object.keys(given.tables)),
    ),
  };
  return {
    design: part,
    focus: new Set([...focus, ...added].map(({ name }) => name)),
    isAloneOnly: changesOnlyLifecycles(design, edit),
  };
}
