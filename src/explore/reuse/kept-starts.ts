import type { Lab } from "../prepared-design.js";
import type { Derivation } from "../start/derive-by-running.js";
import { derive } from "../start/find-witnesses.js";
import { carriedOver } from "./carried-witnesses.js";

/** Below this many states, deriving start data anew costs too little to matter. */
const STATES_WORTH_KEEPING = 3000;

/** The start data of the versions of one design, for the versions that follow. */
export class KeptStarts {
  private readonly derivations: Derivation[] = [];
  /** The states that the first derivation took. */
  firstCost: number | undefined;

  /** What a supposition takes over is not handed on: the next one is closer to the stated design. */
  derivationFor(lab: Lab, isSupposed: boolean): Derivation {
    for (const earlier of this.derivations) {
      const carried = carriedOver(lab, earlier);
      if (carried && !isSupposed) this.derivations.splice(this.derivations.indexOf(earlier), 1, carried);
      if (carried) return carried;
    }
    const before = lab.budget.states;
    const derivation = derive(lab);
    this.firstCost ??= lab.budget.states - before;
    if (lab.budget.states - before >= STATES_WORTH_KEEPING) this.derivations.push(derivation);
    return derivation;
  }

  /** For a design with an edit made, of which nothing is kept. */
  derivationForEdit(lab: Lab): Derivation {
    const [stated] = this.derivations;
    return (stated && carriedOver(lab, stated)) ?? derive(lab);
  }
}
