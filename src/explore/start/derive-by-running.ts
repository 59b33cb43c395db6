import { footprintOf } from "../../analysis/access/footprint.js";
import { groupBy, unique, uniqueBy } from "../../model/collections.js";
import type { Operation } from "../../model/design.js";
import type { Entity } from "../../model/entity.js";
import type { Lab } from "../prepared-design.js";
import { rowsIn, sizeOf } from "./data/data.js";
import { placesAfter, placesAfterCatch, type ReachedData, withGivenChildren } from "./data/data-after-runs.js";
import { namesIn, Outliner, type Sight, sightOf } from "./data/data-outline.js";
import { withOtherChoices } from "./paths/passed-choices.js";
import { PathSearch } from "./paths/path-search.js";
import type { Witness } from "./witness.js";

/** Beyond this many outlines an operation looks only at those with a feature that is new to it. */
export const MOST_OUTLINES = 10;
export const MOST_DEPTH = 40;

/** One operation, with the places where it has been tried. */
export class Explorer {
  readonly search: PathSearch;
  readonly witnesses: Witness[] = [];
  readonly places: ReachedData[] = [];
  readonly outlines = new Set<string>();
  sight: Sight;
  room = MOST_OUTLINES;
  private readonly features = new Set<string>();
  private readonly leastStarts = new Map<string, number>();

  constructor(
    lab: Lab,
    readonly operation: Operation,
  ) {
    this.search = new PathSearch(lab, operation);
    this.sight = sightOf(lab, operation);
  }

  /** Notes an outline, given as its features. False when it holds nothing new enough for a try. */
  admit(features: readonly string[]): boolean {
    const outline = features.join();
    const isFamiliar = this.outlines.size >= this.room && features.every((feature) => this.features.has(feature));
    if (isFamiliar || this.outlines.has(outline)) return false;
    this.outlines.add(outline);
    for (const feature of features) this.features.add(feature);
    return true;
  }

  /** The request with the other choices that it could store. None where they have been made in as little data before. */
  variantsOf(witness: Witness): Witness[] {
    const { path, start, acts } = witness;
    if (!acts || sizeOf(start) >= (this.leastStarts.get(path) ?? Number.POSITIVE_INFINITY)) return [];
    this.leastStarts.set(path, sizeOf(start));
    return withOtherChoices(this.search, witness);
  }

  /** Runs that change nothing are alike when their signatures are. */
  keep(witnesses: readonly Witness[]): void {
    const isKnown = ({ signature }: Witness): boolean => this.witnesses.some((other) => other.signature === signature);
    this.witnesses.push(...witnesses.filter((witness) => witness.acts || !isKnown(witness)));
  }
}

/**
 * Reaches start data by running the design's own operations, so every start is one that the design could be in. An
 * operation is tried wherever what it sees has an outline that it has not met.
 */
export class Derivation {
  readonly explorers: readonly Explorer[];
  /** The tables that have rows in some place. */
  readonly filled = new Set<string>();
  /** The places where a message or an outbox is still waiting. */
  readonly midway: ReachedData[] = [];
  private readonly outliner: Outliner;
  private readonly published: ReadonlySet<string>;
  private readonly byName: ReadonlyMap<string, Explorer>;
  private watchers = new Map<string, { explorer: Explorer }[]>();

  constructor(
    readonly lab: Lab,
    operations: readonly Operation[],
  ) {
    this.outliner = new Outliner(lab);
    this.explorers = operations.map((operation) => new Explorer(lab, operation));
    this.byName = new Map(this.explorers.map((explorer) => [explorer.operation.name, explorer]));
    this.published = new Set([
      ...lab.design.operations.flatMap((operation) => [...footprintOf(operation, lab.design).publishes]),
      ...lab.design.queues.flatMap(({ deadLetter }) => deadLetter ?? []),
    ]);
    this.indexWatchers();
  }

  /** To be called again when sights have changed. */
  indexWatchers(): void {
    const watched = this.explorers.flatMap((explorer) => namesIn(explorer.sight).map((name) => ({ name, explorer })));
    this.watchers = groupBy(watched, ({ name }) => name);
  }

  explorerOf({ name }: Operation): Explorer | undefined {
    return this.byName.get(name);
  }

  /** Those who see any of these tables and resources. */
  watchersOf(names: readonly string[]): Explorer[] {
    return unique(names.flatMap((name) => this.watchers.get(name) ?? []).map(({ explorer }) => explorer));
  }

  /** Messages come from their publishers, where the design has any. */
  waitsForMessage({ trigger }: Operation): boolean {
    return trigger.kind === "queue" && this.published.has(trigger.queue);
  }

  tablesInUse(): Entity[] {
    const names = new Set(this.explorers.flatMap(({ search }) => search.scope.tables));
    return this.lab.design.entities.filter(({ name }) => names.has(name));
  }

  /** Tries an operation in a place, and gives the places that it leads to. */
  visit(explorer: Explorer, place: ReachedData, isThorough = false): ReachedData[] {
    this.lab.budget.doing = `start data for ${explorer.operation.name}`;
    const witnesses = explorer.search.witnessesIn(place.layers, place.message?.fields, isThorough);
    const depth = place.depth + 1;
    const variants = witnesses.flatMap((witness) => explorer.variantsOf(witness));
    return [...this.follow(explorer, witnesses, depth), ...variants.flatMap((each) => this.placesFrom([each], depth))];
  }

  /** Keeps an operation's witnesses, and gives the places that they lead to. */
  follow(explorer: Explorer, witnesses: readonly Witness[], depth: number): ReachedData[] {
    explorer.keep(witnesses);
    return this.placesFrom(witnesses, depth);
  }

  placesFrom(witnesses: readonly Witness[], depth: number): ReachedData[] {
    const { lab } = this;
    if (depth > MOST_DEPTH) return [];
    return uniqueBy(witnesses, ({ path, sharing }) => path + sharing)
      .filter(({ acts }) => acts)
      .flatMap((witness) => [...placesAfter(lab, witness, depth), ...placesAfterCatch(lab, witness, depth)])
      .map((next) => withGivenChildren(lab, next));
  }

  /** Visits these places, and all that they lead to, with each operation to which they are new. */
  spread(from: readonly ReachedData[]): void {
    const queue = [...from];
    for (const place of queue) {
      if (this.lab.budget.isLate) return;
      for (const table of place.changed ?? Object.keys(place.layers.top.tables))
        if (rowsIn(place.layers, table).length > 0) this.filled.add(table);
      if (place.message || place.isForPolls) this.midway.push(place);
      for (const explorer of this.explorersOf(place)) queue.push(...this.offer(explorer, place));
    }
  }

  /** A run that was only made on the way to something else counts its steps as reached, so it must be kept and followed. */
  followStrays(): void {
    for (const explorer of this.explorers) {
      const { search, witnesses } = explorer;
      const strays = search.pioneers.filter(({ path }) => !witnesses.some((kept) => kept.path === path));
      if (strays.length > 0) this.spread(this.follow(explorer, strays, 2));
    }
  }

  /** Visits a place with an operation, if it is new to it. */
  offer(explorer: Explorer, place: ReachedData): ReachedData[] {
    return this.admit(explorer, place) ? this.visit(explorer, place) : [];
  }

  /** Counts a place as one where the operation has been tried. False when it is not new to it. */
  admit(explorer: Explorer, place: ReachedData): boolean {
    const isNew = explorer.admit(this.featuresOf(place, explorer));
    if (isNew) explorer.places.push(place);
    return isNew;
  }

  featuresOf({ layers, message }: ReachedData, { operation, sight }: Pick<Explorer, "operation" | "sight">): string[] {
    const features = this.outliner.outline(layers, operation, sight);
    return message ? [...features, this.outliner.messageOutline(operation, message.fields)] : features;
  }

  private explorersOf({ message, changed, isForPolls }: ReachedData): readonly Explorer[] {
    if (message) return [this.byName.get(message.consumer)].filter((explorer) => explorer !== undefined);
    return (changed ? this.watchersOf(changed) : this.explorers).filter(({ operation }) =>
      isForPolls ? operation.trigger.kind === "poll" : !this.waitsForMessage(operation),
    );
  }
}
