import { stepsOf } from "../../analysis/access/of-tables.js";
import { pinsOf } from "../../analysis/statements.js";
import { isEdge } from "../../analysis/steps.js";
import { type Design, named, type Operation } from "../../model/design.js";
import { primaryKeyOf } from "../../model/entity.js";
import { allSteps, type Step, type StepOf, type Steps } from "../../model/steps.js";
import { binary, column, literal } from "../../sql/build.js";
import { equals, negated, ROWS, updateOf } from "../../sql/compose.js";
import { andAll } from "../../sql/walk.js";
import { deltaOf } from "../editing/conditions.js";
import * as flow from "../editing/flow.js";
import { sqlStep } from "../editing/steps.js";
import { writingAtOnce } from "../editing/transactions.js";
import type { Proposal, Technique } from "../technique.js";

/** The step that takes back a change of a quantity, or an effect that has an `undo`. */
function reversalOf(design: Design, step: Step): Step[] {
  const { span } = step;
  if (step.kind === "add") return [{ ...step, value: { kind: "unary", op: "-", operand: step.value } }];
  const undo = step.kind === "call" ? named(design.externals, step.external)?.undo : undefined;
  if (step.kind === "call" && undo !== undefined) return [{ kind: "call", external: undo, args: step.args, span }];
  if (!flow.isSql(step, "update")) return [];
  const { table } = step.statement;
  const set = step.statement.set.flatMap(({ column: name, value }) => {
    const delta = deltaOf(name, value);
    return delta ? [{ column: name, value: binary(column(name), delta.op === "+" ? "-" : "+", delta.amount) }] : [];
  });
  const entity = named(design.entities, table);
  const pins = [...pinsOf(step.statement)];
  const keyed = pins.filter(([name]) => entity && primaryKeyOf(entity).includes(name));
  const where = andAll((keyed.length ? keyed : pins).map(([name, value]) => equals(column(name), value)));
  return set.length && where ? [sqlStep(updateOf(table, set, where), span)] : [];
}

/** Equal for two steps that take back the same thing. */
function subjectOf(step: Step): string | Step {
  if (step.kind === "call") return step.external;
  return flow.isSql(step, "update") ? `${step.statement.table}.${step.statement.set[0]?.column}` : step;
}

/** What has to be taken back when `step` goes wrong, the latest first, apart from what `handler` does already. */
function reversalsBefore(design: Design, { steps }: Operation, step: Step, handler: Steps = []): Step[] {
  const earlier = flow.stepsBefore(steps, step);
  const open = earlier.findLast(isEdge);
  const isRolledBack = (each: Step): boolean =>
    each.kind === "sql" && open?.kind === "begin" && earlier.indexOf(each) > earlier.indexOf(open);
  const handled = allSteps(handler).map(subjectOf);
  return earlier
    .filter((each) => !isRolledBack(each))
    .flatMap((each) => reversalOf(design, each))
    .filter((each) => !handled.includes(subjectOf(each)))
    .reverse();
}

/** Only the run that records the failure takes anything back, so that it happens once. */
function completing(body: Steps, reversals: Steps): Steps {
  const mark = body.findLast((step) => flow.isSql(step, "update"));
  if (!mark || flow.usesRows(flow.stepsAfter(body, mark)[0])) return [...reversals, ...body];
  const once: Step = {
    kind: "if",
    condition: equals(ROWS, literal(1)),
    body: reversals,
    otherwise: [],
    span: mark.span,
  };
  return writingAtOnce(flow.replacing(body, mark, mark, once));
}

function inHandlers(design: Design, operation: Operation, step: StepOf<"try">): Steps | undefined {
  const handlers = step.handlers.map((handler) => {
    const reversals = reversalsBefore(design, operation, step, handler.body);
    return reversals.length ? { ...handler, body: completing(handler.body, reversals) } : handler;
  });
  return handlers.some((handler, at) => handler !== step.handlers[at])
    ? flow.replacing(operation.steps, step, { ...step, handlers })
    : undefined;
}

function around(design: Design, operation: Operation, step: Step): Steps | undefined {
  const { span } = step;
  const reversals = reversalsBefore(design, operation, step);
  const body: Steps = [...reversals, { kind: "end", ending: "rejected", span }];
  if (reversals.length === 0) return undefined;
  if (step.kind === "require") {
    return flow.replacing(operation.steps, step, {
      kind: "if",
      condition: negated(step.condition),
      body,
      otherwise: [],
      span,
    });
  }
  return flow.replacing(operation.steps, step, {
    kind: "try",
    body: [step],
    handlers: [{ refusedOnly: step.kind === "call", body }],
    span,
  });
}

export const compensation: Technique = ({ site }, design) => {
  const { operation, fault } = site;
  if (!operation) return [];
  const tries = stepsOf(operation).filter((step) => step.kind === "try");
  const failing = fault?.kind === "crash" ? undefined : (fault?.step ?? site.step);
  const isBare = failing && !tries.some((step) => flow.contains(step, failing));
  return [
    ...tries.map((step) => inHandlers(design, operation, step)),
    isBare ? around(design, operation, failing) : undefined,
  ].flatMap((steps): Proposal[] => {
    const tradeOff = "Others see the earlier change until it is taken back, and a crash in between needs a sweeper.";
    return steps
      ? [
          {
            title: "On failure, take back what was already done",
            tradeOff,
            edit: { operations: [{ ...operation, steps }] },
          },
        ]
      : [];
  });
};
