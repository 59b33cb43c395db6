import { isForbidden } from "../../analysis/lifecycles/machine.js";
import { UNIT_MILLISECONDS } from "../../model/sql.js";
import { addExit, exitFor } from "../editing/lifecycles.js";
import { lifecycleTechnique } from "./technique.js";

const PATIENCE_DAYS = 30;

/** A way out of a dead end: a timeout, or an administrator's decision. */
export const exitTransition = lifecycleTechnique((machine, from) => {
  const to = exitFor(machine, from);
  const back = machine
    .predecessors(from)
    .find(
      (state) => machine.finishing.has(state) && !machine.terminal.has(state) && !isForbidden(machine, from, state),
    );
  const timeout = {
    title: `Let ${from} time out to ${to}`,
    tradeOff: `A scheduled job has to make the move, and ${PATIENCE_DAYS} days is only a first guess.`,
    edit: addExit(machine, { from, to, after: PATIENCE_DAYS * UNIT_MILLISECONDS.day }),
  };
  const release = back === undefined ? [] : [{ from, to: back, event: "release" }];
  const byHand = {
    title: `Let an administrator move a row from ${from} ${back === undefined ? "" : `back to ${back} or `}to ${to}`,
    tradeOff: "Rows wait until somebody looks, so it needs a list of those that are waiting.",
    edit: addExit(machine, { from, to, event: "give up" }, release),
  };
  return [timeout, byHand];
});
