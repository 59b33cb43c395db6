import { groupBy } from "../../../../model/collections.js";
import type { Note } from "../../../../model/design.js";
import type { Draft, EntityDraft } from "../../../draft.js";
import { nameKey, wordsOf } from "../../../names.js";
import type { Known } from "../../notation.js";
import { isForeign } from "../schema/field.js";
import { deletePolicyOf, referenceTo } from "../schema/reference.js";
import { type EntityFinder, entityFinder, entityOf, parentByName } from "../schema/sketch.js";
import type { DrawnEntity, Relationship, RelationshipEnd } from "./parse.js";

const UNSHOWN = "through a table that is not shown, so it is not checked.";

interface Link {
  readonly child: RelationshipEnd;
  readonly parent: DrawnEntity;
  readonly relationship: Relationship;
}

/** The child's columns whose names point to the parent. */
function namedColumns(child: DrawnEntity, parent: DrawnEntity, find: EntityFinder): string[] {
  const isKey = (name: string): boolean => wordsOf(name).length > 1 && /(?:^id|id$|code$|key$)/i.test(name);
  const keys = child.fields.filter((field) => isForeign(field) || (isKey(field.name) && child !== parent));
  return keys.filter(({ name }) => parentByName(name, child.name, find) === parent.name).map(({ name }) => name);
}

/** The end with the foreign key is the child; failing that, the one that is many or optional. */
function linkOf(relationship: Relationship, find: EntityFinder): Link | undefined {
  const [left, right] = relationship.ends;
  if (left.cardinality === "many" && right.cardinality === "many") return undefined;
  const weight = (end: RelationshipEnd, other: RelationshipEnd): number =>
    (end.cardinality === "many" ? 4 : 0) +
    (end.cardinality === "optional" ? 1 : 0) +
    (namedColumns(end.entity, other.entity, find).length > 0 || (end.column && end.column !== "id") ? 2 : 0);
  const [child, parent] = weight(left, right) > weight(right, left) ? [left, right] : [right, left];
  return { child, parent: parent.entity, relationship };
}

/** The entity with the references that its fields give, completed by the lines that lead to it. */
function linkedEntity(entity: DrawnEntity, links: readonly Link[], find: EntityFinder): EntityDraft {
  const draft = entityOf(entity, find);
  const own = draft.references ?? [];
  const references = [...own];
  const hasReference = (name: string): boolean => references.some(({ columns }) => columns.includes(name));
  const unexplained = links.filter(({ parent }) => !own.some((reference) => reference.parent === parent.name));
  for (const { child, parent, relationship } of links) {
    const { label, span } = relationship;
    const onDelete = deletePolicyOf(label);
    const enforced = !/\b(?:no fk|logical|soft ref)/i.test(label);
    const labelled = entity.fields.find(
      ({ name }) => name !== "id" && label.split(/[^\w]+/).includes(name) && /_|id$/i.test(name),
    );
    const spare = entity.fields.filter((field) => isForeign(field) && !hasReference(field.name));
    const hinted = spare.find(({ name }) =>
      wordsOf(name).some((word) => wordsOf(parent.name).map(nameKey).includes(word)),
    );
    const last = spare.length === 1 && unexplained.length === 1 ? spare[0] : undefined;
    const column = child.column ?? labelled?.name ?? namedColumns(entity, parent, find)[0] ?? (hinted ?? last)?.name;
    const at = references.findIndex(
      (each) => each.parent === parent.name && (!column || each.columns.includes(column)),
    );
    const stated = references[at];
    if (!stated) references.push({ ...referenceTo(parent.name, span, onDelete, column), enforced });
    else if (stated.onDelete === "unstated" && onDelete !== "unstated") references[at] = { ...stated, onDelete };
  }
  return { ...draft, references };
}

/** The entities of a diagram, with the references that its lines stand for. */
export function linkedEntities(
  drawn: readonly DrawnEntity[],
  relationships: readonly Relationship[],
  known: Known,
): Pick<Draft, "entities" | "assumptions"> {
  const find = entityFinder(drawn, known);
  const links = relationships.map((relationship) => linkOf(relationship, find));
  const held = links.filter((link) => link !== undefined);
  const byChild = groupBy(held, (link) => link.child.entity);
  const entities = drawn.map((sketch) => linkedEntity(sketch, byChild.get(sketch) ?? [], find));
  const assumptions = relationships
    .filter((_, index) => !links[index])
    .map(({ ends, span }) => ({ span, pair: ends.map(({ entity }) => entity.name).join(" and ") }))
    .map(({ span, pair }): Note => ({ span, text: `${pair} are related many to many ${UNSHOWN}` }));
  return { entities, assumptions };
}
