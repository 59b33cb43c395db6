/**
 * The recipes of many pairs begin alike, and on the same data. So a request is sent to some data once, and leads on to
 * the very same data each time. It is charged each time, so that no budget depends on what is kept.
 */
import { memoised, remembered } from "../../../model/collections.js";
import type { Lab } from "../../prepared-design.js";
import type { Layers } from "../data/data.js";
import { isDrained, placesAfter, type ReachedData, withGivenChildren } from "../data/data-after-runs.js";
import { PathSearch, type Tries } from "../paths/path-search.js";
import type { Witness } from "../witness.js";

/** Each holds worlds, which take much memory. */
const MOST_DATA_KEPT = 2000;

export type RecipeRequest = Pick<Witness, "operation" | "params" | "combination">;

interface Charged<Result> {
  readonly result: Result;
  readonly states: number;
}

/** What was worked out before, or else what `work` gives. */
function charged<Result>({ budget }: Lab, known: Charged<Result> | undefined, work: () => Result): Charged<Result> {
  const before = budget.states;
  budget.spend(known?.states ?? 0);
  return known ?? { result: work(), states: budget.states - before };
}

/** One request on some data, as it is and with other numbers. */
class Sending {
  /** A search of its own, so that what it tries is not taken for start data that was found. */
  private readonly search: PathSearch;
  private readonly left: Tries;
  private readonly made: Charged<IteratorResult<Witness>>[] = [];

  constructor(
    private readonly lab: Lab,
    request: RecipeRequest,
    layers: Layers,
  ) {
    this.search = new PathSearch(lab, request.operation);
    this.left = this.search.triesLike(request, layers);
  }

  /** Each is made only when it is first asked for. */
  *tries(): Generator<Witness> {
    for (let at = 0; ; at++) {
      const next = charged(this.lab, this.made[at], () => this.left.next());
      this.made[at] = next;
      if (next.result.done) return;
      yield next.result.value;
    }
  }

  /** Once all tries are made: whether some decision is left that no numbers turned. */
  get isStuck(): boolean {
    return this.search.flips.stuck.size > 0;
  }
}

const sendingsIn = memoised((_: Lab) => new Map<Layers, Map<string, Sending>>());

export function sendingOf(lab: Lab, request: RecipeRequest, layers: Layers): Sending {
  const known = sendingsIn(lab);
  if (known.size >= MOST_DATA_KEPT) known.clear();
  const key = JSON.stringify([request.operation.name, request.params, request.combination]);
  const toData = remembered(known, layers, () => new Map<string, Sending>());
  return remembered(toData, key, () => new Sending(lab, request, layers));
}

const ends = new WeakMap<Witness, Charged<ReachedData[]>>();

/** Where a try leads, with all that it sets off done. */
export function endsOf(lab: Lab, witness: Witness): readonly ReachedData[] {
  const own = charged(lab, ends.get(witness), () => placesAfter(lab, witness, 0).filter(isDrained));
  ends.set(witness, own);
  return own.result;
}

export const withChildrenIn = memoised((lab: Lab) => memoised((place: ReachedData) => withGivenChildren(lab, place)));
