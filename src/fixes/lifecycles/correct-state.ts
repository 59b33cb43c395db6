import { nearestState, stateFieldsOf } from "../../analysis/lifecycles/fields.js";
import { stateUsesOf } from "../../analysis/lifecycles/uses.js";
import { unique } from "../../model/collections.js";
import type { Entity, Lifecycle } from "../../model/entity.js";
import type { Expr } from "../../model/sql.js";
import type { Step } from "../../model/steps.js";
import { literal } from "../../sql/build.js";
import { mapExpr, mapStatement } from "../../sql/walk.js";
import { changedLifecycle } from "../editing/lifecycles.js";
import { editSteps } from "../editing/steps.js";
import type { Technique } from "../technique.js";

function renamedIn(entity: Entity, lifecycle: Lifecycle, slip: string, meant: string): Entity[] {
  if (!lifecycle.states.some(({ name }) => name === slip)) return [];
  const rename = (name: string): string => (name === slip ? meant : name);
  const states = lifecycle.states.filter(({ name }) => name !== slip);
  const isKnown = states.some(({ name }) => name === meant);
  const change = {
    states: isKnown ? states : [...states, { name: meant, span: lifecycle.span }],
    initial: unique(lifecycle.initial.map(rename)),
    terminal: unique(lifecycle.terminal.map(rename)),
    transitions: lifecycle.transitions.map((move) =>
      [move.from, move.to].includes(slip) ? { ...move, from: rename(move.from), to: rename(move.to) } : move,
    ),
  };
  return [changedLifecycle({ entity, lifecycle }, change)];
}

function respelled(step: Step, slip: string, meant: string): Step {
  const change = (expr: Expr): Expr => (expr.kind === "literal" && expr.value === slip ? literal(meant) : expr);
  if (step.kind === "sql") return { ...step, statement: mapStatement(step.statement, change) };
  if (step.kind === "forRows") return { ...step, query: mapStatement(step.query, change) };
  return "condition" in step ? { ...step, condition: mapExpr(step.condition, change) } : step;
}

/** Mends a state's name that is a letter or two away from a listed one. */
export const correctState: Technique = ({ site: { entity, lifecycle, column, state } }, design) => {
  if (!entity || column === undefined || state === undefined) return [];
  const lists = stateFieldsOf(entity).find(({ field }) => field === column);
  const meant = nearestState(state, lists?.allowed ?? lists?.declared ?? []);
  if (meant === undefined || meant === state) return [];
  const uses = stateUsesOf(design, entity, column).filter((use) => use.state === state);
  const entities = lifecycle ? renamedIn(entity, lifecycle, state, meant) : [];
  if (uses.length + entities.length === 0) return [];
  return [
    {
      title: `Write ${meant} for ${state}`,
      tradeOff: "Right only if the two are one state.",
      edit: { entities, operations: editSteps(uses, (step) => [respelled(step, state, meant)]) },
    },
  ];
};
