import { isOrdering } from "../../../analysis/dataflow/comparisons.js";
import { flowOf } from "../../../analysis/dataflow/flow.js";
import { columnSlot, partsOf, resourceSlot, type Slot } from "../../../analysis/dataflow/slots.js";
import { named, type Operation } from "../../../model/design.js";
import type { Row, Value } from "../../../model/sql.js";
import { deliver } from "../../../simulate/actors.js";
import { compareValues } from "../../../simulate/expression/values.js";
import type { Difference } from "../../observed/differences.js";
import type { Trail } from "../../observed/trail.js";
import { historyOf } from "../../observed/writes.js";
import { outcomeViewer } from "../../outcome/compared-state.js";
import { differencesOf } from "../../outcome/difference.js";
import type { Lab } from "../../prepared-design.js";
import { runActor } from "../../run.js";
import { trailFrom } from "../../search/search.js";
import { seated } from "../../start/data/world.js";
import { hasPublisher } from "../../start/witness.js";
import type { Trial } from "../trial.js";
import type { Watch } from "../watch-declared-rules.js";

/** Events from outside happened in one order and arrive in any, so both orders of arrival must end alike. */

/** The field of an event that says when it happened: it is held against a column that keeps the latest such. */
export function positionFieldOf({ usage, design }: Lab, operation: Operation): string | undefined {
  const keepsLatest = (slot: Slot): boolean =>
    partsOf(slot).kind !== "field" &&
    !usage.isQuantity(slot) &&
    usage.writesTo(slot).some(({ term }) => term.slots.some((source) => partsOf(source).kind === "field"));
  const { parameters, assignments } = flowOf(operation, design);
  const isPosition = ([, slot]: [string, Slot]): boolean =>
    assignments.some((write) => write.term.slots.includes(slot) && usage.isMonotonic(write.slot)) ||
    usage.testsOf(slot).some((test) => isOrdering(test) && test.right.slots.some(keepsLatest));
  return operation.trigger.kind === "queue" ? [...parameters].find(isPosition)?.[0] : undefined;
}

function isOutsideEvent({ design }: Lab, { trigger }: Operation, params: Row): boolean {
  if (trigger.kind !== "queue" || hasPublisher({ params })) return false;
  const queue = named(design.queues, trigger.queue);
  return !queue?.ordered && queue?.orderedBy === undefined;
}

function arriving(trial: Trial, seats: readonly number[]): Trail {
  const { machine } = trial.lab;
  const start = trailFrom(seated(machine, trial.world, trial.calls.slice(0, 2)));
  const handled = seats.reduce((trail, seat) => {
    const message = trail.world.messages.find((other) => other.seat === seat);
    return message ? runActor(machine, trail, deliver(machine, trail.world, message, 0)) : trail;
  }, start);
  return trial.settled(handled);
}

/** Both wrote the very row or entry, so the later arrival decides what it holds. */
function isOverwritten({ usage }: Lab, trail: Trail, difference: Difference): boolean {
  const { kind, subject } = difference.fact;
  const slot =
    difference.kind === "changed" && (kind === "row" ? columnSlot(subject, difference.column) : resourceSlot(subject));
  const writes = historyOf(trail).writes.filter((write) => write.subject === subject && write.by.seat !== undefined);
  // What no event changes is the same in all the events about one thing.
  if (slot && usage.writesTo(slot).every(({ how }) => how === "insert")) return false;
  return (
    !(slot && usage.isQuantity(slot)) &&
    writes.some((one) => writes.some(({ id, by }) => id === one.id && by !== one.by))
  );
}

export function swapOutsideEvents(trial: Trial, watch: Watch): void {
  const { lab, calls, operations } = trial;
  const events = operations.slice(0, 2).map((operation, seat) => ({ operation, params: calls[seat]?.params ?? {} }));
  if (events.length < 2 || !events.every(({ operation, params }) => isOutsideEvent(lab, operation, params))) return;
  const [first = null, second = null] = events.map(
    ({ operation, params }): Value => params[positionFieldOf(lab, operation) ?? ""] ?? null,
  );
  const isStated = first !== null && second !== null;
  if (isStated && first === second) return;
  const seats = isStated && compareValues(first, second) > 0 ? [1, 0] : [0, 1];
  const [inOrder, swapped] = [arriving(trial, seats), arriving(trial, seats.toReversed())];
  const viewOf = outcomeViewer(lab);
  const differences = differencesOf(lab.design, viewOf(swapped.world), viewOf(inOrder.world)).filter(
    (difference) => isOverwritten(lab, swapped, difference) || isOverwritten(lab, inOrder, difference),
  );
  if (differences.length > 0)
    watch.report("swapped", swapped, "order", () => ({ kind: "swapped", differences, isStated }));
}
