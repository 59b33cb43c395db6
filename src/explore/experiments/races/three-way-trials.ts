import { footprintOfStep } from "../../../analysis/access/footprint.js";
import { flowOf } from "../../../analysis/dataflow/flow.js";
import { partsOf, type Slot } from "../../../analysis/dataflow/slots.js";
import type { SlotAssignment } from "../../../analysis/dataflow/tracer.js";
import { isDeadline } from "../../../analysis/roles/of-values.js";
import { groupBy, unique, uniqueBy } from "../../../model/collections.js";
import type { Operation } from "../../../model/design.js";
import { ttlOf } from "../../../model/lifetimes.js";
import type { Row } from "../../../model/sql.js";
import { allSteps } from "../../../model/steps.js";
import type { Lab } from "../../prepared-design.js";
import { type Layers, load, slice } from "../../start/data/data.js";
import type { Call } from "../../start/data/world.js";
import type { Found } from "../../start/find-witnesses.js";
import { leadingWitnesses } from "../../start/leading-witnesses.js";
import { meetingsOf } from "../../start/pairs/pair-starts.js";
import { alignedParams, otherValue } from "../../start/pairs/rival-params.js";
import { parameterDimensions } from "../../start/paths/parameter-choices.js";
import { hasPublisher, type Witness } from "../../start/witness.js";
import { Trial } from "../trial.js";

/** Races that need three requests. */

const MOST_STARTS = 2;

export function placedTrial(lab: Lab, layers: Layers, calls: readonly Call[]): Trial[] {
  const scope = lab.scopeOfAll(calls.map(({ operation }) => lab.machine.program(operation).operation));
  const loaded = load(lab, slice(layers, scope));
  const placed = calls.map((call, seat) => ({ ...call, instance: seat % lab.machine.instances.length }));
  return loaded ? [new Trial(lab, loaded, layers, placed)] : [];
}

/** A request of `found` on the same things as these. */
function joining({ search }: Found, layers: Layers, others: readonly Pick<Call, "operation" | "params">[]): Row[] {
  const { lab, scope } = search;
  const identities = search.dimensions.parameters.filter(({ role }) => role === "identity");
  return search
    .acting()
    .filter((witness) => !hasPublisher(witness))
    .slice(0, 1)
    .map((witness) =>
      others.reduce(
        (own, { operation, params }) => {
          const dimensions = parameterDimensions(lab, lab.machine.program(operation).operation);
          return alignedParams(params, dimensions, identities, own);
        },
        search.aimed(slice(layers, scope), witness),
      ),
    );
}

/** The slots in which an operation records a hold that runs out. */
function holdsTakenBy({ design }: Lab, operation: Operation): Slot[] {
  const { assignments } = flowOf(operation, design);
  const runsOut = ({ slot, step }: SlotAssignment): boolean =>
    partsOf(slot).kind === "resource"
      ? ttlOf(design, partsOf(slot).owner) !== undefined && step?.kind === "set" && step.ifAbsent
      : assignments.some(({ step: other, term }) => other === step && isDeadline(term));
  return assignments
    .filter(
      (write) =>
        write.how !== "key" && write.term.slots.some((slot) => partsOf(slot).kind === "parameter") && runsOut(write),
    )
    .map(({ slot }) => slot);
}

/** A request that relies on a hold, beside another holder who takes it once it has lapsed and then relies on it too. */
export function takeoverLineups(lab: Lab, user: Found, all: ReadonlyMap<Operation, Found>): Trial[] {
  const { operation, dimensions } = user.search;
  const { parameters, tests } = flowOf(operation, lab.design);
  if (operation.trigger.kind !== "request") return [];
  const matched = tests.flatMap(({ op, left, right }) =>
    op === "=" || op === "<>" ? [[...left.slots, ...right.slots]] : [],
  );
  const holds = unique(matched.flat()).flatMap((slot) => {
    const takers = unique(lab.usage.writesTo(slot).map((write) => write.operation));
    const taker = takers.find((other) => other !== operation && holdsTakenBy(lab, other).includes(slot));
    const holder = dimensions.parameters.find(({ name }) =>
      matched.some((pair) => pair.includes(slot) && pair.includes(parameters.get(name) ?? "")),
    );
    const found = taker && all.get(taker);
    return found && holder && !lab.usage.isKeyColumn(slot) ? [{ found, holder }] : [];
  });
  return holds.flatMap(({ found, holder }) =>
    leadingWitnesses(user, MOST_STARTS)
      .filter(({ acts, endsOk }) => acts && endsOk)
      .slice(0, 1)
      .flatMap(({ params, start, layers }: Witness) => {
        const first = { operation: operation.name, params };
        const second = {
          ...first,
          params: { ...params, [holder.name]: otherValue(holder, start, params[holder.name]) },
        };
        return joining(found, layers, [second]).flatMap((taking) =>
          placedTrial(lab, layers, [first, { operation: found.search.operation.name, params: taking }, second]),
        );
      }),
  );
}

function namesOf(operations: readonly Operation[]): string {
  return JSON.stringify(operations.map(({ name }) => name).sort());
}

/** Every three different operations of which each can touch what another does. */
export function triosIn(pairs: readonly (readonly [Operation, Operation])[]): [Operation, Operation, Operation][] {
  const different = pairs.filter(([a, b]) => a !== b && a.trigger.kind === "request" && b.trigger.kind === "request");
  const trios = different.flatMap(([a, b]) =>
    different.flatMap((other): [Operation, Operation, Operation][] => {
      const [third, ...rest] = other.filter((operation) => operation !== a && operation !== b);
      return third && rest.length === 0 ? [[a, b, third]] : [];
    }),
  );
  return uniqueBy(trios, namesOf);
}

/** Each lock that an operation can hold while it waits for another, by table or mutex. */
function waitsOf({ design }: Lab, operation: Operation): { operation: Operation; held: string; wanted: string }[] {
  let held: string[] = [];
  let isOpen = false;
  return allSteps(operation.steps).flatMap((step) => {
    const footprint = footprintOfStep(step, design);
    const rows = [...footprint.rowLocks, ...footprint.updates.keys(), ...footprint.deletes];
    const waits = held.flatMap((one) =>
      [...rows, ...footprint.mutexes].flatMap((wanted) => (wanted === one ? [] : { operation, held: one, wanted })),
    );
    if (step.kind === "begin" || step.kind === "commit") isOpen = step.kind === "begin";
    held = unique([...held, ...footprint.mutexes, ...(isOpen ? rows : [])]);
    return waits;
  });
}

/** Three different requests of which each can hold what the one before it waits for. */
export function ringsIn(lab: Lab): [Operation, Operation, Operation][] {
  const waits = lab.design.operations.flatMap((operation) =>
    operation.trigger.kind === "request" ? waitsOf(lab, operation) : [],
  );
  const holders = groupBy(waits, ({ held }) => held);
  const after = ({ wanted }: { wanted: string }): typeof waits => holders.get(wanted) ?? [];
  const rings = waits.flatMap((a) =>
    after(a).flatMap((b) =>
      after(b).flatMap((c): [Operation, Operation, Operation][] =>
        c.wanted === a.held ? [[a.operation, b.operation, c.operation]] : [],
      ),
    ),
  );
  return uniqueBy(
    rings.filter((ring) => unique(ring).length === ring.length),
    namesOf,
  );
}

/** The best meetings of two of them, with the third on the same things. */
export function trioLineups(lab: Lab, a: Found, b: Found, c: Found): Trial[] {
  return meetingsOf(lab, a, b)
    .slice(0, MOST_STARTS)
    .flatMap(({ layers, calls }) =>
      joining(c, layers, calls).flatMap((params) =>
        placedTrial(lab, layers, [...calls, { operation: c.search.operation.name, params }]),
      ),
    );
}
