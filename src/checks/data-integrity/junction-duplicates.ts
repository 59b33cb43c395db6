import { unique } from "../../model/collections.js";
import type { Design } from "../../model/design.js";
import { type Entity, primaryKeyOf } from "../../model/entity.js";
import { wordsOf } from "../../read/names.js";
import type { Flaw, Inquiry, Rule } from "../types.js";
import { isNamedAfter, soundsLikeLink, soundsLikeOccurrence } from "./names.js";
import { evidenceFrom, isRequired } from "./relations.js";
import { addUniqueKey } from "./unique-keys.js";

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

function askWhetherRepeats(design: Design, entity: Entity, pair: readonly string[]): Inquiry {
  return {
    key: ["pair-repeats", entity.name],
    text: `May two rows of ${entity.name} have the same ${pair.join(" and ")}?`,
    span: entity.span,
    options: [
      { key: "A", label: "No: make the pair unique", edit: addUniqueKey(design, entity, pair) },
      { key: "B", label: "Yes: each row is an occurrence of its own", dismisses: true },
    ],
    recommended: "A",
  };
}

function flawsOf(design: Design, entity: Entity): Flaw[] {
  const evidence = linkEvidence(entity);
  // A sketch that shows no key at all is no evidence that one is missing.
  if (!evidence || hasKeyOnPair(entity) || (entity.sketched && primaryKeyOf(entity).length === 0)) return [];
  const pair = pairOf(entity);
  const byName = `line ${entity.span.line}: the name ${entity.name} read as a many-to-many link`;
  const readings = [...evidenceFrom(entity, entity.references).readings, ...(evidence === "name" ? [byName] : [])];
  const parents = entity.references.map(({ parent }) => parent).join(" to ");
  return [
    {
      rule: "junction-duplicates",
      subject: entity.name,
      detail: [],
      span: entity.span,
      severity: "high",
      confidence: readings.length > 0 ? "suspected" : "confirmed",
      readings,
      message: `${entity.name} links ${parents} with no unique key on (${pair.join(", ")}). A double click or a retry stores the link twice, and lists and counts then show it twice.`,
      test: `Insert the same (${pair.join(", ")}) twice, and assert that ${entity.name} holds one row.`,
      site: { entity },
      question: readings.length > 0 ? askWhetherRepeats(design, entity, pair) : undefined,
    },
  ];
}

export const junctionDuplicates: Rule = {
  id: "junction-duplicates",
  check: ({ design }) => design.entities.flatMap((entity) => flawsOf(design, entity)),
};
