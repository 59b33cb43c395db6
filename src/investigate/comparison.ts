import { groupBy, unique } from "../model/collections.js";
import type { Observation } from "../model/evidence/observations.js";
import type { SourceStanding } from "../model/evidence/report.js";
import { valuesDiffer } from "../model/evidence/values.js";
import { counted } from "../model/wording.js";
import { duration } from "./words.js";

/** `unordered`: the values differ, and no versions say which is newer. */
type Drift = "behind" | "ahead" | "same-version" | "unordered";

export interface ComparedCopy {
  readonly copy: Observation;
  readonly status: SourceStanding;
  readonly note?: string;
  readonly primary?: Observation;
  readonly drift?: Drift;
  /** How long after the primary's write the copy was seen. */
  readonly age?: number;
}

export type Divergence = ComparedCopy & { readonly primary: Observation; readonly drift: Drift };

export interface EntityComparison {
  readonly entity: string;
  /** The names of the primaries among its sources, fetched or not. */
  readonly owners: readonly string[];
  /** The owner's newest reading. */
  readonly primary?: Observation;
  readonly readings: readonly ComparedCopy[];
  /** One for each source that differs from the primary. */
  readonly divergences: readonly Divergence[];
}

/** The difference of two numbers; undefined unless both are known. */
export function minus(left: number | undefined, right: number | undefined): number | undefined {
  return left === undefined || right === undefined ? undefined : left - right;
}

export function driftOf(copy: Observation, primary: Observation): Drift | undefined {
  const lead = minus(copy.version, primary.version);
  if (lead) return lead < 0 ? "behind" : "ahead";
  if (!valuesDiffer(copy, primary)) return undefined;
  return lead === 0 ? "same-version" : "unordered";
}

export function mayBeBehind(drift: Drift | undefined): boolean {
  return drift === "behind" || drift === "unordered";
}

/** As in mirrors, an absent cache entry agrees with anything. */
function isCacheMiss({ source, value, version }: Observation): boolean {
  return source.role === "cache" && value === null && version === undefined;
}

function driftInWords({ copy, primary, drift }: Divergence): string {
  if (drift === "unordered") return "another value";
  if (drift === "same-version") return "the same version with another value";
  return `${counted(Math.abs(minus(copy.version, primary.version) ?? 0), "version")} ${drift}`;
}

/** Of a primary that was seen several times, the reading that stood when the copy was seen. */
function referenceFor(copy: Observation, primaries: readonly Observation[]): Observation | undefined {
  const { at } = copy;
  if (at === undefined) return primaries.at(-1);
  const index = primaries.findLastIndex((primary) => (primary.writtenAt ?? primary.at ?? at) <= at);
  const next = primaries[index + 1];
  return next && !driftOf(copy, next) ? next : primaries[Math.max(index, 0)];
}

function excused(divergence: Divergence): ComparedCopy | undefined {
  const { copy, drift, age } = divergence;
  const { window, role } = copy.source;
  if (!mayBeBehind(drift) || age === undefined) return undefined;
  // A checkpoint keeps its moment for good, so one from before the write is simply behind.
  if (age < 0 && role !== "checkpoint") {
    return { copy, age, status: "not-compared", note: `seen ${duration(-age)} before the primary's write` };
  }
  if (age < 0 || window === undefined || age > window) return undefined;
  const note = `seen ${duration(age)} after the write, inside its ${duration(window)} window`;
  return { ...divergence, status: "expected-lag", note };
}

function compare(copy: Observation, primaries: readonly Observation[]): ComparedCopy {
  if (copy.unfetched) return { copy, status: "not-fetched", note: copy.unfetched };
  if (copy.source === primaries[0]?.source) return { copy, status: "primary" };
  if (isCacheMiss(copy)) return { copy, status: "absent", note: "a cache miss" };
  const primary = referenceFor(copy, primaries);
  if (!primary) return { copy, status: "not-compared", note: "no reading of a primary" };
  const drift = driftOf(copy, primary);
  if (drift) {
    const divergence: Divergence = { copy, status: "differs", primary, drift, age: minus(copy.at, primary.writtenAt) };
    return excused(divergence) ?? { ...divergence, note: driftInWords(divergence) };
  }
  const comparable = (["value", "version"] as const).some(
    (key) => copy[key] !== undefined && primary[key] !== undefined,
  );
  if (comparable) return { copy, primary, status: "agrees" };
  return { copy, primary, status: "not-compared", note: "one gives only a value and the other only a version" };
}

function compareEntity(entity: string, observations: readonly Observation[]): EntityComparison {
  const ofPrimaries = observations.filter(({ source }) => source.role === "primary");
  const fetched = ofPrimaries.filter(({ unfetched }) => !unfetched);
  const primaries = fetched
    .filter(({ source }) => source === fetched[0]?.source)
    .sort((a, b) => minus(a.at, b.at) || minus(a.version, b.version) || 0);
  const readings = observations.map((observation) => compare(observation, primaries));
  const differing = readings.filter((reading): reading is Divergence => reading.status === "differs");
  return {
    entity,
    owners: unique(ofPrimaries.map(({ source }) => source.name)),
    primary: primaries.at(-1),
    readings,
    divergences: [...groupBy(differing, ({ copy }) => copy.source.name).values()].map(([first]) => first),
  };
}

/** Sets every observation beside its primary's. */
export function compareSources(observations: readonly Observation[]): Map<string, EntityComparison> {
  const groups = groupBy(observations, ({ entity }) => entity);
  return new Map([...groups].map(([entity, group]) => [entity, compareEntity(entity, group)]));
}
