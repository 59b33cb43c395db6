/** The differences between two versions of a design, fact by fact. */
import { groupBy, unique } from "../model/collections.js";
import { type Design, named, type Operation } from "../model/design.js";
import { applyEdit, type Edit } from "../model/edit.js";
import type { Column, Entity, Lifecycle, Transition } from "../model/entity.js";
import type { Dialect } from "../model/sql.js";
import { type Spelling, spellingOf } from "../sql/stores.js";
import { type Data, type DataMap, isMap } from "./data.js";
import { entityData, lifecycleData, transitionData } from "./entity-data.js";
import { printSteps } from "./steps.js";
import { type Constraint, constrainedColumns, printColumn, printConstraint } from "./table-sql.js";
import { externalData, invariantData, operationData, queueData, resourceData } from "./yaml.js";

/** Without `before` it is new, and without `after` it is removed. */
export interface Versions<T> {
  readonly before?: T;
  readonly after?: T;
}

type StateListKey = "states" | "initial" | "terminal" | "forbidden";

interface OfLifecycle {
  readonly entity: Entity;
  readonly before: Lifecycle;
  readonly after: Lifecycle;
}

/** Each `entity` is the one after the change. */
export type DesignChange =
  /** A setting, an option of a declaration, or a whole new declaration, by its keys in the format. */
  | ({ readonly kind: "value"; readonly path: readonly string[] } & Versions<Data>)
  | { readonly kind: "table"; readonly entity: Entity }
  | { readonly kind: "steps"; readonly before: Operation; readonly after: Operation }
  | ({ readonly kind: "column"; readonly entity: Entity } & Versions<Column>)
  | ({ readonly kind: "constraint"; readonly entity: Entity } & Versions<Constraint>)
  | ({ readonly kind: "transitions"; readonly moves: readonly Versions<Transition>[] } & OfLifecycle)
  | ({ readonly kind: "states"; readonly list: StateListKey; readonly items: readonly Versions<Data>[] } & OfLifecycle);

export type ChangeOf<Kind extends DesignChange["kind"]> = Extract<DesignChange, { kind: Kind }>;

type Key<T> = (item: T) => string;

/** The items whose text only one side has. Two with the same role are versions of each other. */
function differing<T>(before: readonly T[], after: readonly T[], textOf: Key<T>, roleOf = textOf): Versions<T>[] {
  if (before === after) return [];
  const only = (items: readonly T[], others: readonly T[]): T[] => {
    const known = new Set(others.map(textOf));
    return items.filter((item) => !known.has(textOf(item)));
  };
  const gone = groupBy(only(before, after), roleOf);
  const paired = only(after, before).map((item) => ({ before: gone.get(roleOf(item))?.shift(), after: item }));
  return [...paired, ...[...gone.values()].flat().map((item) => ({ before: item }))];
}

function valueChanges(path: readonly string[], before: Partial<DataMap>, after: Partial<DataMap>): DesignChange[] {
  return unique([...Object.keys(after), ...Object.keys(before)])
    .filter((key) => JSON.stringify(before[key]) !== JSON.stringify(after[key]))
    .map((key) => ({ kind: "value", path: [...path, key], before: before[key], after: after[key] }));
}

function declarationChanges<T extends { readonly name: string; readonly inferred?: boolean }>(
  section: string,
  [before, after]: readonly [readonly T[], readonly T[]],
  dataOf: (item: T) => DataMap,
): DesignChange[] {
  return after.flatMap((item): DesignChange[] => {
    const old = named(before, item.name);
    if (old) return old === item ? [] : valueChanges([section, item.name], dataOf(old), dataOf(item));
    return item.inferred ? [] : [{ kind: "value", path: [section, item.name], after: dataOf(item) }];
  });
}

function operationChanges(before: Operation | undefined, after: Operation, dialect: Spelling): DesignChange[] {
  const path = ["operations", after.name];
  if (!before) return [{ kind: "value", path, after: operationData(after, dialect) }];
  const options = (operation: Operation): DataMap => {
    const data = operationData({ ...operation, steps: [] }, dialect);
    return isMap(data) ? Object.fromEntries(Object.entries(data).filter(([key]) => key !== "steps")) : {};
  };
  const isConfirmed = before.confidence === "suspected" && after.confidence === "confirmed";
  const differs = isConfirmed || printSteps(before.steps, dialect) !== printSteps(after.steps, dialect);
  return [
    ...valueChanges(path, options(before), options(after)),
    ...(differs ? [{ kind: "steps", before, after } as const] : []),
  ];
}

export function listOf(lifecycle: Lifecycle, list: StateListKey): readonly Data[] {
  if (list === "states") return lifecycle.states.filter(({ implicit }) => !implicit).map(({ name }) => name);
  return list === "forbidden" ? lifecycle.forbidden.map(transitionData) : lifecycle[list];
}

/** Equal for equal transitions. A diagram's label gives a delay as a part of the event. */
export function transitionText(transition: Transition): string {
  const event = transition.after === undefined ? transition.event : transition.event?.replace(/ ?\bafter \d\w*$/, "");
  return JSON.stringify(transitionData({ ...transition, event: event || undefined, fromAny: false }));
}

function lifecycleChanges(owned: OfLifecycle): DesignChange[] {
  const { before, after } = owned;
  const moves = differing(before.transitions, after.transitions, transitionText, ({ from, to }) => `${from}\n${to}`);
  const lists = (["states", "initial", "terminal", "forbidden"] as const).flatMap((list): DesignChange[] => {
    const items = differing(listOf(before, list), listOf(after, list), (item) => JSON.stringify(item));
    return items.length ? [{ kind: "states", list, items, ...owned }] : [];
  });
  return [...(moves.length ? [{ kind: "transitions", moves, ...owned } as const] : []), ...lists];
}

function roleOf(constraint: Constraint): string {
  const other = "parent" in constraint ? "reference" : "check";
  const kind = "kind" in constraint ? constraint.kind : other;
  return `${kind} ${constrainedColumns(constraint)}`;
}

/** References that only a name implies are no statement of the design's. */
function constraintsOf({ keys, references, checks, exclusions = [] }: Entity): Constraint[] {
  return [...keys, ...references.filter(({ inferred }) => !inferred), ...checks, ...exclusions];
}

/** The values that a column's enum or list has gained. */
export function addedValues(before: Column, after: Column): string[] {
  return after.allowed?.filter((value) => !before.allowed?.includes(value)) ?? [];
}

function columnChanges(old: Entity, entity: Entity, dialect: Dialect): DesignChange[] {
  const own = new Set(old.columns);
  const textOf = (column: Column): string =>
    `${column.name} ${printColumn(column, own.has(column) ? old : entity, dialect).toLowerCase()}`;
  // What steps imply about a column that nothing declares comes and goes with those steps.
  const isImplied = ({ before, after }: Versions<Column>): boolean =>
    !before?.type && !after?.type && (entity.inferred || !before || !after || before.notNull === after.notNull);
  return differing(old.columns, entity.columns, textOf, ({ name }) => name)
    .filter((versions) => !isImplied(versions))
    .map((versions) => ({ kind: "column", entity, ...versions }));
}

function entityOptions(entity: Entity, dialect: Dialect): DataMap {
  const { columns, softDelete } = entity;
  const bare = { ...entity, keys: [], checks: [], references: [], lifecycles: [], columns: softDelete ? columns : [] };
  return entityData(bare, dialect, { withFields: false });
}

function entityChanges(old: Entity | undefined, entity: Entity, dialect: Dialect): DesignChange[] {
  if (!old) return entity.inferred && !entity.lifecycles.length ? [] : [{ kind: "table", entity }];
  const path = ["entities", entity.name];
  const constraintText = (constraint: Constraint): string => printConstraint(constraint, dialect);
  const constraints = differing(constraintsOf(old), constraintsOf(entity), constraintText, roleOf);
  return [
    ...columnChanges(old, entity, dialect),
    ...constraints.map((versions): DesignChange => ({ kind: "constraint", entity, ...versions })),
    ...valueChanges(path, entityOptions(old, dialect), entityOptions(entity, dialect)),
    ...entity.lifecycles.flatMap((after): DesignChange[] => {
      const before = old.lifecycles.find(({ field }) => field === after.field);
      if (before) return lifecycleChanges({ entity, before, after });
      return [{ kind: "value", path: [...path, "lifecycle"], after: lifecycleData(after) }];
    }),
  ];
}

/** What `before` needs in order to say all that `after` does. A declaration is never taken away. */
export function changesBetween(before: Design, after: Design): DesignChange[] {
  const dialect = after.database;
  const settings = ({ database, isolation, instances }: Design): Partial<DataMap> => ({
    database,
    isolation,
    instances,
  });
  const changed = <T extends { readonly name: string }>(
    old: readonly T[],
    items: readonly T[],
    compare: (before: T | undefined, after: T, dialect: Dialect) => DesignChange[],
  ): DesignChange[] =>
    items.flatMap((item) => (named(old, item.name) === item ? [] : compare(named(old, item.name), item, dialect)));
  return [
    ...valueChanges([], settings(before), settings(after)),
    ...changed(before.entities, after.entities, entityChanges),
    ...declarationChanges("resources", [before.resources, after.resources], (each) => resourceData(each, dialect)),
    ...declarationChanges("queues", [before.queues, after.queues], queueData),
    ...declarationChanges("externals", [before.externals, after.externals], externalData),
    ...changed(before.operations, after.operations, (old, now) => operationChanges(old, now, spellingOf(after))),
    ...declarationChanges("invariants", [before.invariants, after.invariants], (each) => invariantData(each, dialect)),
    // Steps decide how a scenario's values are read, so only whether it is implied counts as a change.
    ...after.scenarios.flatMap(({ name, implied }) => {
      const old = named(before.scenarios, name);
      return old ? valueChanges(["scenarios", name], { implied: old.implied }, { implied }) : [];
    }),
  ];
}

export function changesOf(design: Design, edit: Edit): DesignChange[] {
  return changesBetween(design, applyEdit(design, edit));
}
