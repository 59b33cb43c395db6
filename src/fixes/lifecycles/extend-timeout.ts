import { untimedStatesOf } from "../../analysis/lifecycles/timeouts.js";
import { addTransitions } from "../editing/lifecycles.js";
import { lifecycleTechnique } from "./technique.js";

export const extendTimeout = lifecycleTechnique((machine, from, _flaw, design) =>
  untimedStatesOf(design, machine)
    .filter(({ state }) => state === from)
    .map(({ timeout: { to, event, after } }) => ({
      title: `Let ${from} time out to ${to} too`,
      tradeOff: `Work that is only slow in ${from} is given up, and its late result must be refused.`,
      edit: addTransitions(machine, [{ from, to, event, after }]),
    })),
);
