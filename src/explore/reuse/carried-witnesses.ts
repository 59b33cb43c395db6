/** Takes over the start data of another version of a design, where one request at a time still leads to the same data. */
import { memoised, unique } from "../../model/collections.js";
import { type Design, named, type Operation } from "../../model/design.js";
import type { World } from "../../simulate/world.js";
import type { Fact } from "../observed/differences.js";
import { wholeView } from "../outcome/view.js";
import type { Lab } from "../prepared-design.js";
import { drain } from "../run.js";
import { type Layers, load, pastOf, slice } from "../start/data/data.js";
import { Derivation, type Explorer } from "../start/derive-by-running.js";
import type { Dimensions } from "../start/paths/dimensions.js";
import type { PathSearch } from "../start/paths/path-search.js";
import { crashWriters } from "../start/paths/unreached-steps.js";
import { type Combination, hasPublisher, trailsOf, type Witness } from "../start/witness.js";
import { contentOf } from "./content-keys.js";

/** All that start data depends on, but for steps, keys, transitions and invariants. */
const frameOf = memoised(({ operations, entities, resources, queues, externals }: Design): string =>
  contentOf([
    operations.map((operation) => ({ ...operation, steps: [], clientRetries: undefined, singleton: undefined })),
    entities.map((entity) => ({
      ...entity,
      keys: [],
      lifecycles: entity.lifecycles.map(({ field, states }) => [field, states]),
    })),
    resources,
    queues,
    externals,
  ]),
);

function holdsNoMore(design: Design, earlier: Design): boolean {
  const known = new Set(earlier.invariants.map(contentOf));
  return design.invariants.every((invariant) => known.has(contentOf(invariant)));
}

function workOf({ conflicts, design, scopeOf }: Lab, operation: Operation): string {
  const tables = scopeOf(operation).tables.flatMap((table) => named(design.entities, table) ?? []);
  return [...conflicts.withConsumers(operation), ...tables.map(({ keys }) => keys)].map(contentOf).join();
}

interface Ends {
  readonly whole: string;
  /** Without the effects on externals. A start is as good with a call more or fewer behind it. */
  readonly data: string;
}

/** What its runs leave, before and after its consumers have run. */
const endsIn = memoised((lab: Lab) =>
  memoised((witness: Witness): Ends => {
    const runs = trailsOf(lab, witness).map((trail) => [trail.world, drain(lab.machine, trail).world]);
    const keyOf = (counts: (fact: Fact) => boolean): string => {
      const describe = (world: World): unknown => [
        wholeView(lab.design, world)
          .facts.flatMap((fact) => (counts(fact) ? fact.text : []))
          .sort(),
        world.messages.map(({ queue }) => queue),
      ];
      return unique(runs.map((worlds) => JSON.stringify(worlds.map(describe))))
        .sort()
        .join();
    };
    return { whole: keyOf(() => true), data: keyOf(({ kind }) => kind !== "effect") };
  }),
);

function translated(combination: Combination, from: Dimensions, to: Dimensions): Combination {
  const choice = (index: number, offset: number): number => (index < 0 ? 0 : (combination[offset + index] ?? 0));
  const indexIn = (all: readonly { name: string }[], name: string): number => all.findIndex((one) => one.name === name);
  return [
    ...to.parameters.map(({ name }) => choice(indexIn(from.parameters, name), 0)),
    ...to.data.map(({ name }) => choice(indexIn(from.data, name), from.parameters.length)),
  ];
}

/** A witness of another version, in the terms of this one. Undefined where its data is not valid here. */
export function movedTo(search: PathSearch, from: PathSearch, old: Witness): Witness | undefined {
  const loaded = load(search.lab, slice(old.layers, search.scope));
  const combination = translated(old.combination, from.dimensions, search.dimensions);
  return loaded && { ...old, ...loaded, operation: search.operation, combination };
}

class Carrier {
  readonly derivation: Derivation;
  /** The witnesses that lead to data which the earlier version did not have. */
  private readonly opened: { readonly explorer: Explorer; readonly witness: Witness }[] = [];
  private readonly changed: ReadonlySet<Explorer>;
  private readonly lifted: readonly string[];

  constructor(
    private readonly lab: Lab,
    private readonly earlier: Derivation,
  ) {
    this.derivation = new Derivation(lab, lab.design.operations);
    const isChanged = (explorer: Explorer): boolean =>
      workOf(lab, explorer.operation) !== workOf(earlier.lab, this.before(explorer).operation);
    this.changed = new Set(this.derivation.explorers.filter(isChanged));
    this.lifted = earlier.lab.design.invariants.flatMap(({ name }) => (named(lab.design.invariants, name) ? [] : name));
  }

  private before(explorer: Explorer): Explorer {
    return this.earlier.explorers[this.derivation.explorers.indexOf(explorer)] as Explorer;
  }

  /** Other steps leave other data behind when they crash. */
  private stillArises({ layers }: { readonly layers: Layers }): boolean {
    return this.changed.size === 0 || !pastOf(layers).crash;
  }

  /** False where its data is not valid here, or it no longer leads where it did. */
  private carry(explorer: Explorer, old: Witness): boolean {
    const { search } = explorer;
    const moved = movedTo(search, this.before(explorer).search, old);
    if (!moved) return false;
    const brokeLifted = this.lifted.some((name) => old.path.includes(name));
    const isChanged = this.changed.has(explorer);
    const witness = search.adopt(moved, isChanged || brokeLifted);
    explorer.keep([witness]);
    const [now, before] = isChanged ? [endsIn(this.lab)(witness), endsIn(this.earlier.lab)(old)] : [];
    if (now?.whole !== before?.whole || brokeLifted) this.opened.push({ explorer, witness });
    return !old.acts || now?.data === before?.data;
  }

  private takeOver(explorer: Explorer): boolean {
    const { witnesses, places, sight, room, search } = this.before(explorer);
    if (!witnesses.every((witness) => !this.stillArises(witness) || this.carry(explorer, witness))) return false;
    [explorer.sight, explorer.room] = [sight, room];
    for (const place of places) if (this.stillArises(place)) this.derivation.admit(explorer, place);
    for (const key of search.flips.made) explorer.search.flips.made.add(key);
    for (const key of search.flips.tooFar) explorer.search.flips.tooFar.add(key);
    return true;
  }

  /** Whether the result can stand in for a derivation of its own. */
  run(): boolean {
    const { derivation, lab } = this;
    const { explorers } = derivation;
    const changedFirst = [...this.changed, ...explorers.filter((explorer) => !this.changed.has(explorer))];
    if (!changedFirst.every((explorer) => this.takeOver(explorer))) return false;
    derivation.indexWatchers();
    for (const { explorer, witness } of this.opened) {
      const { origin: layers, operation, params } = witness;
      const message = hasPublisher(witness) ? { consumer: operation.name, fields: params } : undefined;
      derivation.spread(derivation.placesFrom([witness], 2));
      // A request that was turned away hid the paths behind its guard.
      if (this.changed.has(explorer)) derivation.spread(derivation.visit(explorer, { layers, message, depth: 1 }));
    }
    if (this.changed.size > 0) crashWriters(derivation);
    if (explorers.some((each) => each.search.unreached.size > this.before(each).search.unreached.size)) return false;
    for (const table of this.earlier.lab.madeUp) lab.madeUp.add(table);
    return true;
  }
}

/** Undefined where the versions differ in more than their safeguards, so that the data has to be derived anew. */
export function carriedOver(lab: Lab, earlier: Derivation): Derivation | undefined {
  const [design, before] = [lab.design, earlier.lab.design];
  if (frameOf(design) !== frameOf(before) || !holdsNoMore(design, before)) return undefined;
  const carrier = new Carrier(lab, earlier);
  return carrier.run() ? carrier.derivation : undefined;
}
