import { flowOf } from "../../../analysis/dataflow/flow.js";
import { partsOf } from "../../../analysis/dataflow/slots.js";
import type { Operation } from "../../../model/design.js";
import { type Row, UNIT_MILLISECONDS, type Value } from "../../../model/sql.js";
import { isTime } from "../../../simulate/generated.js";
import { positionFieldOf } from "../../experiments/ordering/outside-events.js";
import type { Lab } from "../../prepared-design.js";
import { withRealRanges } from "../data/ranges.js";
import type { Start } from "../data/world.js";
import type { ParameterDimension } from "../paths/dimensions.js";
import { withListsReversed } from "../paths/list-choices.js";
import type { PathSearch } from "../paths/path-search.js";
import type { Witness } from "../witness.js";

/** What the second request of a race sends, given the first. */

export function otherValue({ values, leeway }: ParameterDimension, start: Start, value: Value | undefined): Value {
  // A neighbour of a value that passed the guards is the likeliest to pass them too.
  if (leeway && typeof value === "number") return value + leeway.step;
  return values(start).find((other) => other !== value) ?? value ?? null;
}

/** The rival's parameters, with its identities naming the same things as the first request's. */
export function alignedParams(
  first: Row,
  firstDimensions: readonly ParameterDimension[],
  identities: readonly ParameterDimension[],
  own: Row,
): Row {
  const aligned: Record<string, Value> = { ...own };
  for (const dimension of identities) {
    const isAlike = ({ domain }: ParameterDimension): boolean => domain === dimension.domain;
    const [mine, theirs] = [identities.filter(isAlike), firstDimensions.filter(isAlike)];
    const value = first[theirs[mine.indexOf(dimension)]?.name ?? ""];
    const isTaken = theirs.length < 2 && mine.some((other) => other !== dimension && own[other.name] === value);
    if (value !== undefined && !isTaken) aligned[dimension.name] = value;
  }
  return aligned;
}

/** Each two identities of one sort change places. */
function swapsOf(params: Row, identities: readonly ParameterDimension[]): Row[] {
  return identities.flatMap((a, index) =>
    identities
      .slice(index + 1)
      .filter((b) => a.domain === b.domain)
      .map((b) => ({ ...params, [a.name]: params[b.name] ?? null, [b.name]: params[a.name] ?? null })),
  );
}

/** A poll names nothing. A rival that would make a new entry meets it only by adding to one that is there. */
function onStoredEntries(identities: readonly ParameterDimension[], params: Row, start: Start): Row[] {
  return identities.flatMap(({ name, isCreated, domain, values, names }) => {
    const kinds = domain.slots.map((slot) => partsOf(slot).kind);
    const namesEntries = isCreated && kinds.includes("key") && !kinds.includes("column");
    const stored = namesEntries ? values(start).find((value) => names?.(start, value)) : undefined;
    return stored === undefined ? [] : [{ ...params, [name]: stored }];
  });
}

/** The rival's parameters: on the same rows as the first request, then with one thing different at a time. */
export function rivalParams(first: Witness, firstSearch: PathSearch, rival: PathSearch, own: Row, start: Start): Row[] {
  const { parameters } = rival.dimensions;
  const identities = parameters.filter(({ role }) => role === "identity");
  const aligned = alignedParams(first.params, firstSearch.dimensions.parameters, identities, own);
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
  const swapped = swapsOf(distinct, identities);
  const variable = parameters.filter(({ role }) => role === "identity" || (isSelf && role !== "payload"));
  const varied = variable.map((dimension) => differing(distinct, [dimension]));
  // Under the first's new key the rival is only turned away, so each change is also tried with a key of its own.
  const created = isSelf ? identities.filter(({ isCreated }) => isCreated) : [];
  const apartInKey = differing(distinct, created);
  const ofOwnRows = (created.length > 0 ? [apartInKey] : []).flatMap((params) => [
    ...swapsOf(params, identities),
    ...variable.filter(({ isCreated }) => !isCreated).map((dimension) => differing(params, [dimension])),
  ]);
  // Past the two rows that requests are usually aimed at, one of those that a limit counts.
  const counted = (isSelf ? identities : []).flatMap(({ name, existing }) =>
    (existing?.(start).slice(2).slice(-1) ?? []).map((value) => ({ ...distinct, [name]: value })),
  );
  const isKeyed =
    first.operation.clientRetries === true ||
    flowOf(first.operation, rival.lab.design).outputs.some(({ step }) => step.kind === "call");
  const apart = isSelf && identities.length > 1 ? [differing(distinct, identities)] : [];
  const respelled = parameters.flatMap(({ name, respellings }) => {
    const text = distinct[name];
    return typeof text === "string" ? respellings.map((respell) => ({ ...distinct, [name]: respell(text) })) : [];
  });
  // Of two events from outside, the rival is the later one, or else the earlier.
  const [position, firstPosition] = [rival, firstSearch].map(({ lab, operation }) => positionFieldOf(lab, operation));
  const at = first.params[firstPosition ?? ""];
  const step = isTime(at ?? null) ? UNIT_MILLISECONDS.hour : 1;
  const around =
    position && typeof at === "number"
      ? [at + step, at - step].filter((value) => value > 0).map((value) => ({ ...distinct, [position]: value }))
      : [];
  return [
    ...around,
    ...(firstSearch.dimensions.parameters.length === 0 ? onStoredEntries(identities, distinct, start) : []),
    distinct,
    ...swapped,
    ...withListsReversed(distinct),
    ...respelled,
    ...varied,
    ...counted,
    ...apart,
    ...ofOwnRows,
    ...(isSelf && isKeyed ? [aligned] : []),
    ...(isSelf ? [] : [own]),
  ].map((params) => withRealRanges(rival.lab, rival.operation, params));
}

/** Outside events that carry the same value of a monotonic field are one event, so they cannot differ otherwise. */
export function isOneEvent(lab: Lab, operation: Operation, a: Row, b: Row): boolean {
  if (operation.trigger.kind !== "queue") return false;
  const { parameters, assignments } = flowOf(operation, lab.design);
  return [...parameters].some(
    ([name, slot]) =>
      a[name] === b[name] &&
      assignments.some((write) => write.term.slots.includes(slot) && lab.usage.isMonotonic(write.slot)),
  );
}
