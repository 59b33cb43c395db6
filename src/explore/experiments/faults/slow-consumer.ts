import { givenUpBy, queueOf } from "../../../model/queues.js";
import { passUntil } from "../../../simulate/clock.js";
import type { Move } from "../../../simulate/events.js";
import type { Machine } from "../../../simulate/machine.js";
import { type Actor, actorWith, isInFlight, type World, withActors } from "../../../simulate/world.js";
import type { Trail } from "../../observed/trail.js";
import { workViewer } from "../../outcome/compared-state.js";
import { differencesOf, weightOf } from "../../outcome/difference.js";
import { harmOf } from "../../outcome/excused-differences.js";
import { type System, search, trailFrom } from "../../search/search.js";
import { systemOf } from "../../search/system.js";
import { seated } from "../../start/data/world.js";
import type { Trial } from "../trial.js";
import type { Watch } from "../watch-declared-rules.js";

/** One consumer outlasts `redelivered_after`. All else takes turns, and it may go on between any two steps. */

/** The queue stops waiting for a consumer. What that acknowledges later changes nothing. */
function overdue({ design }: Machine, from: World, actor: Actor): Move[] {
  const queue = queueOf(design, actor.attempt.program.operation);
  const { redeliveredAfter, maxDeliveries = Number.POSITIVE_INFINITY, delivery } = queue ?? {};
  if (!queue || redeliveredAfter === undefined || delivery === "at-most-once") return [];
  if (actor.held.length === 0 || actor.held.some(({ deliveries }) => deliveries >= maxDeliveries)) return [];
  const { world, events } = passUntil(from, from.clock + redeliveredAfter + 1);
  const actors = world.actors.map((each) =>
    each.id === actor.id ? actorWith(each, { held: [], isOverdue: true }) : each,
  );
  const messages = world.messages.map((each) => (actor.held.includes(each) ? { ...each, taken: false } : each));
  const fault = { kind: "fault", fault: "redelivery", takenBack: queue.name, by: actor.attempt } as const;
  return [{ world: { ...withActors(world, actors, messages), fault: "redelivery" }, events: [fault, ...events] }];
}

function systemWithOverrun({ lab: { machine }, scope }: Trial): System {
  const plain = systemOf(machine, scope.operations.map(machine.programOf), { overlap: 2, unreduced: true });
  const moves = (world: World): Move[] => {
    const running = world.actors.filter(isInFlight);
    const [timely] = running.filter(({ isOverdue }) => !isOverdue);
    // Any other fault is for another experiment.
    const all = plain.moves(world).filter((move) => move.world.fault === world.fault);
    if (!timely) return all;
    const goesOn = ({ events, world: after }: Move): boolean =>
      after.actors.length <= world.actors.length && events.every(({ kind }) => kind !== "start" && kind !== "due");
    return [...all.filter(goesOn), ...(world.fault ? [] : overdue(machine, world, timely))];
  };
  return { moves, key: plain.key };
}

export function overrunDeliveries(trial: Trial, watch: Watch): void {
  const { lab } = trial;
  const { design, machine } = lab;
  if (trial.scope.operations.every((operation) => queueOf(design, operation)?.redeliveredAfter === undefined)) return;
  // A dead letter has had its fault.
  if (trial.operations.some((operation) => givenUpBy(design, operation))) return;
  const [timely, late]: [Trail[], Trail[]] = [[], []];
  const visitor = {
    onMove: (trail: Trail): void => (trail.world.fault ? watch.move(trail, "race") : undefined),
    onWorld: (trail: Trail, isFinal: boolean): void => {
      if (isFinal && !trail.world.deadlocked) (trail.world.fault ? late : timely).push(trail);
    },
  };
  const start = trailFrom(seated(machine, trial.world, trial.calls));
  if (!search(systemWithOverrun(trial), start, visitor, lab.budget, trial.share).complete) trial.isComplete = false;
  if (!trial.isComplete || late.length === 0) return;
  const viewOf = workViewer(lab);
  const right = new Map(timely.map((trail) => trial.settled(trail)).map((trail) => [viewOf(trail.world).key, trail]));
  for (const last of late) {
    const settled = watch.finish(last, "race");
    const view = viewOf(settled.world);
    if (right.has(view.key)) continue;
    watch.report(`overrun ${view.key}`, settled, "race", () => {
      const contrast = { lab, fault: "redelivery", against: "all" } as const;
      const [nearest] = [...right.values()]
        .map((expected) => ({
          expected,
          differences: harmOf(differencesOf(design, view, viewOf(expected.world)), contrast),
        }))
        .sort((a, b) => weightOf(design, a.differences) - weightOf(design, b.differences));
      return nearest?.differences.length ? { kind: "overrun", ...nearest } : undefined;
    });
  }
}
