import { mirrorName } from "../analysis/state/declared-mirrors.js";
import { uniqueBy } from "../model/collections.js";
import { type Design, named, type Operation } from "../model/design.js";
import { findRestless, harmOfRepeat, runAlone, trialOf } from "./experiments/alone.js";
import { backlogLineups, strikeBacklog } from "./experiments/faults/backlog.js";
import { injectFaults } from "./experiments/faults/fault.js";
import { type FaultStarts, faultStartsOf, startsOfOtherSteps } from "./experiments/faults/fault-starts.js";
import { refillsOf, strikeAndRefill } from "./experiments/faults/refill.js";
import { releaseOthersHolds } from "./experiments/holds/releases.js";
import { feedStaleEntry } from "./experiments/ordering/lag.js";
import { writeBackHeldCopies } from "./experiments/ordering/stale-write-back.js";
import { scenarioLineups } from "./experiments/races/pair-trials.js";
import { expectOfRace, runInTurn } from "./experiments/scenarios.js";
import type { Trial } from "./experiments/trial.js";
import type { Anomaly } from "./observed/anomaly.js";
import type { Cut, UnreachedStep } from "./observed/coverage.js";
import { Lab } from "./prepared-design.js";
import { type Priority, RaceOrder } from "./race-order.js";
import { Races } from "./races.js";
import { Results } from "./results.js";
import type { KeptStarts } from "./reuse/kept-starts.js";
import { KeptWork } from "./reuse/kept-work.js";
import { Notebook } from "./reuse/known-races.js";
import type { LastStarts } from "./reuse/last-starts.js";
import type { Budget } from "./search/budget.js";
import { derive, type Found, foundBy, type WitnessedDesign } from "./start/find-witnesses.js";
import { trailsOf, type Witness } from "./start/witness.js";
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
  /** Whether the race of two operations could go another way than before the edit. */
  readonly needsRace: (a: Operation, b: Operation) => boolean;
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
  /** For a design that has no other versions, from its last audit. */
  readonly lastStarts?: LastStarts;
  readonly kept?: KeptWork;
  /** Given where the design has several versions, which share a budget. */
  readonly ration?: Ration;
}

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

  private isAimedAt(kind: "faults" | "races", operations: Group): boolean {
    const { aim } = this.history;
    return !aim || (aim[kind] && operations.every(({ name }) => aim.among.includes(name)));
  }

  private isInFocus(operation: Operation): boolean {
    const { focus } = this;
    return !focus || this.lab.scopeOf(operation).operations.some(({ name }) => focus.operations.has(name));
  }

  private isRaced(group: Group): boolean {
    const { focus } = this;
    const isNeeded = (a: Operation, at: number): boolean => group.slice(0, at).some((b) => focus?.needsRace(b, a));
    return (
      this.isAimedAt("races", group) &&
      group.some((operation) => this.isInFocus(operation)) &&
      (!focus || group.length === 1 || group.some(isNeeded))
    );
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

  private strike(witness: Witness): void {
    const trial = trialOf(this.lab, witness);
    this.results.conduct("fault", trial, (watch) => injectFaults(trial, watch, trailsOf(this.lab, witness)));
  }

  /** Gives the runs that it has struck. */
  private faults(found: Found, { origins, faulted, repeated }: FaultStarts): readonly Witness[] {
    const { operation } = found.search;
    const isRepeated = operation.trigger.kind === "queue" || operation.clientRetries === true;
    const struck = isRepeated ? repeated : faulted;
    for (const witness of struck) this.strike(witness);
    const isUnsaid = operation.trigger.kind === "request" && operation.clientRetries === undefined && !this.focus;
    if (isUnsaid && !this.lab.budget.isLate) this.repeats.push(...harmOfRepeat(this.lab, repeated));
    for (const trial of backlogLineups(this.lab, found, origins))
      this.results.conduct("fault", trial, (watch) => strikeBacklog(trial, watch));
    for (const refill of refillsOf(this, faulted[0]))
      this.results.conduct("fault", refill.trial, (watch) => strikeAndRefill(refill, watch));
    this.faulted += Number(origins.length > 0);
    return struck;
  }

  private scenario(trial: Trial): void {
    const scenario = named(this.lab.design.scenarios, trial.scenario ?? "");
    if (!scenario?.inTurn) this.races.single(trial);
    if (scenario?.inTurn) this.results.conduct("alone", trial, (watch) => runInTurn(trial, watch, scenario));
    else if (scenario?.expect || scenario?.never)
      this.results.conduct("race", trial, (watch) => expectOfRace(trial, watch, scenario));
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

  /** One race, and nothing else. */
  runOnly(trial: Trial): this {
    this.races.single(trial);
    return this;
  }

  /** The cheap experiments come first. */
  run(priority?: Priority): this {
    const watched = [...this.found.values()].filter(({ search }) => this.isInFocus(search.operation));
    for (const found of watched) this.alone(found);
    if (this.focus?.isAloneOnly) return this;
    for (const trial of scenarioLineups(this.lab)) {
      if (trial.operations.some((operation) => this.isInFocus(operation))) this.scenario(trial);
    }
    const faulted = watched.filter(({ search }) => this.isAimedAt("faults", [search.operation]));
    const starts = new Map(faulted.map((found) => [found, faultStartsOf(found)]));
    const struck = [...starts].flatMap(([found, own]) => this.faults(found, own));
    for (const witness of startsOfOtherSteps(this.lab, [...starts.values()], struck)) this.strike(witness);
    new RaceOrder(this, this.races, this.results, priority).run((group) => this.isRaced(group), this.history.stated);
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
  const { starts, lastStarts, stated } = history;
  const found = lastStarts?.foundIn(lab) ?? foundBy(starts?.derivationFor(lab, stated !== undefined) ?? derive(lab));
  return new Observer(lab, found, requests, history).run();
}
