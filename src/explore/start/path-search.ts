import { named, type Operation } from "../../model/design.js";
import type { Row, Value } from "../../model/sql.js";
import { allSteps, type Step } from "../../model/steps.js";
import type { Event } from "../../simulate/events.js";
import type { Lab, Scope } from "../lab.js";
import { eventsOf, type Trail } from "../search/search.js";
import { brokenInvariants, type Layers, type Loaded, load, loadValid, sizeOf, slice } from "./data.js";
import { type Dimensions, dimensionsOf } from "./dimensions.js";
import { isConfused } from "./lookalikes.js";
import { matchesNothing } from "./path.js";
import { type Probe, probe, runEveryWay } from "./probe.js";
import type { Start } from "./world.js";

/** A choice in each dimension: the parameters' first, then the data's. */
type Combination = readonly number[];

/** One request from one start that takes a path of its own. */
export interface Witness extends Loaded, Omit<Probe, "trails"> {
  readonly operation: Operation;
  readonly params: Row;
  /** The whole design's data, of which `start` is a slice. */
  readonly layers: Layers;
  /** The same before its free values were chosen. */
  readonly origin: Layers;
  readonly combination: Combination;
  /** The path, and the path of the same request sent again: they differ where there is enough for one, not for two. */
  readonly signature: string;
  /** Sent again, it goes another way. */
  readonly isBoundary: boolean;
}

const MOST_TRIES_IN_A_PLACE = 160;
const MOST_KNOWN = 10;

/** The steps that a thorough set of runs makes take effect. Those of a `catch` wait for a fault. */
function goalsOf(steps: Operation["steps"], lab: Lab): Step[] {
  const inCatch = new Set(
    allSteps(steps).flatMap((step) => (step.kind === "try" ? step.handlers.flatMap(({ body }) => allSteps(body)) : [])),
  );
  const isGoal = (step: Step): boolean =>
    ["sql", "forRows", "set", "add", "publish", "show"].includes(step.kind) ||
    (step.kind === "call" && named(lab.design.externals, step.external)?.effect !== "none");
  return allSteps(steps).filter((step) => isGoal(step) && !inCatch.has(step));
}

function reachesGoal(event: Event): boolean {
  return event.kind === "sql" ? event.answer.count > 0 : event.kind !== "error";
}

/** Its runs. They are made again when needed, since keeping them for a large design would take most of its memory. */
export function trailsOf(lab: Lab, { world, operation, params }: Witness): Trail[] {
  return runEveryWay(lab, world, operation, params);
}

export function meritOf({ acts, endsOk, isBoundary, path }: Witness): number {
  return Number(acts) * 4000 + Number(endsOk) * 2000 + Number(isBoundary) * 1000 + Math.min(path.length, 999);
}

/** A message that its publisher made, unlike one from outside the design. */
export function hasPublisher({ params }: Witness): boolean {
  return Object.hasOwn(params, "message_id");
}

/** The combinations that differ from `centre` in at most one of the dimensions, which have these sizes. */
function neighbours(centre: Combination, sizes: readonly number[]): Combination[] {
  return sizes.flatMap((size, index) => Array.from({ length: size }, (_, choice) => centre.with(index, choice)));
}

/**
 * Finds parameters and free values for each path of one operation. From each combination that shows something new
 * it changes one dimension at a time, so start values are never multiplied out.
 */
export class PathSearch {
  readonly dimensions: Dimensions;
  readonly scope: Scope;
  /** The steps that no run has yet made take effect. */
  readonly unreached: Set<Step>;
  /** The first witness of each signature. */
  private readonly known = new Map<string, Witness>();
  /** The paths of second runs, which states that the first run ignores seldom change. */
  private readonly repeats = new Map<string, string>();
  /** The identities that may go into the wrong one of two keys. */
  private readonly confused: readonly string[];
  private choices?: { readonly start: Start; readonly values: readonly (readonly Value[])[] };

  constructor(
    readonly lab: Lab,
    readonly operation: Operation,
  ) {
    this.dimensions = dimensionsOf(lab, operation);
    this.scope = lab.scopeOf(operation);
    this.confused = this.dimensions.parameters
      .filter(({ role, domain }) => role === "identity" && domain.slots.some((slot) => isConfused(lab, slot)))
      .map(({ name }) => name);
    this.unreached = new Set(goalsOf(operation.steps, lab));
  }

  /** The combinations that have shown something, the most telling first. */
  best(): Witness[] {
    return [...this.known.values()].sort((a, b) => meritOf(b) - meritOf(a)).slice(0, MOST_KNOWN);
  }

  /** Those of them that change something. */
  acting(): Witness[] {
    return this.best().filter(({ acts }) => acts);
  }

  private choicesIn(start: Start): readonly (readonly Value[])[] {
    if (this.choices?.start !== start)
      this.choices = { start, values: this.dimensions.parameters.map(({ values }) => values(start)) };
    return this.choices.values;
  }

  paramsFor(start: Start, combination: Combination): Row {
    const choices = this.choicesIn(start);
    return Object.fromEntries(
      this.dimensions.parameters.map(({ name }, index) => [name, choices[index]?.[combination[index] ?? 0] ?? null]),
    );
  }

  /** `start` with the combination's free values, apart from the dimensions that it `keeps`. */
  changed(start: Start, combination: Combination, params: Row, keeps: readonly string[] = []): Start {
    const { parameters, data } = this.dimensions;
    return data.reduce(
      (at, { name, changes }, index) =>
        keeps.includes(name) ? at : (changes[(combination[parameters.length + index] ?? 0) - 1]?.(at, params) ?? at),
      start,
    );
  }

  /** The names of the data dimensions in which a combination makes a choice. */
  chosenIn(combination: Combination): string[] {
    const { parameters, data } = this.dimensions;
    return data.filter((_, index) => combination[parameters.length + index]).map(({ name }) => name);
  }

  private witness(loaded: Loaded, origin: Layers, layers: Layers, params: Row, combination: Combination): Witness {
    const { lab, operation } = this;
    const first = probe(lab, loaded.world, operation, params);
    const after = first.acts && first.endsOk ? first.trails[0]?.world : undefined;
    const place = `${combination} ${first.path} ${sizeOf(loaded.start)}`;
    const again =
      after && (this.repeats.get(place) ?? probe(lab, after, operation, { ...params, message_id: "again" }).path);
    if (again !== undefined) this.repeats.set(place, again);
    const identities = this.dimensions.parameters.filter(({ role }) => role === "identity");
    const twins = identities.map(({ name, domain }) =>
      identities.findIndex((other) => other.domain === domain && params[other.name] === params[name]),
    );
    // A write that matches nothing is one thing where its row is missing, and another where its guard fails.
    const existing =
      first.acts && matchesNothing(first.path)
        ? identities.map((each) => each.names?.(loaded.start, params[each.name] ?? null))
        : "";
    // Where two keys are confused, the next row is no mere copy of the first.
    const aimedAt = this.confused.map((name) => params[name]);
    const signature = `${twins}/${existing}/${aimedAt}/${first.path}/${again ?? ""}`;
    const { path, endsOk, acts } = first;
    const isBoundary = again !== undefined && again !== path;
    return {
      start: loaded.start,
      world: loaded.world,
      path,
      endsOk,
      acts,
      operation,
      params,
      origin,
      layers,
      combination,
      signature,
      isBoundary,
    };
  }

  private firstTries(sizes: readonly number[], isThorough: boolean): Combination[] {
    const usual = sizes.map(() => 0);
    const known = this.best().map(({ combination }) => combination);
    const [best = usual] = known;
    const variesData = this.unreached.size > 0 || known.length === 0;
    const near = neighbours(best, variesData ? sizes : sizes.slice(0, this.dimensions.parameters.length));
    const far = isThorough ? neighbours(best, sizes).flatMap((other) => neighbours(other, sizes)) : [];
    return [usual, ...known, ...near, ...far];
  }

  /** A witness for each signature that can be found from this data. `message` fixes a consumer's parameters. */
  witnessesIn(layers: Layers, message?: Row, isThorough = false): Witness[] {
    const { lab, scope, dimensions } = this;
    const base = load(lab, slice(layers, scope));
    if (!base) return [];
    const tolerated = brokenInvariants(lab, base.world, scope);
    const sizes = [
      ...this.choicesIn(base.start).map(({ length }) => (message ? 1 : length)),
      ...dimensions.data.map(({ changes }) => changes.length + 1),
    ];
    const queue = this.firstTries(sizes, isThorough);
    const found = new Map<string, Witness>();
    const tried = new Set<string>();
    const starts = new Map<string, Loaded | undefined>([["", base]]);
    const most = MOST_TRIES_IN_A_PLACE * (isThorough ? 4 : 1);
    const queued = new Set<string>();
    for (const combination of queue) {
      const code = combination.join();
      if (queued.has(code)) continue;
      queued.add(code);
      if (tried.size >= most || lab.budget.isLate) break;
      const params = message ?? this.paramsFor(base.start, combination);
      const start = this.changed(base.start, combination, params);
      const startKey = start === base.start ? "" : JSON.stringify(start);
      const key = JSON.stringify(params) + startKey;
      if (tried.has(key)) continue;
      tried.add(key);
      if (!starts.has(startKey)) starts.set(startKey, loadValid(lab, start, scope, tolerated));
      const loaded = starts.get(startKey);
      if (!loaded) continue;
      const chosen = loaded === base ? layers : { top: loaded.start, below: layers };
      const witness = this.witness(loaded, layers, chosen, params, combination);
      if (!found.has(witness.signature)) found.set(witness.signature, witness);
      if (this.learn(witness)) queue.push(...neighbours(combination, sizes));
    }
    return [...found.values()];
  }

  /** Whether its signature is new. */
  private learn(witness: Witness): boolean {
    if (this.known.has(witness.signature)) return false;
    this.known.set(witness.signature, witness);
    for (const event of trailsOf(this.lab, witness).flatMap(eventsOf))
      if (event.step && reachesGoal(event)) this.unreached.delete(event.step);
    return true;
  }
}
