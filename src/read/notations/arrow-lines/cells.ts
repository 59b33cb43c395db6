import { blockNotation, type Notation } from "../notation.js";
import { areStates } from "../states/context.js";
import { lifecycleOfMoves, statesOf } from "../states/moves.js";
import { LIFECYCLE_HINT } from "../states/vocabulary.js";
import { movesOfLine } from "./chain.js";

/** A table with a row for each thing, and a column that gives its whole lifecycle in arrows. */
export const arrowCells: Notation = blockNotation("table", (table, known) => {
  const at = table.header.cells.findIndex(({ text }, index) => index > 0 && LIFECYCLE_HINT.test(text));
  const lifecycles = table.rows.flatMap(({ cells, span }) => {
    const [owner, cell] = [cells[0]?.text ?? "", cells[at]];
    const moves = cell ? movesOfLine(cell, known) : [];
    const lifecycle = lifecycleOfMoves(moves, span);
    // One arrow is what a step or an event does, and no lifecycle.
    const isWhole = lifecycle.transitions.length > 1 && /^`?\w+(?: \w+)?`?$/.test(owner) && !known.hasState(owner);
    return isWhole && areStates(statesOf(moves), table, known, "states")
      ? { ...lifecycle, hints: [`${owner} states`] }
      : [];
  });
  return lifecycles.length > table.rows.length / 2 ? { rank: "loose", lifecycles } : undefined;
});
