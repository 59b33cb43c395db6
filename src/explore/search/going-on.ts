/** Which actor makes its next move before anybody else gets a turn. */
import { timersOf } from "../../model/queues.js";
import type { Move } from "../../simulate/events.js";
import type { Machine } from "../../simulate/machine.js";
import type { Program } from "../../simulate/program/types.js";
import { type Actor, type Attempt, isInFlight, type World } from "../../simulate/world.js";
import { type Strides, stridesOf } from "./merged-steps.js";
import { isLoneCall, onlyPublishesNext } from "./outside-steps.js";
import type { Policy } from "./policy.js";
import type { Traits } from "./program-traits.js";
import { ordersTokens } from "./token-order.js";

function actorOf({ actors }: World, attempt: Attempt | undefined): Actor | undefined {
  for (let at = 0; at < actors.length; at++) if (actors[at]?.attempt === attempt) return actors[at];
  return undefined;
}

export class GoingOn {
  private readonly strides: Strides | undefined;
  private readonly mergesOutsideSteps: boolean;

  constructor(
    private readonly machine: Machine,
    programs: readonly Program[],
    private readonly policy: Policy,
    /** Absent where no order of moves may be skipped. */
    traits: Traits | undefined,
  ) {
    const { design } = machine;
    this.strides = traits && stridesOf(machine, programs, traits, policy.overlap);
    this.mergesOutsideSteps =
      traits !== undefined &&
      timersOf(design).length === 0 &&
      !programs.some(({ operation }) => ordersTokens(design)(operation));
  }

  /** The actor that has just made this move from `before`, where it does. */
  after(before: World, move: Move): Actor | undefined {
    const { overlap, expiry, putsOffCalls } = this.policy;
    const first = move.events[0];
    const actor = actorOf(move.world, first?.by);
    if (!actor || !isInFlight(actor) || actor.phase.kind === "waiting") return undefined;
    if (overlap === 1) return actor;
    // A deadline passes only while somebody is under way.
    const mayExpire = expiry && before.fault === undefined;
    if (mayExpire && first?.kind === "start") return undefined;
    if (this.strides?.goesOn(before, move, actor)) return actor;
    if (!this.mergesOutsideSteps) return undefined;
    const { design } = this.machine;
    if (putsOffCalls && isLoneCall(design, move.events) && this.strides?.mayGoOn(actor) !== false) return actor;
    return !mayExpire && onlyPublishesNext(design, actor) ? actor : undefined;
  }
}
