import { groupBy } from "../../model/collections.js";
import { type Design, named } from "../../model/design.js";
import type { Flaw, Inquiry, Relation, Rule } from "../types.js";
import { listed } from "../wording.js";
import { setPolicies } from "./edits.js";
import { deletedEntities, evidenceFrom, isFullyDeclared, nameOf, relationsOf } from "./relations.js";

/** Whether the design shows that no foreign key keeps the reference. A sketch that shows none shows nothing. */
export function lacksForeignKey({ child, reference }: Relation): boolean {
  if (reference.enforced || reference.columns.length === 0) return false;
  return !reference.inferred || isFullyDeclared(child);
}

/** A foreign key cannot reach into another database. */
export function canHaveForeignKey(design: Design, { child, reference }: Relation): boolean {
  return named(design.entities, reference.parent)?.store === child.store;
}

function askWhetherReference(design: Design, relations: readonly [Relation, ...Relation[]]): Inquiry | undefined {
  const [{ reference }] = relations;
  const isGuess = relations.every((relation) => relation.reference.inferred);
  if (!isGuess || !relations.every((relation) => canHaveForeignKey(design, relation))) return undefined;
  return {
    key: ["refers-to", reference.parent],
    text: `Must ${listed(relations.map(nameOf))} always name an existing row of ${reference.parent}?`,
    span: reference.span,
    options: [
      { key: "A", label: "Yes: add the foreign key", edit: setPolicies(relations, () => "restrict") },
      { key: "B", label: "No: it is something else, or may outlive the row", dismisses: true },
    ],
    recommended: "A",
  };
}

function latentFlaw(design: Design, relations: readonly [Relation, ...Relation[]]): Flaw {
  const [{ child, reference }] = relations;
  const readings = relations.flatMap((each) =>
    each.reference.inferred ? evidenceFrom(each.child, [each.reference]).readings : [],
  );
  return {
    rule: "orphan-records",
    subject: reference.parent,
    detail: [],
    span: reference.span,
    severity: "low",
    confidence: relations.every((relation) => relation.reference.inferred) ? "suspected" : "confirmed",
    readings,
    message: `No foreign key ties ${listed(relations.map(nameOf))} to ${reference.parent}. No operation deletes from ${reference.parent} yet; the first that does will leave rows that point at nothing.`,
    test: `Delete a row of ${reference.parent} that ${child.name} refers to, and assert that no row is left pointing at it.`,
    site: { entity: child, reference, relations },
    question: askWhetherReference(design, relations),
  };
}

/** Where no operation deletes the parent. The references to one parent wait for the same delete: one finding. */
function latentOrphans(design: Design): Flaw[] {
  const exposed = relationsOf(design).filter(
    (relation) => lacksForeignKey(relation) && !deletedEntities(design).has(relation.reference.parent),
  );
  return [...groupBy(exposed, ({ reference }) => reference.parent).values()].map((group) => latentFlaw(design, group));
}

export const orphanRecords: Rule = { id: "orphan-records", check: ({ design }) => latentOrphans(design) };
