import { isLoop } from "../../../model/control.js";
import { named, type Operation } from "../../../model/design.js";
import { withTimes } from "../../../simulate/written-times.js";
import type { Lab } from "../../prepared-design.js";
import type { Lineup } from "../../round-robin.js";
import { load } from "../../start/data/data.js";
import { outsideMessageId } from "../../start/data/message-ids.js";
import { givenOf } from "../../start/data/scenario-data.js";
import type { Call } from "../../start/data/world.js";
import type { Found } from "../../start/find-witnesses.js";
import { leadingWitnesses } from "../../start/leading-witnesses.js";
import type { Meeting } from "../../start/pairs/meetings.js";
import { lagsIn } from "../ordering/lag.js";
import { Trial } from "../trial.js";
import { withoutIdleCompany } from "./skip-idle-polls.js";

/** Which requests race, on which instances, with which polls beside them. */

/** Races with consumers or polls in them are many times larger, so fewer starts are tried. */
export const MOST_WITH_BACKGROUND = 4;
/** No search of this many ever finishes, so more would only take memory. */
const MOST_SEATS = 1000;

export function visibleSteps(lab: Lab, operation: Operation): number {
  const { instructions } = lab.machine.programOf(operation);
  const loops = instructions.some(({ step }) => step && isLoop(step));
  return instructions.filter(({ visible }) => visible).length + Number(loops);
}

/** An operation that changes nothing and looks once sees some committed state, whatever runs beside it. */
function canBeHurtOrHurt(lab: Lab, operation: Operation): boolean {
  const { kind } = operation.trigger;
  return kind !== "evict" && (lab.acts(operation) || visibleSteps(lab, operation) > 1 || lagsIn(lab.design)(operation));
}

function overlapsItself(lab: Lab, { trigger: { kind }, singleton }: Operation): boolean {
  return kind === "request" || kind === "queue" || (!singleton && lab.machine.instances.length > 1);
}

/** The calls on different instances, and on one where that could differ. */
function placements(lab: Lab, calls: readonly Call[], operations: readonly Operation[]): Call[][] {
  const { machine } = lab;
  const apart = calls.map(({ operation, params }, seat) => ({
    operation,
    params,
    instance: seat % machine.instances.length,
  }));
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

type Joins = (poll: Operation) => boolean;

/** Each poll that reads what the requests write gets one run among them. */
function withPolls(lab: Lab, operations: readonly Operation[], joins: Joins): Call[] {
  const sources = operations.filter(({ trigger }) => trigger.kind !== "poll");
  const reached = lab.scopeOfAll(sources).operations;
  const writers = reached.filter(({ trigger }) => trigger.kind !== "poll");
  return reached
    .filter((poll) => poll.trigger.kind === "poll" && !operations.includes(poll))
    .filter((poll) => writers.some((writer) => lab.conflicts.collide(writer, poll)) && joins(poll))
    .map(({ name }) => ({ operation: name, params: {} }));
}

function trialsOf(
  lab: Lab,
  { loaded, layers }: Omit<Meeting, "calls">,
  calls: readonly Call[],
  scenario?: string,
  joins: Joins = () => true,
): Trial[] {
  const operations = calls.map(({ operation }) => lab.machine.program(operation).operation);
  const polls = withPolls(lab, operations, joins);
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
export function echoLineups(lab: Lab, found: Found): Trial[] {
  const { name, trigger } = found.search.operation;
  const queue = trigger.kind === "queue" ? named(lab.design.queues, trigger.queue) : undefined;
  if (queue?.delivery !== "at-least-once" || queue.ordered || queue.orderedBy !== undefined) return [];
  return leadingWitnesses(found, 2).flatMap((witness) => {
    const id = outsideMessageId(witness.world, lab.machine.program(name));
    const call = { operation: name, params: { message_id: id, ...witness.params } };
    return trialsOf(lab, { loaded: witness, layers: witness.layers }, [call, call]);
  });
}

/** Whether two operations can be raced at all. */
export function canRace(lab: Lab, a: Operation, b: Operation): boolean {
  return canBeHurtOrHurt(lab, a) && canBeHurtOrHurt(lab, b) && (a !== b || overlapsItself(lab, a));
}

/** `requests` race at once: the two operations take turns filling the seats. */
export function trialsFrom(lab: Lab, meeting: Meeting, requests: number, joins?: Joins): Trial[] {
  const isRepeatable = meeting.calls.every(
    ({ operation }) => lab.machine.program(operation).operation.trigger.kind === "request",
  );
  const length = isRepeatable ? Math.min(requests, MOST_SEATS) : 2;
  return trialsOf(
    lab,
    meeting,
    Array.from({ length }, (_, seat) => meeting.calls[seat % 2] as Call),
    undefined,
    joins,
  );
}

/** The author's own cases. Rows that break a constraint are for `explore` to report. */
export function scenarioLineups(lab: Lab): Trial[] {
  return lab.design.scenarios.flatMap((scenario) => {
    const { name, inTurn } = scenario;
    const requests = scenario.requests.map(withTimes);
    const given = givenOf(lab.design, scenario);
    const [loaded, layers] = [load(lab, given), { top: given }];
    if (!loaded || requests.length === 0) return [];
    return inTurn ? new Trial(lab, loaded, layers, requests, name) : trialsOf(lab, { loaded, layers }, requests, name);
  });
}
