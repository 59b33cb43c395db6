import { unique } from "../../model/collections.js";
import type { Lab } from "../lab.js";
import { heldBy } from "../symbolic/decisions.js";
import { gapOf } from "../symbolic/linear.js";
import { approach } from "../symbolic/solver.js";
import { pastOf } from "./data.js";
import type { Derivation, Explorer } from "./derivation.js";
import { solvedParams, traced } from "./flips.js";
import type { Witness } from "./path-search.js";
import type { Repetition } from "./repetition.js";
import { conditionsOf, type Sent, sentTo, withValues } from "./unknowns.js";
import { waysCloser, withSpareRows } from "./ways-closer.js";

/** Reaches the limits that no amount can: a count of rows, or a total of small amounts. Requests are repeated instead. */

const MOST_ROUNDS = 4;

interface Near {
  readonly sent: Sent;
  /** How far it still is from making the decision. */
  readonly gap: number;
}

/** The request and its data with the numbers that come closest to a decision. Undefined where it does not come up. */
function nearest(lab: Lab, sent: Sent | undefined, key: string): Near | undefined {
  if (!sent) return undefined;
  const { params, runs } = traced(lab, sent);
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

function reach(derivation: Derivation, explorer: Explorer, key: string, witness: Witness): Witness[] {
  const { lab } = derivation;
  const { search } = explorer;
  const near = nearest(lab, withSpareRows(derivation, explorer, witness), key) ?? nearest(lab, witness, key);
  if (!near) return [];
  if (near.gap === 0) return search.witnessesLike({ ...witness, params: near.sent.params }, near.sent.layers);
  const after = (layers: ReturnType<Repetition>): Near | undefined =>
    typeof layers === "object" ? nearest(lab, sentTo(lab, near.sent, layers), key) : undefined;
  for (const repeated of waysCloser(derivation, explorer, near.sent, near.gap)) {
    const progress = near.gap - (after(repeated(1))?.gap ?? near.gap);
    if (progress <= 0) continue;
    const times = Math.ceil(near.gap / progress);
    for (const count of [times, times - 1].filter(Boolean)) {
      const layers = repeated(count);
      if (layers === "too many") search.flips.tooFar.add(key);
      const there = after(layers);
      if (there?.gap === 0) return search.witnessesLike({ ...witness, params: there.sent.params }, there.sent.layers);
    }
  }
  return [];
}

/** Whether it got to the decision. */
function goTo(derivation: Derivation, explorer: Explorer, key: string, witness: Witness): boolean {
  if (explorer.search.flips.made.has(key) || derivation.lab.budget.isLate) return false;
  const reached = reach(derivation, explorer, key, witness);
  derivation.spread(derivation.follow(explorer, reached, 2));
  return reached.length > 0;
}

/** Brings each operation to the decisions that no solution flipped, and goes on from there. */
export function goToLimits(derivation: Derivation): void {
  for (let round = 0; round < MOST_ROUNDS; round++) {
    const reached = derivation.explorers.flatMap((explorer) => {
      const stuck = [...explorer.search.flips.stuck];
      explorer.search.flips.stuck.clear();
      return stuck.filter(([key, witnesses]) => witnesses.some((witness) => goTo(derivation, explorer, key, witness)));
    });
    if (reached.length === 0) return;
  }
}
