import { suitedPolicy } from "../../analysis/relations/policies.js";
import { isLive } from "../../analysis/relations/soft-deletes.js";
import { printExpr } from "../../sql/print/index.js";
import { deleteChildrenToo, deletesOf, refuseWhileChildren } from "../editing/live-children.js";
import type { Proposal, Technique } from "../technique.js";

/** Makes a soft delete deal with the rows that refer to the marked one. */
export const settleChildren: Technique = ({ site: { entity, reference, relations = [] } }, design) => {
  const [first] = relations;
  if (reference || !entity || !first) return [];
  const refusing = refuseWhileChildren(design, relations);
  // A soft delete promises that nothing is lost, so only what is plainly a part of the parent may really go.
  const canGo = relations.every((each) => each.child.softDelete !== undefined || suitedPolicy(each) === "cascade");
  const deleting = canGo ? deleteChildrenToo(deletesOf(design, relations), relations) : undefined;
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
