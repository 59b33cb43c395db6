import { groupBy } from "../model/collections.js";
import type { Design, Given, Scenario } from "../model/design.js";
import { InputError } from "../model/source.js";
import type { Row } from "../model/sql.js";
import type { Ending } from "../model/steps.js";
import { Machine } from "../simulate/machine.js";
import { type Actor, isInFlight, type World } from "../simulate/world.js";
import { withTimes } from "../simulate/written-times.js";
import { masked } from "./observed/differences.js";
import type { Trail } from "./observed/trail.js";
import { wholeView } from "./outcome/view.js";
import { operationsIn } from "./recorded-race.js";
import { carryOn, drain } from "./run.js";
import { Budget, type Limits } from "./search/budget.js";
import type { Policy } from "./search/policy.js";
import { type SearchExtent, search, trailFrom } from "./search/search.js";
import { messagesDue, systemOf } from "./search/system.js";
import { kinOf } from "./search/world-key.js";
import { settle } from "./settle.js";
import { givenOf } from "./start/data/scenario-data.js";
import { isWorld, seated, worldOf } from "./start/data/world.js";
import { freeze } from "./start/data/world-to-data.js";

export interface ScenarioOutcome {
  readonly requests: readonly Ending[];
  readonly tables: Readonly<Record<string, readonly Row[]>>;
  readonly resources: Given["resources"];
  readonly shown: readonly Row[];
  readonly deadlock: boolean;
  /** Some or all of the requests, one at a time, give the same data, with the same ones ending ok and showing the same. */
  readonly sound: boolean;
}

export interface Exploration {
  readonly complete: boolean;
  readonly states: number;
  readonly outcomes: readonly ScenarioOutcome[];
}

interface Result {
  readonly ending: Ending;
  readonly shown: Row;
}

function resultOf(actor: Actor | undefined): Result {
  // A message has no actor left once it is handled.
  if (!actor) return { ending: "ok", shown: {} };
  const ending = actor.phase.kind === "ended" ? actor.phase.ending : "failed";
  return { ending, shown: ending === "ok" ? actor.shown : {} };
}

function resultKey({ ending, shown }: Result): string {
  return (
    ending +
    JSON.stringify(
      Object.entries(shown)
        .map(([label, value]) => [label, masked(value)])
        .sort(),
    )
  );
}

/** Leaves out which of several identical requests did what, and how those that were not ok ended. */
function strictKey(design: Design, world: World): string {
  const succeeded = world.actors.filter((actor) => resultOf(actor).ending === "ok");
  return (
    wholeView(design, world).key +
    succeeded
      .map((actor) => kinOf(actor.attempt) + resultKey(resultOf(actor)))
      .sort()
      .join()
  );
}

/** Every distinct way to hand the results of identical requests round among them. */
function arrangements(kins: readonly string[], results: readonly Result[]): Result[][] {
  const arrange = (seat: number, left: readonly number[]): Result[][] => {
    if (seat === kins.length) return [[]];
    const candidates = groupBy(
      left.filter((index) => kins[index] === kins[seat]),
      (index) => resultKey(results[index] as Result),
    );
    return [...candidates.values()].flatMap(([index]) =>
      arrange(
        seat + 1,
        left.filter((other) => other !== index),
      ).map((rest) => [results[index] as Result, ...rest]),
    );
  };
  return arrange(0, [...kins.keys()]);
}

function loadScenario(machine: Machine, scenario: Scenario): World {
  const { name, span, requests } = scenario;
  const world = worldOf(machine, givenOf(machine.design, scenario));
  if (isWorld(world))
    return seated(
      machine,
      world,
      requests.map((request, seat) => ({ ...withTimes(request), instance: seat % machine.instances.length })),
    );
  const message = `The rows of scenario "${name}" break a constraint: ${world.detail}.`;
  throw new InputError([{ span, message, mend: "Give rows that the schema allows." }]);
}

/** The requests that ended ok in a world, run again one after another. */
function inSeatOrder(machine: Machine, start: Trail, { actors }: World): Trail {
  const succeeded = actors.filter((actor) => resultOf(actor).ending === "ok");
  return succeeded.reduce((trail, { id }) => drain(machine, carryOn(machine, trail, id)), start);
}

/** Every outcome of a scenario, without faults. `unreduced` takes no shortcut, as a check on those. */
export function exploreScenario(
  design: Design,
  scenario: Scenario,
  limits: Limits & Pick<Policy, "unreduced"> = {},
): Exploration {
  const machine = new Machine(design);
  const budget = new Budget(limits);
  budget.doing = scenario.name;
  const start = trailFrom(loadScenario(machine, scenario));
  const involved = operationsIn(machine, scenario);
  const polls = involved.filter(({ trigger }) => trigger.kind === "poll");
  const settled = (world: World): World => settle(machine, trailFrom(world), polls).world;
  const visit = (policy: Policy, onWorld: (world: World, isFinal: boolean) => void): SearchExtent => {
    const system = systemOf(machine, involved.map(machine.programOf), {
      ...policy,
      forgets: true,
      runsAhead: true,
      unreduced: limits.unreduced,
    });
    return search(
      system,
      start,
      { remembers: false, onWorld: ({ world }, isFinal) => onWorld(world, isFinal) },
      budget,
    );
  };

  const serial = new Set<string>();
  let references: SearchExtent | undefined;
  const isSound = (world: World): boolean => {
    const key = strictKey(design, world);
    // Mostly those that ended ok give it in the order of their seats, which spares the search of all orders.
    const isPlain = start.world.messages.length === 0 && !limits.unreduced && !references;
    if (isPlain && strictKey(design, settled(inSeatOrder(machine, start, world).world)) === key) return true;
    references ??= visit({ overlap: 1, drains: true }, (each) => {
      if (!each.actors.some(isInFlight) && messagesDue(machine, each).length === 0)
        serial.add(strictKey(design, settled(each)));
    });
    return serial.has(key);
  };

  const outcomes = new Map<string, ScenarioOutcome>();
  const races = visit({ overlap: Number.POSITIVE_INFINITY }, (last, isFinal) => {
    if (!isFinal) return;
    const world = settled(last);
    const actors = scenario.requests.map((_, seat) => world.actors.find(({ attempt }) => attempt.seat === seat));
    const kins = actors.map((actor, seat) => (actor && !limits.unreduced ? kinOf(actor.attempt) : `${seat}`));
    const { start: data, plain } = freeze(machine, world, givenOf(design, scenario));
    const deadlock = world.deadlocked || last.actors.some(isInFlight);
    const sound = isSound(world);
    for (const results of arrangements(kins, actors.map(resultOf))) {
      const requests = results.map(({ ending }) => ending);
      const shown = results.map((result) => plain(result.shown));
      const key = [wholeView(design, world).key, deadlock, ...results.map(resultKey)].join("\n");
      if (!outcomes.has(key))
        outcomes.set(key, { requests, tables: data.tables, resources: data.resources, shown, deadlock, sound });
    }
  });
  return {
    complete: references?.complete !== false && races.complete,
    states: races.states,
    outcomes: [...outcomes].sort(([a], [b]) => (a < b ? -1 : 1)).map(([, outcome]) => outcome),
  };
}
