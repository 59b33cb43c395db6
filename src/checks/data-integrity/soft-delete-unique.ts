import { evidenceFrom } from "../../analysis/relations/relations.js";
import { keysOverDeletedRows } from "../../analysis/relations/unique-keys.js";
import { partialUniqueKey } from "../../fixes/relations/partial-unique-key.js";
import type { Guide, Rule } from "../rule.js";

const guide: Guide = {
  level: "med",
  what: "A unique key also covers soft-deleted rows.",
  why: "A name cannot be used again, because of a row that nobody can see.",
  mend: "Make it a partial index over the live rows.",
  example: `
 entities:
   projects:
     fields:
       id: int primary key
       name: text not null
       deleted_at: timestamp
     constraints:
-      - unique (name)
+      - unique (name) where deleted_at is null`,
};

export const softDeleteUnique: Rule = {
  id: "soft-delete-unique",
  check: "data-integrity",
  guide,
  fixes: [partialUniqueKey],
  find: ({ design }) =>
    design.entities.flatMap((entity) =>
      keysOverDeletedRows(design, entity).map((key) => {
        const columns = key.columns.join(" and ");
        return {
          subject: entity.name,
          detail: key.columns,
          span: key.span,
          severity: "med",
          ...evidenceFrom(entity),
          message: `The unique key on ${entity.name} (${key.columns.join(", ")}) also covers deleted rows. A deleted row keeps its ${columns} for ever, and a new one is refused because of a row that nobody can see.`,
          test: `Create a row of ${entity.name}, delete it, and assert that another with the same ${columns} can be created.`,
          site: { entity, key },
        };
      }),
    ),
};
