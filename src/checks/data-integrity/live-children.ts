/** What a soft delete does to the rows that refer to the marked one: no foreign key acts on it. */

import { statementsOf, type TableWrite } from "../../analysis/access/of-tables.js";
import { relationsTo } from "../../analysis/relations/relations.js";
import { softDeletesOf } from "../../analysis/relations/soft-deletes.js";
import { listed } from "../../analysis/wording.js";
import { deleteChildrenToo, deletesOf, refuseWhileChildren } from "../../fixes/editing/live-children.js";
import type { Inquiry } from "../../fixes/flaw.js";
import { unique } from "../../model/collections.js";
import type { Design } from "../../model/design.js";
import type { Edit } from "../../model/edit.js";
import type { Entity, Relation } from "../../model/entity.js";
import { sourcesOf } from "../../sql/walk.js";

function touches({ operation, statement: own }: TableWrite, table: string): boolean {
  return statementsOf(operation).some(
    ({ statement }) =>
      statement !== own &&
      ((statement.kind !== "select" && statement.table === table) ||
        sourcesOf(statement).some(({ from }) => from === table)),
  );
}

/** The relations to a soft-deleted parent that none of its soft deletes deals with. Kept records simply stay. */
export function undecidedChildren(design: Design, parent: Entity): Relation[] {
  if (parent.softDelete === undefined) return [];
  const deletes = softDeletesOf(design, parent);
  return relationsTo(design, parent.name).filter(
    ({ child, reference }) =>
      !reference.inferred && child.retention !== "keep" && !deletes.some((write) => touches(write, child.name)),
  );
}

export function askAboutLiveChildren(design: Design, parent: Entity, relations: readonly Relation[]): Inquiry {
  const children = listed(unique(relations.map(({ child }) => child.name)));
  const byEditOrWord = (edit: Edit | undefined): { edit: Edit } | { dismisses: true } =>
    edit ? { edit } : { dismisses: true };
  return {
    key: ["on-soft-delete", parent.name],
    text: `When a row of ${parent.name} is soft-deleted, what becomes of its ${children}?`,
    why: "As written, they stay visible without it.",
    span: relations[0]?.reference.span ?? parent.span,
    options: [
      {
        key: "A",
        label: "They are deleted with it",
        ...byEditOrWord(deleteChildrenToo(deletesOf(design, relations), relations)),
      },
      {
        key: "B",
        label: "The delete is refused while any exist",
        tradeOff: "The caller gets 409.",
        ...byEditOrWord(refuseWhileChildren(design, relations)),
      },
      {
        key: "C",
        label: "They stay as they are",
        tradeOff: "Every reader must cope with a parent that is hidden.",
        dismisses: true,
      },
    ],
    recommended: relations.every(({ reference }) => reference.onDelete === "cascade") ? "A" : "C",
  };
}
