import { overlaps } from "../../../analysis/access/conflicts.js";
import { groupsOf, uniqueBy } from "../../../model/collections.js";
import { sharedPartOf } from "../../shared-parts.js";
import { revaluedRow } from "../../symbolic/data-formulas.js";
import { pastOf } from "../data/data.js";
import { placesAfter, type ReachedData } from "../data/data-after-runs.js";
import type { Derivation, Explorer } from "../derive-by-running.js";

/** A message may wait while another request runs, so its consumer is also tried on what that request leaves. */

const MOST_PLACES = 2;

function afterRequest(
  { lab }: Derivation,
  { search }: Explorer,
  { layers, message, depth }: ReachedData,
): ReachedData[] {
  if (!message) return [];
  const witnesses = search.witnessesIn(layers).filter(({ acts, endsOk }) => acts && endsOk);
  return uniqueBy(witnesses, ({ path }) => path)
    .flatMap((witness) => placesAfter(lab, witness, depth + 1))
    .filter((place) => !place.message && !place.isForPolls)
    .map((place) => ({
      ...place,
      message: { ...message, fields: revaluedRow(message.fields, pastOf(place.layers).values) },
    }));
}

export function deliverLate(derivation: Derivation): void {
  const { lab, midway, explorers } = derivation;
  const { conflicts } = lab;
  const waiting = midway.filter(({ message }) => message);
  for (const places of groupsOf(waiting, ({ message }) => message?.consumer ?? "")) {
    const consumer = explorers.find(({ operation }) => operation.name === places[0].message?.consumer);
    if (!consumer) continue;
    const { reads, writes } = conflicts.claimsOf(consumer.operation);
    // The messages of a request that publishes would have to wait their turn behind this one.
    const comesBetween = ({ operation }: Explorer): boolean =>
      operation.trigger.kind === "request" &&
      conflicts.withConsumers(operation).length === 1 &&
      [reads, writes].some((claims) => overlaps(conflicts.claimsOf(operation).writes, claims));
    const between = derivation.watchersOf(consumer.search.scope.tables).filter(comesBetween);
    for (const explorer of uniqueBy(between, ({ operation }) => sharedPartOf(lab, operation, consumer.operation))) {
      const late = places.slice(0, MOST_PLACES).flatMap((place) => afterRequest(derivation, explorer, place));
      for (const place of late) derivation.offer(consumer, place);
    }
  }
}
