import { nameOf, relationsOf, requiredColumns } from "../../analysis/relations/relations.js";
import { listed } from "../../analysis/wording.js";
import { restrictDelete } from "../../fixes/relations/restrict-delete.js";
import { setNull } from "../../fixes/relations/set-null.js";
import { named } from "../../model/design.js";
import { clearedBy, type Relation } from "../../model/entity.js";
import type { Guide, Rule } from "../rule.js";

const guide: Guide = {
  level: "high",
  what: "A foreign key says ON DELETE SET NULL, and its column is NOT NULL.",
  why: "Deleting a parent that has children always fails. MySQL does not even create the key.",
  mend: "Let the column be NULL, or choose another policy.",
  example: `
 entities:
   mentors:
     fields: {id: int primary key}
   interns:
     fields:
       id: int primary key
-      mentor_id: int not null references mentors on delete set null
+      mentor_id: int references mentors on delete set null`,
};

/** The required columns that the delete would clear. `SET DEFAULT` with no default clears too. */
function wronglyCleared(relation: Relation): string[] {
  const { child, reference } = relation;
  const required = requiredColumns(relation).filter((name) => clearedBy(reference).includes(name));
  if (reference.onDelete === "set null") return required;
  if (reference.onDelete !== "set default" || child.sketched) return [];
  return required.filter((name) => !named(child.columns, name)?.default);
}

export const setNullConflict: Rule = {
  id: "set-null-conflict",
  check: "data-integrity",
  guide,
  fixes: [setNull, restrictDelete],
  find: ({ design }) =>
    relationsOf(design).flatMap((relation) => {
      const { child, reference } = relation;
      const columns = wronglyCleared(relation);
      if (columns.length === 0) return [];
      const outcome =
        design.database === "mysql"
          ? "MySQL refuses to create such a foreign key"
          : `Deleting a row of ${reference.parent} fails whenever it has ${child.name}`;
      return {
        subject: child.name,
        detail: reference.columns,
        span: reference.span,
        severity: "high",
        confidence: "confirmed",
        message: `${nameOf(relation)} is to be cleared when its parent goes, but ${listed(columns)} may not be NULL. ${outcome}.`,
        test: `Delete a row of ${reference.parent} that has ${child.name}, and assert what becomes of them.`,
        site: { entity: child, reference, relations: [relation] },
      };
    }),
};
