import { footprintOf } from "../../../analysis/access/footprint.js";
import { fillersOf, usersOfResources } from "../../../analysis/access/of-resources.js";
import { flowOf } from "../../../analysis/dataflow/flow.js";
import { partsOf } from "../../../analysis/dataflow/slots.js";
import { isConstant } from "../../../analysis/dataflow/terms.js";
import { isPeriodic } from "../../../analysis/resources.js";
import type { Operation, Resource } from "../../../model/design.js";
import type { Row, Value } from "../../../model/sql.js";
import type { Cell } from "../../../simulate/world.js";
import type { Behaviour } from "../../behaviour.js";
import type { Churn } from "../../observed/probes.js";
import type { Trail } from "../../observed/trail.js";
import { historyOf, type Write } from "../../observed/writes.js";
import type { Layers } from "../../start/data/data.js";
import type { Witness } from "../../start/witness.js";
import { failuresOf } from "../faults/fault-points.js";
import { actingWitnesses, cellsOf, Sequence } from "./sequence.js";

export const ROUNDS = 3;

export function emptied(layers: Layers, resources: readonly string[]): Layers {
  return { top: { tables: {}, resources: Object.fromEntries(resources.map((name) => [name, []])) }, below: layers };
}

function staysForGood(cell: Cell | undefined): boolean {
  return cell !== undefined && cell.expiry === undefined;
}

export function survivor(trail: Trail, name: string): Write | undefined {
  return historyOf(trail).writes.find(
    ({ kind, subject, id, after }) =>
      kind === "entry" && subject === name && after && staysForGood(trail.world.cells.get(id)),
  );
}

function another(value: Value, round: number): Value {
  if (round === 0) return value;
  if (typeof value === "number") return value + round;
  return typeof value === "string" ? `${value}${round + 1}` : value;
}

/** The witness's parameters, with new values for those that the resource's keys are made of. */
function withNewKey(behaviour: Behaviour, { operation, params }: Witness, name: string, round: number): Row {
  const { parameters, assignments } = flowOf(operation, behaviour.lab.design);
  const keys = assignments
    .filter(({ slot, how }) => how === "key" && partsOf(slot).owner === name)
    .flatMap(({ term }) => term.slots);
  const renewed = [...parameters]
    .filter(([, slot]) => keys.includes(slot))
    .map(([parameter]) => [parameter, another(params[parameter] ?? null, round)]);
  return { ...params, ...Object.fromEntries(renewed) };
}

function newKeyFillersOf(behaviour: Behaviour, name: string): Operation[] {
  const { usage } = behaviour.lab;
  const keyWrites = usage.keySlotsOf(name).flatMap((slot) => usage.writesTo(slot));
  const varies = (operation: Operation): boolean =>
    keyWrites.some((write) => write.operation === operation && !isConstant(write.term));
  return fillersOf(behaviour.lab.design, name).filter(
    (operation) => varies(operation) && operation.trigger.kind !== "startup",
  );
}

/** The ways in which one more request can go on from a trail. */
type Send = (sequence: Sequence, trail: Trail, operation: Operation, params: Row) => readonly Trail[];

/** Rounds of the witness's request with new keys. Of the runs that `send` gives, the first that adds an entry counts. */
function grown(behaviour: Behaviour, witness: Witness, name: string, send: Send): Churn | undefined {
  const users = usersOfResources(behaviour.lab.design, [name]);
  const sequence = Sequence.from(behaviour, emptied(witness.layers, [name]), users);
  if (!sequence) return undefined;
  let trail = sequence.start;
  for (let round = 0; round < ROUNDS; round++) {
    const size = cellsOf(trail.world, name).length;
    const runs = send(sequence, trail, witness.operation, withNewKey(behaviour, witness, name, round));
    trail = runs.find(({ world }) => cellsOf(world, name).length > size) ?? trail;
  }
  trail = sequence.nextPeriod(trail, ({ removes }) => removes.has(name));
  const write = survivor(trail, name);
  const isCleared = historyOf(trail).writes.some(
    ({ subject, after, by }) => subject === name && !after && isPeriodic(by.program.operation),
  );
  return write && !isCleared ? { trial: sequence.trial, trail, write } : undefined;
}

function firstGrowth(behaviour: Behaviour, fillers: Operation[], name: string, send: Send): Churn | undefined {
  for (const witness of actingWitnesses(behaviour, fillers)) {
    const growth = grown(behaviour, witness, name, send);
    if (growth) return growth;
  }
  return undefined;
}

/** A run that inserts new keys, after which they are still there when every poll and cron has had its turn. */
export function growthOf(behaviour: Behaviour, { name }: Resource): Churn | undefined {
  const running: Send = (sequence, ...request) => sequence.everyRun(...request);
  return firstGrowth(behaviour, newKeyFillersOf(behaviour, name), name, running);
}

/** The same through requests that remove their own entry again, unless a step between the two fails. */
export function growthOnFailureOf(behaviour: Behaviour, { name }: Resource): Churn | undefined {
  const { design, machine } = behaviour.lab;
  const tidy = newKeyFillersOf(behaviour, name).filter((operation) => footprintOf(operation, design).removes.has(name));
  return firstGrowth(behaviour, tidy, name, (_, ...request) => failuresOf(machine, ...request));
}
