import type { Edit } from "../../model/edit.js";
import type { DeletePolicy, Entity, Reference, Relation } from "../../model/entity.js";

/** Changes each relation's child; several relations may share one. */
export function editRelations(
  relations: readonly Relation[],
  change: (child: Entity, relation: Relation) => Entity,
): Edit {
  const children = new Map<string, Entity>();
  for (const relation of relations) {
    const { child } = relation;
    children.set(child.name, change(children.get(child.name) ?? child, relation));
  }
  return { entities: [...children.values()] };
}

export function withReference(child: Entity, reference: Reference, change: Partial<Reference>): Entity {
  const references = child.references.map((other) => (other === reference ? { ...other, ...change } : other));
  return { ...child, references };
}

export function withNullable(child: Entity, names: readonly string[], isNullable = true): Entity {
  const columns = child.columns.map((column) =>
    names.includes(column.name) && column.notNull === isNullable ? { ...column, notNull: !isNullable } : column,
  );
  return { ...child, columns };
}

/** Gives each relation a foreign key with the policy, and lets its columns be NULL where the policy needs that. */
export function setPolicies(relations: readonly Relation[], policyOf: (relation: Relation) => DeletePolicy): Edit {
  return editRelations(relations, (child, relation) => {
    const { reference } = relation;
    const onDelete = policyOf(relation);
    const changed = withReference(child, reference, { onDelete, enforced: true, inferred: false });
    return onDelete === "set null" ? withNullable(changed, reference.columns) : changed;
  });
}
