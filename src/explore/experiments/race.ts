import { named } from "../../model/design.js";
import type { Event, EventOf } from "../../simulate/events.js";
import { claimsOf, hasTtl } from "../../simulate/outside.js";
import { type Actor, type Attempt, isInFlight, type World } from "../../simulate/world.js";
import { statementsIn } from "../../sql/walk.js";
import { footprintOf, resourcesTouched } from "../access/footprint.js";
import { type Assignment, flowOf } from "../flow.js";
import type { Lab } from "../lab.js";
import { type Difference, differencesOf, weightOf } from "../outcome/difference.js";
import { ANY_ROW, DROPPED, harmOf } from "../outcome/excused.js";
import { failurePathIn, happyPathOf } from "../outcome/failure-path.js";
import { outcomeViewer, workViewer } from "../outcome/lenses.js";
import type { View } from "../outcome/view.js";
import { historyOf } from "../outcome/writes.js";
import { isOnFailurePath } from "../roles/of-values.js";
import { runOperation } from "../run.js";
import type { Trail } from "../search/search.js";
import { isStalled, messagesDue } from "../search/system.js";
import { columnSlot } from "../slots.js";
import { eventCode } from "../start/path.js";
import type { Call } from "../start/world.js";
import type { Observation } from "./anomaly.js";
import { worksUnderLease } from "./leases.js";
import { overwriteBy, readsThenOverwrites, showsValues, tornReadBy } from "./overlaps.js";
import { sharedKeyIn } from "./shared-keys.js";
import type { Trial } from "./trial.js";
import type { Watch } from "./watch.js";

/** Some of the requests, run one at a time, and settled. */
interface Order {
  readonly trail: Trail;
  readonly view: View;
  readonly omitted: readonly number[];
  readonly succeeded: readonly number[];
}

function seatsWhere(world: World, test: (phase: Actor["phase"]) => boolean): number[] {
  return world.actors.flatMap(({ phase, attempt: { seat, program } }) =>
    seat !== undefined && program.operation.trigger.kind !== "poll" && test(phase) ? seat : [],
  );
}

function succeededIn(world: World): number[] {
  return seatsWhere(world, (phase) => phase.kind === "ended" && phase.ending === "ok");
}

/** The seats that were turned away and stored a count of that, which a guard reads. They did not come to nothing. */
function countedIn({ design, usage }: Lab, trail: Trail): number[] {
  const { writes } = historyOf(trail);
  return writes.flatMap((write) => {
    const { by, step, id } = write;
    const { operation } = by.program;
    const counts = ({ step: at, slot, term }: Assignment): boolean =>
      at === step &&
      term.reads.length > 0 &&
      term.slots.includes(slot) &&
      usage.isQuantity(slot) &&
      usage.testsOf(slot).length > 0;
    const isCount = flowOf(operation, design).assignments.some(counts) && isOnFailurePath(operation, step);
    return isCount && !writes.some((other) => other !== write && other.by === by && other.id === id)
      ? (by.seat ?? [])
      : [];
  });
}

/** One run of a cron on two instances, or one message delivered twice: the work is due once. */
export function isEcho({ operations: [first, second], calls: [a, b], lab }: Trial): boolean {
  if (!first || first !== second) return false;
  if (first.trigger.kind === "queue")
    return a?.params.message_id !== undefined && a.params.message_id === b?.params.message_id;
  const usesOwnMemory = resourcesTouched(footprintOf(first, lab.design)).some(
    (name) => named(lab.design.resources, name)?.in === "memory" && !named(lab.design.resources, name)?.ephemeral,
  );
  return first.trigger.kind === "cron" && !usesOwnMemory;
}

/** Whether a lock, claim or deadline could run out while a request relies on it. */
export function canExpire({ operations, lab, polls }: Trial): boolean {
  return operations.some((operation) => {
    const { mutexes, removes, gets } = footprintOf(operation, lab.design);
    const relied = operations.length > 2 ? claimsOf(lab.machine, lab.machine.programOf(operation)) : [];
    const held = [...mutexes, ...relied, ...[...removes].filter((name) => gets.has(name))];
    const setsDeadline = flowOf(operation, lab.design).assignments.some(
      ({ term }) => term.traits.includes("now") && term.traits.includes("interval"),
    );
    return (
      worksUnderLease(operation) ||
      held.some((name) => hasTtl(lab.machine, name)) ||
      (setsDeadline && (polls.length > 0 || operations.length > 1))
    );
  });
}

function skipsLocked(events: readonly Event[]): boolean {
  return events.some(
    (event) =>
      event.kind === "sql" &&
      statementsIn(event.statement).some((part) => part.kind === "select" && part.lock?.wait === "skip locked"),
  );
}

/** Judges each way in which a trial's requests can overlap against the ways in which they can take turns. */
class Race {
  private readonly orders: Order[] = [];
  private late: readonly Order[] | undefined;
  private readonly viewOf: (world: World) => View;
  private readonly echoes: boolean;
  private readonly expires: boolean;

  constructor(
    private readonly trial: Trial,
    private readonly watch: Watch,
  ) {
    this.echoes = isEcho(trial);
    this.expires = !this.echoes && canExpire(trial);
    this.viewOf = (this.echoes ? workViewer : outcomeViewer)(trial.lab);
  }

  /** Undefined while something is under way or due. */
  private orderAt(trail: Trail, settle: (trail: Trail) => Trail): Order | undefined {
    const { world } = trail;
    if (world.actors.some(isInFlight) || messagesDue(this.trial.lab.machine, world).length > 0) return undefined;
    const settled = settle(trail);
    const omitted = seatsWhere(world, ({ kind }) => kind === "new");
    return { trail: settled, view: this.viewOf(settled.world), omitted, succeeded: succeededIn(world) };
  }

  /** The orders in which consumers, still one at a time and in publish order, come after later requests. */
  private lateOrders(): readonly Order[] {
    const { trial } = this;
    if (this.late) return this.late;
    const late: Order[] = [];
    const onWorld = (trail: Trail): void =>
      void late.push(...[this.orderAt(trail, (at) => trial.settled(at)) ?? []].flat());
    const hasConsumers = trial.operations.some((operation) => trial.lab.conflicts.withConsumers(operation).length > 1);
    if (hasConsumers && !this.echoes) trial.explore({ overlap: 1, inPublishOrder: true }, { onWorld });
    this.late = late;
    return late;
  }

  private takeTurns(calls: readonly Call[]): void {
    const { trial, watch } = this;
    const onWorld = (trail: Trail): void => {
      const order = this.orderAt(trail, (at) => (at.world.fault ? trial.settled(at) : watch.finish(at, "alone")));
      if (order) this.orders.push(order);
      if (order?.succeeded.length === 2)
        watch.report("shared key", order.trail, "alone", () => sharedKeyIn(trial.lab, order.trail));
    };
    const onMove = (trail: Trail): void => (trail.world.fault ? undefined : watch.move(trail, "alone"));
    trial.explore(
      { overlap: 1, drains: true, unreduced: true, expiry: this.expires, defersIdlePolls: this.settlesPolls },
      { onWorld, onMove },
      calls,
    );
  }

  /** A `SKIP LOCKED` worker may take any of the waiting rows. */
  private differsOnlyInRows(actual: View, expected: View): boolean {
    const { usage } = this.trial.lab;
    const blurred = ({ facts }: View): string =>
      facts
        .map(({ subject, values }) =>
          JSON.stringify([
            subject,
            Object.entries(values).filter(([column]) => !usage.domainOf(columnSlot(subject, column)).isKey),
          ]),
        )
        .sort()
        .join();
    return blurred(actual) === blurred(expected);
  }

  private harmAgainst(orders: readonly Order[], settled: Trail, view: View): Difference[] {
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
    const all = orders.map((order) => {
      const contrast = {
        lab,
        fault,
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

  /** A cron that drops a result which has gone stale does that work in its next period. */
  private isMadeUpFor(settled: Trail, orders: readonly Order[]): boolean {
    const { trial, viewOf } = this;
    const drops = (event: Event): boolean =>
      event.kind === "sql" &&
      event.statement.kind === "update" &&
      event.answer.count === 0 &&
      event.by?.program.operation.trigger.kind === "cron";
    const { by } = historyOf(settled).events.find(drops) ?? {};
    if (!by) return false;
    const { operation } = by.program;
    const later = (trail: Trail): string =>
      viewOf(trial.settled(runOperation(trial.lab.machine, trail, operation, by.params, by.instance)).world).key;
    const key = later(settled);
    const isEqual = orders.some((order) => order.view.key === key || later(order.trail) === key);
    if (isEqual) trial.lab.allowed.note(DROPPED, operation.name);
    return isEqual;
  }

  private unsoundness(last: Trail, settled: Trail): Observation | undefined {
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
    if (skipsLocked(historyOf(last).events) && admissible.some((order) => this.differsOnlyInRows(view, order.view))) {
      for (const { name } of this.trial.operations) this.trial.lab.allowed.note(ANY_ROW, name);
      return undefined;
    }
    const differences = this.harmAgainst(admissible, settled, view);
    const explains = (order: Order): boolean =>
      order.view.key === view.key && order.succeeded.length >= succeeded.length;
    return differences.length > 0 &&
      !this.trial.reordered.has(view.key) &&
      !this.lateOrders().some(explains) &&
      !this.isMadeUpFor(settled, admissible)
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
    const failsToo = (order: Order): boolean =>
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
    }
  }

  run(overlap: number, between: () => void): void {
    const { trial } = this;
    this.takeTurns(this.echoes ? trial.calls.slice(0, 1) : trial.calls);
    between();
    if (!trial.isComplete) return;
    trial.explore(
      { overlap, retries: true, expiry: this.expires, defersIdlePolls: this.settlesPolls },
      {
        onMove: (trail) => this.judgeMove(trail),
        onWorld: (trail, isFinal) => (isFinal ? this.judgeEnd(trail) : this.judgeWait(trail)),
      },
    );
  }
}

/**
 * `overlap` is the most actors that are under way at once. `between` runs after the one-at-a-time orders and before
 * the overlaps, so that whatever goes wrong is put down to the simplest cause.
 */
export function race(trial: Trial, watch: Watch, overlap: number, between: () => void): void {
  new Race(trial, watch).run(overlap, between);
}
