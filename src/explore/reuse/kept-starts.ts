import { memoised } from "../../model/collections.js";
import type { AllowanceUse } from "../outcome/allowances.js";
import type { Lab } from "../prepared-design.js";
import { type Layers, load } from "../start/data/data.js";
import type { Derivation } from "../start/derive-by-running.js";
import { derive, type Found } from "../start/find-witnesses.js";
import type { Meeting } from "../start/pairs/join-requests.js";
import { meetingsOf } from "../start/pairs/pair-starts.js";
import { carriedOver } from "./carried-witnesses.js";
import { contentOf, digest, scopeContent } from "./content-keys.js";

/** Below this many states, deriving start data anew costs too little to matter. */
const STATES_WORTH_KEEPING = 3000;

/** The start data and the pairs' starts of the versions of one design, for the versions that follow. */
export class KeptStarts {
  private readonly derivations: Derivation[] = [];
  private readonly meetings = new Map<string, readonly [readonly Meeting[], readonly AllowanceUse[]]>();
  /** The states that the first derivation took. */
  firstCost: number | undefined;
  private layersNumbered = 0;
  private readonly numberOf = memoised((_: Layers): number => this.layersNumbered++);

  constructor(private readonly worthKeeping = STATES_WORTH_KEEPING) {}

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
    if (lab.budget.states - before >= this.worthKeeping) this.derivations.push(derivation);
    return derivation;
  }

  /** For a design with an edit made, of which nothing is kept. */
  derivationForEdit(lab: Lab): Derivation {
    const [stated] = this.derivations;
    return (stated && carriedOver(lab, stated)) ?? derive(lab);
  }

  /** Witnesses that were carried over share their layers. */
  private readonly contentOfFound = memoised(({ search: { lab, scope }, witnesses }: Found): string =>
    digest(
      JSON.stringify([
        scopeContent(lab)(scope),
        scope.invariants.map(contentOf),
        witnesses.map(({ layers, params, signature, combination }) => [
          this.numberOf(layers),
          params,
          signature,
          combination,
        ]),
      ]),
    ),
  );

  readonly meetingsOf: typeof meetingsOf = (lab, a, b) => {
    if (this.derivations.length === 0) return meetingsOf(lab, a, b);
    const key = this.contentOfFound(a) + this.contentOfFound(b);
    const known = this.meetings.get(key);
    if (!known) {
      const [meetings, notes] = lab.allowed.during(() => meetingsOf(lab, a, b));
      this.meetings.set(key, [meetings, notes]);
      return meetings;
    }
    const [meetings, notes] = known;
    for (const [allowance, subject] of notes) lab.allowed.note(allowance, subject);
    // A world belongs to the machine that loaded it.
    return meetings.flatMap((meeting) => {
      const loaded = load(lab, meeting.loaded.start);
      return loaded ? { ...meeting, loaded } : [];
    });
  };
}
