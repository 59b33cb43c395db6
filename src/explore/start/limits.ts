import { unique, uniqueBy } from "../../model/collections.js";
import { overlaps } from "../access/conflicts.js";
import type { Lab } from "../lab.js";
import { heldBy } from "../symbolic/decisions.js";
import { formsOf } from "../symbolic/forms.js";
import { constantOf, gapOf, notNegative, plus } from "../symbolic/linear.js";
import { approach } from "../symbolic/solver.js";
import { type Layers, pastOf, rowsOf, slice } from "./data.js";
import type { Derivation, Explorer } from "./derivation.js";
import { solvedParams, traced } from "./flips.js";
import { hasPublisher, type Witness } from "./path-search.js";
import { moreRowsLike, type Repetition, repetitionsOf, TooMany } from "./repetition.js";
import { givenTables } from "./seed.js";
import { conditionsOf, type Sent, sentTo, withValues } from "./unknowns.js";

/** Reaches the limits that no amount can: a count of rows, or a total of small amounts. Requests are repeated instead. */

const MOST_ROUNDS = 4;
const MOST_WRITERS = 4;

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

/** The request with amounts as large as its guards allow, up to `most`, so that few repeats are needed. */
function enlarged(lab: Lab, sent: Sent, most: number): Sent | undefined {
  const { params, runs } = traced(lab, sent);
  const amounts = Object.values(formsOf(params) ?? {}).flatMap(({ form }) => form ?? []);
  if (amounts.length === 0) return undefined;
  const own = (runs[0] ?? []).filter(({ key }) => !key.startsWith("again"));
  const wanted = amounts.map((form) => notNegative(plus(form, constantOf(most), -1)));
  const values = approach(wanted, [...conditionsOf(sent.layers), ...heldBy(own)], pastOf(sent.layers).values);
  return sentTo(lab, { ...sent, params: solvedParams(params, values) }, withValues(lab, sent.layers, values));
}

/** What could bring the data closer: the request itself, those that write what it reads, or more given rows. */
function* waysCloser(derivation: Derivation, explorer: Explorer, { sent, gap }: Near): Generator<Repetition> {
  const { lab } = derivation;
  const { conflicts } = lab;
  const { scope } = explorer.search;
  const { reads } = conflicts.claimsOf(explorer.operation);
  const feeds = ({ operation }: Explorer): boolean =>
    conflicts.withConsumers(operation).some((member) => overlaps(conflicts.claimsOf(member).writes, reads));
  const writers = derivation.explorers.filter((other) => other !== explorer && feeds(other)).slice(0, MOST_WRITERS);
  for (const { search, operation } of [explorer, ...writers]) {
    const start = slice(sent.layers, search.scope);
    const others = search
      .acting()
      .filter(({ endsOk }) => endsOk)
      .slice(0, 2)
      .map((witness) => search.aimed(start, witness));
    const all = uniqueBy(operation === sent.operation ? [sent.params, ...others] : others, (params) =>
      JSON.stringify(params),
    );
    for (const params of all.filter((each) => !hasPublisher({ params: each }))) {
      const renewals = search.dimensions.parameters
        .filter(({ role }) => role === "identity")
        .map(({ name, domain }) => ({ slots: domain.slots, value: params[name] ?? null }));
      const plain = sentTo(lab, { operation, params }, sent.layers);
      const large = plain && params !== sent.params ? enlarged(lab, plain, Math.ceil(gap)) : undefined;
      for (const each of [large, plain]) if (each) yield* repetitionsOf(lab, each, renewals.toReversed());
    }
  }
  for (const table of scope.tables.filter((name) => givenTables(lab).has(name))) {
    for (const row of rowsOf(sent.start, table).slice(0, 1)) yield moreRowsLike(lab, sent.layers, scope, table, row);
  }
}

function reach(derivation: Derivation, explorer: Explorer, key: string, witness: Witness): Witness[] {
  const { lab } = derivation;
  const { search } = explorer;
  const near = nearest(lab, witness, key);
  if (!near) return [];
  const after = (layers: Layers | undefined): Near | undefined =>
    layers && nearest(lab, sentTo(lab, near.sent, layers), key);
  for (const repeated of waysCloser(derivation, explorer, near)) {
    const progress = near.gap - (after(repeated(1))?.gap ?? near.gap);
    if (progress <= 0) continue;
    const times = Math.ceil(near.gap / progress);
    const there = [times, times - 1].reduce<Near | undefined>(
      (found, count) => (found?.gap === 0 || count < 1 ? found : after(repeated(count))),
      undefined,
    );
    if (there?.gap === 0) return search.witnessesLike({ ...witness, params: there.sent.params }, there.sent.layers);
  }
  return [];
}

/** Whether it got to the decision. */
function goTo(derivation: Derivation, explorer: Explorer, key: string, witness: Witness): boolean {
  const { flips } = explorer.search;
  if (flips.made.has(key) || derivation.lab.budget.isLate) return false;
  try {
    const reached = reach(derivation, explorer, key, witness);
    derivation.spread(derivation.follow(explorer, reached, 2));
    return reached.length > 0;
  } catch (thrown) {
    if (!(thrown instanceof TooMany)) throw thrown;
    flips.tooFar.add(key);
    return false;
  }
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
