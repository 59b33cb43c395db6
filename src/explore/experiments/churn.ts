import { unique } from "../../model/collections.js";
import { named, type Operation, type Resource } from "../../model/design.js";
import { primaryKeyOf } from "../../model/entity.js";
import type { Row, Value } from "../../model/sql.js";
import { evict } from "../../simulate/outside.js";
import { keyAsValue } from "../../simulate/world.js";
import type { Behaviour } from "../behaviour.js";
import { flowOf } from "../flow.js";
import { footprintOf } from "../footprint.js";
import { historyOf, type Write } from "../outcome/writes.js";
import { reboot } from "../run.js";
import { extend, type Trail } from "../search/search.js";
import { partsOf } from "../slots.js";
import type { Witness } from "../start/climber.js";
import type { Layers } from "../start/data.js";
import { isConstant } from "../terms.js";
import { actingWitnesses, cellsOf, Sequence, usersOf } from "./sequence.js";
import type { Trial } from "./trial.js";

const ROUNDS = 3;

interface Churn {
  readonly trial: Trial;
  readonly trail: Trail;
  /** The write that made an entry which stays. */
  readonly write: Write;
}

export interface Leak extends Churn {
  /** How the owner lost its key, or that it only updated it. */
  readonly way: "eviction" | "update" | "restart" | Operation;
}

function emptied(layers: Layers, resources: readonly string[]): Layers {
  return { top: { tables: {}, resources: Object.fromEntries(resources.map((name) => [name, []])) }, below: layers };
}

function fillersOf(behaviour: Behaviour, name: string): Operation[] {
  return usersOf(behaviour, [name]).filter((operation) => footprintOf(operation, behaviour.lab.design).puts.has(name));
}

function survivor(trail: Trail, name: string): Write | undefined {
  return historyOf(trail).writes.find(
    ({ kind, subject, id, after }) => kind === "entry" && subject === name && after && trail.world.cells.has(id),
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

/** A run that inserts new keys, after which they are still there when every poll and cron has had its turn. */
export function growthOf(behaviour: Behaviour, { name }: Resource): Churn | undefined {
  const { usage } = behaviour.lab;
  const keyWrites = usage.keySlotsOf(name).flatMap((slot) => usage.writesTo(slot));
  const varies = (operation: Operation): boolean =>
    keyWrites.some((write) => write.operation === operation && !isConstant(write.term));
  const fillers = fillersOf(behaviour, name).filter(
    (operation) => varies(operation) && operation.trigger.kind !== "startup",
  );
  for (const witness of actingWitnesses(behaviour, fillers)) {
    const sequence = Sequence.from(behaviour, emptied(witness.layers, [name]), usersOf(behaviour, [name]));
    if (!sequence) continue;
    let trail = sequence.start;
    for (let round = 0; round < ROUNDS; round++) {
      const longer = sequence.run(trail, witness.operation, withNewKey(behaviour, witness, name, round));
      if (cellsOf(longer.world, name).length > cellsOf(trail.world, name).length) trail = longer;
    }
    trail = sequence.nextPeriod(trail, ({ removes }) => removes.has(name));
    const write = survivor(trail, name);
    const isCleared = historyOf(trail).writes.some(
      ({ subject, after, by }) =>
        subject === name && !after && ["poll", "cron"].includes(by.program.operation.trigger.kind),
    );
    if (write && !isCleared) return { trial: sequence.trial, trail, write };
  }
  return undefined;
}

/** Each way in which the owner can lose all its keys. */
function* drops(
  behaviour: Behaviour,
  sequence: Sequence,
  from: Trail,
  ownerName: string,
  follower: Resource,
): Generator<Pick<Leak, "way" | "trail">> {
  const { design, machine } = behaviour.lab;
  const owner = named(design.resources, ownerName);
  if (owner && (owner.ttl ?? owner.cap) !== undefined) {
    let evicted = from;
    for (const cell of cellsOf(from.world, ownerName)) {
      evicted = extend(evicted, evict(evicted.world, cell));
      for (const handler of machine.evictionHandlersOf(ownerName))
        evicted = sequence.run(evicted, handler, { key: keyAsValue(cell.key) });
    }
    yield { way: "eviction", trail: evicted };
  }
  const removers = sequence.operations.filter((operation) => {
    const { removes, deletes } = footprintOf(operation, design);
    return operation.trigger.kind !== "evict" && (owner ? removes : deletes).has(ownerName);
  });
  for (const witness of actingWitnesses(behaviour, removers)) {
    let trail = owner ? from : sequence.aim(from, witness);
    for (let round = 0; owner && round < ROUNDS && cellsOf(trail.world, ownerName).length > 0; round++)
      trail = sequence.aim(trail, witness);
    yield { way: witness.operation, trail };
  }
  if (owner?.in === "memory" && follower.in !== "memory")
    yield { way: "restart", trail: reboot(machine, from, 0, sequence.on("startup")) };
}

/** Whether the follower holds an entry whose owner is gone. */
function outlivesOwner(behaviour: Behaviour, trail: Trail, ownerName: string, name: string): boolean {
  const { design } = behaviour.lab;
  const entity = named(design.resources, ownerName) ? undefined : named(design.entities, ownerName);
  const cells = cellsOf(trail.world, name);
  if (!entity) return cells.length > 0 && cellsOf(trail.world, ownerName).length === 0;
  const deleted = historyOf(trail).writes.filter(({ subject, after }) => subject === ownerName && !after);
  return deleted.some(({ before }) =>
    cells.some(({ key }) => primaryKeyOf(entity).every((column) => key.includes(before?.[column] ?? null))),
  );
}

/** Churn that leaves a structure with entries that its owner has dropped. `owners` is its chain of `bounded_by`. */
export function leakOf(
  behaviour: Behaviour,
  follower: Resource,
  owners: readonly [string, ...string[]],
): Leak | undefined {
  const [ownerName] = owners;
  const { design, machine } = behaviour.lab;
  const { name } = follower;
  const deleters = design.operations.filter((operation) =>
    owners.some((table) => footprintOf(operation, design).deletes.has(table)),
  );
  const operations = unique([
    ...usersOf(behaviour, [name, ...owners]),
    ...owners.flatMap((owner) => machine.evictionHandlersOf(owner)),
    ...deleters,
  ]);
  const ownerFillers = actingWitnesses(behaviour, fillersOf(behaviour, ownerName));
  for (const witness of actingWitnesses(behaviour, fillersOf(behaviour, name))) {
    const sequence = Sequence.from(
      behaviour,
      emptied(witness.layers, [name, ...owners.filter((owner) => named(design.resources, owner))]),
      operations,
    );
    if (!sequence) continue;
    const tidied = (trail: Trail): Trail => sequence.nextPeriod(trail, ({ removes }) => removes.has(name));
    const opener = footprintOf(witness.operation, design).puts.has(ownerName) ? undefined : ownerFillers[0];
    const opened = opener ? sequence.run(sequence.start, opener.operation, opener.params) : sequence.start;
    const insert = (trail: Trail): Trail =>
      opener ? sequence.aim(trail, witness) : sequence.run(trail, witness.operation, witness.params);
    const once = insert(opened);
    const thrice = insert(insert(once));
    const leakIn = (way: Leak["way"], trail: Trail): Leak | undefined => {
      const write = survivor(trail, name);
      return write && { way, trail, write, trial: sequence.trial };
    };
    for (const from of [once, thrice]) {
      for (const { way, trail } of owners.flatMap((owner) => [...drops(behaviour, sequence, from, owner, follower)])) {
        if (outlivesOwner(behaviour, tidied(trail), ownerName, name)) return leakIn(way, tidied(trail));
      }
    }
    const grewBy = (resource: string): number =>
      cellsOf(tidied(thrice).world, resource).length - cellsOf(tidied(once).world, resource).length;
    if (grewBy(name) > 1 && grewBy(ownerName) === 0) return leakIn("update", tidied(thrice));
  }
  return undefined;
}
