/** What deleting a parent can do to its children, and which suits a relation. */
import type { DeletePolicy } from "../../model/entity.js";
import type { Relation } from "../types.js";
import { isKept } from "./cascade-bomb.js";
import { canBeCleared } from "./edits.js";
import { linkEvidence } from "./junction-duplicates.js";
import { soundsDisposable } from "./names.js";
import { requiredColumns } from "./relations.js";

export const POLICY_CHOICES = [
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

export type Policy = (typeof POLICY_CHOICES)[number]["policy"];

export function choicesFor(relations: readonly Relation[]): (typeof POLICY_CHOICES)[number][] {
  return POLICY_CHOICES.filter(({ policy }) => policy !== "set null" || relations.every(canBeCleared));
}

/** Refusing loses nothing, so it is the advice unless the child is plainly a part of its parent, or can do without it. */
export function suitedPolicy(relation: Relation): Policy & DeletePolicy {
  const { child, reference } = relation;
  if (isKept(child) || child.size === "large") return "restrict";
  const isOptional = !child.sketched && reference.columns.length > 0 && requiredColumns(relation).length === 0;
  if (isOptional) return "set null";
  const isPart = child.retention === "disposable" || linkEvidence(child) === "shape" || soundsDisposable(child);
  const isItem = /(items?|lines?)$/i.test(child.name);
  const isOwnItem = child.name.toLowerCase().startsWith(reference.parent.toLowerCase().replace(/e?s$/, ""));
  return isPart && (!isItem || isOwnItem) ? "cascade" : "restrict";
}
