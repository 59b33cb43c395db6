/** Follows recipes on other data. Each request is really run, so the design can be in the data that comes of it. */

import { memoised, remembered } from "../../../model/collections.js";
import type { Operation } from "../../../model/design.js";
import type { Row, Value } from "../../../model/sql.js";
import type { Lab } from "../../prepared-design.js";
import { type Layers, pastOf, slice } from "../data/data.js";
import { isDrained, placesAfter } from "../data/data-after-runs.js";
import { withFreeLaterKeys } from "../limits/later-keys.js";
import { suppliersIn } from "../limits/suppliers.js";
import { parameterDimensions } from "../paths/parameter-choices.js";
import type { Witness } from "../witness.js";
import { type RecipeStep, recipeFor, recipeOf, type Traces, tracesOf } from "./recipe.js";
import { endsOf, type RecipeRequest, sendingOf, withChildrenIn } from "./sendings.js";

const MOST_SUPPLIERS = 2;
const MOST_SUPPLIES = 4;
const MOST_STATES = 1000;

/** For each sort of key, the rows that now stand in place of a recipe's. */
type Renaming = Map<object, Map<Value, Value>>;

interface Replayed {
  readonly layers: Layers;
  readonly renaming: Renaming;
}

/** The recipe for a witness's own work, with what leads to it. */
export const recipesIn = memoised((lab: Lab) =>
  memoised((witness: Witness): RecipeStep[] => {
    const after = placesAfter(lab, witness, 0).find(isDrained);
    return after ? recipeOf(lab, witness.operation, pastOf(after.layers).lastRun) : [];
  }),
);

export class RecipeRunner {
  private isSupplying = false;
  private readonly limit: number;

  constructor(
    private readonly lab: Lab,
    private readonly workOf: (operation: Operation) => Witness | undefined,
    /** What must stay true of the data. */
    private readonly keeps: (layers: Layers) => boolean,
    /** The new rows get values of their own for what becomes a key later, and are no twins of those that are there. */
    private readonly isApart = false,
  ) {
    this.limit = lab.budget.states + MOST_STATES;
  }

  private get hasTime(): boolean {
    return this.lab.budget.states < this.limit && !this.lab.budget.isLate;
  }

  private renamed({ operation, params }: RecipeRequest, { layers, renaming }: Replayed): Row {
    const start = slice(layers, this.lab.scopeOf(operation));
    const all = { ...params };
    for (const { name, role, domain, isCreated, values, names } of parameterDimensions(this.lab, operation)) {
      const value = params[name] ?? null;
      if (role !== "identity") continue;
      const own = remembered(renaming, domain, () => new Map<Value, Value>());
      if (isCreated && !own.has(value) && names?.(start, value)) own.set(value, values(start)[0] ?? null);
      all[name] = own.get(value) ?? value;
    }
    return this.isApart ? withFreeLaterKeys(this.lab, operation, all, layers) : all;
  }

  /** The first result of the request on this data. Where it is short of something that others add to, they go first. */
  private send<Result>(
    request: RecipeRequest,
    at: Replayed,
    resultOf: (witness: Witness) => Result | undefined,
  ): Result | undefined {
    const { operation, combination } = request;
    const renamed = { operation, combination, params: this.renamed(request, at) };
    let layers: Layers | undefined = at.layers;
    for (let supplies = 0; layers; supplies++) {
      const sending = sendingOf(this.lab, renamed, layers);
      let hasActed = false;
      for (const witness of sending.tries()) {
        hasActed ||= witness.acts;
        const result = witness.acts && this.keeps(witness.layers) ? resultOf(witness) : undefined;
        if (result !== undefined) return result;
      }
      // Later work may have been short of something, although the request itself got through.
      const isShort = sending.isStuck && (!hasActed || this.lab.scopeOf(operation).operations.length > 1);
      layers =
        isShort && !this.isSupplying && supplies < MOST_SUPPLIES && this.hasTime
          ? this.supplied(operation, layers)
          : undefined;
    }
    return undefined;
  }

  /** The same for a witness's request: at once, or else after more and more of what led to it. */
  sendAnew<Result>(
    wanted: Witness,
    layers: Layers,
    resultOf: (witness: Witness) => Result | undefined,
  ): Result | undefined {
    const atOnce = this.send(wanted, { layers, renaming: new Map() }, resultOf);
    if (atOnce !== undefined) return atOnce;
    for (const at of this.endingsOf(recipeFor(this.lab, wanted), layers, true)) {
      const result = this.send(wanted, at, resultOf);
      if (result !== undefined) return result;
    }
    return undefined;
  }

  /** The data after one request that adds to a number which the operation tests. */
  supplied(operation: Operation, layers: Layers): Layers | undefined {
    const suppliers = suppliersIn(this.lab)(operation).flatMap((each) => this.workOf(each) ?? []);
    this.isSupplying = true;
    let after: Replayed | undefined;
    for (const witness of suppliers.slice(0, MOST_SUPPLIERS))
      if (!after) [after] = this.endingsOf(recipesIn(this.lab)(witness), layers);
    this.isSupplying = false;
    return after?.layers;
  }

  private taken(step: RecipeStep, at: Replayed): Layers | undefined {
    const { lab } = this;
    const isAlike = ({ states, subjects }: Traces): boolean =>
      [...step.states].every(([slot, value]) => states.get(slot) === value) &&
      (subjects.length > 0 || step.subjects.length === 0);
    return this.send(step, at, (witness) => {
      for (const place of endsOf(lab, witness)) {
        const traces = tracesOf(lab, witness.start, place.layers.top);
        if (!isAlike(traces) || !this.keeps(place.layers)) continue;
        for (const [slot, old] of step.keys) {
          const own = remembered(at.renaming, lab.usage.domainOf(slot), () => new Map<Value, Value>());
          own.set(old, traces.keys.get(slot) ?? old);
        }
        return withChildrenIn(lab)(place).layers;
      }
      return undefined;
    });
  }

  /**
   * The data after the last step of a recipe, then after the last two, and so on. A step after the first may have been done
   * here already, and is left out. That holds for the last only where it `isMeans` to another request.
   */
  *endingsOf(recipe: readonly RecipeStep[], layers: Layers, isMeans = false): Generator<Replayed> {
    for (let from = recipe.length - 1; from >= 0 && this.hasTime; from--) {
      let at: Replayed = { layers, renaming: new Map() };
      const isFollowed = recipe.slice(from).every((step, index, { length }) => {
        const after = this.taken(step, at);
        if (after) at = { ...at, layers: after };
        return after !== undefined || (index > 0 && (isMeans || index < length - 1));
      });
      if (isFollowed) yield at;
    }
  }
}
