import { columnSlot } from "../../../analysis/dataflow/slots.js";
import { type Design, named, type Operation } from "../../../model/design.js";
import { primaryKeyOf } from "../../../model/entity.js";
import { allSteps, type Step, statementOf } from "../../../model/steps.js";
import type { Event } from "../../../simulate/events.js";
import type { World } from "../../../simulate/world.js";
import { statementsIn } from "../../../sql/walk.js";
import { type Difference, masked } from "../../observed/differences.js";
import type { Trail } from "../../observed/trail.js";
import { columnsChanged, historyOf, type Write } from "../../observed/writes.js";
import { differencesOf } from "../../outcome/difference.js";
import { ANY_ROW, DROPPED, STOPPED } from "../../outcome/run-allowances.js";
import type { View } from "../../outcome/view.js";
import { runOperation } from "../../run.js";
import type { Trial } from "../trial.js";
import type { SerialOrder } from "./serial-orders.js";

/** The allowances that hold for the whole of a race's outcome, and not for single differences. */

function skipsLocked(events: readonly Event[]): boolean {
  return events.some(
    (event) =>
      event.kind === "sql" &&
      statementsIn(event.statement).some((part) => part.kind === "select" && part.lock?.wait === "skip locked"),
  );
}

/** A `SKIP LOCKED` worker may take any of the waiting rows. */
export function tookAnotherRow(
  { lab, operations }: Trial,
  run: Trail,
  view: View,
  orders: readonly SerialOrder[],
): boolean {
  const blurred = ({ facts }: View): string =>
    facts
      .map(({ subject, values }) =>
        JSON.stringify([
          subject,
          Object.entries(values).filter(([column]) => !lab.usage.domainOf(columnSlot(subject, column)).isKey),
        ]),
      )
      .sort()
      .join();
  const isAlike = skipsLocked(historyOf(run).events) && orders.some((order) => blurred(order.view) === blurred(view));
  for (const { name } of isAlike ? operations : []) lab.allowed.note(ANY_ROW, name);
  return isAlike;
}

/** A cron that drops a result which has gone stale does that work in its next period. */
export function isMadeUpFor(
  trial: Trial,
  settled: Trail,
  orders: readonly SerialOrder[],
  viewOf: (world: World) => View,
): boolean {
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

/** The steps of the loops in which each lap updates this table. */
function lapsSavedIn({ steps }: Operation, table: string): Step[] {
  const saves = (step: Step): boolean => {
    const statement = statementOf(step);
    return statement?.kind === "update" && statement.table === table;
  };
  const loops = allSteps(steps).flatMap((step) => (step.kind === "while" ? [allSteps(step.body)] : []));
  return loops.filter((body) => body.some(saves)).flat();
}

function bringsAbout({ entities }: Design, write: Write, difference: Difference): boolean {
  const { subject, key } = difference.fact;
  const entity = named(entities, subject);
  const own =
    write.kind === "row" && entity ? primaryKeyOf(entity).map((name) => masked(write.after?.[name] ?? null)) : [];
  const isColumn = difference.kind !== "changed" || columnsChanged(write).includes(difference.column);
  return write.subject === subject && isColumn && own.every((part, at) => part === key[at]);
}

/** Long work that is cancelled half-way ends as no order of whole requests does, and is meant to. */
export function wasStopped({ lab }: Trial, settled: Trail, view: View, orders: readonly SerialOrder[]): boolean {
  const { events, writes } = historyOf(settled);
  return events.some((stop, at) => {
    const { by } = stop;
    if (stop.kind !== "sql" || stop.statement.kind !== "update" || stop.answer.count > 0 || !by) return false;
    const { operation } = by.program;
    const { table } = stop.statement;
    const laps = operation.trigger.kind === "request" ? [] : lapsSavedIn(operation, table);
    const own = writes.findLast((write) => write.subject === table && write.by === by);
    const overtaken = writes.find(
      (write) => write.subject === table && write.id === own?.id && write.at > own.at && write.standsAt < at,
    );
    if (laps.length === 0 || !overtaken || writes.some((write) => write.by === by && write.at > overtaken.standsAt))
      return false;
    const isOfLaps = (difference: Difference): boolean => {
      const { kind, subject } = difference.fact;
      if (difference.kind === "missing" || (difference.kind === "extra" && difference.repeats)) return false;
      const makers =
        kind === "effect"
          ? events.filter((event) => event.kind === "call" && event.effect.external === subject)
          : writes.filter((write) => bringsAbout(lab.design, write, difference));
      const isPayment = kind === "effect" && named(lab.design.externals, subject)?.effect === "payment";
      return (
        !isPayment &&
        makers.length > 0 &&
        makers.every((each) => each.by === by && laps.some((step) => step === each.step))
      );
    };
    const isAllowed = orders.some((order) => differencesOf(lab.design, view, order.view).every(isOfLaps));
    if (isAllowed) lab.allowed.note(STOPPED, operation.name);
    return isAllowed;
  });
}
