/** Long work that is cancelled half-way ends as no order of whole requests does, and is meant to. */
import { guardsIn, lapsSavedIn, looseSavesIn } from "../../../analysis/saved-laps.js";
import { type Design, named } from "../../../model/design.js";
import { primaryKeyOf } from "../../../model/entity.js";
import type { Step } from "../../../model/steps.js";
import type { Event } from "../../../simulate/events.js";
import { type Attempt, isInFlight } from "../../../simulate/world.js";
import { type Difference, masked } from "../../observed/differences.js";
import type { Trail } from "../../observed/trail.js";
import { columnsChanged, historyOf, isDeed, type Write } from "../../observed/writes.js";
import { differencesOf } from "../../outcome/difference.js";
import { STOPPED } from "../../outcome/run-allowances.js";
import type { View } from "../../outcome/view.js";
import type { Lab } from "../../prepared-design.js";
import { carryOn, drain } from "../../run.js";
import type { SerialOrder } from "./serial-orders.js";

function bringsAbout({ entities }: Design, write: Write, difference: Difference): boolean {
  const { subject, key } = difference.fact;
  const entity = named(entities, subject);
  const own =
    write.kind === "row" && entity ? primaryKeyOf(entity).map((name) => masked(write.after?.[name] ?? null)) : [];
  const isColumn = difference.kind !== "changed" || columnsChanged(write).includes(difference.column);
  return write.subject === subject && isColumn && own.every((part, at) => part === key[at]);
}

/** The first write by another that changes what the worker tests, in a row of this table that the worker has written. */
function overtakingOf(writes: readonly Write[], worker: Attempt, table: string): Write | undefined {
  const own = writes.filter(({ by, subject }) => by === worker && subject === table);
  const guards = guardsIn(worker.program.operation, table);
  return writes
    .filter(({ by, subject }) => by !== worker && subject === table)
    .filter(({ id, at }) => own.some((write) => write.id === id && write.at < at))
    .find((write) => columnsChanged(write).some((column) => guards.includes(column)));
}

function missedTable(event: Event): string | undefined {
  return event.kind === "sql" && event.statement.kind === "update" && event.answer.count === 0
    ? event.statement.table
    : undefined;
}

/** Once it is overtaken it finishes at most the lap that it is in. */
function goesOn(trail: Trail, worker: Attempt, table: string, lastSaves: readonly Step[]): boolean {
  const { events, writes } = historyOf(trail);
  const from = overtakingOf(writes, worker, table)?.standsAt;
  if (from === undefined) return false;
  const later = events.slice(from).filter(({ by }) => by === worker);
  const miss = later.findIndex((event) => missedTable(event) === table);
  return (
    writes.some(({ by, at, step }) => by === worker && at > from && !lastSaves.includes(step)) ||
    (miss >= 0 && later.slice(miss).some((event) => event.kind === "call" && isDeed(event) && event.result !== "undo"))
  );
}

export function wasStopped(lab: Lab, settled: Trail, view: View, orders: readonly SerialOrder[]): boolean {
  const { events, writes } = historyOf(settled);
  return events.some((stop, at) => {
    const [table, worker] = [missedTable(stop), stop.by];
    if (table === undefined || !worker) return false;
    const { operation } = worker.program;
    const laps = lapsSavedIn(lab.design, operation, table);
    if (laps.steps.length === 0 || (overtakingOf(writes, worker, table)?.standsAt ?? at) >= at) return false;
    const isOfLaps = (difference: Difference): boolean => {
      const { kind, subject } = difference.fact;
      if (difference.kind === "missing" || (difference.kind === "extra" && difference.repeats)) return false;
      const makers =
        kind === "effect"
          ? events.filter((event) => event.kind === "call" && event.effect.external === subject)
          : writes.filter((write) => bringsAbout(lab.design, write, difference));
      const isPayment = kind === "effect" && named(lab.design.externals, subject)?.effect === "payment";
      const isInLap = ({ by, step }: Event | Write): boolean =>
        by !== undefined && laps.steps.some((each) => each === step) && !goesOn(settled, by, table, laps.lastSaves);
      return !isPayment && makers.length > 0 && makers.every(isInLap);
    };
    const isAllowed = orders.some((order) => differencesOf(lab.design, view, order.view).every(isOfLaps));
    if (isAllowed) lab.allowed.note(STOPPED, operation.name);
    return isAllowed;
  });
}

/**
 * A worker that saves a lap after it was overtaken comes to the same state as one that was overtaken after the save, and a search
 * goes on from that state only once. So such a run is taken to its end here, once for each save and rival.
 */
export class OvertakenWorkers {
  private readonly tried = new Set<string>();

  constructor(private readonly lab: Lab) {}

  /** Undefined unless `event`, of the trail's last move, is such a save. */
  finished(trail: Trail, event: Event): Trail | undefined {
    const { design, machine } = this.lab;
    const { by, step } = event;
    if (event.kind !== "sql" || event.statement.kind !== "update" || !by || !step) return undefined;
    const loose = looseSavesIn(design)(by.program.operation);
    if (!loose.includes(step) || event.answer.count === 0) return undefined;
    const [actor, other] = trail.world.actors.filter(isInFlight);
    if (actor?.attempt !== by || other) return undefined;
    const rival = overtakingOf(historyOf(trail).writes, by, event.statement.table)?.by.program.operation;
    const sort = `${loose.indexOf(step)} ${by.program.operation.name} ${rival?.name} ${trail.world.fault}`;
    if (!rival || this.tried.has(sort)) return undefined;
    this.tried.add(sort);
    return drain(machine, carryOn(machine, trail, actor.id));
  }
}
