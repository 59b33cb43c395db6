import { unique, uniqueBy } from "../model/collections.js";
import { type Design, named, type Operation } from "../model/design.js";
import { contentOf } from "./content.js";
import { mirrorName } from "./declared-rules.js";
import { findRestless, harmOfRepeat, runAlone, trialOf } from "./experiments/alone.js";
import type { Anomaly } from "./experiments/anomaly.js";
import { backlogLineups, strikeBacklog } from "./experiments/backlog.js";
import { injectFaults } from "./experiments/fault.js";
import { writeBackHeldCopies } from "./experiments/held-copies.js";
import { runInTurns } from "./experiments/in-turns.js";
import { feedStaleEntry } from "./experiments/lag.js";
import { leaseLineups } from "./experiments/leases.js";
import { pairLineups, scenarioLineups, soloLineups } from "./experiments/lineups.js";
import { lookAlikesIn } from "./experiments/look-alikes.js";
import { race } from "./experiments/race.js";
import { expectOfRace, runInTurn } from "./experiments/scenarios.js";
import type { Trial } from "./experiments/trial.js";
import { ringsIn, takeoverLineups, trioLineups, triosIn } from "./experiments/trios.js";
import { Watch } from "./experiments/watch-declared-rules.js";
import { type Lineups, takeTurnsAtBudget } from "./fair-shares.js";
import { releaseOthersHolds } from "./holds/releases.js";
import { Lab } from "./lab.js";
import { Notebook } from "./notebook.js";
import type { UnreachedStep } from "./reached-steps.js";
import type { Budget } from "./search/budget.js";
import type { Place } from "./start/data-after-runs.js";
import { type Found, findWitnesses, findWitnessesAgain } from "./start/find-witnesses.js";
import { leadingWitnesses } from "./start/leading-witnesses.js";
import { hasPublisher, trailsOf } from "./start/witness.js";

/** An experiment that a budget cut short. */
export interface Cut {
  readonly kind: "alone" | "race" | "fault";
  readonly operations: readonly Operation[];
  /** Some or all of its races were never started. */
  readonly isSkipped?: boolean;
}

/** All that the experiments on a design showed. It knows nothing of rules. */
export interface Behaviour {
  readonly lab: Lab;
  readonly notebook: Notebook;
  readonly found: ReadonlyMap<Operation, Found>;
  readonly anomalies: readonly Anomaly[];
  readonly cuts: readonly Cut[];
  /** What a retry would do, for each request that does not say whether it is retried. */
  readonly repeats: readonly Anomaly[];
  /** The steps that no run made take effect, each with the guard that stopped it. */
  readonly unreached: readonly UnreachedStep[];
  readonly requests: number;
  readonly counts: { readonly pairs: number; readonly trios: number; readonly races: number; readonly faulted: number };
}

/** Limits a second look at a design to what an edit touches. */
interface Focus {
  readonly operations: ReadonlySet<string>;
  readonly placesOf: (operation: Operation) => readonly Place[];
  /** The edit changes how nothing runs, only how runs are judged alone. */
  readonly isAloneOnly: boolean;
}

/** Limits a look at a design to the experiments that could show one flaw. Each operation still runs alone. */
export interface Aim {
  /** The operations that are sent, by name. */
  readonly among: readonly string[];
  readonly faults: boolean;
  readonly races: boolean;
}

/** What is known from other versions of a design. */
interface History {
  readonly notebook: Notebook;
  /** The design as it is stated, where this version only supposes other answers to what it leaves open. */
  readonly stated?: Design;
  readonly aim?: Aim;
}

const MOST_FAULTED = 4;
/** How many searches' budgets all the pairs share. A design has many suppositions, each of which changes little. */
const BUDGETS_OF_PAIRS = 3;
const BUDGETS_OF_A_SUPPOSITION = 0.4;
/** What a search gets once another of the same operations has used up a full budget. */
const SHARE_AFTER_A_CUT = 0.05;

class Observer implements Behaviour {
  readonly found: ReadonlyMap<Operation, Found>;
  readonly anomalies: Anomaly[];
  readonly cuts: Cut[] = [];
  readonly repeats: Anomaly[] = [];
  readonly counts = { pairs: 0, trios: 0, races: 0, faulted: 0 };

  constructor(
    readonly lab: Lab,
    readonly requests: number,
    private readonly history: History,
    private readonly focus?: Focus,
  ) {
    this.found = focus
      ? findWitnessesAgain(
          lab,
          focus.placesOf,
          (operation) =>
            focus.operations.has(operation.name) && lab.acts(operation) && focus.placesOf(operation).length > 0,
        )
      : findWitnesses(lab);
    // A second look starts from few places, so what it does not reach says nothing.
    for (const { search } of focus ? [] : this.found.values()) lab.reach.await(search.unreached);
    this.anomalies = findRestless(lab, this.found);
    if (lab.budget.isLate) this.cuts.push({ kind: "alone", operations: lab.design.operations });
  }

  get notebook(): Notebook {
    return this.history.notebook;
  }

  private isAimedAt(kind: "faults" | "races", operations: readonly Operation[]): boolean {
    const { aim } = this.history;
    return !aim || (aim[kind] && operations.every(({ name }) => aim.among.includes(name)));
  }

  private isInFocus(operation: Operation): boolean {
    const { focus } = this;
    return !focus || this.lab.scopeOf(operation).operations.some(({ name }) => focus.operations.has(name));
  }

  private shownBy(trial: Trial, experiment: (watch: Watch) => void): Anomaly[] {
    const watch = new Watch(trial);
    this.lab.budget.doing = unique(trial.operations.map(({ name }) => name)).join(" with ");
    if (this.lab.budget.isLate) trial.isComplete = false;
    else experiment(watch);
    return watch.anomalies;
  }

  private record(kind: Cut["kind"], trial: Trial, anomalies: readonly Anomaly[]): void {
    this.anomalies.push(...anomalies);
    if (!trial.isComplete) this.cuts.push({ kind, operations: unique(trial.operations) });
  }

  private conduct(kind: Cut["kind"], trial: Trial, experiment: (watch: Watch) => void): void {
    this.record(kind, trial, this.shownBy(trial, experiment));
  }

  private alone(found: Found): void {
    const paths = new Set<string>();
    for (const witness of found.witnesses) {
      // Runs that change nothing are alike when their paths are.
      if (!witness.acts && paths.has(witness.path)) continue;
      paths.add(witness.path);
      const trial = trialOf(this.lab, witness);
      this.conduct("alone", trial, (watch) => runAlone(trial, watch, witness, found));
    }
  }

  private faults(found: Found): void {
    const { operation } = found.search;
    const leaders = leadingWitnesses(found, Number.POSITIVE_INFINITY).filter(
      ({ acts, endsOk }) => acts || (endsOk && this.lab.acts(operation)),
    );
    // A published message is faulted with the request that it came from.
    const origins = uniqueBy(leaders, ({ path }) => path).filter((witness) => !hasPublisher(witness));
    const faulted = this.lab.restless.has(operation) ? [] : origins.slice(0, MOST_FAULTED);
    // Where there is enough for only one, a repeat is turned away by chance.
    const roomy = faulted.flatMap(
      ({ path, isBoundary }) => (isBoundary && leaders.find((other) => other.path === path && !other.isBoundary)) || [],
    );
    const isRepeated = operation.trigger.kind === "queue" || operation.clientRetries === true;
    for (const witness of isRepeated ? [...faulted, ...roomy] : faulted) {
      const trial = trialOf(this.lab, witness);
      this.conduct("fault", trial, (watch) => injectFaults(trial, watch, trailsOf(this.lab, witness)));
    }
    const isUnsaid = operation.trigger.kind === "request" && operation.clientRetries === undefined && !this.focus;
    if (isUnsaid && !this.lab.budget.isLate) this.repeats.push(...harmOfRepeat(this.lab, [...faulted, ...roomy]));
    for (const trial of backlogLineups(this.lab, found, origins))
      this.conduct("fault", trial, (watch) => strikeBacklog(trial, watch));
    this.counts.faulted += Number(origins.length > 0);
  }

  private races(trials: readonly Trial[], least = this.requests): void {
    const { notebook } = this.history;
    for (const trial of trials) {
      this.counts.races++;
      const overlap = Math.max(least, trial.scenario === undefined ? 0 : trial.calls.length);
      if (notebook.wasCut(trial)) trial.share = SHARE_AFTER_A_CUT;
      const anomalies = notebook.anomaliesOf(trial, overlap, (overlaps) => {
        trial.overlaps = overlaps;
        const shown = this.shownBy(trial, (watch) => race(trial, watch, overlap, () => runInTurns(trial, watch)));
        trial.overlaps = "all";
        return shown;
      });
      this.record("race", trial, anomalies);
      lookAlikesIn(this.lab).note(anomalies);
      if (!trial.isComplete) notebook.noteCut(trial);
    }
  }

  private scenario(trial: Trial): void {
    const scenario = named(this.lab.design.scenarios, trial.scenario ?? "");
    if (!scenario?.inTurn) this.races([trial]);
    if (scenario?.inTurn) this.conduct("alone", trial, (watch) => runInTurn(trial, watch, scenario));
    else if (scenario?.expect || scenario?.never)
      this.conduct("race", trial, (watch) => expectOfRace(trial, watch, scenario));
  }

  private foundOf(operations: readonly Operation[]): Found[] {
    return operations.flatMap((operation) => this.found.get(operation) ?? []);
  }

  /** Gives how many of the groups were raced. */
  private raceFairly(groups: readonly (readonly Operation[])[], lineups: Lineups, budgets: number): number {
    const overlap = Math.max(this.requests, groups[0]?.length ?? 0);
    const race = (trials: readonly Trial[]): void => this.races(trials, overlap);
    const { started, unfinished } = takeTurnsAtBudget(this.lab, groups, lineups, race, budgets);
    for (const group of unfinished) this.cuts.push({ kind: "race", operations: unique(group), isSkipped: true });
    return started;
  }

  /** Those in which an operation differs from the stated design's come first, and of those what has shown something. */
  private likeliestFirst(pairs: readonly (readonly Operation[])[], stated: Design): (readonly Operation[])[] {
    const isChanged = (own: Operation): boolean =>
      contentOf(own) !== contentOf(named(stated.operations, own.name) ?? {});
    const rankOf = (pair: readonly Operation[]): number =>
      4 * Number(pair.some(isChanged)) +
      2 * Number(pair[0] === pair[1]) +
      Number(this.history.notebook.wasTelling(pair));
    return pairs.toSorted((a, b) => rankOf(b) - rankOf(a));
  }

  private meet(): void {
    const { lab } = this;
    const { stated } = this.history;
    const isWatched = (group: readonly Operation[]): boolean =>
      this.isAimedAt("races", group) && group.some((operation) => this.isInFocus(operation));
    const pairs = lab.conflicts.pairs().filter(isWatched);
    const ofPair: Lineups = (pair) => {
      const [a, b] = this.foundOf(pair);
      return a && b ? pairLineups(lab, a, b, this.requests) : [];
    };
    const budgets = stated ? BUDGETS_OF_A_SUPPOSITION : BUDGETS_OF_PAIRS;
    const [alike, different] = [pairs.filter(([a, b]) => a === b), pairs.filter(([a, b]) => a !== b)];
    // A stated operation always races itself: that is where most races are.
    this.counts.pairs = stated
      ? this.raceFairly(this.likeliestFirst(pairs, stated), ofPair, budgets)
      : this.raceFairly(alike, ofPair, Number.POSITIVE_INFINITY) + this.raceFairly(different, ofPair, budgets);
    const trios = (this.requests > 2 ? triosIn(pairs) : ringsIn(lab)).filter(isWatched);
    const ofTrio: Lineups = (trio) => {
      const [a, b, c] = this.foundOf(trio);
      return a && b && c ? [() => trioLineups(lab, a, b, c)] : [];
    };
    this.counts.trios = this.raceFairly(trios, ofTrio, budgets);
  }

  get unreached(): UnreachedStep[] {
    return this.lab.design.operations.flatMap((operation) => this.lab.reach.unreachedIn(operation));
  }

  private staleEntries(): void {
    const wrong = this.anomalies.filter((anomaly) => anomaly.kind === "mirror");
    for (const anomaly of uniqueBy(wrong, ({ wrong }) => mirrorName(wrong.mirror))) {
      for (const found of this.found.values()) this.anomalies.push(...feedStaleEntry(anomaly, found).slice(0, 1));
    }
  }

  run(): this {
    const { lab } = this;
    const watched = [...this.found.values()].filter(({ search }) => this.isInFocus(search.operation));
    for (const found of watched) this.alone(found);
    if (this.focus?.isAloneOnly) return this;
    for (const trial of scenarioLineups(lab)) {
      if (trial.operations.some((operation) => this.isInFocus(operation))) this.scenario(trial);
    }
    for (const found of watched) {
      const sent = [found.search.operation];
      if (this.isAimedAt("faults", sent)) this.faults(found);
      if (this.isAimedAt("races", sent))
        this.races([
          ...soloLineups(lab, found),
          ...takeoverLineups(lab, found, this.found),
          ...leaseLineups(lab, found, this.found),
        ]);
    }
    this.meet();
    this.staleEntries();
    this.anomalies.push(...releaseOthersHolds(this, (operation) => this.isInFocus(operation)));
    this.anomalies.push(...writeBackHeldCopies(this, (operation) => this.isInFocus(operation)));
    return this;
  }
}

/** The behaviour of a design that is not run, for the rules that need no run. */
export function unobserved(design: Design, budget: Budget): Behaviour {
  const counts = { pairs: 0, trios: 0, races: 0, faulted: 0 };
  return {
    lab: new Lab(design, budget),
    notebook: new Notebook(),
    found: new Map(),
    anomalies: [],
    cuts: [],
    repeats: [],
    unreached: [],
    requests: 2,
    counts,
  };
}

/** Runs each operation alone, in races and with faults. */
export function observe(
  design: Design,
  budget: Budget,
  requests = 2,
  focus?: Focus,
  history: History = { notebook: new Notebook() },
): Behaviour {
  return new Observer(new Lab(design, budget), requests, history, focus).run();
}
