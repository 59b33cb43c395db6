import { statementsOfStep } from "../../analysis/access/footprint.js";
import type { TableWrite } from "../../analysis/access/of-tables.js";
import { conditionFor, meaningfulStems } from "../../analysis/lifecycles/guards.js";
import type { StateMachine } from "../../analysis/lifecycles/machine.js";
import { movesOf, sourceStates, spelledIn, textsOf } from "../../analysis/lifecycles/uses.js";
import { assignedTo, columnNamesIn, pinnedValue } from "../../analysis/statements.js";
import { stepsUpTo } from "../../analysis/steps.js";
import { guardUpdate } from "../../fixes/editing/guards.js";
import type { Inquiry } from "../../fixes/flaw.js";
import { guardAsStep } from "../../fixes/lifecycles/guard-as-step.js";
import type { Design } from "../../model/design.js";
import { primaryKeyOf, type Transition } from "../../model/entity.js";
import type { Expr } from "../../model/sql.js";
import type { Step } from "../../model/steps.js";
import { allExpressions, conjuncts, statementsIn, variablesIn } from "../../sql/walk.js";
import type { Guide, Rule } from "../rule.js";
import { inEachMachine, type MachineFlaw } from "./machine-flaws.js";

const guide: Guide = {
  level: "med, suspected, with a question",
  what: "An operation makes a guarded transition, and tests nothing but the row's key and state.",
  why: "The guard exists only in the document, so any request can get past it.",
  mend: "Put the guard in the update's WHERE clause, and state it as an invariant.",
  example: `
 entities:
   leases:
     fields:
       id: int primary key
       status: text not null
       deposit_paid: boolean not null
     lifecycle:
       initial: draft
       terminal: [active]
       transitions:
         - {from: draft, to: active, guard: the deposit is paid}
 operations:
   POST /leases/:id/activate: |
     UPDATE leases SET status = 'active'
-      WHERE id = :id AND status = 'draft'
+      WHERE id = :id AND status = 'draft' AND deposit_paid
     require rows = 1`,
};

/** A transition that the move makes, and that has no way round its guard. */
function guardedTransition(machine: StateMachine, move: TableWrite): Transition | undefined {
  const { lifecycle } = machine;
  const value = assignedTo(move.statement, lifecycle.field);
  const [target] = value?.kind === "case" ? [] : textsOf(value);
  if (target === undefined) return undefined;
  const to = spelledIn(lifecycle, target);
  const sources = sourceStates(lifecycle, move) ?? machine.predecessors(to);
  const ways = sources.map((from) => machine.outgoing(from).filter((transition) => transition.to === to));
  // Prose seldom says which of several ways it takes, so one way with no guard is enough.
  if (move.operation.confidence === "suspected" && ways.flat().some(({ guard }) => !guard)) return undefined;
  return ways.find((way) => way.length > 0 && way.every(({ guard }) => guard))?.[0];
}

/** Whether a step may refuse the request for any reason beyond the row's key and state. */
function testsMore({ entity, lifecycle }: StateMachine, step: Step, guard: string): boolean {
  const keys = entity.keys.filter(({ kind }) => kind !== "index").flatMap(({ columns }) => columns);
  const plain = ["id", "rows", lifecycle.field, ...primaryKeyOf(entity)];
  const isPlain = (part: Expr): boolean =>
    keys.some((key) => pinnedValue(part, key)) ||
    allExpressions(part).every((expr) => !("query" in expr) && (expr.kind !== "column" || plain.includes(expr.name)));
  if (step.kind === "unread") return true;
  if (step.kind === "call") return isAbout(step.external, guard);
  if ("condition" in step && variablesIn(step.condition).some((name) => !plain.includes(name))) return true;
  return statementsOfStep(step)
    .flatMap(statementsIn)
    .some((statement) => {
      if (statement.kind === "insert") return isAbout(statement.table, guard);
      const isOwn = statement.from.every(({ from }) => from === entity.name);
      return !isOwn || !conjuncts(statement.where).every(isPlain);
    });
}

/** A call, message or new row that the guard names stands for the guard: "payment taken" after `payments.charge`. */
function isAbout(name: string, guard: string): boolean {
  const said = meaningfulStems(guard);
  return meaningfulStems(name).some((stem) => said.includes(stem));
}

function isEnforced(machine: StateMachine, move: TableWrite, guard: string): boolean {
  const { trigger } = move.operation;
  const isConstrained = machine.entity.checks.some(({ condition }) => {
    const names = columnNamesIn(condition);
    return names.includes(machine.lifecycle.field) && names.some((name) => isAbout(name, guard));
  });
  if (isConstrained || (trigger.kind === "queue" && isAbout(trigger.queue, guard))) return true;
  return stepsUpTo(move).some((step) => testsMore(machine, step, guard));
}

function askWhoChecks(
  design: Design,
  { entity, label }: StateMachine,
  move: TableWrite,
  transition: Transition,
): Inquiry {
  const { guard = "", to } = transition;
  return {
    key: ["guard", label, to, move.operation.name],
    text: `What makes sure of "${guard}" before ${move.operation.name} makes a row ${to}?`,
    why: "If nothing does, the guard is never enforced.",
    span: move.step.span,
    options: [
      {
        key: "A",
        label: "Nothing yet: test it in the update",
        edit: guardUpdate(entity, move, conditionFor(design, entity, guard)),
      },
      {
        key: "B",
        label: "Something outside this design",
        tradeOff: "It may no longer hold when the row is written.",
        dismisses: true,
      },
    ],
    recommended: "A",
  };
}

function flawsOf(design: Design, machine: StateMachine, move: TableWrite): MachineFlaw[] {
  const transition = move.statement.kind === "update" ? guardedTransition(machine, move) : undefined;
  if (!transition?.guard || isEnforced(machine, move, transition.guard)) return [];
  const { from, to, guard } = transition;
  const { operation, step } = move;
  return [
    {
      detail: [to, operation.name],
      span: step.span,
      severity: "med",
      confidence: "suspected",
      readings: [`line ${transition.span.line}: "${guard}" read as more than a test of the ${machine.lifecycle.field}`],
      message: `${from} -> ${to} needs "${guard}", but ${operation.name} tests only the key and the ${machine.lifecycle.field}. A row of ${machine.entity.name} can become ${to} while the guard is false.`,
      test: `Run ${operation.name} on a row in ${from} for which "${guard}" is false, and assert that it stays ${from}.`,
      site: { transition, operation, step },
      question: askWhoChecks(design, machine, move, transition),
    },
  ];
}

export const unenforcedGuard: Rule = {
  id: "unenforced-guard",
  check: "state-machine",
  guide,
  fixes: [guardAsStep],
  find: inEachMachine((machine, design) =>
    movesOf(design, machine.entity, machine.lifecycle.field).flatMap((move) => flawsOf(design, machine, move)),
  ),
};
