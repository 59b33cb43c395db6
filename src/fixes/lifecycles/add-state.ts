import { machineOf } from "../../analysis/lifecycles/machine.js";
import { movesOf, sourceStates, spelledIn, textsOf } from "../../analysis/lifecycles/uses.js";
import { assignedTo } from "../../analysis/statements.js";
import type { Design } from "../../model/design.js";
import type { Edit } from "../../model/edit.js";
import type { Entity, Lifecycle } from "../../model/entity.js";
import { addExit, allowing, changedLifecycle, exitFor, extended } from "../editing/lifecycles.js";
import type { Technique } from "../technique.js";

/** The moves into and out of the state that steps make and the lifecycle lacks. */
function undeclaredMoves(design: Design, entity: Entity, lifecycle: Lifecycle, state: string): Lifecycle["forbidden"] {
  const machine = machineOf(design, entity, lifecycle);
  const pairs = movesOf(design, entity, lifecycle.field).flatMap((move) =>
    textsOf(assignedTo(move.statement, lifecycle.field)).flatMap((to) =>
      (sourceStates(lifecycle, move) ?? []).map((from) => ({ from, to: spelledIn(lifecycle, to) })),
    ),
  );
  const lacking = pairs.filter(({ from, to }) => [from, to].includes(state) && !machine.successors(from).includes(to));
  return [...new Map(lacking.map((pair) => [JSON.stringify(pair), pair])).values()];
}

function listing(design: Design, entity: Entity, lifecycle: Lifecycle, state: string): Entity {
  const known = lifecycle.states.find(({ name }) => name === state);
  const listed = { name: state, span: known?.span ?? lifecycle.span };
  const states = known
    ? lifecycle.states.map((each) => (each === known ? listed : each))
    : [...lifecycle.states, listed];
  const moves = lifecycle.transitions.length > 0 ? undeclaredMoves(design, entity, lifecycle, state) : [];
  return changedLifecycle({ entity, lifecycle }, { states, transitions: extended({ entity, lifecycle }, moves) });
}

/** For a state that would otherwise be a dead end. */
function withWayOut(entity: Entity, field: string, state: string): Edit[] {
  const lifecycle = entity.lifecycles.find((each) => each.field === field);
  if (!lifecycle?.terminal.length) return [];
  const from = spelledIn(lifecycle, state);
  if (lifecycle.terminal.includes(from) || lifecycle.transitions.some((move) => move.from === from)) return [];
  return [addExit({ entity, lifecycle }, { from, to: exitFor({ entity, lifecycle }, from), event: "give up" })];
}

export const addState: Technique = ({ site: { entity, lifecycle, column, state } }, design) => {
  if (!entity || column === undefined || state === undefined) return [];
  if (entity.lifecycles.some(({ undrawn }) => undrawn?.some(({ name }) => name === state))) {
    const code = `FROM -> ${state}\n${state} -> TO`;
    return [
      {
        title: `Draw ${state} in the lifecycle, with its way in and its way out`,
        tradeOff: `Everything that branches on ${column} must handle it.`,
        code,
      },
    ];
  }
  const listed = lifecycle ? listing(design, entity, lifecycle, spelledIn(lifecycle, state)) : entity;
  const widened = allowing(listed, column, state);
  const tradeOff = `Everything that branches on ${column} must handle it.`;
  return [
    { title: `Add ${state} to the states`, tradeOff, edit: { entities: [widened] } },
    ...withWayOut(widened, column, state).map((edit) => ({
      title: `Add ${state} to the states, with a way out`,
      tradeOff,
      edit,
    })),
  ];
};
