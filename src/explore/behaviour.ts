import { unique, uniqueBy } from "../model/collections.js";
import { type Design, named, type Operation } from "../model/design.js";
import { mirrorName } from "./declared-rules.js";
import { findRestless, repeatDoesHarm, runAlone, trialOf } from "./experiments/alone.js";
import type { Anomaly } from "./experiments/anomaly.js";
import { deliverInEveryOrder } from "./experiments/delivery.js";
import { injectFaults } from "./experiments/fault.js";
import { writeBackHeldCopies } from "./experiments/held-copies.js";
import { feedStaleEntry, lagReplicas, readsReplica } from "./experiments/lag.js";
import { pairLineups, scenarioLineups, soloLineups } from "./experiments/lineups.js";
import { swapOutsideEvents } from "./experiments/outside-order.js";
import { race } from "./experiments/race.js";
import type { Trial } from "./experiments/trial.js";
import { ringsIn, takeoverLineups, trioLineups, triosIn } from "./experiments/trios.js";
import { expectOfRace, runInTurn } from "./experiments/turns.js";
import { Watch } from "./experiments/watch.js";
import { Lab } from "./lab.js";
import type { UnreachedStep } from "./reach.js";
import type { Budget } from "./search/budget.js";
import type { Place } from "./start/next-places.js";
import { leadingWitnesses } from "./start/pairs.js";
import { hasPublisher, trailsOf } from "./start/path-search.js";
import { type Found, findWitnesses, findWitnessesAgain } from "./start/witnesses.js";

/** An experiment that a budget cut short. */
export interface Cut {
  readonly kind: "alone" | "race" | "fault";
  readonly operations: readonly Operation[];
  /** It was never started. */
  readonly isSkipped?: boolean;
}

/** All that the experiments on a design showed. It knows nothing of rules. */
export interface Behaviour {
  readonly lab: Lab;
  readonly found: ReadonlyMap<Operation, Found>;
  readonly anomalies: readonly Anomaly[];
  readonly cuts: readonly Cut[];
  /** Requests that do more when they are sent twice. */
  readonly repeaters: readonly Operation[];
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

const MOST_FAULTED = 4;
/** Pairs are started until all races together have used one search's budget, and one more for each so many operations. */
const OPERATIONS_PER_BUDGET = 500;

/** The experiments in which the requests take turns, in both orders, while messages or replicas fall behind. */
function runInTurns(trial: Trial, watch: Watch): void {
  swapOutsideEvents(trial, watch);
  const { operations } = trial.scope;
  const requests = trial.calls.filter(
    (_, seat) => trial.operations[seat]?.trigger.kind !== "poll" || trial.operations.length < 3,
  );
  const relays = trial.calls.filter((call) => !requests.includes(call));
  const orders = uniqueBy([requests, requests.toReversed()], (calls) => JSON.stringify(calls));
  const hasMessages = operations.some(
    (operation) => operation.trigger.kind === "queue" && !trial.operations.includes(operation),
  );
  for (const calls of orders.map((order) => [...order, ...relays])) {
    if (hasMessages && trial.operations.every(({ trigger }) => trigger.kind !== "queue"))
      deliverInEveryOrder(trial, watch, calls);
    // A poll's next run may not see what its last one wrote.
    const isLonePoll = calls.length === 1 && trial.operations[0]?.trigger.kind === "poll";
    if (operations.some(readsReplica)) lagReplicas(trial, watch, isLonePoll ? [...calls, ...calls] : calls);
  }
}

class Observer implements Behaviour {
  readonly found: ReadonlyMap<Operation, Found>;
  readonly anomalies: Anomaly[];
  readonly cuts: Cut[] = [];
  readonly repeaters: Operation[] = [];
  readonly counts = { pairs: 0, trios: 0, races: 0, faulted: 0 };

  constructor(
    readonly lab: Lab,
    readonly requests: number,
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

  private isInFocus(operation: Operation): boolean {
    const { focus } = this;
    return !focus || this.lab.scopeOf(operation).operations.some(({ name }) => focus.operations.has(name));
  }

  private conduct(kind: Cut["kind"], trial: Trial, experiment: (watch: Watch) => void): void {
    const watch = new Watch(trial);
    const isLate = this.lab.budget.isLate;
    this.lab.budget.doing = unique(trial.operations.map(({ name }) => name)).join(" with ");
    if (!isLate) experiment(watch);
    this.anomalies.push(...watch.anomalies);
    if (isLate || !trial.isComplete) this.cuts.push({ kind, operations: unique(trial.operations) });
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
    for (const witness of this.lab.restless.has(operation) ? [] : origins.slice(0, MOST_FAULTED)) {
      const trial = trialOf(this.lab, witness);
      this.conduct("fault", trial, (watch) => {
        injectFaults(trial, watch, trailsOf(this.lab, witness));
        const isUnsaid = operation.trigger.kind === "request" && operation.clientRetries === undefined && !this.focus;
        if (isUnsaid && witness.acts && !this.repeaters.includes(operation) && repeatDoesHarm(trial, witness))
          this.repeaters.push(operation);
      });
    }
    this.counts.faulted += Number(origins.length > 0);
  }

  private races(trials: readonly Trial[], overlap = this.requests): void {
    for (const trial of trials) {
      this.counts.races++;
      this.conduct("race", trial, (watch) => {
        race(trial, watch, Math.max(overlap, trial.scenario === undefined ? 0 : trial.calls.length), () =>
          runInTurns(trial, watch),
        );
      });
    }
  }

  private scenario(trial: Trial): void {
    const scenario = named(this.lab.design.scenarios, trial.scenario ?? "");
    if (!scenario?.inTurn) this.races([trial]);
    if (scenario?.inTurn) this.conduct("alone", trial, (watch) => runInTurn(trial, watch, scenario));
    else if (scenario?.expect) this.conduct("race", trial, (watch) => expectOfRace(trial, watch, scenario));
  }

  private trios(trios: readonly (readonly Operation[])[], lastState: number): void {
    const { lab } = this;
    for (const trio of trios) {
      const [a, b, c] = trio.map((operation) => this.found.get(operation));
      if (lab.budget.isLate || lab.budget.states > lastState)
        this.cuts.push({ kind: "race", operations: trio, isSkipped: true });
      else if (a && b && c) {
        this.races(trioLineups(lab, a, b, c), Math.max(this.requests, trio.length));
        this.counts.trios++;
      }
    }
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
    const lastState =
      lab.budget.states + lab.budget.sharedStates * (1 + lab.design.operations.length / OPERATIONS_PER_BUDGET);
    for (const trial of scenarioLineups(lab)) {
      if (trial.operations.some((operation) => this.isInFocus(operation))) this.scenario(trial);
    }
    for (const found of watched) {
      this.faults(found);
      this.races([...soloLineups(lab, found), ...takeoverLineups(lab, found, this.found)]);
    }
    const pairs = lab.conflicts
      .pairs()
      .filter((operations) => operations.some((operation) => this.isInFocus(operation)));
    // An operation always races itself: that is where most races are, and one large operation must not hide them.
    for (const pair of pairs.sort((x, y) => Number(x[0] !== x[1]) - Number(y[0] !== y[1]))) {
      const [a, b] = pair.map((operation) => this.found.get(operation));
      if (lab.budget.isLate || (a !== b && lab.budget.states > lastState))
        this.cuts.push({ kind: "race", operations: unique(pair), isSkipped: true });
      else if (a && b) {
        this.races(pairLineups(lab, a, b, this.requests));
        this.counts.pairs++;
      }
    }
    const trios = this.requests > 2 ? triosIn(pairs) : ringsIn(lab);
    this.trios(
      trios.filter((trio) => trio.some((operation) => this.isInFocus(operation))),
      lastState,
    );
    this.staleEntries();
    this.anomalies.push(...writeBackHeldCopies(this, (operation) => this.isInFocus(operation)));
    return this;
  }
}

/** The behaviour of a design that is not run, for the rules that need no run. */
export function unobserved(design: Design, budget: Budget): Behaviour {
  const counts = { pairs: 0, trios: 0, races: 0, faulted: 0 };
  return {
    lab: new Lab(design, budget),
    found: new Map(),
    anomalies: [],
    cuts: [],
    repeaters: [],
    unreached: [],
    requests: 2,
    counts,
  };
}

/** Runs each operation alone, in races and with faults. */
export function observe(design: Design, budget: Budget, requests = 2, focus?: Focus): Behaviour {
  return new Observer(new Lab(design, budget), requests, focus).run();
}
