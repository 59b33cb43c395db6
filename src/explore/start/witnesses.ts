import { groupBy, unique } from "../../model/collections.js";
import { named, type Operation } from "../../model/design.js";
import type { Entity } from "../../model/entity.js";
import { referrersOf } from "../conflicts.js";
import { footprintOf, resourcesWritten, tablesWritten } from "../footprint.js";
import type { Lab } from "../lab.js";
import { Climber, meritOf, type Witness } from "./climber.js";
import { flatten, type Layers, NO_DATA, rowsIn } from "./data.js";
import { givenTables } from "./dimensions.js";
import { Outliner, type Sight, sightOf } from "./outline.js";
import { seed } from "./seed.js";
import { type Place, placesAfter, placesAfterCatch, placesAfterCrash } from "./sequel.js";

/** What was found for one operation. */
export interface Found {
  readonly climber: Climber;
  readonly witnesses: readonly Witness[];
}

/** Beyond this many outlines an operation looks only at those with a feature that is new to it. */
const MOST_OUTLINES = 10;
const MOST_DEPTH = 40;

class Explorer implements Found {
  readonly witnesses: Witness[] = [];
  readonly outlines = new Set<string>();
  readonly features = new Set<string>();
  readonly places: Place[] = [];
  room = MOST_OUTLINES;

  constructor(
    readonly climber: Climber,
    public sight: Sight,
  ) {}
}

/**
 * Derives start data. Tables that no operation fills get rows; all else is reached by running the design's own
 * operations, so every start is one that the design could be in. An operation is tried wherever what it sees has an
 * outline that it has not met.
 */
class Derivation {
  readonly explorers: Map<Operation, Explorer>;
  private readonly outliner: Outliner;
  private readonly published: ReadonlySet<string>;
  private readonly filled = new Set<string>();
  private watchers = new Map<string, { explorer: Explorer }[]>();

  constructor(
    private readonly lab: Lab,
    operations: readonly Operation[],
  ) {
    this.outliner = new Outliner(lab);
    this.explorers = new Map(
      operations.map((operation) => [operation, new Explorer(new Climber(lab, operation), sightOf(lab, operation))]),
    );
    this.published = new Set(
      lab.design.operations.flatMap((operation) => [...footprintOf(operation, lab.design).publishes]),
    );
    this.indexWatchers();
  }

  private indexWatchers(): void {
    const watched = [...this.explorers.values()].flatMap((explorer) =>
      [...explorer.sight.tables, ...explorer.sight.resources].map((name) => ({ name, explorer })),
    );
    this.watchers = groupBy(watched, ({ name }) => name);
  }

  /** Messages come from their publishers, where the design has any. */
  private waitsForMessage({ trigger }: Operation): boolean {
    return trigger.kind === "queue" && this.published.has(trigger.queue);
  }

  private tablesInUse(): Entity[] {
    const names = new Set([...this.explorers.values()].flatMap(({ climber }) => climber.scope.tables));
    return this.lab.design.entities.filter(({ name }) => names.has(name));
  }

  /** Gives rows to the given tables whose parents have just got their first. */
  private withChildren(place: Place): Place {
    const given = givenTables(this.lab);
    const isNew = (table: string): boolean =>
      place.layers.below !== undefined && rowsIn(place.layers.below, table).length === 0;
    const tables = new Set(place.changed?.filter(isNew));
    const children = new Set<Entity>();
    for (const table of tables) {
      for (const { child } of referrersOf(table, this.lab.design))
        if (given.has(child.name) && tables.add(child.name)) children.add(child);
    }
    return children.size === 0
      ? place
      : {
          ...place,
          layers: seed(this.lab, [...children], place.layers),
          changed: unique([...(place.changed ?? []), ...tables]),
        };
  }

  /** The data after the first operation that does what `wanted` asks for. */
  private advanced(layers: Layers, { climber }: Explorer, wanted: (place: Place) => boolean): Layers {
    for (const witness of climber.climb(layers).filter(({ acts, endsOk }) => acts && endsOk)) {
      const place = placesAfter(this.lab, witness, 0).find(
        (after) => !after.message && !after.isForPolls && wanted(after),
      );
      if (place) return this.withChildren(place).layers;
    }
    return layers;
  }

  /** The bare given tables, and the same with a row in every table that a request can fill at once. */
  firstPlaces(): Place[] {
    const { lab } = this;
    const explorers = [...this.explorers.values()].filter(({ climber }) => !this.waitsForMessage(climber.operation));
    const seeded = flatten(
      seed(
        lab,
        this.tablesInUse().filter(({ name }) => givenTables(lab).has(name)),
        { top: NO_DATA },
      ),
    );
    const startups = explorers.filter(({ climber }) => climber.operation.trigger.kind === "startup");
    const bare = startups.reduce((layers, startup) => this.advanced(layers, startup, () => true), seeded);
    let full = bare;
    for (let before: Layers | undefined; before !== full; ) {
      before = full;
      for (const explorer of explorers) {
        const empty = [...footprintOf(explorer.climber.operation, lab.design).inserts].filter(
          (table) => rowsIn(full, table).length === 0,
        );
        if (empty.length > 0)
          full = this.advanced(full, explorer, ({ layers }) => empty.some((table) => rowsIn(layers, table).length > 0));
      }
    }
    return unique([full, bare]).map((layers) => ({ layers: flatten(layers), depth: 1 }));
  }

  private isNewTo(explorer: Explorer, place: Place): boolean {
    const features = this.outliner.outline(place.layers, explorer.climber.operation, explorer.sight);
    if (place.message) features.push(this.outliner.messageOutline(explorer.climber.operation, place.message.fields));
    const outline = features.join();
    if (
      explorer.outlines.has(outline) ||
      (explorer.outlines.size >= explorer.room && features.every((feature) => explorer.features.has(feature)))
    )
      return false;
    explorer.outlines.add(outline);
    for (const feature of features) explorer.features.add(feature);
    return true;
  }

  private explorersOf({ message, changed, isForPolls }: Place): Explorer[] {
    const consumer = message && named(this.lab.design.operations, message.consumer);
    if (consumer) return [this.explorers.get(consumer)].filter((explorer) => explorer !== undefined);
    const all = changed
      ? unique(changed.flatMap((name) => this.watchers.get(name) ?? []).map(({ explorer }) => explorer))
      : [...this.explorers.values()];
    return all.filter(({ climber: { operation } }) =>
      isForPolls ? operation.trigger.kind === "poll" : !this.waitsForMessage(operation),
    );
  }

  private visit(explorer: Explorer, place: Place, isThorough = false): Place[] {
    this.lab.budget.doing = `start data for ${explorer.climber.operation.name}`;
    const witnesses = explorer.climber.climb(place.layers, place.message?.fields, isThorough);
    // Runs that change nothing are alike when their signatures are.
    explorer.witnesses.push(
      ...witnesses.filter(
        (witness) => witness.acts || !explorer.witnesses.some(({ signature }) => signature === witness.signature),
      ),
    );
    const leaders = witnesses.filter(
      ({ acts, path }, index) => acts && witnesses.findIndex((other) => other.path === path) === index,
    );
    const depth = place.depth + 1;
    const sequels = (witness: Witness): Place[] => [
      ...placesAfter(this.lab, witness, depth),
      ...placesAfterCatch(this.lab, witness, depth),
    ];
    return depth > MOST_DEPTH ? [] : leaders.flatMap(sequels).map((next) => this.withChildren(next));
  }

  spread(from: readonly Place[]): void {
    const queue = [...from];
    for (const place of queue) {
      if (this.lab.budget.isLate) return;
      for (const table of place.changed ?? Object.keys(place.layers.top.tables))
        if (rowsIn(place.layers, table).length > 0) this.filled.add(table);
      for (const explorer of this.explorersOf(place)) {
        if (!this.isNewTo(explorer, place)) continue;
        explorer.places.push(place);
        queue.push(...this.visit(explorer, place));
      }
    }
  }

  private needy(): Explorer[] {
    return [...this.explorers.values()].filter(({ climber }) => climber.unreached.size > 0);
  }

  private writersFor({ sight }: Explorer): Explorer[] {
    const watchers = unique(
      [...sight.tables, ...sight.resources]
        .flatMap((name) => this.watchers.get(name) ?? [])
        .map(({ explorer }) => explorer),
    );
    const inserters = [...this.explorers.values()].filter(({ climber }) =>
      sight.tables.some((table) => footprintOf(climber.operation, this.lab.design).inserts.has(table)),
    );
    return unique([...watchers, ...inserters]).filter(({ climber }) => {
      const footprint = footprintOf(climber.operation, this.lab.design);
      return (
        tablesWritten(footprint).some((table) => sight.tables.includes(table)) ||
        resourcesWritten(footprint).some((name) => sight.resources.includes(name))
      );
    });
  }

  /** For steps that no run has reached: two changes at once, wider sights, crashes, and at last made-up rows. */
  persist(first: readonly Place[]): void {
    for (const explorer of this.needy()) {
      const best = explorer.witnesses.toSorted((a, b) => meritOf(b) - meritOf(a))[0];
      const place = explorer.places.find(({ layers }) => layers === best?.origin);
      for (const at of unique([place, explorer.places.at(-1)]))
        if (at && explorer.climber.unreached.size > 0) this.spread(this.visit(explorer, at, true));
    }
    const needy = this.needy();
    for (const explorer of needy) {
      explorer.room += MOST_OUTLINES * 2;
      for (const writer of this.writersFor(explorer)) {
        writer.sight = {
          tables: unique([...writer.sight.tables, ...explorer.sight.tables]),
          resources: unique([...writer.sight.resources, ...explorer.sight.resources]),
        };
        writer.room = Math.max(writer.room, writer.outlines.size + MOST_OUTLINES);
      }
    }
    this.indexWatchers();
    this.spread(
      needy.flatMap(({ places, sight }) =>
        places.map((place) => ({ ...place, changed: [...sight.tables, ...sight.resources] })),
      ),
    );

    const writers = unique(this.needy().flatMap((explorer) => this.writersFor(explorer)));
    this.spread(
      writers
        .flatMap(({ climber }) =>
          climber
            .best()
            .filter(({ acts }) => acts)
            .slice(0, 2),
        )
        .flatMap((witness) => placesAfterCrash(this.lab, witness, 2)),
    );

    const wanted = new Set(this.needy().flatMap(({ sight }) => sight.tables));
    const empty = this.tablesInUse().filter(({ name }) => wanted.has(name) && !this.filled.has(name));
    const [full] = first;
    if (!full || empty.length === 0) return;
    const changed = empty.map(({ name }) => name);
    const seeded = seed(this.lab, empty, full.layers);
    const tables = Object.fromEntries(changed.map((name) => [name, rowsIn(seeded, name).slice(0, 1)]));
    this.spread(
      [seeded, { top: { tables, resources: {} }, below: seeded }].map((layers) => ({ layers, changed, depth: 1 })),
    );
  }
}

/** Witnesses for every operation of the design. */
export function findWitnesses(lab: Lab): ReadonlyMap<Operation, Found> {
  const derivation = new Derivation(lab, lab.design.operations);
  const first = derivation.firstPlaces();
  derivation.spread(first);
  derivation.persist(first);
  return derivation.explorers;
}

/** The same for an edited design, from the places where each operation showed something before the edit. */
export function findWitnessesAgain(
  lab: Lab,
  placesOf: (operation: Operation) => readonly Place[],
  isEdited: (operation: Operation) => boolean,
): ReadonlyMap<Operation, Found> {
  const added = lab.design.operations.filter((operation) => placesOf(operation).length === 0);
  const derivation = new Derivation(lab, added);
  const found = new Map<Operation, Found>(derivation.explorers);
  for (const operation of lab.design.operations.filter((other) => !found.has(other))) {
    const climber = new Climber(lab, operation);
    const witnesses = placesOf(operation).flatMap(({ layers, message }) => climber.climb(layers, message?.fields));
    found.set(operation, { climber, witnesses });
    if (added.length === 0) continue;
    const leaders = climber
      .best()
      .filter(({ acts }) => acts)
      .slice(0, 2);
    derivation.spread(
      leaders.flatMap((witness) => [
        ...placesAfter(lab, witness, MOST_DEPTH),
        ...placesAfterCrash(lab, witness, MOST_DEPTH),
      ]),
    );
  }
  // A new guard may want data that the old steps had no reason to reach.
  const isBlocked = ({ witnesses, climber }: Found): boolean =>
    isEdited(climber.operation) && climber.unreached.size > 0 && !witnesses.some(({ acts, endsOk }) => acts && endsOk);
  return [...found.values()].some(isBlocked) ? findWitnesses(lab) : found;
}
