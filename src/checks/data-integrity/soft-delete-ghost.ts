import type { StatementUse } from "../../analysis/access/of-tables.js";
import { ghostReads } from "../../analysis/relations/ghost-reads.js";
import { evidenceOf } from "../../analysis/statements.js";
import { filterGhosts } from "../../fixes/editing/soft-deletion.js";
import { editSteps } from "../../fixes/editing/steps.js";
import type { Flaw, Inquiry } from "../../fixes/flaw.js";
import { defaultFilter } from "../../fixes/relations/default-filter.js";
import { groupBy } from "../../model/collections.js";
import type { Entity } from "../../model/entity.js";
import type { Step } from "../../model/steps.js";
import type { Guide, Rule } from "../rule.js";

const guide: Guide = {
  level: "high",
  what: "A query reads a soft-deleted table and never mentions the mark.",
  why: "Deleted rows show up in lists and totals, or a deleted account can still log in.",
  mend: "Filter by the mark, best in a view or a default scope. Where it is meant, write `-- including deleted`.",
  example: `
 entities:
   notes:
     fields: {id: int primary key, deleted_at: timestamp}
 operations:
   GET /notes/count: |
     SELECT count(*) AS n FROM notes
+      WHERE deleted_at IS NULL
     show "Notes" = n`,
};

function askWhetherMeant(entity: Entity, reads: readonly [StatementUse, ...StatementUse[]]): Inquiry {
  const [{ operation, step }] = reads;
  const sayingSo = (each: Step): Step[] => [
    each.kind === "sql" || each.kind === "forRows" ? { ...each, includingDeleted: true } : each,
  ];
  return {
    key: ["sees-deleted", operation.name, entity.name],
    text: `Is ${operation.name} meant to see deleted rows of ${entity.name}?`,
    why: "As written, it treats them as live.",
    span: step.span,
    options: [
      { key: "A", label: "No: leave them out", edit: filterGhosts(entity, reads) },
      { key: "B", label: "Yes: mark it `-- including deleted`", edit: { operations: editSteps(reads, sayingSo) } },
    ],
    recommended: "A",
  };
}

function flawOf(entity: Entity, reads: readonly [StatementUse, ...StatementUse[]]): Flaw {
  const [{ operation, step }] = reads;
  return {
    subject: operation.name,
    detail: [entity.name],
    span: step.span,
    severity: "high",
    ...evidenceOf([reads[0]]),
    message: `${operation.name} reads ${entity.name} and never mentions ${entity.softDelete}, so it treats deleted rows as if they were still there.`,
    test: `Delete a row of ${entity.name}, run ${operation.name}, and assert that the row plays no part in the result.`,
    site: { entity, operation, step },
    question: askWhetherMeant(entity, reads),
  };
}

export const softDeleteGhost: Rule = {
  id: "soft-delete-ghost",
  check: "data-integrity",
  guide,
  fixes: [defaultFilter],
  find: ({ design }) =>
    design.entities.flatMap((entity) =>
      [...groupBy(ghostReads(design, entity), ({ operation }) => operation).values()].map((reads) =>
        flawOf(entity, reads),
      ),
    ),
};
