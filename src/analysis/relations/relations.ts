import { groupBy, memoised } from "../../model/collections.js";
import { type Design, named, type Operation } from "../../model/design.js";
import { type Entity, primaryKeyOf, type Reference, type Relation } from "../../model/entity.js";
import type { Confidence } from "../../model/source.js";
import { writesTo } from "../access/of-tables.js";
import { postOrder } from "../graph.js";

export const relationsOf = memoised((design: Design): Relation[] =>
  design.entities.flatMap((child) => child.references.map((reference) => ({ child, reference }))),
);

/** The relations that point at each entity. */
export const relationsByParent = memoised((design: Design) =>
  groupBy(relationsOf(design), ({ reference }) => reference.parent),
);

export function relationsTo(design: Design, parent: string): readonly Relation[] {
  return relationsByParent(design).get(parent) ?? [];
}

/** "orders.user_id", or the entity alone where a diagram names no column. */
export function nameOf({ child, reference: { columns } }: Relation): string {
  if (columns.length === 0) return child.name;
  return columns.length === 1 ? `${child.name}.${columns[0]}` : `${child.name} (${columns.join(", ")})`;
}

export function cascades({ reference }: Relation): boolean {
  return reference.enforced && reference.onDelete === "cascade";
}

/** The referring columns that may not be NULL. */
export function requiredColumns({ child, reference }: Relation): string[] {
  return reference.columns.filter((name) => named(child.columns, name)?.notNull || primaryKeyOf(child).includes(name));
}

/** Whether every row must have a parent. */
export function isRequired(relation: Relation): boolean {
  const { length } = relation.reference.columns;
  return length > 0 && requiredColumns(relation).length === length;
}

/** Whether a key or constraint that the entity does not show can be taken to be absent. */
export function isFullyDeclared(entity: Entity): boolean {
  return !entity.inferred && !entity.sketched;
}

/** How far a finding can be trusted that rests on what the entity lacks, and on these references. */
export function evidenceFrom(
  entity: Entity,
  references: readonly Reference[] = [],
): { readonly confidence: Confidence; readonly readings: readonly string[] } {
  const readings = [
    ...references
      .filter((reference) => reference.inferred)
      .map(({ span, columns, parent }) => `line ${span.line}: ${columns.join(", ")} read as a reference to ${parent}`),
    ...(isFullyDeclared(entity) ? [] : [`line ${entity.span.line}: ${entity.name} may have more than is shown`]),
  ];
  return { confidence: readings.length > 0 ? "suspected" : "confirmed", readings };
}

/** The first operation with a `DELETE` on the entity itself. */
export function deleterOf(design: Design, entity: string): Operation | undefined {
  return writesTo(design, entity).find(({ statement }) => statement.kind === "delete")?.operation;
}

/** The entities that lose rows to some operation, directly or through a cascade. */
export const deletedEntities = memoised((design: Design): ReadonlySet<string> => {
  const direct = design.entities.map(({ name }) => name).filter((name) => deleterOf(design, name));
  return new Set(postOrder(direct, (parent) => cascadesFrom(design, parent).map(({ child }) => child.name)));
});

export function cascadesFrom(design: Design, parent: string): Relation[] {
  return relationsTo(design, parent).filter(cascades);
}

/** A column of the primary key can never be NULL. */
export function canBeCleared({ child, reference }: Relation): boolean {
  return reference.columns.every((name) => named(child.columns, name) && !primaryKeyOf(child).includes(name));
}

/** Whether the design shows that no foreign key keeps the reference. A sketch that shows none shows nothing. */
export function lacksForeignKey({ child, reference }: Relation): boolean {
  if (reference.enforced || reference.columns.length === 0) return false;
  return !reference.inferred || isFullyDeclared(child);
}

/** A foreign key cannot reach into another database. */
export function canHaveForeignKey(design: Design, { child, reference }: Relation): boolean {
  return named(design.entities, reference.parent)?.store === child.store;
}
