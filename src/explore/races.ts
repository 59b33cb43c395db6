import { overlaps } from "../analysis/access/conflicts.js";
import { footprintOf, tablesWritten } from "../analysis/access/footprint.js";
import { unique } from "../model/collections.js";
import { type Design, named, type Operation } from "../model/design.js";
import { runInTurns } from "./experiments/ordering/in-turns.js";
import { race } from "./experiments/races/race.js";
import type { Trial } from "./experiments/trial.js";
import type { Anomaly } from "./observed/anomaly.js";
import type { Lab } from "./prepared-design.js";
import type { Results } from "./results.js";
import { contentOf } from "./reuse/content-keys.js";
import type { Notebook } from "./reuse/known-races.js";
import {
  type BudgetTurn,
  firstTurns,
  GREATEST_CHARGE,
  type Lineup,
  type Lineups,
  takeTurnsAtBudget,
} from "./round-robin.js";
import type { Ration } from "./version-budgets.js";

type Group = readonly Operation[];

/** How many searches' budgets all the pairs share. A design has many suppositions, each of which changes little. */
const BUDGETS_OF_PAIRS = 3;
const BUDGETS_OF_A_SUPPOSITION = 0.4;
/** What a search gets once another of the same operations has used up a full budget. */
const SHARE_AFTER_A_CUT = 0.05;
/** The states that find the starts of a pair cost less than those of a race. */
const WEIGHT_OF_FINDING = 0.5;
/** How much of a ration may be gone when each kind of race gives way to the next. */
const PAUSES = { solos: 0.2, alike: 0.4, pairs: 0.9, trios: 1 };

/** Runs the races of one version of a design, in an order that is fair to all where a budget runs out. */
export class Races {
  readonly counts = { pairs: 0, trios: 0, races: 0 };
  /** What had to give way, for when the ration has something left at the end. */
  private readonly postponed: BudgetTurn[] = [];
  private readonly outgrown: BudgetTurn[] = [];

  constructor(
    private readonly lab: Lab,
    private readonly requests: number,
    private readonly notebook: Notebook,
    private readonly results: Results,
    private readonly ration: Ration,
  ) {}

  private shownBy(trial: Trial, overlap: number): readonly Anomaly[] {
    return this.notebook.anomaliesOf(trial, overlap, (overlaps) => {
      trial.overlaps = overlaps;
      const shown = this.results.shownBy(trial, (watch) => race(trial, watch, overlap, () => runInTurns(trial, watch)));
      trial.overlaps = "all";
      return shown;
    });
  }

  private race(trial: Trial, least: number, isLastTry: boolean): void {
    const { notebook, results } = this;
    const overlap = trial.takesTurns ? 1 : Math.max(least, trial.scenario === undefined ? 0 : trial.calls.length);
    const usual = notebook.wasCut(trial) ? SHARE_AFTER_A_CUT : 1;
    const share = Math.min(usual, this.ration.shareFor(isLastTry));
    [trial.share, trial.isComplete] = [share, true];
    const anomalies = this.shownBy(trial, overlap);
    trial.share = usual;
    trial.hasShown ||= anomalies.length > 0;
    if (trial.isComplete || share === usual) {
      results.record("race", trial, anomalies);
      if (!trial.isComplete) notebook.noteCut(trial);
      return;
    }
    results.anomalies.push(...anomalies);
    trial.isComplete = true;
    const group = unique(trial.operations);
    const again = (): Trial[] => {
      this.race(trial, least, true);
      return [];
    };
    if (isLastTry) results.skip(group);
    else this.outgrown.push({ group, lineups: () => [again], isFirst: false });
  }

  private raceAll(trials: readonly Trial[], least = this.requests): void {
    this.counts.races += trials.length;
    for (const trial of trials) this.race(trial, least, false);
  }

  /** One that is always run and takes nothing from the others, such as the author's own case. */
  single(trial: Trial): void {
    this.counts.races++;
    this.race(trial, this.requests, true);
  }

  /** The races of one operation with the work that follows it. `progress` is the part of all operations that have come. */
  solo(operation: Operation, lineups: readonly Lineup[], progress: number): void {
    const { ration } = this;
    ration.charge(() => {
      const rest = [...lineups];
      while (rest.length > 0 && !ration.hasSpent(PAUSES.solos * progress)) this.raceAll(rest.shift()?.() ?? []);
      if (rest.length > 0) this.postponed.push({ group: [operation], lineups: () => rest, isFirst: false });
    });
  }

  /** Gives the turns that had to pause. */
  private takeTurns(turns: readonly BudgetTurn[], budgets: number, pause: number): readonly BudgetTurn[] {
    const { lab, ration, counts } = this;
    const isTrios = turns[0]?.group.length === 3 && turns[0].isFirst;
    const race = (trials: readonly Trial[]): void => this.raceAll(trials, Math.max(this.requests, isTrios ? 3 : 0));
    const { started, unfinished, isPaused } = takeTurnsAtBudget(lab, turns, race, budgets, () =>
      ration.hasSpent(pause),
    );
    counts[isTrios ? "trios" : "pairs"] += started;
    if (isPaused) return unfinished;
    for (const { group } of unfinished) this.results.skip(group);
    return [];
  }

  /** Those in which an operation differs from the stated design's come first, and of those what has shown something. */
  private likeliestFirst(pairs: readonly Group[], stated: Design): Group[] {
    const { design } = this.lab;
    const differs = (own: { readonly name: string }, all: readonly { readonly name: string }[]): boolean =>
      contentOf(own) !== contentOf(named(all, own.name) ?? {});
    const altered = design.entities.filter((entity) => differs(entity, stated.entities)).map(({ name }) => name);
    const isChanged = (own: Operation): boolean =>
      differs(own, stated.operations) || tablesWritten(footprintOf(own, design)).some((name) => altered.includes(name));
    const rankOf = (pair: Group): number =>
      4 * Number(pair.some(isChanged)) + 2 * Number(pair[0] === pair[1]) + Number(this.notebook.wasTelling(pair));
    return this.closestFirst(pairs).toSorted((a, b) => rankOf(b) - rankOf(a));
  }

  /** Where a budget may not reach all: those that have shown something, and those that write the same data. */
  private closestFirst(pairs: readonly Group[]): readonly Group[] {
    if (!Number.isFinite(this.ration.states) && pairs.length * GREATEST_CHARGE <= BUDGETS_OF_PAIRS) return pairs;
    const { conflicts } = this.lab;
    const rankOf = (pair: Group): number => {
      const [a, b] = pair as [Operation, Operation];
      const writeAlike = overlaps(conflicts.claimsOf(a).writes, conflicts.claimsOf(b).writes);
      return 4 * Number(this.notebook.wasTelling(pair)) + 2 * Number(writeAlike) + Number(conflicts.collide(a, b));
    };
    return pairs.toSorted((a, b) => rankOf(b) - rankOf(a));
  }

  /** `stated` is given where this version only supposes other answers to what that design leaves open. */
  meet(pairs: readonly Group[], lineups: Lineups, trios: readonly Group[], ofTrio: Lineups, stated?: Design): void {
    const budgets = stated ? BUDGETS_OF_A_SUPPOSITION : BUDGETS_OF_PAIRS;
    const [alike, different] = [pairs.filter(([a, b]) => a === b), pairs.filter(([a, b]) => a !== b)];
    const ordered = stated ? this.likeliestFirst(pairs, stated) : this.closestFirst(different);
    const ofPair: Lineups = (pair) => this.ration.discounted(WEIGHT_OF_FINDING, () => lineups(pair));
    const unbounded = Number.POSITIVE_INFINITY;
    this.ration.charge(() => {
      // A stated operation always races itself: that is where most races are.
      const ofAlike = stated ? [] : this.takeTurns(firstTurns(alike, ofPair), unbounded, PAUSES.alike);
      const ofOthers = this.takeTurns(firstTurns(ordered, ofPair), budgets, PAUSES.pairs);
      const left = [
        ...this.takeTurns(firstTurns(trios, ofTrio), budgets, PAUSES.trios),
        ...this.takeTurns([...ofAlike, ...this.postponed.splice(0), ...ofOthers], unbounded, 1),
        ...this.takeTurns(this.outgrown.splice(0), unbounded, 1),
      ];
      for (const { group } of left) this.results.skip(group);
    });
  }
}
