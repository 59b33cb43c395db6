import { stepsOf } from "../../analysis/access/of-tables.js";
import { holderOf } from "../../analysis/relations/optional.js";
import { nameOf } from "../../analysis/relations/relations.js";
import { isNotNull } from "../../sql/compose.js";
import { withNullable } from "../editing/relations.js";
import { editSteps } from "../editing/steps.js";
import type { Proposal, Technique } from "../technique.js";

/** Rules a missing parent out: for one request, or for every row. */
export const requireReference: Technique = ({ site: { operation, step, relations: [relation] = [] } }, design) => {
  if (!operation || !step || !relation) return [];
  const { child, reference } = relation;
  const steps = stepsOf(operation);
  const names = steps.slice(0, steps.indexOf(step)).flatMap((earlier) => holderOf(design, earlier, relation) ?? []);
  const tests = names.slice(-1).map((name): Proposal => {
    const condition = isNotNull({ kind: "variable", name, bare: true });
    return {
      title: `Test ${name} before it is used`,
      tradeOff: `A request about a row with no ${reference.parent} gets 409.`,
      edit: {
        operations: editSteps([{ operation, step }], (own) => [{ kind: "require", condition, span: own.span }, own]),
      },
    };
  });
  const always = {
    title: `Make ${nameOf(relation)} NOT NULL`,
    tradeOff: `No row of ${child.name} can then exist without one.`,
    edit: { entities: [withNullable(child, reference.columns, false)] },
  };
  return reference.onDelete === "set null" ? tests : [...tests, always];
};
