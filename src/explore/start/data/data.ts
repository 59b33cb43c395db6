import { memoised, unique } from "../../../model/collections.js";
import type { Entry, Operation } from "../../../model/design.js";
import type { Row } from "../../../model/sql.js";
import type { Effect, World } from "../../../simulate/world.js";
import { offenders, wrongMirrors } from "../../declared-rules.js";
import type { WrongMirror } from "../../observed/anomaly.js";
import type { Lab, Scope } from "../../prepared-design.js";
import type { Conjunction, Values } from "../../symbolic/linear.js";
import { isWorld, type Start, worldOf } from "./world.js";

/** Reading, cutting and joining start data. */

export const NO_DATA: Start = { tables: {}, resources: {} };

const NONE: readonly never[] = [];

export function rowsOf({ tables }: Start, table: string): readonly Row[] {
  return Object.hasOwn(tables, table) ? (tables[table] ?? NONE) : NONE;
}

export function entriesOf({ resources }: Start, resource: string): readonly Entry[] {
  return Object.hasOwn(resources, resource) ? (resources[resource] ?? NONE) : NONE;
}

function lengthOfAll(lists: Readonly<Record<string, readonly unknown[]>> | undefined): number {
  let length = 0;
  for (const name in lists) length += lists[name]?.length ?? 0;
  return length;
}

export function sizeOf({ tables, resources, effects = NONE, timers }: Start): number {
  return lengthOfAll(tables) + lengthOfAll(resources) + lengthOfAll(timers) + effects.length;
}

export function withRows(start: Start, table: string, rows: readonly Row[]): Start {
  return { ...start, tables: { ...start.tables, [table]: rows } };
}

export function withEntries(start: Start, resource: string, entries: readonly Entry[]): Start {
  return { ...start, resources: { ...start.resources, [resource]: entries } };
}

/** The data of a design, as layers of changes, so that a change costs only as much as it touches. */
export interface Layers {
  readonly top: Start;
  readonly below?: Layers;
  /** Where it is absent, that of the layer below holds. */
  readonly past?: Past;
  /** How many layers it was flattened from. */
  readonly height?: number;
}

/** Grows with every run that leads on from the data. */
export function heightOf({ below, height = 0 }: Layers): number {
  return below ? heightOf(below) + 1 : height;
}

/** One of the runs that led to some data. It names its operation, since it also holds in other versions of the design. */
export interface PastRun {
  readonly operation: string;
  readonly params: Row;
  readonly combination: readonly number[];
  readonly before: Start;
  readonly after: Start;
  readonly earlier: PastRun | undefined;
}

/** What the runs that led to some data need of its unknowns. Under any values that meet this, they lead there too. */
export interface Past {
  readonly conditions: Conjunction;
  readonly values: Values;
  readonly earlier?: Past;
  readonly lastRun?: PastRun;
  /** The operation whose crash, before the step at that place, is the only known way to this data. */
  readonly crash?: { readonly operation: string; readonly at: number };
}

const NO_PAST: Past = { conditions: NONE, values: new Map() };

export function pastOf(layers: Layers): Past {
  for (let layer: Layers | undefined = layers; layer; layer = layer.below) if (layer.past) return layer.past;
  return NO_PAST;
}

function lookUp<Item>(
  layers: Layers,
  name: string,
  pick: (start: Start) => Readonly<Record<string, readonly Item[]>>,
): readonly Item[] {
  for (let layer: Layers | undefined = layers; layer; layer = layer.below) {
    const all = pick(layer.top);
    if (Object.hasOwn(all, name)) return all[name] ?? NONE;
  }
  return NONE;
}

export function rowsIn(layers: Layers, table: string): readonly Row[] {
  return lookUp(layers, table, ({ tables }) => tables);
}

export function entriesIn(layers: Layers, resource: string): readonly Entry[] {
  return lookUp(layers, resource, ({ resources }) => resources);
}

/** The same data in one layer. */
export function flatten(layers: Layers): Layers {
  const starts: Start[] = [];
  for (let layer: Layers | undefined = layers; layer; layer = layer.below) starts.push(layer.top);
  starts.reverse();
  const externals = unique(starts.flatMap(({ effects = NONE }) => effects.map(({ external }) => external)));
  return {
    top: {
      tables: Object.fromEntries(starts.flatMap(({ tables }) => Object.entries(tables))),
      resources: Object.fromEntries(starts.flatMap(({ resources }) => Object.entries(resources))),
      effects: effectsIn(layers, externals),
      timers: Object.fromEntries(starts.flatMap(({ timers = {} }) => Object.entries(timers))),
    },
    past: pastOf(layers),
    height: heightOf(layers),
  };
}

export function effectsIn(layers: Layers, externals: readonly string[]): Effect[] {
  const effects = [];
  const left = new Set(externals);
  for (let layer: Layers | undefined = layers; layer && left.size > 0; layer = layer.below) {
    const own = layer.top.effects?.filter(({ external }) => left.has(external)) ?? NONE;
    effects.push(...own);
    for (const { external } of own) left.delete(external);
  }
  return effects;
}

function isConsumer({ trigger }: Operation): boolean {
  return trigger.kind === "queue";
}

/** The delayed messages that wait for these operations. */
export function timersFor(layers: Layers, operations: readonly Operation[]): Start["timers"] {
  if (!operations.some(isConsumer)) return undefined;
  const waiting = operations
    .filter(isConsumer)
    .map(({ name }) => [name, lookUp(layers, name, ({ timers = {} }) => timers)] as const)
    .filter(([, all]) => all.length > 0);
  return waiting.length > 0 ? Object.fromEntries(waiting) : undefined;
}

export function slice(
  layers: Layers,
  scope: Pick<Scope, "tables" | "resources" | "externals"> & Partial<Pick<Scope, "operations">>,
): Start {
  const timers = timersFor(layers, scope.operations ?? NONE);
  const tables = Object.fromEntries(scope.tables.map((table) => [table, rowsIn(layers, table)]));
  const resources = Object.fromEntries(scope.resources.map((resource) => [resource, entriesIn(layers, resource)]));
  const effects = scope.externals.length > 0 ? effectsIn(layers, scope.externals) : NONE;
  return timers ? { timers, tables, resources, effects } : { tables, resources, effects };
}

function corrected(start: Start, { mirror, key, row, expected }: WrongMirror): Start {
  if ("resource" in mirror) {
    const { name } = mirror.resource;
    const isWrong = (entry: Entry): boolean => entry.key.join() === key.join();
    const right = expected === null ? [] : [{ key, value: expected }];
    const entries = entriesOf(start, name).flatMap((entry) => (isWrong(entry) ? right : [entry]));
    return withEntries(start, name, entries);
  }
  const isWrong = (other: Row): boolean =>
    Object.entries(other).every(([column, value]) => column === mirror.column || row?.[column] === value);
  const value = expected === null && typeof row?.[mirror.column] === "number" ? 0 : expected;
  return withRows(
    start,
    mirror.entity.name,
    rowsOf(start, mirror.entity.name).map((other) => (isWrong(other) ? { ...other, [mirror.column]: value } : other)),
  );
}

export interface Loaded {
  readonly start: Start;
  readonly world: World;
}

/** All but the rows. A trace knows these by their identity. */
function restOf({ resources, effects = NONE, timers }: Start): unknown[] {
  const rest: unknown[] = effects.slice();
  for (const name in resources) rest.push(name, ...(resources[name] ?? NONE));
  for (const name in timers) rest.push(name, ...(timers[name] ?? NONE));
  return rest;
}

const latestIn = memoised((_: Lab) => new WeakMap<World["database"], { rest: unknown[]; world: World }>());

/** Undefined where the data breaks a constraint. Equal data mostly gives the very same world, whose runs are known. */
export function load(lab: Lab, start: Start): Loaded | undefined {
  const world = worldOf(lab.machine, start);
  if (!isWorld(world)) return undefined;
  const rest = restOf(start);
  const latest = latestIn(lab).get(world.database);
  if (latest?.rest.length === rest.length && rest.every((part, at) => part === latest.rest[at]))
    return { start, world: latest.world };
  latestIn(lab).set(world.database, { rest, world });
  return { start, world };
}

export function brokenInvariants(lab: Lab, world: World, scope: Scope): Scope["invariants"] {
  return scope.invariants.filter((invariant) => offenders(lab.machine, world, invariant).length > 0);
}

/** Made-up data with its mirrors brought into line. Undefined where it breaks a constraint or a further invariant. */
export function loadValid(
  lab: Lab,
  start: Start,
  scope: Scope,
  alreadyBroken: Scope["invariants"] = NONE,
): Loaded | undefined {
  let loaded = load(lab, start);
  // One mirror may copy another.
  for (let round = 0; loaded && round <= scope.mirrors.length; round++) {
    const wrong = wrongMirrors(lab.machine, loaded.world, scope.mirrors);
    if (wrong.length === 0)
      return brokenInvariants(lab, loaded.world, scope).every((invariant) => alreadyBroken.includes(invariant))
        ? loaded
        : undefined;
    loaded = load(lab, wrong.reduce(corrected, loaded.start));
  }
  return undefined;
}
