import { type Design, named } from "../../model/design.js";
import { keysOf } from "../../model/redis/arguments.js";
import { familiesIn } from "../../model/redis/families.js";
import { redisStep } from "../../model/redis/meaning.js";
import type { Expr } from "../../model/sql.js";
import { allSteps, type Step, type StepOf } from "../../model/steps.js";
import { bare, binary, literal } from "../../sql/build.js";
import { equals, isNull } from "../../sql/compose.js";
import { contains, replacing, usesVariable } from "../editing/flow.js";
import { offer, type Technique } from "../technique.js";

const LEFT = "left_over";

/** A look at the place that the step writes, and the test that nothing is there. */
function emptinessOf({ resources }: Design, move: Step): { look: Step; isEmpty: Expr } | undefined {
  const { span, redis } = move;
  const key = redis && keysOf(redis).at(-1);
  if (key) {
    const look = redisStep({ name: "EXISTS", args: [key], result: LEFT }, span, familiesIn(resources));
    return { look, isEmpty: equals(bare(LEFT), literal(0)) };
  }
  if (move.kind !== "set") return undefined;
  const { initial = null } = named(resources, move.place.resource) ?? {};
  const isEmpty = initial === null ? isNull(bare(LEFT)) : equals(bare(LEFT), literal(initial));
  return { look: { kind: "get", name: LEFT, place: move.place, span }, isEmpty };
}

/** A batch that an earlier run has left is saved before the next one takes its place. */
export const saveBeforeMoving: Technique = ({ site: { operation, move: write } }, design) => {
  const command = write && allSteps(operation?.steps ?? []).find((step) => step.redis && contains(step, write));
  const move = command ?? write;
  const emptiness = move && emptinessOf(design, move);
  if (!operation || !move || !emptiness || usesVariable(operation.steps, LEFT)) return [];
  const { look, isEmpty } = emptiness;
  const branch = allSteps(operation.steps).findLast(
    (step): step is StepOf<"if"> => step.kind === "if" && step.body.some((inner) => contains(inner, move)),
  );
  const guarded: Step = branch
    ? { ...branch, condition: binary(branch.condition, "and", isEmpty) }
    : { kind: "if", condition: isEmpty, body: [move], otherwise: [], span: move.span };
  const steps = replacing(operation.steps, branch ?? move, look, guarded);
  const tradeOff = "After a failure, what is new waits for one more run.";
  return offer("Take a new batch only once the last one is saved", tradeOff, [{ ...operation, steps }]);
};
