import { unique } from "../../model/collections.js";
import { type Entity, primaryKeyOf } from "../../model/entity.js";
import { wordsOf } from "../../read/names.js";
import { isNamedAfter, soundsLikeLink, soundsLikeOccurrence } from "./names.js";
import { isRequired } from "./relations.js";

const BOOKKEEPING = /^(created|inserted|added|updated|modified|deleted|create|update)( (at|on|time|date))?$/;

export function pairOf(entity: Entity): string[] {
  return unique(entity.references.flatMap((reference) => reference.columns));
}

function hasTwoParents({ references, inferred }: Entity): boolean {
  return !inferred && references.length === 2 && references.every(({ columns }) => columns.length > 0);
}

/** The columns beyond the two references, the row's own key and its timestamps. */
function ownData(entity: Entity): string[] {
  const structural = [...pairOf(entity), ...primaryKeyOf(entity), "id", entity.softDelete];
  return entity.columns
    .map(({ name }) => name)
    .filter((name) => !structural.includes(name) && !BOOKKEEPING.test(wordsOf(name).join(" ")));
}

/** A key on one side or on both rules a second copy out; one on the pair and more says how copies differ. */
export function hasKeyOnPair(entity: Entity): boolean {
  const pair = pairOf(entity);
  return entity.keys.some(
    ({ kind, columns }) =>
      kind !== "index" &&
      (columns.every((name) => pair.includes(name)) ||
        (pair.every((name) => columns.includes(name)) && columns.some((name) => ownData(entity).includes(name)))),
  );
}

/** Why the entity is taken for a many-to-many link, if it is. */
export function linkEvidence(entity: Entity): "shape" | "name" | undefined {
  if (!hasTwoParents(entity)) return undefined;
  const [first = "", second = ""] = entity.references.map(({ parent }) => parent);
  const isNamedSo = isNamedAfter(entity.name, first, second) || soundsLikeLink(entity);
  if (ownData(entity).length > 0) return isNamedSo ? "name" : undefined;
  // One required parent and one optional make a thing with an owner, not a link between equals.
  const isLopsided = entity.references.filter((reference) => isRequired({ child: entity, reference })).length === 1;
  return isNamedSo || !(isLopsided || soundsLikeOccurrence(entity)) ? "shape" : undefined;
}
