import { unique, uniqueBy } from "../../model/collections.js";
import type { Operation } from "../../model/design.js";
import type { Row, Value } from "../../model/sql.js";
import { footprintOf } from "../access/footprint.js";
import { makeContact } from "../access/of-runs.js";
import { flowOf } from "../flow.js";
import type { Lab, Scope } from "../lab.js";
import { sharedKey } from "../search/key.js";
import { brokenInvariants, type Layers, type Loaded, load, loadValid, sizeOf, slice } from "./data.js";
import type { ParameterDimension } from "./parameters.js";
import { hasPublisher, meritOf, type PathSearch, type Witness } from "./path-search.js";
import { rememberedProbe } from "./probe.js";
import { rangeBeyond } from "./ranges.js";
import type { Found } from "./witnesses.js";
import type { Call, Start } from "./world.js";

/** Two requests and the data that they meet in. */
export interface Meeting {
  readonly loaded: Loaded;
  readonly layers: Layers;
  readonly calls: readonly [Call, Call];
}

const MOST_BASES = 6;
const MOST_RIVALS = 3;
const MOST_MEETINGS = 10;
const MOST_ONE_SIDED = 3;

/**
 * The witnesses to race from: one of each signature, and then the best signatures in other data. The least data
 * tells the clearest story, but another operation is more likely to find what it needs in the fullest.
 */
export function leadingWitnesses({ witnesses }: Found, most = MOST_BASES, prefersLess = true): Witness[] {
  const sorted = witnesses.toSorted(
    (a, b) => meritOf(b) - meritOf(a) || (prefersLess ? sizeOf(a.start) - sizeOf(b.start) : 0),
  );
  const firsts = uniqueBy(sorted, ({ signature }) => signature);
  const useful = firsts.filter(({ acts, endsOk }, index) => acts || endsOk || index === 0);
  return [...useful, ...sorted.filter((witness) => witness.acts && !firsts.includes(witness))].slice(0, most);
}

function otherValue({ values, role }: ParameterDimension, start: Start, value: Value | undefined): Value {
  // A neighbour of a value that passed the guards is the likeliest to pass them too.
  if (role === "amount" && typeof value === "number") return value + 1;
  return values(start).find((other) => other !== value) ?? value ?? null;
}

/** The rival's parameters, with its identities naming the same things as the first request's. */
function alignedParams(
  first: Witness,
  firstSearch: PathSearch,
  identities: readonly ParameterDimension[],
  own: Row,
): Row {
  const aligned: Record<string, Value> = { ...own };
  for (const dimension of identities) {
    const isAlike = ({ domain }: ParameterDimension): boolean => domain === dimension.domain;
    const [mine, theirs] = [identities.filter(isAlike), firstSearch.dimensions.parameters.filter(isAlike)];
    const value = first.params[theirs[mine.indexOf(dimension)]?.name ?? ""];
    const isTaken = theirs.length < 2 && mine.some((other) => other !== dimension && own[other.name] === value);
    if (value !== undefined && !isTaken) aligned[dimension.name] = value;
  }
  return aligned;
}

/** The rival's parameters: on the same rows as the first request, then with one thing different at a time. */
function rivalParams(first: Witness, firstSearch: PathSearch, rival: PathSearch, own: Row, start: Start): Row[] {
  const { parameters } = rival.dimensions;
  const identities = parameters.filter(({ role }) => role === "identity");
  const aligned = alignedParams(first, firstSearch, identities, own);
  const differing = (params: Row, dimensions: readonly ParameterDimension[]): Row => ({
    ...params,
    ...Object.fromEntries(
      dimensions.map((dimension) => [dimension.name, otherValue(dimension, start, params[dimension.name])]),
    ),
  });
  const distinct = differing(
    aligned,
    parameters.filter(({ role }) => role === "payload"),
  );
  const isSelf = rival === firstSearch;
  const swapped = identities.flatMap((a, index) =>
    identities
      .slice(index + 1)
      .flatMap((b) =>
        a.domain === b.domain
          ? [{ ...distinct, [a.name]: distinct[b.name] ?? null, [b.name]: distinct[a.name] ?? null }]
          : [],
      ),
  );
  const varied = parameters
    .filter(({ role }) => role === "identity" || (isSelf && role !== "payload"))
    .map((dimension) => differing(distinct, [dimension]));
  const isKeyed =
    first.operation.clientRetries === true ||
    flowOf(first.operation, rival.lab.design).outputs.some(({ step }) => step.kind === "call");
  const apart = isSelf && identities.length > 1 ? [differing(distinct, identities)] : [];
  return [distinct, ...swapped, ...varied, ...apart, ...(isSelf && isKeyed ? [aligned] : []), ...(isSelf ? [] : [own])];
}

/** Outside events that carry the same value of a monotonic field are one event, so they cannot differ otherwise. */
function isOneEvent(lab: Lab, operation: Operation, a: Row, b: Row): boolean {
  if (operation.trigger.kind !== "queue") return false;
  const { parameters, assignments } = flowOf(operation, lab.design);
  return [...parameters].some(
    ([name, slot]) =>
      a[name] === b[name] &&
      assignments.some((write) => write.term.slots.includes(slot) && lab.usage.isMonotonic(write.slot)),
  );
}

function valuesInAnyOrder(params: Row): string {
  return Object.values(params).sort().join();
}

interface Candidate extends Meeting {
  readonly merit: number;
  /** Alone, only one of the two changes anything. */
  readonly isOneSided: boolean;
  /** Equal for meetings that are likely to show the same. */
  readonly sort: string;
}

/** Joins the witnesses of one operation with the requests of a rival. */
class Joiner {
  private readonly isSelf: boolean;
  private readonly scope: Scope;
  private readonly bothLock: boolean;
  /** No invariant and no later work can tie two requests that never meet themselves. */
  private readonly isPlain: boolean;

  constructor(
    private readonly lab: Lab,
    private readonly base: Found,
    private readonly rival: PathSearch,
  ) {
    const operations = [base.search.operation, rival.operation];
    this.isSelf = base.search === rival;
    this.scope = lab.scopeOfAll(operations);
    this.bothLock = operations
      .map((operation) => footprintOf(operation, lab.design))
      .every(({ mutexes, rowLocks }) => mutexes.size + rowLocks.size > 0);
    this.isPlain =
      this.scope.invariants.length === 0 &&
      operations.every((operation) => lab.conflicts.downstreamOf(operation).length === 0);
  }

  private candidate(first: Witness, loaded: Loaded, params: Row, isAligned: boolean): Candidate[] {
    const { lab, isSelf } = this;
    const { operation } = this.rival;
    if (
      isSelf &&
      isOneEvent(lab, operation, first.params, params) &&
      JSON.stringify(params) !== JSON.stringify(first.params)
    )
      return [];
    const [one, two] = [
      rememberedProbe(lab, loaded.world, first.operation, first.params),
      rememberedProbe(lab, loaded.world, operation, params),
    ];
    if (!(one.acts || two.acts || this.bothLock) || (this.isPlain && !makeContact(lab, one, two))) return [];
    const pattern = Object.entries(params).map(([name, value]) =>
      isSelf ? Number(first.params[name] === value) : Object.values(first.params).indexOf(value),
    );
    const successes = Number(one.endsOk) + Number(two.endsOk);
    return [
      {
        loaded,
        layers: { top: loaded.start, below: first.layers },
        calls: [
          { operation: first.operation.name, params: first.params },
          { operation: operation.name, params },
        ],
        merit:
          (Number(one.acts) + Number(two.acts)) * 8 +
          successes * 4 +
          Number(first.isBoundary) * 2 +
          Number(isAligned) * 3,
        isOneSided: !(one.acts && two.acts) && !this.bothLock,
        sort: `${first.operation.name} ${first.signature} ${one.path} ${two.path} ${pattern}`,
      },
    ];
  }

  private candidatesFrom(first: Witness, rivals: readonly Witness[]): Candidate[] {
    const { lab, scope, isSelf, rival } = this;
    const data = load(lab, slice(first.layers, scope));
    if (!data) return [];
    const tolerated = brokenInvariants(lab, data.world, scope);
    const kept = this.base.search.chosenIn(first.combination);
    return unique((isSelf ? [first, ...rivals] : rivals).map(({ combination }) => combination)).flatMap(
      (combination) => {
        const own = rival.paramsFor(data.start, combination);
        const start = isSelf ? data.start : rival.changed(data.start, combination, own, kept);
        const loaded = start === data.start ? data : loadValid(lab, start, scope, tolerated);
        if (!loaded) return [];
        const all = rivalParams(first, this.base.search, rival, own, loaded.start);
        const varied = isSelf && combination !== first.combination ? all.slice(0, 1) : all;
        // The same rows in the other order meet as surely as in the same order.
        const aligned = valuesInAnyOrder(all[0] ?? {});
        return varied.flatMap((params) => this.candidate(first, loaded, params, valuesInAnyOrder(params) === aligned));
      },
    );
  }

  /** Both requests on the first rows, reaching for the same free range. */
  private inFreeRange(first: Witness): Candidate[] {
    const { lab, rival } = this;
    if (this.isSelf || !rangeBeyond(lab, first.operation, first.start)) return [];
    const loaded = load(lab, slice(first.layers, this.scope));
    if (!loaded) return [];
    const [own, other] = [this.base.search, rival].map((search) => {
      const range = rangeBeyond(lab, search.operation, loaded.start);
      return range && { ...search.paramsFor(loaded.start, []), ...range };
    });
    return own && other
      ? this.candidate({ ...first, params: own, signature: "in a free range" }, loaded, other, true)
      : [];
  }

  candidates(): Candidate[] {
    const rivals = this.rival
      .best()
      .filter((witness, index) => witness.acts || witness.endsOk || index === 0)
      .slice(0, MOST_RIVALS);
    // A published message exists only where its publisher left it.
    if (rivals.some(hasPublisher)) return [];
    return leadingWitnesses(this.base, MOST_BASES, this.isSelf).flatMap((first) => [
      ...this.inFreeRange(first),
      ...this.candidatesFrom(first, rivals),
    ]);
  }
}

/** Joins the witnesses of two operations on equal and on different keys. The most promising come first. */
export function meetingsOf(lab: Lab, a: Found, b: Found): Meeting[] {
  const candidates = [
    ...new Joiner(lab, a, b.search).candidates(),
    ...(a === b ? [] : new Joiner(lab, b, a.search).candidates()),
  ];
  const seen = new Set<string>();
  const chosen: Candidate[] = [];
  for (const candidate of candidates.sort((x, y) => y.merit - x.merit)) {
    const { calls, loaded, sort, isOneSided } = candidate;
    const identity = calls.map((call) => JSON.stringify(call)).sort() + sharedKey(lab.machine, loaded.world);
    const room = isOneSided ? MOST_ONE_SIDED - chosen.filter((other) => other.isOneSided).length : 1;
    if (chosen.length < MOST_MEETINGS && room > 0 && !seen.has(sort) && !seen.has(identity)) chosen.push(candidate);
    seen.add(sort).add(identity);
  }
  return chosen;
}
