import { groupBy, unique } from "../model/collections.js";
import type { Entity, Lifecycle, Reference, Transition } from "../model/entity.js";
import type { Dialect } from "../model/sql.js";
import { softDeleteMarkOf } from "../read/complete/schema/entities.js";
import { printDuration } from "../read/duration.js";
import { printStatement } from "../sql/print/index.js";
import { byName, type Data, type DataMap, stated } from "./data.js";
import { type Constraint, constrainedColumns, printColumn, printConstraint } from "./table-sql.js";

function oneOrList(items: readonly Data[]): Data | undefined {
  return items.length > 1 ? items : items[0];
}

export function transitionData(transition: Pick<Transition, "from" | "to"> & Partial<Transition>): Data {
  const { to, event, guard, effects, after } = transition;
  const from = transition.fromAny ? "any" : transition.from;
  const details = stated({ event, guard, effects, after: after === undefined ? undefined : printDuration(after) });
  const isPlain = !Object.keys(details).length && /^[\p{L}\p{N}_ .-]+$/u.test(from + to) && !from.endsWith("-");
  return isPlain ? `${from} -> ${to}` : { from, to, ...details };
}

export function lifecycleData(lifecycle: Lifecycle): DataMap {
  const { field, states, listed, initial, terminal, transitions, forbidden } = lifecycle;
  const used = new Set([
    ...initial,
    ...terminal,
    ...[...transitions, ...forbidden].flatMap(({ from, to }) => [from, to]),
  ]);
  // A list is the only place for a state that nothing else mentions.
  const needsList = listed || states.some(({ name }) => !used.has(name));
  const written = new Map(transitions.map(transitionData).map((data) => [JSON.stringify(data), data]));
  return stated({
    field,
    states: needsList
      ? states.filter(({ name, implicit }) => !implicit || !used.has(name)).map(({ name }) => name)
      : [],
    initial: oneOrList(initial),
    terminal,
    transitions: [...written.values()],
    forbidden: forbidden.map(transitionData),
  });
}

/** The one column that a constraint can be written on, if any. */
function homeOf(constraint: Constraint): string | undefined {
  if ("kind" in constraint && (constraint.where || constraint.parts || constraint.kind === "index")) return undefined;
  if ("comparisons" in constraint) return undefined;
  const names = unique(constrainedColumns(constraint));
  return names.length === 1 ? names[0] : undefined;
}

function isPlainUnenforced({ enforced, columns, onDelete }: Reference): boolean {
  return !enforced && columns.length === 1 && onDelete === "unstated";
}

function parentText({ parent, parentColumns: [column = "id"] }: Reference): string {
  return column === "id" ? parent : `${parent}.${column}`;
}

/**
 * The value of an entry of `entities`. Without its fields, an inferred entity is inferred again when it is read.
 * References that only a column's name implies are left out for the same reason.
 */
export function entityData(entity: Entity, dialect: Dialect, { withFields = true } = {}): DataMap {
  const references = entity.references.filter(({ inferred, columns }) => !inferred && columns.length);
  const constraints = [
    ...entity.keys,
    ...references.filter((each) => !isPlainUnenforced(each)),
    ...entity.checks,
    ...(entity.exclusions ?? []),
  ];
  const homes = groupBy(constraints, (constraint) => (withFields ? homeOf(constraint) : undefined));
  const mark = softDeleteMarkOf(entity.columns);
  return stated({
    fields: byName(withFields ? entity.columns : [], (each) =>
      printColumn(each, entity, dialect, homes.get(each.name)),
    ),
    constraints: homes.get(undefined)?.map((constraint) => printConstraint(constraint, dialect)),
    unenforced_references: Object.fromEntries(
      references.filter(isPlainUnenforced).map((each) => [each.columns[0], parentText(each)]),
    ),
    mirrors: Object.fromEntries(entity.mirrors.map(({ column, query }) => [column, printStatement(query, dialect)])),
    soft_delete: entity.softDelete === mark ? undefined : (entity.softDelete ?? false),
    monotonic: entity.monotonic,
    retention: entity.retention,
    size: entity.size,
    owner: entity.owner,
    store: entity.store,
    fed_by: entity.fedBy,
    role: entity.role,
    roles: Object.fromEntries(
      entity.roles?.map(({ column, roles }) => [column, oneOrList([...roles]) ?? "data"]) ?? [],
    ),
    lifecycle: oneOrList(entity.lifecycles.map(lifecycleData)),
    // The format has no words for a relation that names no column.
    "x-belongs-to": entity.references.filter(({ columns }) => !columns.length).map(({ parent }) => parent),
  });
}
