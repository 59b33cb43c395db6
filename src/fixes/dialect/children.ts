import { writesTo } from "../../analysis/access/of-tables.js";
import { nameOf } from "../../analysis/relations/relations.js";
import { listed } from "../../analysis/wording.js";
import { ENGINES, engineOf } from "../../model/engines/index.js";
import { isSql } from "../editing/flow.js";
import { childDelete, deleteChildrenToo } from "../editing/live-children.js";
import { asOneTransaction, editSteps, sqlStep } from "../editing/steps.js";
import type { Proposal, Technique } from "../technique.js";

/** What stands in for a foreign key on an engine that has none. */
export const deleteByHand: Technique = ({ site: { relations = [] } }, design) => {
  const [first] = relations;
  if (!first) return [];
  const { child, reference } = first;
  const lack = `${ENGINES[engineOf(design, child)].title} has no foreign key`;
  const deletes = writesTo(design, reference.parent).filter(({ step }) => isSql(step, "delete"));
  const operations = editSteps(deletes, (step, operation) => {
    const where = isSql(step, "delete") ? step.statement.where : undefined;
    const children = relations.flatMap((relation) => childDelete(relation, where) ?? []);
    return asOneTransaction({ operation, step }, [...children.map((each) => sqlStep(each, step.span)), step]);
  });
  // A delete with a condition of its own must have matched first.
  const edits = [operations.length > 0 ? { operations } : [], deleteChildrenToo(deletes, relations) ?? []].flat();
  const advice: Proposal = {
    title: `Mark the row of ${reference.parent} as deleted, and let a job remove what refers to it`,
    tradeOff: `${lack}, so readers of ${listed(relations.map(nameOf))} must expect a parent that is gone.`,
    code: [
      `-- in place of the delete: mark the row of ${reference.parent}, and refuse new rows for a marked one`,
      `-- in a poll: delete its rows of ${child.name} one by one, and then the row itself`,
    ].join("\n"),
  };
  const tradeOff = `${lack}, so every operation that deletes the parent must do the same.`;
  return [...edits.map((edit) => ({ title: "Delete the children in the same transaction", tradeOff, edit })), advice];
};
