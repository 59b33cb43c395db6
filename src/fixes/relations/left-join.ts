import { statementsOf } from "../../analysis/access/of-tables.js";
import { droppingJoin } from "../../analysis/relations/optional.js";
import type { Statement } from "../../model/sql.js";
import { editSteps, withStatements } from "../editing/steps.js";
import type { Technique } from "../technique.js";

export const leftJoin: Technique = ({ site: { operation, relations: [relation] = [] } }) => {
  if (!operation || !relation) return [];
  const keepingRows = (statement: Statement): Statement => {
    const join = statement.kind === "select" && droppingJoin(statement, relation);
    if (!join) return statement;
    return { ...statement, from: statement.from.map((each) => (each === join ? { ...each, join: "left" } : each)) };
  };
  const uses = statementsOf(operation).filter(({ statement }) => keepingRows(statement) !== statement);
  if (uses.length === 0) return [];
  return [
    {
      title: "Use a left join",
      tradeOff: `The columns of ${relation.reference.parent} may now be NULL in the result.`,
      edit: { operations: editSteps(uses, (step) => [withStatements(step, keepingRows)]) },
    },
  ];
};
