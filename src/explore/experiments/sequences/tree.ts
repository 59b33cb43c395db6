/** What a design does when requests follow one another: subscribe, cancel, subscribe; a decline, and another try. */

import { publishesTo } from "../../../analysis/access/of-resources.js";
import { stepsOf } from "../../../analysis/access/of-tables.js";
import { isPeriodic } from "../../../analysis/resources.js";
import { groupBy, memoised, unique, uniqueBy } from "../../../model/collections.js";
import { type Design, named, type Operation } from "../../../model/design.js";
import type { Row } from "../../../model/sql.js";
import { allSteps, type Step, sqlOfStep } from "../../../model/steps.js";
import type { Event } from "../../../simulate/events.js";
import { Machine } from "../../../simulate/machine.js";
import type { World } from "../../../simulate/world.js";
import { allExpressions } from "../../../sql/walk.js";
import type { Behaviour } from "../../behaviour.js";
import type { Branch, Played, SentRequest } from "../../observed/probes.js";
import { slice } from "../../start/data/data.js";
import { isWorld, type Start, worldOf } from "../../start/data/world.js";
import type { Witness } from "../../start/witness.js";
import { aimedAt, asNewRequest, variations } from "./parameters.js";
import { acts, changesData, play, type RunningDesign } from "./play.js";

const MOST_STARTS = 2;
const MOST_PARTNERS = 6;
const MOST_ANSWERS = 3;
const MOST_VARIATIONS = 4;
/** Between a request and its next time. */
const MOST_IN_BETWEEN = 3;
const MOST_RUNS_FROM_A_START = 40;

export interface SequenceTree {
  readonly start: Start;
  /** The first request as it goes when all is well, then with each decline. */
  readonly branches: readonly [Branch, ...Branch[]];
}

export const stageOf = memoised((design: Design): RunningDesign => ({ machine: new Machine(design), relays: [] }));

/** A consumer runs when its publishers do. Only a queue that nothing publishes to is fed directly. */
function sendersOf(design: Design, operation: Operation): Operation[] {
  const chain = new Set([operation]);
  const publishersOf = ({ trigger }: Operation): Operation[] =>
    trigger.kind === "queue" ? publishesTo(design, trigger.queue).map((use) => use.operation) : [];
  for (const member of chain) for (const publisher of publishersOf(member)) chain.add(publisher);
  return [...chain].filter(
    (member) =>
      isPeriodic(member) || (["request", "queue"].includes(member.trigger.kind) && !publishersOf(member).length),
  );
}

const rivalsIn = memoised(({ lab }: Behaviour) =>
  groupBy(
    lab.conflicts.pairs().flatMap(([a, b]) => [[a, b] as const, [b, a] as const]),
    ([first]) => first,
  ),
);

/** The operations that can touch the same data, with this one where it races itself. */
export function rivalsOf(behaviour: Behaviour, operation: Operation): Operation[] {
  return (rivalsIn(behaviour).get(operation) ?? []).map(([, rival]) => rival);
}

/** A reconciler goes one way or another by what the provider says. */
function answersTo(design: Design, operation: Operation): number[] {
  const counts = stepsOf(operation).map((step) => {
    const external =
      step.kind === "call" && step.result !== undefined ? named(design.externals, step.external) : undefined;
    return external && external.reports === undefined ? (external.returns?.length ?? 2) : 1;
  });
  return Array.from({ length: Math.min(MOST_ANSWERS, Math.max(1, ...counts)) }, (_, answer) => answer);
}

function readsTheClock(operation: Operation): boolean {
  return stepsOf(operation)
    .flatMap((step) => sqlOfStep(step).flatMap(allExpressions))
    .some((part) => part.kind === "call" && part.name === "now");
}

/** A payment can always be declined, and so can any call for which the author has written what happens then. */
function declinable(design: Design, events: readonly Event[]): string[] {
  const isHandled = (operation: Operation, call: Step | undefined): boolean =>
    stepsOf(operation).some(
      (step) =>
        step.kind === "try" &&
        step.handlers.some(({ refusedOnly }) => refusedOnly) &&
        allSteps(step.body).some((inner) => inner === call),
    );
  return unique(
    events.flatMap((event) => {
      if (event.kind !== "call" || event.result !== "effect" || !event.by) return [];
      const { name, effect } = named(design.externals, event.effect.external) ?? {};
      return name && (effect === "payment" || isHandled(event.by.program.operation, event.step)) ? [name] : [];
    }),
  );
}

/** Background work that failed is tried again as the same work, so nothing new follows it. */
function isOver({ events }: Played): boolean {
  return !events.some(
    (event) =>
      event.kind === "end" && event.ending === "failed" && event.by?.program.operation.trigger.kind !== "request",
  );
}

interface Caller {
  readonly operation: Operation;
  readonly params: Row;
}

function grow(design: Design, world: World, first: Caller, partners: readonly Caller[]): SequenceTree["branches"] {
  let runs = 0;
  const branchOf = (from: World, { operation, params }: Caller, more: Partial<SentRequest> = {}): Branch => {
    const order = { operation: operation.name, params: asNewRequest(design, operation, params, ++runs), ...more };
    return { order, from, played: play(stageOf(design), from, order), next: [] };
  };
  const plain = branchOf(world, first);
  const declined = declinable(design, plain.played.events).map((declinedBy) => branchOf(world, first, { declinedBy }));
  const isLater = isPeriodic(first.operation);
  const waits = !isLater && readsTheClock(first.operation);
  const open = [plain, ...declined]
    .filter(({ played }) => isOver(played))
    .map((branch) => ({ branch, between: [] as Caller[], events: branch.played.events }));
  for (const { branch, between, events } of open) {
    const at = branch.played.world;
    const follow = (caller: Caller, more?: Partial<SentRequest>): Branch[] => {
      const made = runs < MOST_RUNS_FROM_A_START ? [branchOf(at, caller, more)] : [];
      branch.next.push(...made);
      return made;
    };
    follow(first, { isLater });
    if (waits) follow(first, { isLater: true });
    const others = branch === plain ? variations(design, first.operation, first.params, at) : [];
    for (const params of others.slice(0, MOST_VARIATIONS)) follow({ ...first, params });
    for (const partner of between.length < MOST_IN_BETWEEN ? partners : []) {
      if (between.includes(partner)) continue;
      const { operation } = partner;
      const params = aimedAt(design, operation, partner.params, events);
      const tries = answersTo(design, operation).flatMap((answer) =>
        follow({ operation, params }, { isLater: isPeriodic(operation), answer }),
      );
      for (const made of tries) {
        if (made.played.endsOk && changesData(made.played) && isOver(made.played))
          open.push({ branch: made, between: [...between, partner], events: [...events, ...made.played.events] });
      }
    }
  }
  return [plain, ...declined];
}

function working({ found }: Behaviour, operation: Operation): Witness[] {
  return found.get(operation)?.witnesses.filter(({ acts, endsOk }) => acts && endsOk) ?? [];
}

/** The requests that may come between two of the operation's. */
function partnersOf(behaviour: Behaviour, operation: Operation): Witness[] {
  const { design, restless, scopeOf } = behaviour.lab;
  const rivals = scopeOf(operation).operations.flatMap((member) => rivalsOf(behaviour, member));
  return unique(rivals.flatMap((rival) => sendersOf(design, rival)))
    .filter((each) => each !== operation && !restless.has(each))
    .flatMap((each) => working(behaviour, each).slice(0, 1))
    .slice(0, MOST_PARTNERS);
}

function treesFrom(behaviour: Behaviour, operation: Operation): SequenceTree[] {
  const { lab } = behaviour;
  const { design } = lab;
  const partners = partnersOf(behaviour, operation);
  const scope = lab.scopeOfAll([operation, ...partners.map((partner) => partner.operation)]);
  // A longer path does more of the operation's work.
  const leaders = uniqueBy(working(behaviour, operation), ({ path }) => path).sort(
    (a, b) => b.path.length - a.path.length,
  );
  return leaders.slice(0, MOST_STARTS).flatMap((leader) => {
    const start = slice(leader.layers, scope);
    const world = worldOf(stageOf(design).machine, start);
    const branches = isWorld(world) ? grow(design, world, leader, partners) : undefined;
    return branches && acts(branches[0].played) ? [{ start, branches }] : [];
  });
}

const treesIn = memoised((behaviour: Behaviour) => memoised((operation: Operation) => treesFrom(behaviour, operation)));

/** The sequences that start with a run of the operation, and come back to it. */
export function sequencesThrough(behaviour: Behaviour, operation: Operation): SequenceTree[] {
  return sendersOf(behaviour.lab.design, operation).flatMap(treesIn(behaviour));
}

/** The operations that are sent in those sequences. */
export function sentThrough(behaviour: Behaviour, operation: Operation): Operation[] {
  const senders = sendersOf(behaviour.lab.design, operation);
  return [...senders, ...senders.flatMap((sender) => partnersOf(behaviour, sender)).map((each) => each.operation)];
}
