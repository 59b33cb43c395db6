import { footprintOf } from "../../../analysis/access/footprint.js";
import { referrersOf } from "../../../analysis/access/references.js";
import { positionOf } from "../../../analysis/steps.js";
import { groupBy, memoised, unique } from "../../../model/collections.js";
import type { Operation } from "../../../model/design.js";
import type { Entity } from "../../../model/entity.js";
import { queueOf } from "../../../model/queues.js";
import type { Row } from "../../../model/sql.js";
import { allSteps, type Step } from "../../../model/steps.js";
import { advance } from "../../../simulate/advance.js";
import { crash } from "../../../simulate/outside-events.js";
import { isCutOff, timersIn } from "../../../simulate/queues.js";
import type { Message, World } from "../../../simulate/world.js";
import { wrongMirrors } from "../../declared-rules.js";
import { movesOf, type Trail } from "../../observed/trail.js";
import { isDeed } from "../../observed/writes.js";
import type { Lab } from "../../prepared-design.js";
import { carryOn, drain } from "../../run.js";
import { extend } from "../../search/search.js";
import { revaluedRow } from "../../symbolic/data-formulas.js";
import { outwait } from "../../waits.js";
import { dataAfter } from "../paths/unknowns.js";
import { trailsOf, type Witness } from "../witness.js";
import { brokenInvariants, entriesOf, heightOf, type Layers, pastOf, rowsIn, rowsOf } from "./data.js";
import { seed } from "./given-rows.js";
import { givenTables } from "./given-tables.js";
import { outsideMessageId } from "./message-ids.js";
import { relayed } from "./relays.js";
import { MOST_TIMERS, waitingFor } from "./timers.js";

/** Data that the design can be in, because its own operations led there. */
export interface ReachedData {
  readonly layers: Layers;
  /** The tables and resources that differ from the place before. Undefined where all may. */
  readonly changed?: readonly string[];
  /** A message that is waiting here; all others have been handled. */
  readonly message?: { readonly consumer: string; readonly fields: Row };
  /** An outbox is waiting here. For everything but polls it starts empty. */
  readonly isForPolls?: boolean;
  /** How many operations led here. */
  readonly depth: number;
}

/** Neither a message nor an outbox is waiting there. */
export function isDrained({ message, isForPolls }: ReachedData): boolean {
  return !message && !isForPolls;
}

/** For each operation that adds to a table, so that a shared ledger or outbox does not end a long workflow. */
const MOST_ROWS = 4;

const insertersIn = memoised(({ design }: Lab) =>
  groupBy(
    design.operations.flatMap((operation) => [...footprintOf(operation, design).inserts]),
    (table) => table,
  ),
);

function isTried({ steps }: Operation, step: Step | undefined): boolean {
  return (
    step !== undefined && allSteps(steps).some((outer) => outer.kind === "try" && allSteps(outer.body).includes(step))
  );
}

function isValid(lab: Lab, { operation, start }: Witness, world: World, isAtRest: boolean): boolean {
  const scope = lab.scopeOf(operation);
  const willSettle = !isAtRest || scope.operations.some(({ trigger }) => trigger.kind === "poll");
  const outgrows = (table: string): boolean => {
    const most = MOST_ROWS * (insertersIn(lab).get(table)?.length ?? 1);
    return world.database.committed.rows(table).length > most && rowsOf(start, table).length <= most;
  };
  if (scope.tables.some(outgrows)) return false;
  if (brokenInvariants(lab, world, scope).some(({ when }) => when === "always" || !willSettle)) return false;
  return willSettle || wrongMirrors(lab.machine, world, scope.mirrors).every(({ cell }) => (cell?.instance ?? 0) > 0);
}

function placeAt(lab: Lab, witness: Witness, trail: Trail, depth: number, waiting?: Message): ReachedData[] {
  const timers = timersIn(trail.world).filter((timer) => timer !== waiting);
  if (timers.length > MOST_TIMERS || !isValid(lab, witness, trail.world, !waiting && timers.length === 0)) return [];
  const left = waiting?.dueAt === undefined ? trail : { ...trail, world: { ...trail.world, messages: timers } };
  const { layers: after, fieldsOf } = dataAfter(lab, witness, left, String(heightOf(witness.layers)));
  const [start, past, { operation, params, combination }] = [after.top, pastOf(after), witness];
  const run = { operation: operation.name, params, combination, before: witness.start, after: start };
  const layers = { top: start, below: after.below, past: { ...past, lastRun: { earlier: past.lastRun, ...run } } };
  const differs = (a: unknown, b: unknown): boolean => a !== b && JSON.stringify(a) !== JSON.stringify(b);
  const changed = [
    ...Object.keys(start.tables).filter((table) => differs(rowsOf(start, table), rowsOf(witness.start, table))),
    ...Object.keys(start.resources).filter((name) => differs(entriesOf(start, name), entriesOf(witness.start, name))),
  ];
  return [
    { layers, changed, depth, message: waiting && { consumer: waiting.consumer ?? "", fields: fieldsOf(waiting) } },
  ];
}

function placesAt(lab: Lab, witness: Witness, trail: Trail, depth: number): ReachedData[] {
  const { machine } = lab;
  const waiting = trail.world.messages.flatMap((message) => {
    const { consumer, fields, seat, dueAt } = message;
    if (consumer === undefined || seat !== undefined || (dueAt !== undefined && isCutOff(message))) return [];
    const others = (at: Trail): Trail =>
      drain(machine, at, (other) => other.fields === fields && other.consumer === consumer);
    const rest = dueAt === undefined ? others(trail) : outwait(machine, others(trail), others, dueAt);
    return placeAt(lab, witness, rest, depth, message);
  });
  const drained = drain(machine, trail);
  const atRest = relayed(lab, witness.operation, drained);
  const unrelayed =
    atRest === drained ? [] : placeAt(lab, witness, drained, depth).map((place) => ({ ...place, isForPolls: true }));
  return [...placeAt(lab, witness, atRest, depth), ...unrelayed, ...waiting];
}

/** A message may be given up before its consumer has done anything, or when it has done all but acknowledge it. */
function deadLetterPlaces(
  lab: Lab,
  { operation, layers, params, world }: Witness,
  after: readonly ReachedData[],
  depth: number,
): ReachedData[] {
  const { fields } = waitingFor(operation, {
    message_id: outsideMessageId(world, lab.machine.programOf(operation)),
    ...params,
  });
  return lab.machine.consumersOf(queueOf(lab.design, operation)?.deadLetter ?? "").flatMap(({ name }) =>
    [layers, ...after.slice(0, 1).map((place) => place.layers)].map((data) => ({
      layers: data,
      changed: [],
      depth,
      message: { consumer: name, fields: revaluedRow(fields, pastOf(data).values) },
    })),
  );
}

/** Gives rows to the given tables whose parents have just got their first. */
export function withGivenChildren(lab: Lab, place: ReachedData): ReachedData {
  const { layers, changed = [] } = place;
  const tables = new Set(changed.filter((table) => layers.below && rowsIn(layers.below, table).length === 0));
  const children = new Set<Entity>();
  for (const table of tables) {
    for (const { child } of referrersOf(table, lab.design)) {
      if (!givenTables(lab).has(child.name)) continue;
      tables.add(child.name);
      children.add(child);
    }
  }
  if (children.size === 0) return place;
  return { ...place, layers: seed(lab, [...children], layers), changed: unique([...changed, ...tables]) };
}

/** Where a witness leads: with all that it sets off done, with its outbox not yet relayed, and with each message waiting. */
export function placesAfter(lab: Lab, witness: Witness, depth: number): ReachedData[] {
  const places = trailsOf(lab, witness).flatMap((trail) => placesAt(lab, witness, trail, depth));
  return [
    ...places,
    ...deadLetterPlaces(
      lab,
      witness,
      places.filter(({ message }) => !message),
      depth,
    ),
  ];
}

/** Where a witness leads with all done but for its one message to this consumer, through however many outboxes. */
export function placeAwaiting(lab: Lab, witness: Witness, { name }: Operation): ReachedData | undefined {
  const isHeld = ({ consumer }: Message): boolean => consumer === name;
  return trailsOf(lab, witness).flatMap((trail) => {
    const rest = relayed(lab, witness.operation, drain(lab.machine, trail, isHeld), isHeld);
    const [message, further] = rest.world.messages.filter(isHeld);
    return message && !further && message.dueAt === undefined ? placeAt(lab, witness, rest, 0, message) : [];
  })[0];
}

/** Where a witness leads when a step inside `try` fails. Some states are entered in no other way. */
export function placesAfterCatch(lab: Lab, witness: Witness, depth: number): ReachedData[] {
  const { operation } = witness;
  const [trail] = allSteps(operation.steps).some(({ kind }) => kind === "try") ? trailsOf(lab, witness) : [];
  const moves = trail ? movesOf(trail) : [];
  const call = moves.find(({ events }) => events.some(({ kind, step }) => kind === "call" && isTried(operation, step)));
  const before = (call ?? moves.find(({ events }) => events.some(({ step }) => isTried(operation, step))))?.previous;
  const actor = before?.world.actors[0];
  if (!before || !actor) return [];
  const move = advance(lab.machine, before.world, actor, { choose: () => 0, fault: call ? "refusal" : "failure" });
  return move ? placesAt(lab, witness, carryOn(lab.machine, extend(before, move), actor.id), depth) : [];
}

/** Where a witness leads when it crashes half-way. Sweepers have nothing to do anywhere else. */
export function placesAfterCrash(lab: Lab, witness: Witness, depth: number): ReachedData[] {
  return trailsOf(lab, witness)
    .flatMap(movesOf)
    .flatMap((move) => {
      const [actor] = move.world.actors;
      const isHalfWay = actor && actor.phase.kind === "running" && move.events.some(isDeed);
      if (!isHalfWay) return [];
      const crashed = extend(move, crash(lab.machine, move.world, actor));
      const cause = { operation: witness.operation.name, at: positionOf(witness.operation, crashed.events[0]?.step) };
      return placeAt(lab, witness, crashed, depth).map(({ layers, ...place }) => ({
        ...place,
        layers: { ...layers, past: { ...pastOf(layers), crash: cause } },
      }));
    });
}
