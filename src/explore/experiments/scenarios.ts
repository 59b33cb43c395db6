import { isPeriodic } from "../../analysis/resources.js";
import type { Scenario } from "../../model/design.js";
import type { Ending } from "../../model/steps.js";
import { deliver } from "../../simulate/actors.js";
import { withActors } from "../../simulate/world.js";
import { offenders } from "../declared-rules.js";
import type { AnomalyDetail, Cause } from "../observed/anomaly.js";
import { eventsOf, type Trail } from "../observed/trail.js";
import { drain, runActor } from "../run.js";
import { trailFrom } from "../search/search.js";
import { seated } from "../start/data/world.js";
import { afterEveryDeadline } from "../waits.js";
import { askingForGeneratedKeys, withGeneratedKeys } from "./generated-keys.js";
import { comesAfterLaterWork, hasLaterWorkTurned } from "./later-work.js";
import type { Trial } from "./trial.js";
import type { Watch } from "./watch-declared-rules.js";

/** The author's own scenarios: run in turn, and held to the endings that they expect. */

type Unmet = Extract<AnomalyDetail, { kind: "unmet" }>;

/** An external's first few answers are tried, since a scenario cannot say which it means. */
const ANSWERS_TRIED = 3;

/** A request that never ends has failed. */
function endingsIn(trail: Trail, count: number): Ending[] {
  const ends = eventsOf(trail).filter((event) => event.kind === "end");
  return Array.from({ length: count }, (_, seat) => ends.findLast(({ by }) => by?.seat === seat)?.ending ?? "failed");
}

/** To its caller, a request that a constraint refuses is turned away just as well. */
function meets(ending: Ending | undefined, expected: Ending): boolean {
  return ending === expected || (expected === "rejected" && ending === "failed");
}

/** Each request runs to its end, and so do the consumers of what it publishes. Deadlines pass before a job runs. */
function runInOrder({ lab: { machine }, world, calls, operations }: Trial, scenario: Scenario, answer: number): Trail {
  const { waits, given } = scenario;
  return operations.reduce((before, operation, seat) => {
    const { trigger } = operation;
    const keyed = calls.map((call, at) =>
      at === seat
        ? { ...call, params: withGeneratedKeys(machine.design, operation, call.params, given, before) }
        : call,
    );
    const waiting = seated(machine, world, keyed);
    const isLate = isPeriodic({ trigger }) || waits?.includes(seat);
    const trail = isLate ? afterEveryDeadline(machine, before) : before;
    const { actors, messages } = trail.world;
    const message = waiting.messages.find((each) => each.seat === seat);
    const actor = waiting.actors.find(({ attempt }) => attempt.seat === seat);
    const started = message
      ? deliver(machine, withActors(trail.world, actors, [...messages, message]), message, 0)
      : actor && { world: withActors(trail.world, [...actors, actor]), actor };
    const options = { choose: (count: number): number => answer % count };
    return started ? drain(machine, runActor(machine, trail, started, options)) : trail;
  }, trailFrom(world));
}

function judgeEnd(
  trial: Trial,
  watch: Watch,
  scenario: Scenario,
  trail: Trail,
  cause: Cause,
  isOtherAnswer = false,
): void {
  const { never } = scenario;
  if (!never) return;
  const settled = trial.settled(trail);
  watch.report("unwanted end", settled, cause, () => {
    const { machine } = trial.lab;
    const query = askingForGeneratedKeys(machine.design, never, scenario.given, settled);
    const [row] = offenders(machine, settled.world, { never: query });
    return row && { kind: "unwanted end", scenario, row, query, isOtherAnswer };
  });
}

export function runInTurn(trial: Trial, watch: Watch, scenario: Scenario): void {
  const { expect = [] } = scenario;
  const runs = Array.from({ length: ANSWERS_TRIED }, (_, answer) => runInOrder(trial, scenario, answer));
  const missIn = (trail: Trail): number => {
    const endings = endingsIn(trail, expect.length);
    return expect.findIndex((expected, seat) => !meets(endings[seat], expected));
  };
  const trail = runs.find((run) => missIn(run) < 0) ?? (runs[0] as Trail);
  watch.moves(trail, "alone");
  watch.finish(trail, "alone");
  const seat = missIn(trail);
  if (seat >= 0)
    watch.report("unmet", trail, "alone", () => ({
      kind: "unmet",
      scenario,
      seat,
      endings: endingsIn(trail, expect.length),
    }));
  // What must never be must not be for any answer with which the requests end as expected.
  const asks = eventsOf(trail).some(({ step }) => step?.kind === "call" && step.result !== undefined);
  for (const run of (asks ? runs : [trail]).filter((each) => missIn(each) < 0))
    judgeEnd(trial, watch, scenario, run, "alone", run !== trail);
}

/**
 * Nothing says which of two concurrent requests wins, so only the number that end ok is held to `expect`. One may go
 * through after the later work of another has failed, and so freed what they compete for.
 */
export function expectOfRace(trial: Trial, watch: Watch, scenario: Scenario): void {
  const { expect = [], requests } = scenario;
  const { design } = trial.lab;
  const turned: [Cause, Trail][] = [];
  let late: (() => void) | undefined;
  const successes = (endings: readonly Ending[]): number => endings.filter((ending) => ending === "ok").length;
  const unmetIn = (trail: Trail): Unmet | undefined => {
    const endings = endingsIn(trail, expect.length);
    const surplus = successes(endings) - successes(expect);
    const isAfterLaterWork = surplus > 0 && comesAfterLaterWork(trail, requests.length, design);
    const hasFailed = trail.world.fault !== undefined || hasLaterWorkTurned(trail, requests.length, design);
    if (surplus === 0 || (isAfterLaterWork && hasFailed)) return undefined;
    const isOff = (ending: Ending, seat: number): boolean =>
      (ending === "ok") === surplus > 0 && (expect[seat] === "ok") !== surplus > 0;
    return { kind: "unmet", scenario, seat: endings.findIndex(isOff), endings, isAfterLaterWork };
  };
  const isUnmet = (cause: Cause, trail: Trail): boolean => {
    const unmet = unmetIn(trail);
    if (unmet?.isAfterLaterWork) late ??= () => watch.report("unmet", trail, cause, () => unmet);
    else if (unmet) watch.report("unmet", trail, cause, () => unmet);
    return unmet !== undefined && !unmet.isAfterLaterWork;
  };
  const judge = (cause: Cause, trail: Trail): void => {
    if (isUnmet(cause, trail)) return;
    if (hasLaterWorkTurned(trail, requests.length, design)) turned.push([cause, trail]);
    else judgeEnd(trial, watch, scenario, trail, cause);
  };
  // Later work can bring a true race to the same end as a harmless order, so too many successes are judged as they come.
  const hasSurplus = ({ world }: Trail): boolean =>
    expect.length > 0 &&
    world.actors.filter(
      ({ attempt: { seat = expect.length }, phase }) =>
        seat < expect.length && phase.kind === "ended" && phase.ending === "ok",
    ).length > successes(expect);
  for (const [cause, overlap] of [
    ["alone", 1],
    ["race", trial.calls.length],
  ] as const) {
    const onWorld = (trail: Trail, isFinal: boolean): void => {
      if (isFinal) judge(cause, trail);
      else if (hasSurplus(trail)) isUnmet(cause, trail);
    };
    trial.explore({ overlap, retries: true }, { onWorld });
  }
  // These count only where no other run has shown the same.
  late?.();
  for (const [cause, trail] of turned) judgeEnd(trial, watch, scenario, trail, cause, true);
}
