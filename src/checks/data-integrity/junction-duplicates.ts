import { hasKeyOnPair, linkEvidence, pairOf } from "../../analysis/relations/junctions.js";
import { evidenceFrom } from "../../analysis/relations/relations.js";
import { addUniqueKey } from "../../fixes/editing/unique-keys.js";
import type { Flaw, Inquiry } from "../../fixes/flaw.js";
import { pairKey } from "../../fixes/relations/pair-key.js";
import type { Design } from "../../model/design.js";
import { type Entity, primaryKeyOf } from "../../model/entity.js";
import type { Guide, Rule } from "../rule.js";

const guide: Guide = {
  level: "high",
  what: "A many-to-many table has no unique key on its pair. With data of its own it is suspected, and only where its name says that it is a link. A table that is named for occurrences (orders, visits, messages) is left out.",
  why: "A retry stores the link twice. Lists then repeat an item, and removing the link may leave one behind.",
  mend: "Add a unique key on the pair, and insert with ON CONFLICT DO NOTHING.",
  example: `
 entities:
   cooks:
     fields: {id: int primary key}
   skills:
     fields: {id: int primary key}
   cook_skills:
     fields:
       cook_id: int not null references cooks on delete cascade
       skill_id: int not null references skills on delete cascade
+    constraints:
+      - primary key (cook_id, skill_id)`,
};

function askWhetherRepeats(design: Design, entity: Entity, pair: readonly string[]): Inquiry {
  return {
    key: ["pair-repeats", entity.name],
    text: `May two rows of ${entity.name} have the same ${pair.join(" and ")}?`,
    why: "As written, a double click stores both.",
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
  check: "data-integrity",
  guide,
  fixes: [pairKey],
  find: ({ design }) => design.entities.flatMap((entity) => flawsOf(design, entity)),
};
