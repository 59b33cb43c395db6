import { positionOf } from "../../../analysis/steps.js";
import { remembered } from "../../../model/collections.js";
import { named, type Operation } from "../../../model/design.js";
import type { Row, Value } from "../../../model/sql.js";
import type { Step } from "../../../model/steps.js";
import type { Lab, Scope } from "../../prepared-design.js";
import { revalued } from "../../symbolic/data-formulas.js";
import { brokenInvariants, type Layers, type Loaded, load, loadValid, pastOf, sizeOf, slice } from "../data/data.js";
import { withRealRanges } from "../data/ranges.js";
import type { Start } from "../data/world.js";
import { aimOf, type Combination, hasPublisher, meritOf, type Try, type Witness } from "../witness.js";
import { pathAgain, stepsReached, summaryOf } from "./alike-runs.js";
import { dimensionsOf } from "./data-choices.js";
import type { Dimensions } from "./dimensions.js";
import { Flips } from "./flip-decisions.js";
import { goalsOf } from "./step-goals.js";
import { type Base, isAdded, NOTHING_SOLVED, only, type Visit, without } from "./tried-starts.js";
import { numbersIn } from "./unknowns.js";

const MOST_TRIES_IN_A_PLACE = 160;
const MOST_SECOND_LOOKS = 4;
const MOST_KNOWN = 10;

export type Tries = Generator<Witness, Witness[]>;

function keptOf(tries: Tries): Witness[] {
  for (let next = tries.next(); ; next = tries.next()) if (next.done) return next.value;
}

/**
 * Finds a request and a start for each path of one operation. From each try that shows something new it changes one
 * choice at a time, and solves for the numbers that flip each decision, so start values are never multiplied out.
 */
export class PathSearch {
  readonly dimensions: Dimensions;
  readonly scope: Scope;
  /** The steps that no run has yet made take effect. */
  readonly unreached: Set<Step>;
  /** Each was the first to make some step take effect. */
  readonly pioneers: Witness[] = [];
  readonly flips: Flips;
  /** The first witness of each signature. */
  private readonly known = new Map<string, Witness>();
  /** The paths of second runs, which states that the first run ignores seldom change. */
  private readonly repeats = new Map<string, string>();
  private ranking?: readonly Witness[];
  private choices?: { readonly start: Start; readonly values: readonly (readonly Value[])[] };

  constructor(
    readonly lab: Lab,
    readonly operation: Operation,
  ) {
    this.dimensions = dimensionsOf(lab, operation);
    this.scope = lab.scopeOf(operation);
    this.flips = new Flips(lab);
    this.unreached = new Set(goalsOf(operation.steps, lab));
  }

  /** The combinations that have shown something, the most telling first. */
  best(): readonly Witness[] {
    this.ranking ??= [...this.known.values()].sort((a, b) => meritOf(b) - meritOf(a)).slice(0, MOST_KNOWN);
    return this.ranking;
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

  /** A witness's request, aimed at the rows and entries of other data. */
  aimed(start: Start, { combination, solved, params }: Witness): Row {
    const amounts = Object.entries(solved).filter(([name]) => this.isSolved(name));
    const all = { ...params, ...this.paramsFor(start, combination), ...Object.fromEntries(amounts) };
    return withRealRanges(this.lab, this.operation, all);
  }

  private isSolved(name: string): boolean {
    return named(this.dimensions.parameters, name)?.leeway !== undefined;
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

  private witness(loaded: Loaded, layers: Layers, params: Row, { origin, combination, solved }: Try): Witness {
    const { lab, operation } = this;
    const first = summaryOf(lab, operation, loaded, params);
    let again: string | undefined;
    if (first.acts && first.endsOk) {
      const numbers = lab.weighsNumbers(operation) ? numbersIn(lab, loaded.start, params) : "";
      const place = `${combination} ${first.path} ${sizeOf(loaded.start)} ${numbers}`;
      again = remembered(this.repeats, place, () => pathAgain(lab, operation, loaded, params, first));
    }
    const { aim, sharing } = aimOf(this.dimensions.parameters, loaded.start, params, first);
    const signature = `${aim}/${first.path}/${again ?? ""}`;
    const { path, endsOk, acts, matchesNothing } = first;
    const isBoundary = again !== undefined && again !== path;
    const { start, world } = loaded;
    // biome-ignore format: one field to a line would say no more
    return {
      start, world, operation, params, origin, layers, combination, solved,
      path, endsOk, acts, matchesNothing, sharing, signature, isBoundary, runs: first,
    };
  }

  private firstTries(origin: Layers, sizes: readonly number[], isThorough: boolean): Try[] {
    const usual = { origin, combination: sizes.map(() => 0), solved: NOTHING_SOLVED };
    const known = this.best().map(({ combination, solved }) => ({
      origin,
      combination,
      solved: only(solved, (name) => this.isSolved(name)),
    }));
    const [best = usual] = known;
    const variesData = this.unreached.size > 0 || known.length === 0;
    const near = this.beside(best, variesData ? sizes : sizes.slice(0, this.dimensions.parameters.length));
    const far = isThorough ? this.beside(best, sizes).flatMap((other) => this.beside(other, sizes)) : [];
    // A key of several parts is taken only where all of them are.
    const taken = sizes.map((size, at) => Number(size > 1 && this.dimensions.parameters[at]?.isCreated === true));
    const again = taken.filter(Boolean).length > 1 ? [{ ...usual, combination: taken }] : [];
    return [usual, ...known, ...near, ...again, ...far];
  }

  /** The tries that differ from one in one of the dimensions, which have these sizes. */
  private beside({ origin, combination, solved }: Try, sizes: readonly number[]): Try[] {
    const tries: Try[] = [];
    sizes.forEach((size, index) => {
      const others = without(solved, this.dimensions.parameters[index]?.name ?? "");
      for (let choice = 0; choice < size; choice++)
        if (choice !== combination[index])
          tries.push({ origin, combination: combination.with(index, choice), solved: others });
    });
    return tries;
  }

  private baseOf(origin: Layers, { bases }: Visit): Base | undefined {
    if (bases.has(origin)) return bases.get(origin);
    const { lab, scope } = this;
    const loaded = load(lab, slice(origin, scope));
    const base = loaded && {
      start: loaded.start,
      world: loaded.world,
      number: bases.size,
      tolerated: brokenInvariants(lab, loaded.world, scope),
      starts: new Map(),
      combinations: new Set<string>(),
    };
    bases.set(origin, base);
    return base;
  }

  /** Undefined where it has been made before, or its data is not valid. */
  private run(attempt: Try, visit: Visit): Witness | undefined {
    const { origin, combination, solved } = attempt;
    const base = this.baseOf(origin, visit);
    if (!base) return undefined;
    if (solved === NOTHING_SOLVED && !isAdded(base.combinations, combination.join())) return undefined;
    const params = visit.message
      ? solved
      : withRealRanges(this.lab, this.operation, { ...this.paramsFor(base.start, combination), ...solved });
    const start = this.changed(base.start, combination, params);
    const startKey = start === base.start ? "" : JSON.stringify(start);
    const key = base.number + JSON.stringify(params) + startKey;
    if (!isAdded(visit.tried, key)) return undefined;
    if (startKey === "") return this.witness(base, origin, params, attempt);
    if (!base.starts.has(startKey))
      base.starts.set(
        startKey,
        loadValid(this.lab, revalued(start, pastOf(origin).values), this.scope, base.tolerated),
      );
    const loaded = base.starts.get(startKey);
    return loaded && this.witness(loaded, { top: loaded.start, below: origin }, params, attempt);
  }

  private sizesIn(start: Start, { message }: Visit): number[] {
    return [
      ...this.choicesIn(start).map(({ length }) => (message ? 1 : length)),
      ...this.dimensions.data.map(({ changes }) => changes.length + 1),
    ];
  }

  /** Gives each try as it is made, and ends with those that are worth keeping. */
  private *tries(queue: Try[], visit: Visit, sizes: readonly number[], most: number): Tries {
    const found = new Map<string, Witness>();
    let secondLooks = 0;
    for (let attempt = queue.shift(); attempt; attempt = queue.shift()) {
      if (visit.tried.size >= most || this.lab.budget.isLate) break;
      const plain = this.run(attempt, visit);
      if (plain) yield plain;
      const witness = plain && this.flips.judged(plain, attempt.flipped, found.has(plain.signature));
      // One guard may stop two requests for different reasons, of which numbers can remove only one.
      const isStopped = plain && !witness && !attempt.flipped && ![plain, ...found.values()].some(({ acts }) => acts);
      if (isStopped && secondLooks++ < MOST_SECOND_LOOKS) queue.unshift(...this.flips.from(plain));
      if (!witness) continue;
      found.set(witness.signature, witness);
      queue.unshift(...this.flips.from(witness, attempt.flipped));
      if (this.learn(witness)) queue.push(...this.beside(attempt, sizes));
    }
    return [...found.values()];
  }

  /** A witness for each signature that can be found from this data. `message` fixes a consumer's parameters. */
  witnessesIn(layers: Layers, message?: Row, isThorough = false): Witness[] {
    const visit: Visit = { message: message !== undefined, bases: new Map(), tried: new Set() };
    const base = this.baseOf(layers, visit);
    if (!base) return [];
    const sizes = this.sizesIn(base.start, visit);
    const tries = this.firstTries(layers, sizes, isThorough).map((one) =>
      message ? { ...one, solved: message } : one,
    );
    return keptOf(this.tries(tries, visit, sizes, MOST_TRIES_IN_A_PLACE * (isThorough ? 4 : 1)));
  }

  /** The same from one witness's request, sent to other data. */
  witnessesLike(witness: Pick<Witness, "params" | "combination">, origin: Layers): Witness[] {
    return keptOf(this.triesLike(witness, origin));
  }

  triesLike(witness: Pick<Witness, "params" | "combination">, origin: Layers): Tries {
    const visit: Visit = { message: hasPublisher(witness), bases: new Map(), tried: new Set() };
    const tries = [{ origin, combination: witness.combination, solved: witness.params }];
    return this.tries(tries, visit, [], MOST_TRIES_IN_A_PLACE);
  }

  /** Takes in a witness from another version of the design. With `isStale`, its path may be another here. */
  adopt(carried: Witness, isStale: boolean): Witness {
    const { layers, params, limit, decision, isBoundary } = carried;
    let witness = carried;
    if (isStale) {
      const run = this.witness(carried, layers, params, carried);
      const signature = [run.signature, decision ?? [], limit ?? []].flat().join("/");
      witness = { ...run, signature, decision, limit, isBoundary: limit ? isBoundary : run.isBoundary };
    }
    this.learn(witness);
    return witness;
  }

  /** Whether its signature is new. */
  private learn(witness: Witness): boolean {
    if (this.known.has(witness.signature)) return false;
    this.known.set(witness.signature, witness);
    this.ranking = undefined;
    const { lab, operation, unreached } = this;
    lab.budget.spend(witness.runs.states);
    const reached = unreached.size > 0 ? stepsReached(lab, operation, witness, witness.params, witness.runs) : [];
    const opened = [...unreached].filter((step) => reached.includes(positionOf(operation, step)));
    for (const step of opened) unreached.delete(step);
    if (opened.length > 0) this.pioneers.push(witness);
    return true;
  }
}
