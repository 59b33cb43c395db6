import { entityOf } from "../../analysis/statements.js";
import type { Operation } from "../../model/design.js";
import type { Entity } from "../../model/entity.js";
import type { Step, StepOf, Steps } from "../../model/steps.js";
import { bare, binary, column, literal } from "../../sql/build.js";
import { deltaOf, guarded, matchesSeveral } from "../editing/conditions.js";
import * as flow from "../editing/flow.js";
import { allOrNothing, checkingWrite } from "../editing/row-checks.js";
import { writingAtOnce } from "../editing/transactions.js";
import { suspectsOf } from "../flaw.js";
import { offer, type Proposal, type Technique } from "../technique.js";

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

/** A condition would skip the rows that are short and take from the rest. A CHECK refuses the whole statement. */
function checkingAll(entity: Entity, operation: Operation, update: flow.SqlStep<"update">, name: string): Proposal {
  const check = { span: entity.span, condition: binary(column(name), ">=", literal(0)) };
  const steps = allOrNothing(operation.steps, update);
  return {
    title: `Let a CHECK keep ${entity.name}.${name} from going below zero`,
    tradeOff: "Rows that are below zero must be mended first. A request for more fails whole: answer it with 409.",
    edit: {
      entities: [{ ...entity, checks: [...entity.checks, check] }],
      operations: steps === operation.steps ? [] : [{ ...operation, steps }],
    },
  };
}

export const nonNegativeGuard: Technique = ({ site }, design) => {
  const { operation, column: only } = site;
  if (!operation) return [];
  const taking = (steps: Steps): Proposal[] =>
    offer("Take only what is there", "A request for more is rejected: answer it with 409.", [{ ...operation, steps }]);
  const proposals = suspectsOf(site).map((step): Proposal[] => {
    if (step.kind === "add" && step.place.resource === site.resource?.name)
      return taking(flow.replacing(operation.steps, step, guardedAdd(step)));
    if (!flow.isSql(step, "update")) return [];
    const takes = step.statement.set.flatMap(({ column: name, value }) => {
      if (value.kind !== "binary" || value.op !== "-" || (only !== undefined && only !== name)) return [];
      return [{ name, guard: binary(deltaOf(name, value) ? column(name) : value.left, ">=", value.right) }];
    });
    const [entity, first] = [entityOf(design, step.statement), takes[0]];
    if (!entity || !first) return [];
    if (matchesSeveral(design, step.statement)) return [checkingAll(entity, operation, step, first.name)];
    const update = guarded(
      step,
      takes.map(({ guard }) => guard),
    );
    return taking(
      writingAtOnce(checkingWrite(design, operation, flow.replacing(operation.steps, step, update), update)),
    );
  });
  return proposals.find(({ length }) => length > 0) ?? [];
};
