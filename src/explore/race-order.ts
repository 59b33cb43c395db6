/** Which races of a design come first, and which are no longer needed. */
import { type Design, named, type Operation } from "../model/design.js";
import { leaseLineups, reclaimLineups } from "./experiments/races/lease-trials.js";
import { pairLineups } from "./experiments/races/pair-plan.js";
import { soloLineups } from "./experiments/races/pair-trials.js";
import { ringsIn, takeoverLineups, trioLineups, triosIn } from "./experiments/races/three-way-trials.js";
import type { Trial } from "./experiments/trial.js";
import type { Races } from "./races.js";
import type { Results } from "./results.js";
import type { KeptWork } from "./reuse/kept-work.js";
import type { Lineup, Lineups } from "./round-robin.js";
import type { WitnessedDesign } from "./start/find-witnesses.js";

type Group = readonly Operation[];

/** For a look that is made to answer one question. */
export interface Priority {
  /** The operations whose race with each other comes before any other, by name. */
  readonly lead: readonly string[];
  /** Those whose races with each other come next. */
  readonly first: readonly string[];
  /** Once this holds, no more races run. */
  isSettled(): boolean;
  /** Those of `first` still run from their likeliest start. */
  readonly isThorough: boolean;
}

interface Racers extends WitnessedDesign {
  readonly requests: number;
  readonly kept: KeptWork;
}

export class RaceOrder {
  constructor(
    private readonly racers: Racers,
    private readonly races: Races,
    private readonly results: Results,
    private readonly priority: Priority = { lead: [], first: [], isSettled: () => false, isThorough: false },
  ) {}

  private isFirst(group: Group): boolean {
    return group.every(({ name }) => this.priority.first.includes(name));
  }

  /** The races of a group, as far as they are still needed when their turn comes. */
  private needed(group: Group, lineups: () => Lineup[]): Lineup[] {
    const isLeftOut = (start: number): boolean => {
      const isOut = !(start === 0 && this.priority.isThorough && this.isFirst(group)) && this.priority.isSettled();
      if (isOut) this.results.skip(group);
      return isOut;
    };
    return isLeftOut(0) ? [] : lineups().map((lineup, start) => () => (isLeftOut(start) ? [] : lineup()));
  }

  private solos(isWatched: (group: Group) => boolean): void {
    const { lab, found } = this.racers;
    const watched = [...found].filter(([operation]) => isWatched([operation]));
    for (const [index, [operation, own]] of watched.entries()) {
      const ofThree = (): Trial[] => [
        ...takeoverLineups(lab, own, found),
        ...leaseLineups(lab, own, found),
        ...reclaimLineups(lab, own),
      ];
      const lineups = this.needed([operation], () => [...soloLineups(lab, own), ofThree]);
      this.races.solo(operation, lineups, (index + 1) / watched.length);
    }
  }

  /** `stated` is given where this version only supposes other answers to what that design leaves open. */
  run(isWatched: (group: Group) => boolean, stated?: Design): void {
    const { lab, found, requests, kept } = this.racers;
    const pairs = lab.conflicts.pairs().filter(isWatched);
    const trios = (requests > 2 ? triosIn(pairs) : ringsIn(lab)).filter(isWatched);
    const plan = pairLineups(lab, found, pairs, requests, kept.meetingsOf);
    const ofPair: Lineups = (pair) => this.needed(pair, () => plan(pair));
    const ofTrio: Lineups = (trio) => {
      const [a, b, c] = trio.map((operation) => found.get(operation));
      return a && b && c ? this.needed(trio, () => [() => trioLineups(lab, a, b, c)]) : [];
    };
    const [first, later] = [pairs.filter((pair) => this.isFirst(pair)), pairs.filter((pair) => !this.isFirst(pair))];
    const lead = first.filter((pair) => this.priority.lead.every((name) => named(pair, name)));
    for (const some of [lead, first.filter((pair) => !lead.includes(pair))]) this.races.meet(some, ofPair, [], ofTrio);
    this.solos(isWatched);
    this.races.meet(later, ofPair, trios, ofTrio, stated);
  }
}
