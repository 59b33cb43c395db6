import { evidenceFrom } from "../../analysis/relations/relations.js";
import { keysOverDeletedRows } from "../../analysis/relations/unique-keys.js";
import type { Rule } from "../types.js";

export const softDeleteUnique: Rule = {
  id: "soft-delete-unique",
  check: ({ design }) =>
    design.entities.flatMap((entity) =>
      keysOverDeletedRows(design, entity).map((key) => {
        const columns = key.columns.join(" and ");
        return {
          rule: "soft-delete-unique",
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
