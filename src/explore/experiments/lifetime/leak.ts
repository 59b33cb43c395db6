import { footprintOf } from "../../../analysis/access/footprint.js";
import { fillersOf, usersOfResources } from "../../../analysis/access/of-resources.js";
import { unique } from "../../../model/collections.js";
import { named, type Resource } from "../../../model/design.js";
import { primaryKeyOf } from "../../../model/entity.js";
import { ttlOf } from "../../../model/lifetimes.js";
import { evict } from "../../../simulate/outside-events.js";
import { keyAsValue } from "../../../simulate/world.js";
import type { Behaviour } from "../../behaviour.js";
import type { Leak } from "../../observed/probes.js";
import type { Trail } from "../../observed/trail.js";
import { historyOf } from "../../observed/writes.js";
import { reboot } from "../../run.js";
import { extend } from "../../search/search.js";
import { emptied, ROUNDS, survivor } from "./growth.js";
import { actingWitnesses, cellsOf, Sequence } from "./sequence.js";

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
  if (owner && (ttlOf(design, ownerName) ?? owner.cap) !== undefined) {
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
    const { operation } = witness;
    const runsFrom = (trail: Trail): Trail[] => sequence.everyRun(trail, operation, sequence.aimed(trail, witness));
    for (const [answers, first] of runsFrom(from).entries()) {
      let trail = first;
      for (let round = 1; owner && round < ROUNDS && cellsOf(trail.world, ownerName).length > 0; round++)
        trail = runsFrom(trail)[answers] ?? trail;
      yield { way: operation, trail };
    }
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
    ...usersOfResources(behaviour.lab.design, [name, ...owners]),
    ...owners.flatMap((owner) => machine.evictionHandlersOf(owner)),
    ...deleters,
  ]);
  const ownerFillers = actingWitnesses(behaviour, fillersOf(behaviour.lab.design, ownerName));
  for (const witness of actingWitnesses(behaviour, fillersOf(behaviour.lab.design, name))) {
    const sequence = Sequence.from(
      behaviour,
      emptied(witness.layers, [name, ...owners.filter((owner) => named(design.resources, owner))]),
      operations,
    );
    if (!sequence) continue;
    const tidied = (trail: Trail): Trail => sequence.nextPeriod(trail, ({ removes }) => removes.has(name));
    const opener = footprintOf(witness.operation, design).puts.has(ownerName) ? undefined : ownerFillers[0];
    const { start } = sequence;
    const opened = opener ? sequence.runChanging(ownerName, start, opener.operation, opener.params) : start;
    const insert = (trail: Trail): Trail =>
      sequence.runChanging(name, trail, witness.operation, opener ? sequence.aimed(trail, witness) : witness.params);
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
    const unowned = opener && tidied(sequence.runChanging(name, start, witness.operation, witness.params));
    if (unowned && outlivesOwner(behaviour, unowned, ownerName, name)) return leakIn("unowned", unowned);
  }
  return undefined;
}
