import { type Design, named } from "../../../model/design.js";
import { isMereRepeat } from "../../../model/faults.js";
import { allSteps, type Step } from "../../../model/steps.js";
import type { Event } from "../../../simulate/events.js";
import { type Attempt, worldWith } from "../../../simulate/world.js";
import type { AnomalyDetail } from "../../observed/anomaly.js";
import { type Difference, isSameHome } from "../../observed/differences.js";
import type { Trail } from "../../observed/trail.js";
import { historyOf, isDeed } from "../../observed/writes.js";
import { choresOf } from "../../outcome/cleanup-steps.js";
import { workViewer } from "../../outcome/compared-state.js";
import { differencesOf, weightOf } from "../../outcome/difference.js";
import type { Contrast } from "../../outcome/excused-differences.js";
import { harmOf } from "../../outcome/excused-differences.js";
import type { FailurePath, HappyPath } from "../../outcome/failure-path.js";
import { failurePathIn } from "../../outcome/failure-path.js";
import { isHandedOn } from "../../outcome/handed-on.js";
import { withoutOtherLaps } from "../../outcome/other-laps.js";
import { CHORE, FALLBACK, NEXT_RUN, WATCHER } from "../../outcome/run-allowances.js";
import { subscribersApart } from "../../outcome/subscribers-apart.js";
import { runOperation } from "../../run.js";
import { trailFrom } from "../../search/search.js";
import { settle } from "../../settle.js";
import { isPutOff } from "../queue-anomaly.js";
import type { Trial } from "../trial.js";
import { afterNextRun } from "./next-run.js";

type Path = Pick<Contrast, "failure" | "against">;

/** A run that did none of the work, and what another leaves beyond it. */
interface AgainstNone {
  readonly none: Trail;
  readonly leftBehind: Difference[];
}

/** The run with all of the work that another is most like. */
interface Nearest {
  readonly expected: Trail;
  readonly differences: Difference[];
}

/** An insert that is skipped, or forgiven, where the row is already there. */
function isGetOrCreate(step: Step, { program }: Attempt): boolean {
  if (step.kind !== "sql" || step.statement.kind !== "insert") return false;
  const isConditional = (outer: Step): boolean =>
    (outer.kind === "if" || outer.kind === "try") && allSteps([outer]).includes(step);
  return step.statement.onConflict !== undefined || allSteps(program.operation.steps).some(isConditional);
}

/** A message in a dead-letter queue waits for a person. Only what its consumer left half done is judged. */
function isKeptForLater(settled: Trail): boolean {
  const { events, writes } = historyOf(settled);
  const kept = events.find((event) => event.kind === "dead letter" && event.target !== undefined);
  const isHalfDone = settled.world.fault === "outage" && writes.some(({ by }) => by.program === kept?.by?.program);
  return kept !== undefined && !isHalfDone;
}

function sourceAskedBy(design: Design, step: Step | undefined): string | undefined {
  if (step?.kind === "get") return step.place.resource;
  return step?.kind === "call" && named(design.externals, step.external)?.effect === "none" ? step.external : undefined;
}

/** The lookup that failed, where the request then took its other way from the very start, and came to its end. */
function lookupReplaced(design: Design, events: readonly Event[]): string | undefined {
  const at = events.findIndex(({ kind }) => kind === "fault");
  const { step, by } = events[at] ?? {};
  if (by?.program.operation.trigger.kind !== "request" || events.slice(0, at).some(isDeed)) return undefined;
  const rest = events.slice(at).filter((event) => event.by === by);
  const isCarriedOut =
    rest.some(({ kind }) => kind === "catch") &&
    rest.some(isDeed) &&
    rest.some((event) => event.kind === "end" && event.ending === "ok");
  return isCarriedOut ? sourceAskedBy(design, step) : undefined;
}

/** Where work merely comes twice, nothing has failed, whatever other path its repeat takes. */
function isFailureRecorded({ world: { fault } }: Trail, failure: FailurePath | undefined): boolean {
  return failure?.isRecorded === true && !isMereRepeat(fault);
}

/** Holds runs of one request to the rule of all of its work, once, or none of it. */
export class WorkJudge {
  constructor(
    private readonly trial: Trial,
    /** The request's settled runs with nothing going wrong. */
    private readonly complete: readonly Trail[],
    private readonly happy: HappyPath,
  ) {}

  private differences(actual: Trail, expected: Trail, path?: Path): Difference[] {
    const { lab } = this.trial;
    const viewOf = workViewer(lab);
    const differences = differencesOf(lab.design, viewOf(actual.world), viewOf(expected.world));
    return harmOf(differences, { lab, fault: actual.world.fault, against: "all", ...path });
  }

  /** After a refusal, a call that a poll would have made in the request's place is not missed. */
  private against(none: Trail, settled: Trail, failure: FailurePath | undefined): AgainstNone {
    const differences = this.differences(settled, none, { failure, against: "none" });
    if (settled.world.fault !== "refusal" || !failure?.isRecorded) return { none, leftBehind: differences };
    const { lab, world } = this.trial;
    const stood = workViewer(lab)(world).facts;
    const isOfPoll = ({ kind, fact }: Difference): boolean =>
      kind === "missing" && fact.kind === "effect" && !stood.some(({ text }) => text === fact.text);
    return { none, leftBehind: differences.filter((each) => !isOfPoll(each)) };
  }

  private wasToldOk(events: readonly Event[]): boolean {
    const [operation] = this.trial.operations;
    const trigger = operation?.trigger;
    // A queue that has let go of a message will never ask for its work again.
    if (trigger?.kind === "queue" && events.some(({ kind }) => kind === "ack" || kind === "dead letter"))
      return this.complete.length > 0;
    const end = events.findLast((event) => event.kind === "end" && event.by?.seat !== undefined);
    if (end?.kind !== "end" || !trigger) return false;
    if (trigger.kind !== "queue") return trigger.kind === "request" && end.ending === "ok";
    return end.ending !== "failed" && this.complete.length > 0;
  }

  /** How a cron's run still differs from a whole one once its next period has had its turn. */
  private afterNextPeriod(settled: Trail, whole: Trail): Difference[] {
    const next = afterNextRun(this.trial, settled);
    const behind = this.differences(next, whole);
    if (behind.length === 0) return behind;
    const abreast = this.differences(next, afterNextRun(this.trial, whole));
    return abreast.length < behind.length ? abreast : behind;
  }

  /** The rows that a cron had not come to only wait for its next period, and are no part of the damage. */
  private lasting(settled: Trail, whole: Trail, differences: Difference[]): Difference[] {
    if (this.trial.operations[0]?.trigger.kind !== "cron") return differences;
    const later = this.afterNextPeriod(settled, whole);
    // Work that is then done twice is told by what the first run left undone.
    if (later.some(({ kind }) => kind === "extra")) return differences;
    const kept = differences.filter(({ fact }) =>
      later.some((other) => isSameHome(other.fact, fact) && other.fact.key.join() === fact.key.join()),
    );
    return kept.length > 0 ? kept : differences;
  }

  /** The next period finishes what a cron left, and the next request reuses a row that it would have created. */
  private healsByItself(settled: Trail, leftBehind: readonly Difference[]): boolean {
    const { trial } = this;
    const [[operation], [call]] = [trial.operations, trial.calls];
    if (!operation || !call) return false;
    if (operation.trigger.kind === "cron")
      return this.complete.some((whole) => this.afterNextPeriod(settled, whole).length === 0);
    const again = (trail: Trail): Trail =>
      trial.settled(runOperation(trial.lab.machine, trail, operation, call.params));
    const own = historyOf(settled).writes;
    const isReusable = ({ kind, fact }: Difference): boolean =>
      kind === "extra" && own.some((write) => write.subject === fact.subject && isGetOrCreate(write.step, write.by));
    const hasMoreToWrite =
      this.complete.length === 0 ||
      this.complete.some((whole) =>
        historyOf(whole).writes.some(({ by, step }) => by.seat !== undefined && !isGetOrCreate(step, by)),
      );
    if (leftBehind.length === 0 || !leftBehind.every(isReusable) || !hasMoreToWrite) return false;
    return (this.complete.length > 0 ? this.complete : [settled]).some(
      (whole) => this.differences(again(settled), whole).length === 0,
    );
  }

  /** Whether it equals one of the goals, once the next request has cleared away what has lapsed in both. */
  private differsByChores(settled: Trail, goals: readonly (readonly [Trail, Path])[]): boolean {
    const { trial } = this;
    const [[operation], [call]] = [trial.operations, trial.calls];
    const chores = operation && choresOf(trial.lab.design, operation);
    if (!chores || !call) return false;
    // What was refused once is still due, and is asked for again.
    const tidied = (trail: Trail): Trail => {
      const later = { ...trail, world: worldWith(trail.world, { refusals: [] }) };
      return trial.settled(runOperation(trial.lab.machine, later, chores, call.params));
    };
    const actual = tidied(settled);
    const isEqual = goals.some(([goal, path]) => this.differences(actual, tidied(goal), path).length === 0);
    if (isEqual) trial.lab.allowed.note(CHORE, operation.name);
    return isEqual;
  }

  /**
   * What "none of the work" means once a failure is recorded. Where the struck operation has work waiting at the start it is the start
   * itself, and undefined where that work is several rows or is not this trial's.
   */
  private untouched(settled: Trail, failure: FailurePath | undefined): AgainstNone | undefined {
    const { idle, world, operations, polls, lab } = this.trial;
    const { events } = historyOf(settled);
    const struck = events.find(({ kind }) => kind === "fault")?.by?.program.operation;
    const waiting = historyOf(idle).events.filter(({ by }) => by?.program.operation === struck);
    if (waiting.length === 0) {
      const { leftBehind } = this.against(idle, settled, failure);
      const isCron = struck?.trigger.kind === "cron";
      return { none: idle, leftBehind: isCron ? withoutOtherLaps(lab.design, settled, leftBehind) : leftBehind };
    }
    const isOneRow =
      waiting.filter(({ kind }) => kind === "start").length === 1 &&
      waiting.filter(({ kind }) => kind === "pass").length <= 1;
    if (struck !== operations[0] || !isOneRow) return undefined;
    const start = this.against(trailFrom(world), settled, failure);
    if (start.leftBehind.length === 0) return start;
    // Other polls may have had work of their own waiting.
    const others = polls.filter((poll) => poll !== struck);
    const rested = this.against(settle(lab.machine, start.none, others), settled, failure);
    return rested.leftBehind.length === 0 ? rested : start;
  }

  private givenUp(settled: Trail, leftBehind: Difference[], nearest: Nearest | undefined): AnomalyDetail | undefined {
    const { lab, scope } = this.trial;
    const struck = historyOf(settled).events.find(({ kind }) => kind === "fault")?.by?.program.operation;
    const sides = nearest ? subscribersApart(lab, scope, struck, leftBehind, nearest.differences) : [];
    // A level may be one that nearly always holds, so a watcher's own lost work is not passed over.
    const owed = sides.find(
      ({ watchesLevel, operations }) => !watchesLevel || operations.some((each) => each === struck),
    );
    if (sides.length === 0 || owed)
      return { kind: "unfinished", differences: leftBehind, leftBehind, expected: nearest?.expected, apart: owed };
    for (const { subscriber } of sides) lab.allowed.note(WATCHER, subscriber.name);
    return undefined;
  }

  judge(settled: Trail): AnomalyDetail | undefined {
    const { lab, idle } = this.trial;
    const { events } = historyOf(settled);
    if (this.complete.some((whole) => this.differences(settled, whole).length === 0)) return undefined;
    const replaced = lookupReplaced(lab.design, events);
    // Where the lookup would have stopped the request, going on without it is no other way to the same work.
    const doesWork = (whole: Trail): boolean =>
      historyOf(whole).events.some((event) => event.by?.seat !== undefined && isDeed(event));
    if (replaced !== undefined && this.complete.some(doesWork)) {
      lab.allowed.note(FALLBACK, replaced);
      return undefined;
    }
    const failure = failurePathIn(lab, settled, this.happy);
    const isRecorded = isFailureRecorded(settled, failure);
    if (isPutOff(settled) || (!isRecorded && isKeptForLater(settled))) return undefined;
    const compared = isRecorded ? this.untouched(settled, failure) : this.against(idle, settled, failure);
    if (!compared) return undefined;
    const { none, leftBehind } = compared;
    const isPoll = this.trial.operations[0]?.trigger.kind === "poll";
    const mayBeNone = isRecorded || !(isPoll || this.wasToldOk(events));
    if (mayBeNone && leftBehind.length === 0) return undefined;
    if (mayBeNone && this.healsByItself(settled, leftBehind)) {
      for (const { fact } of leftBehind) lab.allowed.note(NEXT_RUN, fact.subject);
      return undefined;
    }
    const wholes = this.complete.map((whole) => [whole, { against: "all" }] as const);
    if (this.differsByChores(settled, mayBeNone ? [...wholes, [none, { failure, against: "none" }]] : wholes))
      return undefined;
    const [nearest] = this.complete
      .map((expected) => ({ expected, differences: this.differences(settled, expected, { failure, against: "all" }) }))
      .sort((a, b) => weightOf(lab.design, a.differences) - weightOf(lab.design, b.differences));
    if (nearest?.differences.length === 0 || isHandedOn(lab, settled, nearest?.differences)) return undefined;
    // A run that wrote its failure down meant to leave none of the work.
    if (isRecorded && leftBehind.length > 0) return this.givenUp(settled, leftBehind, nearest);
    return {
      kind: "unfinished",
      differences: nearest ? this.lasting(settled, nearest.expected, nearest.differences) : leftBehind,
      leftBehind: mayBeNone ? leftBehind : [],
      expected: nearest?.expected,
    };
  }
}
