import { footprintOf, tablesWritten } from "../../../analysis/access/footprint.js";
import { isOrdering } from "../../../analysis/dataflow/comparisons.js";
import { flowOf } from "../../../analysis/dataflow/flow.js";
import { memoised, remembered, unique } from "../../../model/collections.js";
import type { Operation } from "../../../model/design.js";
import type { Lab } from "../../prepared-design.js";
import { heldBy } from "../../symbolic/decisions.js";
import { gapOf } from "../../symbolic/linear.js";
import { approach } from "../../symbolic/solver.js";
import { pastOf } from "../data/data.js";
import type { Derivation, Explorer } from "../derive-by-running.js";
import { solvedParams, traced } from "../paths/flip-decisions.js";
import { conditionsOf, type Sent, sentTo, withValues } from "../paths/unknowns.js";
import type { Witness } from "../witness.js";
import type { Repetition } from "./repetition.js";
import { waysCloser, withSpareRows } from "./requests-to-repeat.js";

/** Reaches the limits that no amount can: a count of rows, or a total of small amounts. Requests are repeated instead. */

const MOST_ROUNDS = 4;

interface Near {
  readonly sent: Sent;
  /** How far it still is from making the decision. */
  readonly gap: number;
}

const tracesIn = memoised((lab: Lab) => memoised((sent: Sent) => traced(lab, sent)));

/** The request and its data with the numbers that come closest to a decision. Undefined where it does not come up. */
function nearest(lab: Lab, sent: Sent | undefined, key: string): Near | undefined {
  if (!sent) return undefined;
  const { params, runs } = tracesIn(lab)(sent);
  if (runs.flat().some((decision) => decision.key === key)) return { sent, gap: 0 };
  const { values } = pastOf(sent.layers);
  const past = conditionsOf(sent.layers);
  const [best] = runs
    .flatMap((decisions) => {
      const open = decisions.filter(({ otherKey }) => otherKey === key);
      return unique([open[0], open.at(-1)]).flatMap((decision) => {
        const kept = decision ? [...past, ...heldBy(decisions.slice(0, decisions.indexOf(decision)))] : [];
        return (decision?.otherwise ?? []).map((way) => {
          const closest = approach(way, kept, values);
          return { closest, gap: gapOf(way, closest) };
        });
      });
    })
    .sort((a, b) => a.gap - b.gap);
  const request = best && { operation: sent.operation, params: solvedParams(params, best.closest) };
  const moved = best && request && sentTo(lab, request, withValues(lab, sent.layers, best.closest));
  return moved && best && { sent: moved, gap: best.gap };
}

/** Whether it holds a count of rows against a bound, and writes to their table. */
function addsToItsCount({ design }: Lab, operation: Operation): boolean {
  const written = tablesWritten(footprintOf(operation, design));
  return flowOf(operation, design).tests.some(
    (test) =>
      isOrdering(test) &&
      !test.left.traits.includes("rows") &&
      test.left.counts.some((table) => written.includes(table)),
  );
}

/** A way closer, with the request in the data after one repeat. */
interface Lead {
  readonly repeated: Repetition;
  readonly once: Sent | undefined;
}

/** One operation's attempts at its limits. Most limits are approached from the same few starts, in the same ways. */
class Attempts {
  private readonly leads = new Map<Witness, Map<string, readonly Lead[]>>();
  private readonly spares = new Map<Witness, { readonly sent: Sent | undefined }>();

  constructor(
    private readonly derivation: Derivation,
    private readonly explorer: Explorer,
  ) {}

  private sentAfter(near: Near, layers: ReturnType<Repetition>): Sent | undefined {
    return typeof layers === "object" ? sentTo(this.derivation.lab, near.sent, layers) : undefined;
  }

  /** Remembered only once all of them have been tried. */
  private *leadsFrom(witness: Witness, near: Near): Generator<Lead> {
    const { sent, gap } = near;
    const stored = [...pastOf(sent.layers).values].filter(([unknown, value]) => value !== unknown.initial);
    const key = JSON.stringify([sent.params, sent.start, Math.ceil(gap), stored.map(([, value]) => value)]);
    const ofWitness = remembered(this.leads, witness, () => new Map<string, readonly Lead[]>());
    const known = ofWitness.get(key);
    if (known) return yield* known;
    const leads: Lead[] = [];
    for (const repeated of waysCloser(this.derivation, this.explorer, sent, gap)) {
      const lead = { repeated, once: this.sentAfter(near, repeated(1)) };
      leads.push(lead);
      yield lead;
    }
    ofWitness.set(key, leads);
  }

  /** One short of a limit. Where the same request would not meet it the second time, a rival's still can. */
  private lastToPass(key: string, witness: Witness, sent: Sent): Witness[] {
    const decisions = tracesIn(this.derivation.lab)(sent).runs.flat();
    const again = this.explorer.search.flips.sentAgain.get(key);
    if (decisions.some((decision) => decision.key === again)) return [];
    const [last] = this.explorer.search.witnessesLike({ ...witness, params: sent.params }, sent.layers);
    return last?.acts
      ? [{ ...last, signature: `${last.signature}/short of ${key}`, isBoundary: true, limit: key }]
      : [];
  }

  private reach(key: string, witness: Witness): Witness[] {
    const { derivation, explorer } = this;
    const { lab } = derivation;
    const { search } = explorer;
    const spare = remembered(this.spares, witness, () => ({ sent: withSpareRows(derivation, explorer, witness) }));
    const near = nearest(lab, spare.sent, key) ?? nearest(lab, witness, key);
    if (!near) return [];
    if (near.gap === 0) return search.witnessesLike({ ...witness, params: near.sent.params }, near.sent.layers);
    for (const { repeated, once } of this.leadsFrom(witness, near)) {
      const progress = near.gap - (nearest(lab, once, key)?.gap ?? near.gap);
      if (progress <= 0) continue;
      const times = Math.ceil(near.gap / progress);
      for (const count of [times, times - 1].filter(Boolean)) {
        const layers = repeated(count);
        if (layers === "too many") search.flips.tooFar.add(key);
        const there = nearest(lab, this.sentAfter(near, layers), key);
        if (there?.gap !== 0) continue;
        const reached = search.witnessesLike({ ...witness, params: there.sent.params }, there.sent.layers);
        const short = search.flips.sentAgain.has(key) ? this.sentAfter(near, repeated(count - 1)) : undefined;
        return short ? [...reached, ...this.lastToPass(key, witness, short)] : reached;
      }
    }
    return [];
  }

  private follow(reached: readonly Witness[]): boolean {
    if (reached.length === 0) return false;
    this.derivation.spread(this.derivation.follow(this.explorer, reached, 2));
    // New witnesses may give new ways.
    this.leads.clear();
    this.spares.clear();
    return true;
  }

  /** Whether it got to the decision. */
  goTo(key: string, witness: Witness): boolean {
    if (this.explorer.search.flips.made.has(key) || this.derivation.lab.budget.isLate) return false;
    return this.follow(this.reach(key, witness));
  }

  /** A run may have met the limit in another way, as where it was lowered. That leaves no start for the last two before it. */
  goShortOf(key: string, witness: Witness): boolean {
    const { lab } = this.derivation;
    const { search, witnesses, operation } = this.explorer;
    const { made, sentAgain } = search.flips;
    const isThere = made.has(sentAgain.get(key) ?? "") || witnesses.some(({ limit }) => limit === key);
    if (isThere || !made.has(key) || !addsToItsCount(lab, operation) || lab.budget.isLate) return false;
    return this.follow(this.reach(key, witness).filter(({ limit }) => limit === key));
  }
}

/** Brings each operation to the decisions that no solution flipped, and goes on from there. */
export function goToLimits(derivation: Derivation): void {
  for (let round = 0; round < MOST_ROUNDS; round++) {
    const reached = derivation.explorers.flatMap((explorer) => {
      const { flips } = explorer.search;
      const [stuck, passed] = [[...flips.stuck], [...flips.passed]];
      flips.stuck.clear();
      flips.passed.clear();
      const attempts = new Attempts(derivation, explorer);
      return [
        ...stuck.filter(([key, witnesses]) => witnesses.some((witness) => attempts.goTo(key, witness))),
        ...passed.filter(([key, witness]) => attempts.goShortOf(key, witness)),
      ];
    });
    if (reached.length === 0) return;
  }
}
