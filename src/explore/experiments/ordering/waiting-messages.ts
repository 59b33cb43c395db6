import { columnSlot } from "../../../analysis/dataflow/slots.js";
import { named } from "../../../model/design.js";
import { timersOf } from "../../../model/queues.js";
import { INSTANT } from "../../../simulate/clock.js";
import type { Event, EventOf } from "../../../simulate/events.js";
import { isTime } from "../../../simulate/generated.js";
import { copiesOf, timersIn } from "../../../simulate/queues.js";
import { isInFlight, type Message, withActors } from "../../../simulate/world.js";
import type { QueueAnomaly } from "../../observed/anomaly.js";
import { masked } from "../../observed/differences.js";
import { movesOf, type Trail } from "../../observed/trail.js";
import { columnsChanged, haveSameTarget, historyOf, isDeed, type Write } from "../../observed/writes.js";
import { outcomeViewer } from "../../outcome/compared-state.js";
import { differencesOf } from "../../outcome/difference.js";
import type { Lab } from "../../prepared-design.js";
import { carryOn, drain } from "../../run.js";
import { extend, trailFrom } from "../../search/search.js";
import { type Call, seated } from "../../start/data/world.js";
import type { Trial } from "../trial.js";
import type { Watch } from "../watch-declared-rules.js";

/** Requests take turns while an earlier message waits: one that keeps a later out, or a timer that is out of date. */

function saysMore({ message, droppedFor }: EventOf<"publish">): boolean {
  const { message_id: _, ...fields } = message.fields;
  const isLater = Math.abs((message.dueAt ?? 0) - (droppedFor?.dueAt ?? 0)) > INSTANT;
  const differs = Object.entries(fields).some(
    ([name, value]) => masked(value) !== masked(droppedFor?.fields[name] ?? null),
  );
  return droppedFor !== undefined && (isLater || differs);
}

/** To drop a repeat is the queue's job. To drop other news, or a job's own next step, must make no difference. */
function isNews(event: Event): event is EventOf<"publish"> {
  return (
    event.kind === "publish" &&
    (saysMore(event) || (event.by !== undefined && event.droppedFor?.fields === event.by.params))
  );
}

function swallowed(trial: Trial, settled: Trail, finish: (trail: Trail) => Trail): QueueAnomaly | undefined {
  const { lab } = trial;
  const sent = movesOf(settled).find(({ events }) => events.some(isNews));
  const publish = sent?.events.find(isNews);
  if (!sent || !publish) return undefined;
  const { world } = sent;
  const kept = withActors(world, world.actors, [...world.messages, ...copiesOf(lab.machine, publish.message)]);
  const viewOf = outcomeViewer(lab);
  const expected = trial.settled(finish(extend(sent, { world: kept, events: [] })));
  // A second effect or a second count is what the key is there to prevent.
  const differences = differencesOf(lab.design, viewOf(settled.world), viewOf(expected.world)).filter((difference) =>
    difference.kind === "changed"
      ? difference.fact.kind !== "row" || !lab.usage.isQuantity(columnSlot(difference.fact.subject, difference.column))
      : !viewOf(settled.world).facts.some(({ text }) => text === difference.fact.text),
  );
  return differences.length > 0 ? { kind: "swallowed", publish, differences } : undefined;
}

/** The column in which a write moves a time that is still ahead. */
function deadlineMovedBy({ before, after }: Write, clock: number): string | undefined {
  const isAhead = (value = null as Message["fields"][string]): boolean => isTime(value) && value > clock + INSTANT;
  return columnsChanged({ before, after }).find((column) => isAhead(after?.[column]) && isAhead(before?.[column]));
}

/** Whether the timer's write ends what the renewal began: it takes the row out of that state, or removes it. */
function undoes({ roles }: Lab, own: Write, renewal: Write): boolean {
  const isState = (column: string): boolean =>
    own.kind === "row" && roles.has(columnSlot(own.subject, column), "status") && columnsChanged(own).includes(column);
  return own.after ? columnsChanged(renewal).some(isState) : renewal.before === undefined;
}

function supersededIn(lab: Lab, sent: Trail, settled: Trail, timer: Message): QueueAnomaly | undefined {
  const { events, writes } = historyOf(settled);
  const isOwn = ({ by }: Event | Write): boolean => by?.params === timer.fields;
  const published = events.findIndex((event) => event.kind === "publish" && event.message.fields === timer.fields);
  const isAlike = ({ fields, queue }: Message): boolean =>
    queue === timer.queue &&
    fields !== timer.fields &&
    Object.keys(fields).some((name) => fields[name] === timer.fields[name]);
  const renewals = historyOf(sent).writes;
  const isOverwritten = (write: Write): boolean =>
    renewals.some(
      (later) =>
        later.at > write.at &&
        later.subject === write.subject &&
        later.id === write.id &&
        columnsChanged(later).some((column) => columnsChanged(write).includes(column)),
    );
  for (const renewal of renewals.filter((write) => !isOverwritten(write))) {
    if (renewal.at < published || renewal.by === events[published]?.by || !renewal.after) continue;
    const successor = events.find(
      (event) => event.by === renewal.by && event.kind === "publish" && isAlike(event.message),
    );
    const own = writes.find((write) => isOwn(write) && haveSameTarget(write, renewal));
    const column = deadlineMovedBy(renewal, sent.world.clock);
    const [was, is] = [Number(renewal.before?.[column ?? ""]), Number(renewal.after[column ?? ""])];
    const dueAt = timer.dueAt ?? 0;
    const isPutOff = Math.abs(was - dueAt) < INSTANT && is > Math.ceil(dueAt);
    const effect = events.find((event) => isOwn(event) && event.kind === "call" && isDeed(event));
    const isMoved = successor?.kind === "publish" && Math.abs((successor.message.dueAt ?? dueAt) - dueAt) > INSTANT;
    const deed = isPutOff ? (own?.event ?? effect) : column !== undefined && isMoved && effect;
    if (deed) return { kind: "superseded", deed, renewal, column };
    const isLater = successor?.kind === "publish" && Math.floor(successor.message.dueAt ?? 0) > Math.ceil(dueAt);
    if (own && isLater && undoes(lab, own, renewal)) return { kind: "superseded", deed: own.event, renewal };
  }
  return undefined;
}

export function letMessagesWait(trial: Trial, watch: Watch, calls: readonly Call[]): void {
  const { lab, scope } = trial;
  const { design, machine } = lab;
  const isUnique = (queue: string): boolean => named(design.queues, queue)?.uniqueBy !== undefined;
  const waits = scope.operations.some(
    (operation) =>
      timersOf(design).includes(operation) || (operation.trigger.kind === "queue" && isUnique(operation.trigger.queue)),
  );
  if (!waits) return;
  const inTurn = (from: Trail): Trail =>
    from.world.actors
      .toSorted((a, b) => Number(isInFlight(b)) - Number(isInFlight(a)))
      .reduce((trail, { id }) => drain(machine, carryOn(machine, trail, id), ({ queue }) => isUnique(queue)), from);
  const sent = inTurn(trailFrom(seated(machine, trial.world, calls)));
  const settled = trial.settled(sent);
  watch.report("swallowed", settled, "alone", () => swallowed(trial, settled, inTurn));
  for (const timer of timersIn(sent.world)) {
    const hasEnded = ({ events }: Trail): boolean =>
      events.some(({ kind, by }) => kind === "end" && by?.params === timer.fields);
    const run = movesOf(settled).find(hasEnded);
    if (run) watch.report(`superseded ${timer.consumer}`, run, "alone", () => supersededIn(lab, sent, run, timer));
  }
}
