import { named, type Operation } from "../../model/design.js";
import type { Row, Value } from "../../model/sql.js";
import { flowOf } from "../flow.js";
import { footprintOf } from "../footprint.js";
import type { Lab } from "../lab.js";
import { partsOf } from "../slots.js";
import { type Climber, meritOf, type Witness } from "./climber.js";
import { makeContact } from "./contact.js";
import { brokenInvariants, type Layers, type Loaded, load, loadValid, sizeOf, slice } from "./data.js";
import type { ParameterDimension } from "./dimensions.js";
import { rememberedProbe } from "./probe.js";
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

/**
 * The witnesses to race from: one of each signature, and then the best signatures in other data. The least data
 * tells the clearest story, but another operation is more likely to find what it needs in the fullest.
 */
export function leadingWitnesses({ witnesses }: Found, most = MOST_BASES, prefersLess = true): Witness[] {
  const sorted = witnesses.toSorted(
    (a, b) => meritOf(b) - meritOf(a) || (prefersLess ? sizeOf(a.start) - sizeOf(b.start) : 0),
  );
  const firsts = sorted.filter(
    (witness, index) => sorted.findIndex(({ signature }) => signature === witness.signature) === index,
  );
  const useful = firsts.filter(({ acts, endsOk }, index) => acts || endsOk || index === 0);
  return [...useful, ...sorted.filter((witness) => witness.acts && !firsts.includes(witness))].slice(0, most);
}

function otherValue({ values, role }: ParameterDimension, start: Start, value: Value | undefined): Value {
  // A neighbour of a value that passed the guards is the likeliest to pass them too.
  if (role === "amount" && typeof value === "number") return value + 1;
  return values(start).find((other) => other !== value) ?? value ?? null;
}

/** The rival's parameters: on the same rows as the first request, then with one thing different at a time. */
function rivalParams(first: Witness, firstClimber: Climber, rival: Climber, own: Row, start: Start): Row[] {
  const { parameters } = rival.dimensions;
  const identities = parameters.filter(({ role }) => role === "identity");
  const aligned: Record<string, Value> = { ...own };
  for (const dimension of identities) {
    const theirs = firstClimber.dimensions.parameters.filter(({ domain }) => domain === dimension.domain);
    const position = identities.filter(({ domain }) => domain === dimension.domain).indexOf(dimension);
    const value = first.params[theirs[position]?.name ?? ""];
    const isTaken = identities.some(
      (other) =>
        other !== dimension && other.domain === dimension.domain && theirs.length < 2 && own[other.name] === value,
    );
    if (value !== undefined && !isTaken) aligned[dimension.name] = value;
  }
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
  const isSelf = rival === firstClimber;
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
  return [distinct, ...swapped, ...varied, ...(isSelf && isKeyed ? [aligned] : []), ...(isSelf ? [] : [own])];
}

/** Outside events that carry the same value of a monotonic field are one event, so they cannot differ otherwise. */
function isOneEvent(lab: Lab, operation: Operation, a: Row, b: Row): boolean {
  if (operation.trigger.kind !== "queue") return false;
  const { parameters, assignments } = flowOf(operation, lab.design);
  const isMonotonic = (slot: string): boolean => {
    const { owner, name } = partsOf(slot);
    return (
      named(lab.design.entities, owner)?.monotonic.includes(name) === true ||
      named(lab.design.resources, owner)?.monotonic === true
    );
  };
  return [...parameters].some(
    ([name, slot]) =>
      a[name] === b[name] && assignments.some((write) => write.term.slots.includes(slot) && isMonotonic(write.slot)),
  );
}

function hasPublisher(witness: Witness): boolean {
  return Object.hasOwn(witness.params, "message_id");
}

function joined(lab: Lab, base: Found, rival: Found, into: Map<string, Meeting & { merit: number }>): void {
  const { operation } = rival.climber;
  const isSelf = base === rival;
  const scope = lab.scopeOfAll([base.climber.operation, operation]);
  const rivals = rival.climber
    .best()
    .filter((witness, index) => witness.acts || witness.endsOk || index === 0)
    .slice(0, MOST_RIVALS);
  // A published message exists only where its publisher left it.
  if (rivals.some(hasPublisher)) return;
  const takesLocks = [base, rival].every(({ climber }) => {
    const { mutexes, rowLocks } = footprintOf(climber.operation, lab.design);
    return mutexes.size + rowLocks.size > 0;
  });
  // Invariants and later work can tie requests that never meet themselves.
  const isPlain =
    scope.invariants.length === 0 &&
    [base, rival].every(({ climber }) => lab.conflicts.downstreamOf(climber.operation).length === 0);
  for (const first of leadingWitnesses(base, MOST_BASES, isSelf)) {
    const data = load(lab, slice(first.layers, scope));
    if (!data) continue;
    const tolerated = brokenInvariants(lab, data.world, scope);
    const alone = rememberedProbe(lab, data.world, first.operation, first.params);
    const kept = base.climber.chosenIn(first.combination);
    for (const { combination } of isSelf ? [first, ...rivals] : rivals) {
      const own = rival.climber.paramsFor(data.start, combination);
      const start: Start = isSelf ? data.start : rival.climber.changed(data.start, combination, own, kept);
      const loaded: Loaded | undefined = start === data.start ? data : loadValid(lab, start, scope, tolerated);
      if (!loaded) continue;
      const all = rivalParams(first, base.climber, rival.climber, own, loaded.start);
      for (const [rank, params] of (isSelf && combination !== first.combination ? all.slice(0, 1) : all).entries()) {
        if (
          isSelf &&
          isOneEvent(lab, operation, first.params, params) &&
          JSON.stringify(params) !== JSON.stringify(first.params)
        )
          continue;
        const second = rememberedProbe(lab, loaded.world, operation, params);
        if (
          !(first.acts || second.acts || takesLocks) ||
          (isPlain && loaded === data && !makeContact(lab, alone, second))
        )
          continue;
        const pattern = Object.entries(params).map(([name, value]) =>
          isSelf ? Number(first.params[name] === value) : Object.values(first.params).indexOf(value),
        );
        const key = `${first.operation.name} ${first.signature} ${second.path} ${pattern} ${loaded === data}`;
        const merit =
          (Number(first.acts) + Number(second.acts)) * 8 +
          (Number(first.endsOk) + Number(second.endsOk)) * 4 +
          Number(first.isBoundary) * 2 -
          Math.min(rank, 1) * 3;
        const calls = [
          { operation: first.operation.name, params: first.params },
          { operation: operation.name, params },
        ] as const;
        if (!into.has(key)) into.set(key, { loaded, layers: { top: loaded.start, below: first.layers }, calls, merit });
      }
    }
  }
}

/** Joins the witnesses of two operations on equal and on different keys. The most promising come first. */
export function meetingsOf(lab: Lab, a: Found, b: Found): Meeting[] {
  const meetings = new Map<string, Meeting & { merit: number }>();
  joined(lab, a, b, meetings);
  if (a !== b) joined(lab, b, a, meetings);
  const distinct = new Map<string, Meeting>();
  for (const meeting of [...meetings.values()].sort((x, y) => y.merit - x.merit)) {
    const key =
      meeting.calls.map((call) => JSON.stringify(call)).sort() +
      lab.machine.database.sharedKey(meeting.loaded.world.database) +
      JSON.stringify(meeting.loaded.start.resources);
    if (distinct.size < MOST_MEETINGS && !distinct.has(key)) distinct.set(key, meeting);
  }
  return [...distinct.values()];
}
