import { isLive } from "../../analysis/relations/marks.js";
import { printExpr } from "../../sql/print.js";
import { deleteChildrenToo, deletesOf, refuseWhileChildren } from "../editing/live-children.js";
import type { Proposal, Technique } from "../technique.js";

/** Makes a soft delete deal with the rows that refer to the marked one. */
export const settleChildren: Technique = ({ site: { entity, reference, relations = [] } }, design) => {
  const [first] = relations;
  if (reference || !entity || !first) return [];
  const refusing = refuseWhileChildren(design, relations);
  const deleting = deleteChildrenToo(deletesOf(design, relations), relations);
  const link = `p.${first.reference.parentColumns[0] ?? "id"} = c.${first.reference.columns[0] ?? "parent_id"}`;
  const proposals: (Proposal | undefined)[] = [
    refusing && {
      title: "Refuse the soft delete while live children exist",
      tradeOff: "The caller gets 409 until they are moved or deleted.",
      edit: refusing,
    },
    deleting && {
      title: "Delete the children in the same transaction",
      tradeOff: "Restoring the parent does not bring them back.",
      edit: deleting,
    },
    {
      title: "Read the children only through a live parent",
      tradeOff: "Every query on them needs the join.",
      code: `SELECT c.* FROM ${first.child.name} c\n  JOIN ${entity.name} p ON ${link} AND ${printExpr(isLive(entity, "p"))}`,
    },
  ];
  return proposals.filter((proposal) => proposal !== undefined);
};
