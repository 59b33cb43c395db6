import type { EventOf } from "../../../simulate/events.js";
import { type Attempt, isInFlight, type World } from "../../../simulate/world.js";
import type { AnomalyDetail, Cause } from "../../observed/anomaly.js";
import type { Difference } from "../../observed/differences.js";
import { leavesWaiting } from "../../observed/overtaken.js";
import { isEcho } from "../../observed/setup.js";
import type { Trail } from "../../observed/trail.js";
import { historyOf } from "../../observed/writes.js";
import { outcomeViewer, workViewer } from "../../outcome/compared-state.js";
import { differencesOf, weightOf } from "../../outcome/difference.js";
import { harmOf } from "../../outcome/excused-differences.js";
import { failurePathIn, happyPathOf } from "../../outcome/failure-path.js";
import type { View } from "../../outcome/view.js";
import type { Visitor } from "../../search/search.js";
import { isStalled, messagesDue } from "../../search/system.js";
import type { Call } from "../../start/data/world.js";
import { eventCode } from "../../start/paths/path-names.js";
import { sharedKeyIn } from "../faults/shared-keys.js";
import { areRivals } from "../ordering/contests.js";
import type { Trial } from "../trial.js";
import type { Watch } from "../watch-declared-rules.js";
import { isMadeUpFor, tookAnotherRow } from "./allowances.js";
import { canExpire } from "./kinds.js";
import { overwriteBy, readsThenOverwrites, showsValues, tornReadBy } from "./overwrites-and-torn-reads.js";
import { countedIn, type SerialOrder, seatsWhere, succeededIn } from "./serial-orders.js";
import { isSplitBatch } from "./split-batches.js";
import { OvertakenWorkers, wasStopped } from "./stopped-workers.js";

/** Judges each way in which a trial's requests can overlap against the ways in which they can take turns. */
class Race {
  private readonly orders: SerialOrder[] = [];
  private late: readonly SerialOrder[] | undefined;
  private readonly viewOf: (world: World) => View;
  private readonly echoes: boolean;
  private readonly expires: boolean;
  private readonly overtaken: OvertakenWorkers;

  constructor(
    private readonly trial: Trial,
    private readonly watch: Watch,
  ) {
    this.echoes = isEcho(trial);
    this.overtaken = new OvertakenWorkers(trial.lab);
    this.expires = !this.echoes && canExpire(trial);
    this.viewOf = (this.echoes ? workViewer : outcomeViewer)(trial.lab);
  }

  /** Undefined while something is under way or due. */
  private orderAt(trail: Trail, settle: (trail: Trail) => Trail): SerialOrder | undefined {
    const { world } = trail;
    if (world.actors.some(isInFlight) || messagesDue(this.trial.lab.machine, world).length > 0) return undefined;
    const settled = settle(trail);
    const omitted = seatsWhere(world, ({ kind }) => kind === "new");
    return { trail: settled, view: this.viewOf(settled.world), omitted, succeeded: succeededIn(world) };
  }

  /** The orders in which consumers, still one at a time and in publish order, come after later requests. */
  private lateOrders(): readonly SerialOrder[] {
    const { trial } = this;
    if (this.late) return this.late;
    const late: SerialOrder[] = [];
    const onWorld = (trail: Trail): void =>
      void late.push(...[this.orderAt(trail, (at) => trial.settled(at)) ?? []].flat());
    const hasConsumers = trial.operations.some((operation) => trial.lab.conflicts.withConsumers(operation).length > 1);
    if (hasConsumers && !this.echoes)
      trial.explore(
        { overlap: 1, inPublishOrder: true, mayOvertake: (a, b) => areRivals(trial.lab, a, b) },
        { onWorld },
      );
    this.late = late;
    return late;
  }

  private takeTurns(calls: readonly Call[]): void {
    const { trial, watch } = this;
    const hasWaiting = trial.operations.some(({ trigger }) => trigger.kind === "queue");
    const causeOf = (trail: Trail): Cause => (hasWaiting && leavesWaiting(trail) ? "order" : "alone");
    const onWorld = (trail: Trail): void => {
      const order = this.orderAt(trail, (at) => (at.world.fault ? trial.settled(at) : watch.finish(at, causeOf(at))));
      if (order) this.orders.push(order);
      if (order?.succeeded.length === 2)
        watch.report("shared key", order.trail, "alone", () => sharedKeyIn(trial.lab, order.trail));
    };
    const onMove = (trail: Trail): void => (trail.world.fault ? undefined : watch.move(trail, causeOf(trail)));
    trial.explore(
      { overlap: 1, drains: true, unreduced: true, expiry: this.expires, defersIdlePolls: this.settlesPolls },
      { onWorld, onMove },
      calls,
    );
  }

  private harmAgainst(orders: readonly SerialOrder[], settled: Trail, view: View): Difference[] {
    const { lab } = this.trial;
    const isRedelivered = this.echoes && this.trial.operations[0]?.trigger.kind === "queue";
    const fault = settled.world.fault ?? (isRedelivered ? "redelivery" : undefined);
    const happy = this.orders.filter(
      ({ trail, omitted, succeeded }) =>
        !trail.world.fault &&
        omitted.length + succeeded.length >= this.requestCount &&
        (succeeded.length > 0 || this.requestCount === 0),
    );
    const happyTrails = happy.map(({ trail }) => trail);
    const failure = failurePathIn(lab, settled, happyPathOf(lab, happyTrails));
    const wasRetried = historyOf(settled).events.some(({ kind }) => kind === "again");
    const all = orders.map((order) => {
      const contrast = {
        lab,
        fault,
        wasRetried,
        failure: order.omitted.length > 0 ? failure : undefined,
        against: "none",
      } as const;
      const harmful = harmOf(differencesOf(lab.design, view, order.view), contrast);
      return { harmful, weight: harmful.length > 0 ? weightOf(lab.design, harmful) + order.omitted.length / 10 : 0 };
    });
    return all.sort((a, b) => a.weight - b.weight)[0]?.harmful ?? [];
  }

  private get settlesPolls(): boolean {
    const { operations, polls } = this.trial;
    return operations.every((operation) => operation.trigger.kind !== "poll" || polls.includes(operation));
  }

  private get requestCount(): number {
    return this.echoes
      ? 1
      : this.trial.operations.filter(({ trigger }) => trigger.kind !== "poll" && trigger.kind !== "queue").length;
  }

  private unsoundness(last: Trail, settled: Trail): AnomalyDetail | undefined {
    const view = this.viewOf(settled.world);
    const succeeded = succeededIn(last.world);
    const fair = this.orders.filter(({ trail }) => !trail.world.fault || last.world.fault);
    const due = [...succeeded, ...countedIn(this.trial.lab, last)];
    const admissible = fair.filter(({ omitted }) =>
      this.echoes ? omitted.length === 0 || succeeded.length === 0 : !omitted.some((seat) => due.includes(seat)),
    );
    const orders = admissible.filter(({ omitted }) => omitted.length === 0).map(({ trail }) => trail);
    const matching = admissible.filter((order) => order.view.key === view.key);
    if (matching.length > 0) {
      const isExplained = this.echoes || matching.some((order) => order.succeeded.length >= succeeded.length);
      return isExplained ? undefined : { kind: "unsound", differences: [], orders };
    }
    if (tookAnotherRow(this.trial, last, view, admissible)) return undefined;
    const differences = this.harmAgainst(admissible, settled, view);
    const explains = (order: SerialOrder): boolean =>
      order.view.key === view.key && order.succeeded.length >= succeeded.length;
    return differences.length > 0 &&
      !this.trial.reordered.has(view.key) &&
      !wasStopped(this.trial.lab, settled, view, admissible) &&
      !this.lateOrders().some(explains) &&
      !isSplitBatch(this.trial, last, view, this.viewOf) &&
      !isMadeUpFor(this.trial, settled, admissible, this.viewOf)
      ? { kind: "unsound", differences, orders }
      : undefined;
  }

  private reportDeadlock(trail: Trail): void {
    this.watch.report("deadlock", trail, "race", () => ({ kind: "deadlock" }));
  }

  private judgeEnd(last: Trail): void {
    const { watch, trial } = this;
    if (last.world.actors.some(isInFlight)) this.reportDeadlock(last);
    if (last.world.deadlocked || last.world.actors.some(isInFlight)) return;
    const settled = watch.finish(last, "race");
    const observation = this.unsoundness(last, settled);
    if (!observation) return;
    const paths = historyOf(last)
      .events.map((event) => `${event.by?.seat}${eventCode(trial.lab, event)}`)
      .sort();
    watch.report(`unsound ${paths} ${this.viewOf(settled.world).key}`, settled, "race", () => observation);
  }

  /** A lock's ttl ends a deadlock, but only after both requests have waited it out. */
  private judgeWait(trail: Trail): void {
    if (this.expires && !trail.world.fault && isStalled(this.trial.lab.machine, trail.world))
      this.reportDeadlock(trail);
  }

  private judgeError(trail: Trail, error: EventOf<"error">): void {
    const isTriedAgain = trail.events.some(({ kind }) => kind === "again");
    if (error.reason === "deadlock" && !isTriedAgain) this.reportDeadlock(trail);
    if (error.reason !== "unique" || !trail.events.some((event) => event.kind === "end" && event.ending === "failed"))
      return;
    const failsToo = (order: SerialOrder): boolean =>
      historyOf(order.trail).events.some(({ kind, step }) => kind === "error" && step === error.step);
    this.watch.report("loser", trail, "race", () =>
      this.orders.some(failsToo) ? undefined : { kind: "loser", error },
    );
  }

  private judgeSuccess(trail: Trail, attempt: Attempt): void {
    const { watch, trial } = this;
    const { operation } = attempt.program;
    if (readsThenOverwrites(operation))
      watch.report(`overwrite ${operation.name}`, trail, "race", () => overwriteBy(trial.lab, trail, attempt));
    if (showsValues(operation))
      watch.report(`torn ${operation.name}`, trail, "race", () => tornReadBy(trial.lab, trail, attempt));
  }

  private judgeMove(trail: Trail): void {
    this.watch.move(trail, "race");
    for (const event of trail.events) {
      if (event.kind === "error") this.judgeError(trail, event);
      else if (event.by && event.kind === "end" && event.ending === "ok") this.judgeSuccess(trail, event.by);
      const finished = this.overtaken.finished(trail, event);
      if (finished) this.judgeEnd(finished);
    }
  }

  run(overlap: number, between: () => void): void {
    const { trial } = this;
    this.takeTurns(this.echoes ? trial.calls.slice(0, 1) : trial.calls);
    between();
    if (!trial.isComplete) return;
    const policy = { overlap, retries: true, expiry: this.expires, defersIdlePolls: this.settlesPolls };
    const visitor: Visitor = {
      onMove: (trail) => this.judgeMove(trail),
      onWorld: (trail, isFinal) => (isFinal ? this.judgeEnd(trail) : this.judgeWait(trail)),
    };
    trial.explore(policy, visitor);
  }
}

/**
 * `overlap` is the most actors that are under way at once. `between` runs after the one-at-a-time orders and before
 * the overlaps, so that whatever goes wrong is put down to the simplest cause.
 */
export function race(trial: Trial, watch: Watch, overlap: number, between: () => void): void {
  new Race(trial, watch).run(overlap, between);
}
