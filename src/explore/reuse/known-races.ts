/** What the experiments on one version of a design leave for those on the next, which differs in a few steps. */
import { memoised } from "../../model/collections.js";
import { named, type Operation } from "../../model/design.js";
import type { Overlaps, Trial } from "../experiments/trial.js";
import type { Anomaly } from "../observed/anomaly.js";
import { movesOf } from "../observed/trail.js";
import { outcomeLens } from "../outcome/compared-state.js";
import type { Lab, Scope } from "../prepared-design.js";
import { type Route, routeOf } from "../search/known-routes.js";
import { contentOf, digest, trialContent } from "./content-keys.js";
import type { Archive, RaceResult } from "./race-archive.js";

/** Runs a race, and gives what it showed. */
type Run = (overlaps: Overlaps) => readonly Anomaly[];

interface Entry {
  readonly invariants: readonly string[];
  readonly result: RaceResult;
}

function awaitedIn({ lab, scope }: Trial): string {
  return scope.operations.map((operation) => lab.reach.keyOf(operation)).join(";");
}

export function castOf(operations: readonly Operation[]): string {
  return JSON.stringify(operations.map(({ name }) => name).sort());
}

function shownBy(anomalies: readonly Anomaly[]): string {
  return anomalies.map(({ kind, cause, trail }) => `${kind} ${cause} ${movesOf(trail).length}`).join();
}

function routesTo(anomalies: readonly Anomaly[]): Route[] {
  return anomalies.filter(({ cause }) => cause === "race").map(({ trail }) => routeOf(trail));
}

/** Tokens that are named for their makers make a search smaller, and a timeline numbers them in their order. That is free. */
function numbered(trial: Trial, found: readonly Anomaly[], run: Run): readonly Anomaly[] {
  if (!found.some(({ trail }) => trail.world.tokenMakers?.length)) return found;
  const [{ isComplete }, { states }] = [trial, trial.lab.budget];
  trial.isComplete = true;
  const again = run(routesTo(found));
  const anomalies = shownBy(again) === shownBy(found) ? again : run("all");
  trial.isComplete &&= isComplete;
  trial.lab.budget.states = states;
  return anomalies;
}

/** The lens notes an allowance only when it is first asked, which may be in a race that does not run. */
const lookOver = memoised((lab: Lab) =>
  memoised(({ tables, resources }: Scope): void => {
    const lens = outcomeLens(lab);
    for (const table of tables.filter((each) => !lens.hidesTable(each)))
      for (const { name } of named(lab.design.entities, table)?.columns ?? []) lens.hidesColumn(table, name);
    for (const resource of resources) lens.hidesResource(resource);
  }),
);

/** Undefined where going the known routes does not show what it did. */
function replay({ lab }: Trial, { allowed, shown, routes }: RaceResult, run: Run): readonly Anomaly[] | undefined {
  for (const [allowance, subject] of allowed) lab.allowed.note(allowance, subject);
  const anomalies = shown === "" ? [] : run(routes);
  return shownBy(anomalies) === shown ? anomalies : undefined;
}

/** A race that showed nothing would show nothing with fewer invariants to break either. */
function stillHolds({ invariants, result }: Entry, now: readonly string[]): boolean {
  return now.every((each) => invariants.includes(each)) && (result.shown === "" || now.length === invariants.length);
}

export class Notebook {
  private readonly cut = new Set<string>();
  private readonly telling = new Set<string>();

  constructor(
    private readonly archive?: Archive,
    private readonly entries = new Map<string, Entry>(),
    private readonly isForTimelines = true,
  ) {}

  /** An edit is judged on its own: it takes over no search that was cut short. Nobody reads its timelines. */
  forEdit(): Notebook {
    return new Notebook(this.archive, this.entries, false);
  }

  /** What a race shows. Where its like has run before, only the overlaps that showed something are run again. */
  anomaliesOf(trial: Trial, overlap: number, run: Run): readonly Anomaly[] {
    const { lab, scope, operations } = trial;
    for (const operation of operations) lookOver(lab)(lab.scopeOf(operation));
    const content = trialContent(trial) + overlap + awaitedIn(trial);
    const invariants = scope.invariants.map(contentOf);
    const entry = this.entries.get(content);
    const anomalies =
      (entry && stillHolds(entry, invariants) ? replay(trial, entry.result, run) : undefined) ??
      this.runWhole(trial, content, invariants, run);
    if (anomalies.length > 0) this.telling.add(castOf(operations.slice(0, 2)));
    return anomalies;
  }

  private runWhole(trial: Trial, content: string, invariants: readonly string[], run: Run): readonly Anomaly[] {
    const { budget, allowed } = trial.lab;
    const [before, awaited] = [budget.states, awaitedIn(trial)];
    const key = this.archive ? digest(`${content} ${invariants} ${budget.maxStates * trial.share}`) : "";
    const known = this.archive?.get(key);
    const replayed = known && replay(trial, known, run);
    if (known) budget.states = before;
    if (known && replayed) {
      budget.spend(known.states);
      this.entries.set(content, { invariants, result: known });
      return replayed;
    }
    const [anomalies, notes] = allowed.during(() => {
      const found = run("distinct");
      return this.isForTimelines ? numbered(trial, found, run) : found;
    });
    if (trial.isComplete && awaitedIn(trial) === awaited) {
      const routes = routesTo(anomalies);
      const result = { states: budget.states - before, allowed: notes, shown: shownBy(anomalies), routes };
      this.entries.set(content, { invariants, result });
      this.archive?.add(key, result);
    }
    return anomalies;
  }

  /** Some race of these two has shown something. */
  wasTelling(pair: readonly Operation[]): boolean {
    return this.telling.has(castOf(pair));
  }

  noteCut(trial: Trial): void {
    this.cut.add(castOf(trial.operations));
  }

  /** A search of these operations has already used up its budget, so the report says that they are incomplete. */
  wasCut(trial: Trial): boolean {
    return this.cut.has(castOf(trial.operations));
  }
}
