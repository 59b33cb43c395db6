/** What deleting a parent can do to its children, and which suits a relation. */

import { type Design, named } from "../../model/design.js";
import type { DeletePolicy, Entity, Relation } from "../../model/entity.js";
import { linkEvidence } from "./junctions.js";
import { moneyColumnOf, soundsDisposable, soundsLikeAccounting, soundsLikePartOf } from "./names.js";
import { canBeCleared, deletedEntities, requiredColumns } from "./relations.js";

const POLICY_CHOICES = [
  { key: "A", policy: "cascade", label: "cascade", effect: "delete them too", tradeOff: "They are gone for good." },
  {
    key: "B",
    policy: "set null",
    label: "set null",
    effect: "keep them, without the link",
    tradeOff: "Every reader must handle a missing parent.",
  },
  {
    key: "C",
    policy: "restrict",
    label: "restrict",
    effect: "refuse while any exist",
    tradeOff: "The caller gets 409 until they are moved or deleted.",
  },
] as const;

export const SOFT_DELETE_CHOICE = { key: "D", label: "soft delete" } as const;

export function choicesFor(relations: readonly Relation[]): (typeof POLICY_CHOICES)[number][] {
  // Half a link means nothing.
  const canUnlink = relations.every((relation) => canBeCleared(relation) && linkEvidence(relation.child) !== "shape");
  return POLICY_CHOICES.filter(({ policy }) => policy !== "set null" || canUnlink);
}

/** Refusing loses nothing, so it is the advice unless the child is plainly a part of its parent, or can do without it. */
export function suitedPolicy(relation: Relation): DeletePolicy {
  const { child, reference } = relation;
  if (isKept(child) || child.size === "large") return "restrict";
  if (child.retention === "disposable" || linkEvidence(child) === "shape") return "cascade";
  const isOptional = !child.sketched && reference.columns.length > 0 && requiredColumns(relation).length === 0;
  if (isOptional) return "set null";
  return soundsDisposable(child) || soundsLikePartOf(child.name, reference.parent) ? "cascade" : "restrict";
}

/** A cascade through this many references is more than a reader of one table can foresee. */
export const LONG_CHAIN = 3;

export function isKept(entity: Entity): boolean {
  if (entity.retention !== undefined) return entity.retention === "keep";
  return soundsLikeAccounting(entity) || (moneyColumnOf(entity) !== undefined && !soundsDisposable(entity));
}

/** Whether the design leaves open what a real delete does, and such a delete is to be expected. */
export function isUndecided(design: Design, { reference }: Relation): boolean {
  if (!reference.enforced || reference.onDelete !== "unstated") return false;
  const parent = named(design.entities, reference.parent);
  const neverGoes = parent?.softDelete !== undefined || parent?.retention === "keep";
  return !neverGoes || deletedEntities(design).has(reference.parent);
}
