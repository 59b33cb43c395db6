import { pollWindows } from "../../analysis/poll-windows.js";
import { memoised, remembered } from "../../model/collections.js";
import { named, type Operation } from "../../model/design.js";
import { allSteps } from "../../model/steps.js";
import { type World, worldWith } from "../../simulate/world.js";
import type { Lens } from "../observed/differences.js";
import type { TrialSetup } from "../observed/setup.js";
import { movesOf, type Trail } from "../observed/trail.js";
import { outcomeLens, workLens } from "../outcome/compared-state.js";
import type { Lab, Scope } from "../prepared-design.js";
import { type Route, retrace } from "../search/known-routes.js";
import { mixesUpKeys } from "../search/outside-steps.js";
import type { Policy } from "../search/policy.js";
import { extend, search, trailFrom, type Visitor } from "../search/search.js";
import { systemOf } from "../search/system.js";
import { ordersTokens } from "../search/token-order.js";
import { sharedKey } from "../search/world-key.js";
import { settle } from "../settle.js";
import { type Layers, type Loaded, pastOf, sizeOf } from "../start/data/data.js";
import { type Call, type Start, seated } from "../start/data/world.js";

const MOST_SETTLINGS = 2000;

/** Many trials end in the same worlds. */
const settlingsIn = memoised((_: Lab) => new Map<string, readonly Trail[]>());

export type Overlaps = "all" | "distinct" | readonly Route[];

/** Some requests with their start data, ready to be run and searched. */
export class Trial implements TrialSetup {
  readonly start: Start;
  /** Before any request is seated. */
  readonly world: World;
  readonly operations: readonly Operation[];
  readonly scope: Scope;
  /** Those that run while the system settles. */
  readonly polls: readonly Operation[];
  /** False once a budget has cut one of its searches short. */
  isComplete = true;
  /** The part of a full budget that each of its searches may use. */
  share = 1;
  /** Its actors need only be tried one at a time, in every order. */
  takesTurns = false;
  /** Time passes in steps as it settles, so that polls can make up for a fault. Races have too many ends for that. */
  settlesGradually = false;
  /** Its race has shown some anomaly. */
  hasShown = false;
  /** The outcomes that were put down to the order of its messages, by their keys. */
  readonly reordered = new Set<string>();
  /** Which overlaps are searched: all, all but those that differ only in their tokens, or those known to show something. */
  overlaps: Overlaps = "all";
  /** Some run has used one key for two different calls, so their order matters. */
  private hasMixedKeys = false;
  private idleTrail: Trail | undefined;
  private windows: readonly number[] | undefined;

  constructor(
    readonly lab: Lab,
    loaded: Loaded,
    readonly layers: Layers,
    readonly calls: readonly Call[],
    /** The author's name for it, when it is a scenario. */
    readonly scenario?: string,
  ) {
    this.start = loaded.start;
    this.world = loaded.world;
    this.operations = calls.map(({ operation }) => lab.machine.program(operation).operation);
    this.scope = lab.scopeOfAll(this.operations);
    this.polls = this.scope.operations.filter(
      (operation) => operation.trigger.kind === "poll" && !lab.restless.has(operation),
    );
  }

  get startSize(): number {
    return sizeOf(this.start);
  }

  get crash(): TrialSetup["crash"] {
    const { crash } = pastOf(this.layers);
    const operation = crash && named(this.lab.design.operations, crash.operation);
    return crash && operation && { operation, step: allSteps(operation.steps)[crash.at] };
  }

  get outcomeLens(): Lens {
    return outcomeLens(this.lab);
  }

  get workLens(): Lens {
    return workLens(this.lab);
  }

  private get hasSeveralWindows(): boolean {
    this.windows ??= pollWindows(this.polls);
    return this.windows.length > 1;
  }

  /** The trail, gone on until the system is at rest. Equal worlds settle once. */
  settled(trail: Trail): Trail {
    const { world } = trail;
    const isGradual = this.settlesGradually && this.hasSeveralWindows;
    const isQuiet = this.polls.length === 0 && world.messages.length + world.abandonedLocks.length === 0;
    if (isQuiet || world.actors.some(({ phase }) => phase.kind !== "ended" && phase.kind !== "new"))
      return settle(this.lab.machine, trail, this.polls, isGradual);
    const { machine } = this.lab;
    const settlings = settlingsIn(this.lab);
    if (settlings.size >= MOST_SETTLINGS) settlings.clear();
    const key = `${isGradual};${this.polls.map(({ name }) => name)};${sharedKey(machine, worldWith(world, { history: undefined }))}`;
    const moves = remembered(settlings, key, () =>
      movesOf(settle(machine, trailFrom(worldWith(world, { actors: [] })), this.polls, isGradual)).slice(1),
    );
    return moves.reduce(extend, trail);
  }

  /** The start, settled with no request at all. */
  get idle(): Trail {
    this.idleTrail ??= this.settled(trailFrom(this.world));
    return this.idleTrail;
  }

  /** Searches the moves that a policy allows. With `lags`, replicas may answer from any earlier state. */
  explore(policy: Policy, visitor: Visitor, calls = this.calls, lags = false): void {
    const { machine, budget } = this.lab;
    const putsOffCalls = policy.overlap > 1 && !this.hasMixedKeys;
    const system = systemOf(machine, this.scope.operations.map(machine.programOf), { ...policy, putsOffCalls });
    const onMove = (trail: Trail): void => {
      this.hasMixedKeys ||= mixesUpKeys(trail);
      visitor.onMove?.(trail);
    };
    const watchful = { onMove, onWorld: visitor.onWorld };
    const world = seated(machine, lags ? { ...this.world, history: [] } : this.world, calls);
    const overlaps = policy.overlap > 1 ? this.overlaps : "all";
    const isDistinct = overlaps === "distinct" && !this.scope.operations.some(ordersTokens(machine.design));
    const start = trailFrom(isDistinct ? worldWith(world, { tokenMakers: [] }) : world);
    if (typeof overlaps !== "string") retrace(system, start, watchful, budget, overlaps);
    else if (!search(system, start, watchful, budget, this.share).complete) this.isComplete = false;
    else if (putsOffCalls && this.hasMixedKeys) this.explore(policy, visitor, calls, lags);
  }
}
