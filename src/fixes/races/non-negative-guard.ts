import { suspectsOf } from "../../analysis/flaw.js";
import type { Step, StepOf } from "../../model/steps.js";
import { bare, binary, column, literal } from "../../sql/build.js";
import { deltaOf, guarded } from "../editing/conditions.js";
import * as flow from "../editing/flow.js";
import { writingAtOnce } from "../editing/transactions.js";
import type { Technique } from "../technique.js";

function guardedAdd(add: StepOf<"add">): Step {
  const { place, span, value } = add;
  const name = "held";
  const condition = binary(binary(bare(name), "+", value), ">=", literal(0));
  return {
    kind: "atomic",
    body: [{ kind: "get", name, place, span }, { kind: "require", condition, span }, add],
    span,
  };
}

export const nonNegativeGuard: Technique = ({ site }) => {
  const { operation, column: only } = site;
  if (!operation) return [];
  const edits = suspectsOf(site).flatMap((step) => {
    if (step.kind === "add" && step.place.resource === site.resource?.name)
      return [flow.replacing(operation.steps, step, guardedAdd(step))];
    if (!flow.isSql(step, "update")) return [];
    const guards = step.statement.set.flatMap(({ column: name, value }) => {
      if (value.kind !== "binary" || value.op !== "-" || (only !== undefined && only !== name)) return [];
      return [binary(deltaOf(name, value) ? column(name) : value.left, ">=", value.right)];
    });
    const update = guarded(step, guards);
    return guards.length
      ? [writingAtOnce(flow.checkingRows(flow.replacing(operation.steps, step, update), update))]
      : [];
  });
  return edits.slice(0, 1).map((steps) => ({
    title: "Take only what is there",
    tradeOff: "A request for more is rejected: answer it with 409.",
    edit: { operations: [{ ...operation, steps }] },
  }));
};
