import { mirrorName } from "../analysis/state/declared-mirrors.js";
import { uniqueBy } from "../model/collections.js";
import { type Design, named, type Operation } from "../model/design.js";
import { findRestless, harmOfRepeat, runAlone, trialOf } from "./experiments/alone.js";
import { backlogLineups, strikeBacklog } from "./experiments/faults/backlog.js";
import { injectFaults } from "./experiments/faults/fault.js";
import { releaseOthersHolds } from "./experiments/holds/releases.js";
import { feedStaleEntry } from "./experiments/ordering/lag.js";
import { writeBackHeldCopies } from "./experiments/ordering/stale-write-back.js";
import { leaseLineups } from "./experiments/races/lease-trials.js";
import { pairLineups } from "./experiments/races/pair-plan.js";
import { scenarioLineups, soloLineups } from "./experiments/races/pair-trials.js";
import { ringsIn, takeoverLineups, trioLineups, triosIn } from "./experiments/races/three-way-trials.js";
import { expectOfRace, runInTurn } from "./experiments/scenarios.js";
import type { Trial } from "./experiments/trial.js";
import type { Anomaly } from "./observed/anomaly.js";
import type { Cut, UnreachedStep } from "./observed/coverage.js";
import { Lab } from "./prepared-design.js";
import { Races } from "./races.js";
import { Results } from "./results.js";
import type { KeptStarts } from "./reuse/kept-starts.js";
import { KeptWork } from "./reuse/kept-work.js";
import { Notebook } from "./reuse/known-races.js";
import type { Lineups } from "./round-robin.js";
import type { Budget } from "./search/budget.js";
import { derive, type Found, foundBy, type WitnessedDesign } from "./start/find-witnesses.js";
import { leadingWitnesses } from "./start/leading-witnesses.js";
import { hasPublisher, trailsOf } from "./start/witness.js";
import { Ration } from "./version-budgets.js";

/** All that the experiments on a design showed. It knows nothing of rules. */
export interface Behaviour extends WitnessedDesign {
  readonly notebook: Notebook;
  readonly anomalies: readonly Anomaly[];
  readonly cuts: readonly Cut[];
  /** What a retry would do, for each request that does not say whether it is retried. */
  readonly repeats: readonly Anomaly[];
  /** The steps that no run made take effect, each with the guard that stopped it. */
  readonly unreached: readonly UnreachedStep[];
  readonly requests: number;
  /** It is one of several versions of a design, which share their budgets. */
  readonly isRationed: boolean;
  readonly starts?: KeptStarts;
  readonly kept: KeptWork;
  readonly counts: { readonly pairs: number; readonly trios: number; readonly races: number; readonly faulted: number };
}

/** Limits a second look at a design to what an edit touches. */
interface Focus {
  readonly operations: ReadonlySet<string>;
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
export interface VersionHistory {
  readonly notebook: Notebook;
  /** The design as it is stated, where this version only supposes other answers to what it leaves open. */
  readonly stated?: Design;
  readonly aim?: Aim;
  readonly starts?: KeptStarts;
  readonly kept?: KeptWork;
  /** Given where the design has several versions, which share a budget. */
  readonly ration?: Ration;
}

const MOST_FAULTED = 4;

type Group = readonly Operation[];

export class Observer implements Behaviour {
  readonly repeats: Anomaly[] = [];
  readonly isRationed: boolean;
  readonly kept: KeptWork;
  private readonly results = new Results();
  readonly anomalies = this.results.anomalies;
  readonly cuts = this.results.cuts;
  private readonly races: Races;
  private faulted = 0;

  constructor(
    readonly lab: Lab,
    readonly found: ReadonlyMap<Operation, Found>,
    readonly requests: number,
    private readonly history: VersionHistory,
    private readonly focus?: Focus,
  ) {
    const { notebook, ration = new Ration(lab.budget, Number.POSITIVE_INFINITY) } = history;
    this.kept = history.kept ?? new KeptWork();
    this.isRationed = history.ration !== undefined;
    this.races = new Races(lab, requests, notebook, this.results, ration);
    // A second look starts from few places, so what it does not reach says nothing.
    for (const { search } of focus ? [] : found.values()) lab.reach.await(search.unreached);
    this.anomalies.push(...findRestless(lab, found));
    if (lab.budget.isLate) this.cuts.push({ kind: "alone", operations: lab.design.operations });
  }

  get counts(): Behaviour["counts"] {
    return { ...this.races.counts, faulted: this.faulted };
  }

  get starts(): KeptStarts | undefined {
    return this.history.starts;
  }

  get notebook(): Notebook {
    return this.history.notebook;
  }

  private isAimedAt(kind: "faults" | "races", operations: Group, aim = this.history.aim): boolean {
    return !aim || (aim[kind] && operations.every(({ name }) => aim.among.includes(name)));
  }

  private isInFocus(operation: Operation): boolean {
    const { focus } = this;
    return !focus || this.lab.scopeOf(operation).operations.some(({ name }) => focus.operations.has(name));
  }

  private alone(found: Found): void {
    const paths = new Set<string>();
    for (const witness of found.witnesses) {
      // Runs that change nothing are alike when their paths are.
      if (!witness.acts && paths.has(witness.path)) continue;
      paths.add(witness.path);
      const trial = trialOf(this.lab, witness);
      this.results.conduct("alone", trial, (watch) => runAlone(trial, watch, witness, found));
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
      this.results.conduct("fault", trial, (watch) => injectFaults(trial, watch, trailsOf(this.lab, witness)));
    }
    const isUnsaid = operation.trigger.kind === "request" && operation.clientRetries === undefined && !this.focus;
    if (isUnsaid && !this.lab.budget.isLate) this.repeats.push(...harmOfRepeat(this.lab, [...faulted, ...roomy]));
    for (const trial of backlogLineups(this.lab, found, origins))
      this.results.conduct("fault", trial, (watch) => strikeBacklog(trial, watch));
    this.faulted += Number(origins.length > 0);
  }

  private scenario(trial: Trial): void {
    const scenario = named(this.lab.design.scenarios, trial.scenario ?? "");
    if (!scenario?.inTurn) this.races.scenario(trial);
    if (scenario?.inTurn) this.results.conduct("alone", trial, (watch) => runInTurn(trial, watch, scenario));
    else if (scenario?.expect || scenario?.never)
      this.results.conduct("race", trial, (watch) => expectOfRace(trial, watch, scenario));
  }

  private foundOf(operations: readonly Operation[]): Found[] {
    return operations.flatMap((operation) => this.found.get(operation) ?? []);
  }

  /** Races the pairs and the sets of three that a call picks. */
  private meeting(): (isDue: (group: Group) => boolean) => void {
    const { lab } = this;
    const { stated } = this.history;
    const isWatched = (group: readonly Operation[]): boolean =>
      this.isAimedAt("races", group) && group.some((operation) => this.isInFocus(operation));
    const pairs = lab.conflicts.pairs().filter(isWatched);
    const ofPair = pairLineups(lab, this.found, pairs, this.requests, this.kept.meetingsOf);
    const trios = (this.requests > 2 ? triosIn(pairs) : ringsIn(lab)).filter(isWatched);
    const ofTrio: Lineups = (trio) => {
      const [a, b, c] = this.foundOf(trio);
      return a && b && c ? [() => trioLineups(lab, a, b, c)] : [];
    };
    return (isDue) => this.races.meet(pairs.filter(isDue), ofPair, trios.filter(isDue), ofTrio, stated);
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

  private solos(watched: readonly Found[]): void {
    const { lab } = this;
    for (const [index, found] of watched.entries()) {
      const ofThree = (): Trial[] => [
        ...takeoverLineups(lab, found, this.found),
        ...leaseLineups(lab, found, this.found),
      ];
      this.races.solo(found.search.operation, [...soloLineups(lab, found), ofThree], (index + 1) / watched.length);
    }
  }

  /** Runs the experiments, the cheap ones first. It pauses before the races, and after those that `first` aims at. */
  *stages(first?: Aim): Generator<void> {
    const watched = [...this.found.values()].filter(({ search }) => this.isInFocus(search.operation));
    const aimed = (kind: "faults" | "races"): Found[] =>
      watched.filter(({ search }) => this.isAimedAt(kind, [search.operation]));
    for (const found of watched) this.alone(found);
    if (this.focus?.isAloneOnly) return;
    for (const trial of scenarioLineups(this.lab)) {
      if (trial.operations.some((operation) => this.isInFocus(operation))) this.scenario(trial);
    }
    for (const found of aimed("faults")) this.faults(found);
    yield;
    const meet = this.meeting();
    const race = (isDue: (group: Group) => boolean): void => {
      this.solos(aimed("races").filter(({ search }) => isDue([search.operation])));
      meet(isDue);
    };
    const isFirst = (group: Group): boolean => first !== undefined && this.isAimedAt("races", group, first);
    race(isFirst);
    yield;
    race((group) => !isFirst(group));
    this.staleEntries();
    this.anomalies.push(...releaseOthersHolds(this, (operation) => this.isInFocus(operation)));
    this.anomalies.push(...writeBackHeldCopies(this, (operation) => this.isInFocus(operation)));
  }
}

/** The behaviour of a design that is not run, for the rules that need no run. */
export function unobserved(design: Design, budget: Budget): Behaviour {
  const counts = { pairs: 0, trios: 0, races: 0, faulted: 0 };
  return {
    lab: new Lab(design, budget),
    notebook: new Notebook(),
    kept: new KeptWork(),
    found: new Map(),
    anomalies: [],
    cuts: [],
    repeats: [],
    unreached: [],
    requests: 2,
    isRationed: false,
    counts,
  };
}

/** Runs each operation alone, in races and with faults. */
export function observe(
  design: Design,
  budget: Budget,
  requests = 2,
  history: VersionHistory = { notebook: new Notebook() },
): Behaviour {
  const lab = new Lab(design, budget);
  const found = foundBy(history.starts?.derivationFor(lab, history.stated !== undefined) ?? derive(lab));
  const observer = new Observer(lab, found, requests, history);
  for (const _ of observer.stages());
  return observer;
}
