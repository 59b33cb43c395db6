import { type Hold, holdsIn, mayRenew, releases, type Taking } from "../../../analysis/roles/holds.js";
import { uniqueBy } from "../../../model/collections.js";
import { named, type Operation } from "../../../model/design.js";
import { passUntil } from "../../../simulate/clock.js";
import type { Event } from "../../../simulate/events.js";
import { withoutCells } from "../../../simulate/outside-events.js";
import { type Actor, actorWith, type Cell } from "../../../simulate/world.js";
import { variablesIn } from "../../../sql/walk.js";
import type { Anomaly, Lapse } from "../../observed/anomaly.js";
import { eventsOf, movesOf, type Trail } from "../../observed/trail.js";
import { carryOn, runOperation } from "../../run.js";
import { extend } from "../../search/search.js";
import { load, slice } from "../../start/data/data.js";
import type { WitnessedDesign } from "../../start/find-witnesses.js";
import { runEveryWay } from "../../start/paths/single-run.js";
import { meritOf, type Witness } from "../../start/witness.js";
import { Trial } from "../trial.js";
import { addressIn, type HeldEntry, newcomersOf, takeOver } from "./takeover.js";

/**
 * A run that lets go of a hold is stopped before each of its steps. The hold ends in some other way, somebody else takes
 * it, and the run goes on. It must then leave the hold alone.
 */

const MOST_RUNS = 4;

interface Opening {
  readonly trail: Trail;
  readonly target: HeldEntry;
  readonly lapse: Lapse;
}

class Releases {
  constructor(
    private readonly witnessed: WitnessedDesign,
    private readonly hold: Hold,
    private readonly releaser: Operation,
  ) {}

  private isRelease({ step, ...event }: Event): boolean {
    const isRemoval = event.kind === "write" ? event.before !== undefined : event.kind === "unlock";
    return isRemoval && step !== undefined && releases(step, this.hold.resource.name);
  }

  private isWriteOver({ step, by, ...event }: Event): boolean {
    const isOver = event.kind === "write" && event.before !== undefined;
    return isOver && !!step && !!by && mayRenew(by.program.operation, step, this.hold.resource.name);
  }

  /** A release, or a renewal: a write of the value that is there. */
  private reliesOnHold(event: Event): boolean {
    return this.isRelease(event) || (event.kind === "write" && event.before === event.after && this.isWriteOver(event));
  }

  /** The runs of an operation that let go of the hold, one for each path. */
  private witnessesOf(operation: Operation): Witness[] {
    const { lab, found } = this.witnessed;
    const all = (found.get(operation)?.witnesses ?? []).toSorted((a, b) => meritOf(b) - meritOf(a));
    const lets = ({ world, params }: Witness): boolean =>
      runEveryWay(lab, world, operation, params).some((trail) =>
        eventsOf(trail).some((event) => this.reliesOnHold(event)),
      );
    return uniqueBy(all, ({ path }) => path)
      .filter(lets)
      .slice(0, MOST_RUNS);
  }

  private expiryOf(node: Trail, cell: Cell): Trail[] {
    if (cell.expiry) return [extend(node, passUntil(node.world, cell.expiry.at))];
    const world = withoutCells(node.world, (other) => other === cell);
    return this.hold.resource.ttl === undefined ? [] : [extend(node, { world, events: [{ kind: "expired", cell }] })];
  }

  /** Ways in which the entry goes while the run is stopped. What the run took itself, only time takes away. */
  private entryOpenings(node: Trail, address: string, isOwn: boolean): Opening[] {
    const cell = node.world.cells.get(address);
    if (!cell) return [];
    const target = { address, key: cell.key, value: cell.value };
    const others = isOwn ? [] : this.hold.releasers.filter((other) => other !== this.releaser || other.clientRetries);
    const released = others.flatMap((lapse) =>
      this.witnessesOf(lapse).map(({ params }) => ({
        trail: runOperation(this.witnessed.lab.machine, node, lapse, params),
        target,
        lapse,
      })),
    );
    return [
      ...this.expiryOf(node, cell).map((trail) => ({ trail, target, lapse: "expiry" as const })),
      ...released.filter(({ trail }) => !trail.world.cells.has(address)),
    ];
  }

  private mutexOpenings(node: Trail, actor: Actor): Opening[] {
    const { name: resource } = this.hold.resource;
    return actor.locks
      .filter((lock) => lock.resource === resource)
      .map((lock) => {
        const loser = actorWith(actor, { locks: actor.locks.filter((other) => other !== lock) });
        const world = { ...node.world, actors: node.world.actors.map((other) => (other === actor ? loser : other)) };
        const cell = { resource, instance: lock.instance, key: [], value: null };
        const trail = extend(node, { world, events: [{ kind: "expired", cell }] });
        return { trail, target: { address: lock.address, key: [] }, lapse: "expiry" };
      });
  }

  private *openingsIn(run: Trail): Generator<Opening & { readonly actor: Actor }> {
    const events = eventsOf(run);
    const release = events.find((event) => this.reliesOnHold(event));
    if (!release) return;
    const address = addressIn(release);
    const isOwn = events.some(
      (event) =>
        event.kind === "write" &&
        event.before === undefined &&
        event.after !== undefined &&
        addressIn(event) === address,
    );
    const moves = movesOf(run);
    for (const node of moves.slice(
      0,
      moves.findIndex((move) => move.events.includes(release)),
    )) {
      const [actor] = node.world.actors;
      if (!actor) continue;
      if (release.kind !== "write" || address === undefined) {
        for (const opening of this.mutexOpenings(node, actor)) yield { ...opening, actor };
        continue;
      }
      if (isOwn && !node.previous && !node.world.cells.has(address))
        yield {
          trail: node,
          target: { address, key: release.cell.key, value: release.before },
          lapse: "never held",
          actor,
        };
      for (const opening of this.entryOpenings(node, address, isOwn)) yield { ...opening, actor };
    }
  }

  /** Two of them may be under way at once, and somebody else can be told from the first holder. */
  private isRival({ operation, step }: Taking): boolean {
    const { design, machine } = this.witnessed.lab;
    const { trigger, singleton } = operation;
    if (operation === this.releaser)
      return !singleton && !(trigger.kind === "queue" && named(design.queues, trigger.queue)?.ordered);
    if (step.kind === "lock" || step.value.kind !== "literal" || this.releaser.trigger.kind !== "request") return true;
    // A mark that names nobody, set by a request that names nobody, is a flag which anyone may reset.
    const keyNames = step.place.key.flatMap(variablesIn);
    return machine.programOf(operation).parameters.some((name) => !keyNames.includes(name));
  }

  private play(
    trial: Trial,
    { trail: opened, target, lapse, actor }: Opening & { readonly actor: Actor },
  ): Anomaly | undefined {
    const { lab, found } = this.witnessed;
    for (const taking of this.hold.takings.filter((one) => this.isRival(one))) {
      const taker = found.get(taking.operation);
      for (const params of taker ? newcomersOf(taker, taking, target, trial.start) : []) {
        const takeover = taker && takeOver(taker, taking, opened, params, target);
        if (!takeover) continue;
        const trail = carryOn(lab.machine, takeover.trail, actor.id);
        const later = eventsOf(trail).slice(eventsOf(takeover.trail).length);
        const release = later.find(
          (event) =>
            (this.isRelease(event) || this.isWriteOver(event)) &&
            (addressIn(event) ?? target.address) === target.address,
        );
        if (release) return { kind: "unowned", taken: takeover.taken, release, lapse, trial, trail, cause: "race" };
      }
    }
    return undefined;
  }

  first(): Anomaly[] {
    const { lab } = this.witnessed;
    const { releaser, hold } = this;
    const scope = lab.scopeOfAll([...hold.releasers, ...hold.takings.map(({ operation }) => operation)]);
    for (const { layers, params } of this.witnessesOf(releaser)) {
      const loaded = load(lab, slice(layers, scope));
      if (!loaded) continue;
      const trial = new Trial(lab, loaded, layers, [{ operation: releaser.name, params }]);
      for (const run of runEveryWay(lab, loaded.world, releaser, params)) {
        for (const opening of this.openingsIn(run)) {
          const anomaly = this.play(trial, opening);
          if (anomaly) return [anomaly];
        }
      }
    }
    return [];
  }
}

export function releaseOthersHolds(
  witnessed: WitnessedDesign,
  isInFocus: (operation: Operation) => boolean,
): Anomaly[] {
  return holdsIn(witnessed.lab.design).flatMap((hold) =>
    hold.releasers.filter(isInFocus).flatMap((releaser) => new Releases(witnessed, hold, releaser).first()),
  );
}
