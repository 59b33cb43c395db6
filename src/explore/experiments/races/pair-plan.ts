/** What a race of two operations could show that no other race does, and so how much of it has to run. */

import { memoised } from "../../../model/collections.js";
import { named, type Operation } from "../../../model/design.js";
import type { Lab } from "../../prepared-design.js";
import type { Lineup, Lineups } from "../../round-robin.js";
import { tablesApart } from "../../rows-apart.js";
import { isSimple } from "../../search/program-traits.js";
import { directConsumersOf } from "../../search/reaches.js";
import { takeTurns, weighsTime } from "../../search/turn-taking.js";
import type { Found } from "../../start/find-witnesses.js";
import { crossedMeetings } from "../../start/pairs/crossed-meetings.js";
import type { Meeting } from "../../start/pairs/meetings.js";
import { meetingsOf } from "../../start/pairs/pair-starts.js";
import { preparedMeetings } from "../../start/pairs/prepared-rivals.js";
import { relayedMeetings } from "../../start/pairs/relayed-messages.js";
import { hasPublisher } from "../../start/witness.js";
import { lagsIn } from "../ordering/lag.js";
import type { Trial } from "../trial.js";
import { areCrowd, crowdIn } from "./crowded-rivals.js";
import { handleOneRefusal, withDecline } from "./declined-trials.js";
import { fansOut, frontOf } from "./follow-on-work.js";
import { canRace, echoLineups, MOST_WITH_BACKGROUND, trialsFrom, visibleSteps } from "./pair-trials.js";
import { lookAlikesIn } from "./similar-rivals.js";
import { areMany, hasPartIn, tiesOfTurnTakers } from "./turn-takers.js";

/** Every overlap of the two; only the orders in which their work can come; or nothing. */
type Need = "overlaps" | "orders" | "nothing";

class PairPlan {
  private readonly rivalCounts = new Map<Operation, number>();
  private readonly rivals = new Map<Operation, Set<Operation>>();

  /** Each pair's starts are found once, whichever way round it is asked for. */
  private readonly meetingsOf = memoised((a: Operation) =>
    memoised((b: Operation): readonly Meeting[] => {
      if (!this.rivals.get(a)?.has(b)) return this.rivals.get(b)?.has(a) ? this.meetingsOf(b)(a) : [];
      const [mine, theirs] = [this.found.get(a), this.found.get(b)];
      return mine && theirs && canRace(this.lab, a, b) ? this.meet(this.lab, mine, theirs) : [];
    }),
  );

  /** Whether the design declares something that one request after another could break. */
  private readonly hasStandards = memoised((operation: Operation): boolean => {
    const scope = this.lab.scopeOf(operation);
    const hasLooseReference = scope.tables.some((table) =>
      named(this.lab.design.entities, table)?.references.some(({ enforced }) => !enforced),
    );
    return scope.invariants.length + scope.mirrors.length > 0 || hasLooseReference || this.lab.hasMonotonic(scope);
  });

  /** The work that follows it comes one piece after another, and no clock or replica has a part in it. */
  private readonly isPlainChain = memoised((operation: Operation): boolean => {
    const { lab } = this;
    const isPlain = (each: Operation): boolean => !weighsTime(lab.machine.programOf(each)) && !lagsIn(lab.design)(each);
    return !fansOut(lab)(operation) && lab.scopeOf(operation).operations.every(isPlain);
  });

  constructor(
    private readonly lab: Lab,
    private readonly found: ReadonlyMap<Operation, Found>,
    pairs: readonly (readonly [Operation, Operation])[],
    private readonly requests: number,
    private readonly meet: typeof meetingsOf,
  ) {
    for (const [a, b] of pairs) this.rivals.set(a, (this.rivals.get(a) ?? new Set<Operation>()).add(b));
    for (const each of pairs.flat()) this.rivalCounts.set(each, (this.rivalCounts.get(each) ?? 0) + 1);
  }

  /** One of the two has many rivals, so only what does not take turns is raced. */
  private isBusy(a: Operation, b: Operation): boolean {
    const hasMany = [a, b].some((each) => areMany(this.rivalCounts.get(each) ?? 0));
    return this.requests === 2 && hasMany && !this.isAwaited(a) && !this.isAwaited(b);
  }

  /** Undefined unless the pair is spared for taking turns. */
  private tiesOf(a: Operation, b: Operation): string[] | undefined {
    return a !== b && this.isBusy(a, b) ? tiesOfTurnTakers(this.lab, a, b) : undefined;
  }

  private setsOff(operation: Operation): boolean {
    return this.lab.conflicts.downstreamOf(operation).length > 0;
  }

  /** One statement on one row, and nothing after it. Two of these take turns on any engine. */
  private isIndivisible(operation: Operation): boolean {
    const { lab } = this;
    const isAlone = operation.trigger.kind === "request" && !this.setsOff(operation) && !lagsIn(lab.design)(operation);
    return isAlone && visibleSteps(lab, operation) === 1 && isSimple(lab.machine, lab.machine.programOf(operation));
  }

  /** A run of any order may still reach one of its steps that nothing else has. */
  private isAwaited(operation: Operation): boolean {
    return this.lab.scopeOf(operation).operations.some((each) => this.lab.reach.keyOf(each) !== "");
  }

  /** Where they meet only in later work, the race of that work shows all that their own overlaps could. */
  private hasStandIn(a: Operation, b: Operation): boolean {
    const front = (own: Operation, rival: Operation): Operation =>
      this.isPlainChain(own) ? frontOf(this.lab, own, rival) : own;
    const [mine, theirs] = [front(a, b), front(b, a)];
    const standsIn = (one: Operation, other: Operation): boolean =>
      (one !== a || other !== b) && this.meetingsOf(one)(other).length > 0;
    return standsIn(mine, theirs) || standsIn(mine, b) || standsIn(a, theirs);
  }

  /** Whether two messages can wait at once whose order the pair could make matter. */
  private mayReorder(a: Operation, b: Operation): boolean {
    const { lab } = this;
    const { conflicts } = lab;
    const collide = (mine: readonly Operation[], theirs: readonly Operation[]): boolean =>
      mine.some((one) => theirs.some((other) => conflicts.collide(one, other)));
    const comesFromOutside = (operation: Operation): boolean =>
      operation.trigger.kind === "queue" && this.found.get(operation)?.witnesses.every(hasPublisher) === false;
    const isOpen = (own: Operation, rival: Operation): boolean =>
      // A race has one poll beside its requests, so one of the two must get its message out by itself.
      collide(directConsumersOf(lab.machine)(own), conflicts.withConsumers(rival).slice(1)) ||
      (fansOut(lab)(own) && collide(conflicts.downstreamOf(own), lab.scopeOf(rival).operations));
    return isOpen(a, b) || isOpen(b, a) || (comesFromOutside(a) && comesFromOutside(b));
  }

  /** Each works on rows of its own, and they take turns at all others. Only a rule that holds on the way could tell. */
  private workSideBySide(a: Operation, b: Operation): boolean {
    const { lab } = this;
    const apart = tablesApart(lab, a, b);
    return (
      apart.length > 0 &&
      lab.scopeOfAll([a, b]).invariants.every(({ when }) => when !== "always") &&
      takeTurns(lab, a, b, apart)
    );
  }

  private needOf(a: Operation, b: Operation): Need {
    const { lab } = this;
    const hasStandards = this.hasStandards(a) || this.hasStandards(b);
    if (!hasStandards && this.isIndivisible(a) && this.isIndivisible(b)) return "nothing";
    const sharesWork = lab.conflicts.downstreamOf(a).some((each) => lab.conflicts.downstreamOf(b).includes(each));
    // Two runs of a cron are one piece of work done twice, which turns do not make right.
    const mayEcho = a === b && a.trigger.kind === "cron";
    if (mayEcho || this.isAwaited(a) || this.isAwaited(b)) return "overlaps";
    if (sharesWork || ((hasStandards || !takeTurns(lab, a, b)) && !this.hasStandIn(a, b)))
      return this.workSideBySide(a, b) ? "orders" : "overlaps";
    return this.mayReorder(a, b) ? "orders" : "nothing";
  }

  private racesOf(a: Operation, b: Operation, takesTurns: boolean): Lineup[] {
    // To the work that follows, a plain request that takes turns with it is only a change of the shared row.
    const isPlain = (each: Operation): boolean => each.trigger.kind === "request" && !this.setsOff(each);
    const hasPlainRival = takesTurns && [a, b].some(isPlain) && ![a, b].some(this.hasStandards);
    const usual = this.setsOff(a) || this.setsOff(b) ? MOST_WITH_BACKGROUND : undefined;
    const meetings = this.meetingsOf(a)(b).slice(0, hasPlainRival ? 1 : usual);
    const [mine, theirs] = [this.found.get(a), this.found.get(b)];
    const prepared = (): Meeting[] =>
      mine && theirs && !takesTurns
        ? [preparedMeetings, crossedMeetings, relayedMeetings].flatMap((more) =>
            more(this.lab, this.found, mine, theirs, meetings),
          )
        : [];
    // Two that take turns are raced only for the sake of the work that they share.
    const isChoosy = this.isBusy(a, b) && !this.tiesOf(a, b);
    const joins = (poll: Operation): boolean => !isChoosy || hasPartIn(this.lab, poll, a, b);
    const trialsOf = (meeting: Meeting): Trial[] => {
      const trials = trialsFrom(this.lab, meeting, this.requests, joins);
      for (const trial of trials) trial.takesTurns = takesTurns;
      return trials;
    };
    const lineupOf = (meeting: Meeting) => (): Trial[] => trialsOf(meeting);
    if (a !== b || meetings.length === 0) return [...prepared(), ...meetings].map(lineupOf);
    // The same request twice tells the clearest story. Where that is enough, no other need be prepared.
    return meetings.map(lineupOf).toSpliced(1, 0, () => prepared().flatMap(trialsOf));
  }

  private sharedRacesOf(a: Operation, b: Operation, takesTurns: boolean): Lineup[] {
    const own = (): Lineup[] => this.racesOf(a, b, takesTurns);
    return this.isAwaited(a) || this.isAwaited(b) ? own() : lookAlikesIn(this.lab).lineupsOf(a, b, takesTurns, own);
  }

  private declined(a: Operation, b: Operation): Trial[] {
    for (const meeting of this.meetingsOf(a)(b)) {
      const declined = withDecline(this.lab, meeting);
      if (declined) return trialsFrom(this.lab, declined, 2);
    }
    return [];
  }

  private ownLineupsOf(a: Operation, b: Operation, found: Found): Lineup[] {
    const { lab } = this;
    const need = this.needOf(a, b);
    return [
      ...(need === "nothing" ? [] : this.sharedRacesOf(a, b, need === "orders")),
      ...(need === "overlaps" && handleOneRefusal(a, b) ? [() => this.declined(a, b)] : []),
      ...(a === b ? [() => echoLineups(lab, found)] : []),
    ];
  }

  /** One for each start, the likeliest first. */
  lineupsOf(a: Operation, b: Operation): Lineup[] {
    const found = this.found.get(a);
    if (!found || !canRace(this.lab, a, b)) return [];
    const own = (): Lineup[] => this.ownLineupsOf(a, b, found);
    const ties = this.tiesOf(a, b);
    const isCrowded = a !== b && [a, b].every((each) => areCrowd(this.rivalCounts.get(each) ?? 0));
    return ties || isCrowded ? crowdIn(this.lab).lineupsOf(a, b, own, ties) : own();
  }
}

/** The races of any of these pairs. One of them may stand in for another. */
export function pairLineups(
  lab: Lab,
  found: ReadonlyMap<Operation, Found>,
  pairs: readonly (readonly [Operation, Operation])[],
  requests: number,
  meet = meetingsOf,
): Lineups {
  const plan = new PairPlan(lab, found, pairs, requests, meet);
  return ([a, b]) => (a && b ? plan.lineupsOf(a, b) : []);
}
