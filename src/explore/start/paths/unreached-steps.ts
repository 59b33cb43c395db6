import { type Footprint, footprintOf, resourcesWritten, tablesWritten } from "../../../analysis/access/footprint.js";
import { unique } from "../../../model/collections.js";
import { type Layers, rowsIn } from "../data/data.js";
import { placesAfterCrash, type ReachedData } from "../data/data-after-runs.js";
import { namesIn } from "../data/data-outline.js";
import type { FirstPlaces } from "../data/first-data.js";
import { seed } from "../data/given-rows.js";
import { type Derivation, type Explorer, MOST_OUTLINES } from "../derive-by-running.js";
import { runEnablers } from "../recipes/enablers.js";
import { hasPublisher, meritOf } from "../witness.js";
import { isIdle, walkDeep } from "./deep-walk.js";
import { awaitsHalfDoneWork } from "./sweepers.js";

/** Costlier ways to find start data, for the steps that no run has made take effect. */

function isNeedy({ search }: Explorer): boolean {
  return search.unreached.size > 0;
}

/** Those who can change what an explorer sees. */
function writersFor(derivation: Derivation, { sight }: Explorer): Explorer[] {
  const footprint = ({ operation }: Explorer): Footprint => footprintOf(operation, derivation.lab.design);
  const inserters = derivation.explorers.filter((other) =>
    sight.tables.some((table) => footprint(other).inserts.has(table)),
  );
  return unique([...derivation.watchersOf(namesIn(sight)), ...inserters]).filter(
    (other) =>
      tablesWritten(footprint(other)).some((table) => sight.tables.includes(table)) ||
      resourcesWritten(footprint(other)).some((name) => sight.resources.includes(name)),
  );
}

function changeTwoAtOnce(derivation: Derivation): void {
  for (const explorer of derivation.explorers.filter(isNeedy)) {
    const best = explorer.witnesses.toSorted((a, b) => meritOf(b) - meritOf(a))[0];
    const message = best && hasPublisher(best) ? { consumer: best.operation.name, fields: best.params } : undefined;
    const bestPlace = best && { layers: best.origin, message, depth: 1 };
    for (const place of unique([bestPlace, explorer.places.at(-1)]))
      if (place && isNeedy(explorer)) derivation.spread(derivation.visit(explorer, place, true));
  }
}

/** Between two steps of a saga, where its consumers and relays are merely late. */
function comeBetween(derivation: Derivation): void {
  const { midway } = derivation;
  for (const place of [...midway]) {
    const between = { ...place, message: undefined, isForPolls: false };
    const needy = derivation.watchersOf(place.changed ?? []).filter(isNeedy);
    for (const explorer of needy.filter(({ operation }) => !derivation.waitsForMessage(operation)))
      derivation.spread(derivation.offer(explorer, between));
  }
}

/** Lets the writers see what the needy see, so that they are tried wherever that differs. */
function widenSights(derivation: Derivation): void {
  const needy = derivation.explorers.filter(isNeedy);
  for (const explorer of needy) {
    explorer.room += MOST_OUTLINES * 2;
    for (const writer of writersFor(derivation, explorer)) {
      writer.sight = {
        tables: unique([...writer.sight.tables, ...explorer.sight.tables]),
        resources: unique([...writer.sight.resources, ...explorer.sight.resources]),
      };
      writer.room = Math.max(writer.room, writer.outlines.size + MOST_OUTLINES);
    }
  }
  derivation.indexWatchers();
  derivation.spread(
    needy.flatMap(({ places, sight }) => places.map((place) => ({ ...place, changed: namesIn(sight) }))),
  );
}

export function crashWriters(derivation: Derivation): void {
  const writers = unique(derivation.explorers.filter(isNeedy).flatMap((explorer) => writersFor(derivation, explorer)));
  const witnesses = writers.flatMap(({ search }) => search.acting().slice(0, 2));
  derivation.spread(witnesses.flatMap((witness) => placesAfterCrash(derivation.lab, witness, 2)));
}

/** Seeds the tables that no run has filled, with two rows and with one. */
function makeUpRows(derivation: Derivation, from: Layers): void {
  const wanted = new Set(derivation.explorers.filter(isNeedy).flatMap(({ sight }) => sight.tables));
  const empty = derivation.tablesInUse().filter(({ name }) => wanted.has(name) && !derivation.filled.has(name));
  if (empty.length === 0) return;
  const changed = empty.map(({ name }) => name);
  const seeded = seed(derivation.lab, empty, from);
  for (const name of changed) if (rowsIn(seeded, name).length > 0) derivation.lab.madeUp.add(name);
  const tables = Object.fromEntries(changed.map((name) => [name, rowsIn(seeded, name).slice(0, 1)]));
  const single = { top: { tables, resources: {} }, below: seeded };
  derivation.spread([seeded, single].map((layers) => ({ layers, changed, depth: 1 })));
}

function startAnew(derivation: Derivation, bare: ReachedData): void {
  const helpers = new Set(derivation.explorers.filter(isIdle));
  for (const helper of helpers) for (const writer of writersFor(derivation, helper)) helpers.add(writer);
  walkDeep(
    derivation,
    bare,
    derivation.explorers.filter((each) => helpers.has(each)),
  );
}

/** Each is tried only for what those before it have left unreached. */
export function tryLastResorts(derivation: Derivation, { fullest, bare }: FirstPlaces): void {
  comeBetween(derivation);
  changeTwoAtOnce(derivation);
  const sweepers = derivation.explorers.filter(
    (each) => isNeedy(each) && awaitsHalfDoneWork(derivation.lab, each.operation),
  );
  runEnablers(
    derivation,
    derivation.explorers.filter((each) => !sweepers.includes(each)),
  );
  derivation.followStrays();
  widenSights(derivation);
  crashWriters(derivation);
  runEnablers(derivation, sweepers);
  startAnew(derivation, bare);
  derivation.followStrays();
  makeUpRows(derivation, fullest.layers);
}
