import { choicesFor, isUndecided, SOFT_DELETE_CHOICE } from "../../analysis/relations/policies.js";
import {
  cascades,
  lacksForeignKey,
  relationsByParent,
  relationsTo,
  requiredColumns,
} from "../../analysis/relations/relations.js";
import { type Design, named } from "../../model/design.js";
import type { DeletePolicy, Reference, Relation } from "../../model/entity.js";
import type { DeletionBranch, DeletionTree } from "../../model/exhibit.js";

const DEEPEST = 6;
const MOST_BRANCHES = 40;

const EFFECTS: Record<DeletePolicy, string> = {
  cascade: "deleted",
  restrict: "blocks the delete",
  "no action": "blocks the delete",
  "set null": "unlinked",
  "set default": "moved to the default",
  unstated: "not stated",
};

function effectOf(relation: Relation): string {
  const { enforced, onDelete } = relation.reference;
  if (!enforced) return lacksForeignKey(relation) ? "no foreign key" : EFFECTS.unstated;
  return onDelete === "set null" && requiredColumns(relation).length > 0 ? "fails: may not be NULL" : EFFECTS[onDelete];
}

function optionsOf(design: Design, relation: Relation): Pick<DeletionBranch, "options"> {
  if (!isUndecided(design, relation)) return {};
  const parent = named(design.entities, relation.reference.parent);
  const soft = parent && !parent.inferred && parent.softDelete === undefined ? [SOFT_DELETE_CHOICE] : [];
  return { options: [...choicesFor([relation]), ...soft].map(({ key, label }) => ({ key, label })) };
}

function treeOf(design: Design, root: string, flawed: ReadonlySet<Reference>): DeletionTree {
  const expanded = new Set([root]);
  let room = MOST_BRANCHES;

  function branchOf(relation: Relation, depth: number): DeletionBranch {
    const { child, reference } = relation;
    const goesOn = cascades(relation) && relationsTo(design, child.name).length > 0;
    const isRepeat = goesOn && expanded.has(child.name);
    if (goesOn) expanded.add(child.name);
    return {
      entity: child.name,
      via: reference.columns.join(", "),
      effect: isRepeat ? "deleted, and on as above" : effectOf(relation),
      flawed: flawed.has(reference),
      ...optionsOf(design, relation),
      children: goesOn && !isRepeat ? branchesOf(child.name, depth + 1) : [],
    };
  }

  function branchesOf(parent: string, depth: number): DeletionBranch[] {
    const relations = relationsTo(design, parent);
    const shown = relations.slice(0, depth > DEEPEST ? 0 : room);
    room -= shown.length;
    const branches = shown.map((relation) => branchOf(relation, depth));
    if (shown.length === relations.length) return branches;
    const entity = `${relations.length - shown.length} more`;
    return [...branches, { entity, via: "", effect: "not shown", flawed: false, children: [] }];
  }

  return { kind: "tree", title: `Deleting a row of ${root}`, entity: root, children: branchesOf(root, 1) };
}

/** One tree for each entity that others refer to, in the order of the design. */
export function deletionTrees(design: Design, flawed: ReadonlySet<Reference>): DeletionTree[] {
  const parents = relationsByParent(design);
  return design.entities.filter(({ name }) => parents.has(name)).map(({ name }) => treeOf(design, name, flawed));
}
