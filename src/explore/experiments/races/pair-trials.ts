import { isLoop } from "../../../model/control.js";
import { named, type Operation } from "../../../model/design.js";
import type { Lab } from "../../prepared-design.js";
import type { Lineup } from "../../round-robin.js";
import { isSimple } from "../../search/program-traits.js";
import { takeTurns } from "../../search/turn-taking.js";
import { load } from "../../start/data/data.js";
import { givenOf } from "../../start/data/scenario-data.js";
import type { Call } from "../../start/data/world.js";
import type { Found } from "../../start/find-witnesses.js";
import { leadingWitnesses } from "../../start/leading-witnesses.js";
import type { Meeting } from "../../start/pairs/join-requests.js";
import { meetingsOf } from "../../start/pairs/pair-starts.js";
import { lagsIn } from "../ordering/lag.js";
import { Trial } from "../trial.js";
import { lookAlikesIn } from "./similar-rivals.js";
import { withoutIdleCompany } from "./skip-idle-polls.js";

/** Which requests race, on which instances, with which polls beside them. */

/** Races with consumers or polls in them are many times larger, so fewer starts are tried. */
const MOST_WITH_BACKGROUND = 4;
/** No search of this many ever finishes, so more would only take memory. */
const MOST_SEATS = 1000;

function visibleSteps(lab: Lab, operation: Operation): number {
  const { instructions } = lab.machine.programOf(operation);
  const loops = instructions.some(({ step }) => step && isLoop(step));
  return instructions.filter(({ visible }) => visible).length + Number(loops);
}

/** An operation that changes nothing and looks once sees some committed state, whatever runs beside it. */
function canBeHurtOrHurt(lab: Lab, operation: Operation): boolean {
  const { kind } = operation.trigger;
  return kind !== "evict" && (lab.acts(operation) || visibleSteps(lab, operation) > 1 || lagsIn(lab.design)(operation));
}

/** One statement on one row, and nothing after it: two of these can only take turns. */
function isIndivisible(lab: Lab, operation: Operation): boolean {
  const { machine, conflicts } = lab;
  const isAlone =
    operation.trigger.kind === "request" &&
    conflicts.downstreamOf(operation).length === 0 &&
    !lagsIn(lab.design)(operation);
  return isAlone && visibleSteps(lab, operation) === 1 && isSimple(machine, machine.programOf(operation));
}

/** Whether the design declares something that one request after another could break. */
function hasStandards(lab: Lab, operations: readonly Operation[]): boolean {
  const scope = lab.scopeOfAll(operations);
  const hasLooseReference = scope.tables.some((table) =>
    named(lab.design.entities, table)?.references.some(({ enforced }) => !enforced),
  );
  return scope.invariants.length + scope.mirrors.length > 0 || hasLooseReference || lab.hasMonotonic(scope);
}

function overlapsItself(lab: Lab, { trigger: { kind }, singleton }: Operation): boolean {
  return kind === "request" || kind === "queue" || (!singleton && lab.machine.instances.length > 1);
}

/** The calls on different instances, and on one where that could differ. */
function placements(lab: Lab, calls: readonly Call[], operations: readonly Operation[]): Call[][] {
  const { machine } = lab;
  const apart = calls.map((call, seat) => ({ ...call, instance: seat % machine.instances.length }));
  const [first, second] = operations;
  const mustBeApart =
    (first === second && first?.trigger.kind !== "request" && first?.trigger.kind !== "queue") ||
    operations.some(({ trigger }) => trigger.kind === "startup" || trigger.kind === "shutdown");
  if (mustBeApart) return machine.instances.length > 1 ? [apart] : [];
  const inMemory = operations.filter((operation) => machine.programOf(operation).usesMemory);
  if (inMemory.length === 0) return [apart];
  const sharesMemory = machine.instances.length > 1 && operations.length > 1 && inMemory.length === operations.length;
  return sharesMemory ? [[...calls], apart] : [[...calls]];
}

/** Each poll that reads what the requests write gets one run among them. */
function withPolls(lab: Lab, operations: readonly Operation[]): Call[] {
  const sources = operations.filter(({ trigger }) => trigger.kind !== "poll");
  const reached = lab.scopeOfAll(sources).operations;
  const writers = reached.filter(({ trigger }) => trigger.kind !== "poll");
  return reached
    .filter((poll) => poll.trigger.kind === "poll" && !operations.includes(poll))
    .filter((poll) => writers.some((writer) => lab.conflicts.collide(writer, poll)))
    .map(({ name }) => ({ operation: name, params: {} }));
}

function trialsOf(
  lab: Lab,
  { loaded, layers }: Omit<Meeting, "calls">,
  calls: readonly Call[],
  scenario?: string,
): Trial[] {
  const operations = calls.map(({ operation }) => lab.machine.program(operation).operation);
  const polls = withPolls(lab, operations);
  // One poll at a time: polls meet each other in races of their own.
  return placements(lab, calls, operations).flatMap((placed) => {
    const trialWith = (...beside: Call[]): Trial => new Trial(lab, loaded, layers, [...placed, ...beside], scenario);
    return polls.length > 0
      ? withoutIdleCompany(
          trialWith(),
          polls.map((poll) => trialWith(poll)),
        )
      : trialWith();
  });
}

/** One request with the consumers and polls that it sets off. */
export function soloLineups(lab: Lab, found: Found): Lineup[] {
  const { operation } = found.search;
  if (lab.conflicts.downstreamOf(operation).length === 0 && !lagsIn(lab.design)(operation)) return [];
  return leadingWitnesses(found, MOST_WITH_BACKGROUND)
    .filter(({ acts }) => acts)
    .map(
      (witness) => () =>
        trialsOf(lab, { loaded: witness, layers: witness.layers }, [
          { operation: operation.name, params: witness.params },
        ]),
    );
}

/** A redelivery that overlaps its original. */
function echoLineups(lab: Lab, found: Found): Trial[] {
  const { name, trigger } = found.search.operation;
  const queue = trigger.kind === "queue" ? named(lab.design.queues, trigger.queue) : undefined;
  if (queue?.delivery !== "at-least-once" || queue.ordered || queue.orderedBy !== undefined) return [];
  return leadingWitnesses(found, 2).flatMap((witness) => {
    const call = { operation: name, params: { message_id: "message-1", ...witness.params } };
    return trialsOf(lab, { loaded: witness, layers: witness.layers }, [call, call]);
  });
}

/** From how many starts two operations are raced, unless a pair that is like them has been. */
function startsFor(lab: Lab, a: Operation, b: Operation): number | "alike" {
  const setsOff = (operation: Operation): boolean => lab.conflicts.downstreamOf(operation).length > 0;
  const usual = setsOff(a) || setsOff(b) ? MOST_WITH_BACKGROUND : Number.POSITIVE_INFINITY;
  const [mine, theirs] = [lab.scopeOf(a).operations, lab.scopeOf(b).operations];
  // One after the other can still break what is declared, or reach a step that nothing else has.
  const isOpen = (operation: Operation): boolean =>
    hasStandards(lab, [operation]) || lab.scopeOf(operation).operations.some((each) => lab.reach.keyOf(each) !== "");
  const isLoneRequest = (operation: Operation): boolean =>
    operation.trigger.kind === "request" && lab.scopeOf(operation).operations.length === 1;
  const areLone = isLoneRequest(a) && isLoneRequest(b);
  if ((!areLone && mine.some((each) => theirs.includes(each))) || isOpen(a) || isOpen(b) || !takeTurns(lab, a, b))
    return usual;
  if (areLone) return 0;
  // What is left to find lies in the work that follows, to which a rival is only a change of the shared row.
  if (!lookAlikesIn(lab).admit(a, b, (operation) => !isLoneRequest(operation))) return "alike";
  return isLoneRequest(a) || isLoneRequest(b) ? 1 : usual;
}

type Meet = typeof meetingsOf;

function lineupsOf(lab: Lab, a: Found, b: Found, requests: number, starts: number, meet: Meet): Lineup[] {
  const repeatable = [a, b].every(({ search }) => search.operation.trigger.kind === "request");
  const length = repeatable ? Math.min(requests, MOST_SEATS) : 2;
  return meet(lab, a, b)
    .slice(0, starts)
    .map(
      (meeting) => () =>
        trialsOf(
          lab,
          meeting,
          Array.from({ length }, (_, seat) => meeting.calls[seat % 2] as Call),
        ),
    );
}

/** They wait until their like has been raced from each start, which mostly leaves them nothing to show. */
function lineupsOfLookAlikes(lab: Lab, a: Found, b: Found, requests: number, meet: Meet): Lineup[] {
  const lookAlikes = lookAlikesIn(lab);
  const isNeeded = (): boolean => lookAlikes.mayReorder(a.search.operation, b.search.operation);
  let own: Lineup[] | undefined;
  const lineupAt = (start: number): Trial[] => {
    if (start < 0 || !isNeeded()) return [];
    if (!own) lookAlikes.passedOver--;
    own ??= lineupsOf(lab, a, b, requests, MOST_WITH_BACKGROUND, meet);
    return own[start]?.() ?? [];
  };
  const length = isNeeded() ? 2 * MOST_WITH_BACKGROUND : 0;
  return Array.from({ length }, (_, turn) => () => lineupAt(turn - MOST_WITH_BACKGROUND));
}

/** For each start, the likeliest first. `requests` race at once: the two operations take turns filling the seats. */
export function pairLineups(lab: Lab, a: Found, b: Found, requests: number, meet = meetingsOf): Lineup[] {
  const operations = [a.search.operation, b.search.operation] as const;
  if (
    !operations.every((operation) => canBeHurtOrHurt(lab, operation)) ||
    (a === b && !overlapsItself(lab, operations[0]))
  )
    return [];
  if (operations.every((operation) => isIndivisible(lab, operation)) && !hasStandards(lab, operations)) return [];
  const starts = startsFor(lab, ...operations);
  if (starts === "alike") return lineupsOfLookAlikes(lab, a, b, requests, meet);
  if (starts === 0) return [];
  const lineups = lineupsOf(lab, a, b, requests, starts, meet);
  return a === b ? [...lineups, () => echoLineups(lab, a)] : lineups;
}

/** The author's own cases. Rows that break a constraint are for `explore` to report. */
export function scenarioLineups(lab: Lab): Trial[] {
  return lab.design.scenarios.flatMap((scenario) => {
    const { name, requests, inTurn } = scenario;
    const given = givenOf(lab.design, scenario);
    const [loaded, layers] = [load(lab, given), { top: given }];
    if (!loaded || requests.length === 0) return [];
    return inTurn ? new Trial(lab, loaded, layers, requests, name) : trialsOf(lab, { loaded, layers }, requests, name);
  });
}
