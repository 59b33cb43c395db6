import { fillersOf, usersOfResources } from "../../../analysis/access/of-resources.js";
import type { Resource } from "../../../model/design.js";
import { passUntil } from "../../../simulate/clock.js";
import type { Machine } from "../../../simulate/machine.js";
import { crash } from "../../../simulate/outside-events.js";
import type { Behaviour } from "../../behaviour.js";
import type { Immortal } from "../../observed/probes.js";
import { movesOf, type Trail } from "../../observed/trail.js";
import { historyOf } from "../../observed/writes.js";
import { carryOn } from "../../run.js";
import { extend } from "../../search/search.js";
import type { Witness } from "../../start/witness.js";
import { failuresOf } from "../faults/fault-points.js";
import { emptied, survivor } from "./growth.js";
import { actingWitnesses, cellsOf, Sequence } from "./sequence.js";

/** Where steps give the entries of a resource their lifetimes, one that is left without stays for good. */

/** The run, cut short by a crash at each point, or with an entry's time running out there. */
function disturbed(machine: Machine, run: Trail, resource: Resource): Trail[] {
  return movesOf(run).flatMap((node) => {
    const actor = node.world.actors.find(({ phase }) => phase.kind === "running");
    if (!actor) return [];
    const expiring = cellsOf(node.world, resource.name).flatMap(({ expiry }) => {
      if (!expiry || historyOf(node).writes.some(({ subject }) => subject === resource.name)) return [];
      return carryOn(machine, extend(node, passUntil(node.world, expiry.at)), actor.id);
    });
    return [...(resource.in === "memory" ? [] : [extend(node, crash(machine, node.world, actor))]), ...expiring];
  });
}

function immortalsFrom(behaviour: Behaviour, sequence: Sequence, witness: Witness, resource: Resource): Immortal[] {
  const { machine } = behaviour.lab;
  const { operation, params } = witness;
  const { name } = resource;
  if (cellsOf(sequence.start.world, name).some(({ expiry }) => !expiry)) return [];
  const plain = sequence.everyRun(sequence.start, operation, params);
  const runs = [
    ...plain,
    ...plain.flatMap((run) => disturbed(machine, run, resource)),
    ...failuresOf(machine, sequence.start, operation, params),
  ];
  return runs.flatMap((run) => {
    const trail = survivor(run, name) && sequence.nextPeriod(run, ({ removes }) => removes.has(name));
    const write = trail && survivor(trail, name);
    if (!trail || !write) return [];
    const heals = !survivor(sequence.run(trail, operation, params), name);
    const comesAgain = operation.clientRetries || operation.trigger.kind !== "request";
    return heals && comesAgain && run.world.fault ? [] : { trial: sequence.trial, trail, write, heals };
  });
}

/** The worst such run: one that nothing mends, and with no fault if there is one. */
export function immortalOf(behaviour: Behaviour, resource: Resource): Immortal | undefined {
  const { name } = resource;
  const found = actingWitnesses(behaviour, fillersOf(behaviour.lab.design, name)).flatMap((witness) =>
    [emptied(witness.layers, [name]), witness.layers].flatMap((layers) => {
      const sequence = Sequence.from(behaviour, layers, usersOfResources(behaviour.lab.design, [name]));
      return sequence ? immortalsFrom(behaviour, sequence, witness, resource) : [];
    }),
  );
  const rankOf = ({ heals, trail }: Immortal): number => Number(heals) * 2 + Number(trail.world.fault !== undefined);
  return found.sort((a, b) => rankOf(a) - rankOf(b))[0];
}
