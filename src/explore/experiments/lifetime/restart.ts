import { footprintOf } from "../../../analysis/access/footprint.js";
import { usersOfResources } from "../../../analysis/access/of-resources.js";
import { memoised, unique } from "../../../model/collections.js";
import type { Operation, Resource } from "../../../model/design.js";
import type { Value } from "../../../model/sql.js";
import { withoutCells } from "../../../simulate/outside-events.js";
import { addressOf, type Cell, type World } from "../../../simulate/world.js";
import type { Behaviour } from "../../behaviour.js";
import type { Restart, RestartRun } from "../../observed/probes.js";
import type { Trail } from "../../observed/trail.js";
import { historyOf } from "../../observed/writes.js";
import { wholeView } from "../../outcome/view.js";
import { reboot } from "../../run.js";
import { trailFrom } from "../../search/search.js";
import type { Witness } from "../../start/witness.js";
import { resettersOf } from "./reset.js";
import { actingWitnesses, cellsOf, Sequence } from "./sequence.js";

function restartFrom(
  behaviour: Behaviour,
  resource: Resource,
  witness: Witness,
  users: readonly Operation[],
): Restart | undefined {
  const { design, machine } = behaviour.lab;
  const { name } = resource;
  const sequence = Sequence.from(behaviour, witness.layers, users);
  if (!sequence) return undefined;
  const written = sequence.runChanging(name, sequence.start, witness.operation, witness.params);
  const write = historyOf(written).writes.findLast(({ kind, subject }) => kind === "entry" && subject === name);
  const cell = write && written.world.cells.get(write.id);
  if (!write || !cell || cell.value === (sequence.start.world.cells.get(write.id)?.value ?? resource.initial))
    return undefined;

  const valueIn = ({ cells }: World): Value => cells.get(addressOf(name, 0, cell.key))?.value ?? resource.initial;
  const crashed = (trail: Trail): Trail => reboot(machine, trail, 0, sequence.on("startup"));
  const stopped = (trail: Trail): Trail =>
    crashed(
      sequence.on("shutdown").reduce(
        (at, operation) => sequence.run(at, operation),
        sequence.nextPeriod(trail, ({ gets }) => gets.has(name)),
      ),
    );
  const unwritten = withoutCells(written.world, (other) => other.resource === name && other.instance === 0);
  const asBefore = cellsOf(sequence.start.world, name).map((old): [string, Cell] => [addressOf(name, 0, old.key), old]);
  const reverted = trailFrom({ ...unwritten, cells: new Map([...unwritten.cells, ...asBefore]) });

  const runOf = (from: Trail, restart: (trail: Trail) => Trail): RestartRun => {
    const trail = restart(from);
    const [before, after] = [valueIn(from.world), valueIn(trail.world)];
    if (after === before || after !== valueIn(restart(sequence.start).world))
      return { trail, before, after, keptBy: "reload" };
    const isFlushed = wholeView(design, trail.world).key !== wholeView(design, restart(reverted).world).key;
    return { trail, before, after, keptBy: isFlushed ? "flush" : undefined };
  };
  const [reset] = actingWitnesses(behaviour, resettersOf(behaviour.lab, resource));
  const afterReset = reset && runOf(sequence.aim(written, reset), crashed);
  return {
    resource,
    trial: sequence.trial,
    write,
    cell,
    clean: runOf(written, stopped),
    crash: runOf(written, crashed),
    afterReset,
  };
}

/** One for each value in memory that operations write and that is no copy. */
export const restartsOf = memoised((behaviour: Behaviour): Restart[] => {
  const { lab } = behaviour;
  const kept = lab.design.resources.filter(
    (resource) => resource.in === "memory" && !resource.ephemeral && !lab.roles.isCopyOrMark(resource),
  );
  return kept.flatMap((resource) => {
    const users = usersOfResources(behaviour.lab.design, [resource.name]);
    const writers = users.filter(
      (operation) => operation.trigger.kind !== "startup" && footprintOf(operation, lab.design).puts.has(resource.name),
    );
    const isFirstUse = ({ world }: Witness): number => Number(cellsOf(world, resource.name).length === 0);
    const isRequested = ({ operation: { trigger } }: Witness): number =>
      Number(trigger.kind === "request" || trigger.kind === "queue");
    const likeliest = actingWitnesses(behaviour, writers).sort(
      (a, b) => isRequested(b) - isRequested(a) || isFirstUse(b) - isFirstUse(a),
    );
    // Those may store the very value that a restart brings back.
    const others = writers.flatMap((writer) => behaviour.found.get(writer)?.witnesses.filter(({ acts }) => acts) ?? []);
    for (const witness of unique([...likeliest, ...others])) {
      const restart = restartFrom(behaviour, resource, witness, users);
      if (restart) return [restart];
    }
    return [];
  });
});
