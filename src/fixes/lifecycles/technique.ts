import { machineOf, type StateMachine } from "../../analysis/lifecycles/machine.js";
import type { Design } from "../../model/design.js";
import type { Flaw } from "../flaw.js";
import type { Proposal, Technique } from "../technique.js";

/** A technique for flaws of one lifecycle. `state` is the one that the flaw is about. */
export function lifecycleTechnique(
  propose: (machine: StateMachine, state: string, flaw: Flaw, design: Design) => Proposal[],
): Technique {
  return (flaw, design) => {
    const { entity, lifecycle, state = "" } = flaw.site;
    return entity && lifecycle ? propose(machineOf(design, entity, lifecycle), state, flaw, design) : [];
  };
}
