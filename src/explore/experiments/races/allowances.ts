import { columnSlot } from "../../../analysis/dataflow/slots.js";
import type { Event } from "../../../simulate/events.js";
import type { World } from "../../../simulate/world.js";
import { statementsIn } from "../../../sql/walk.js";
import type { Trail } from "../../observed/trail.js";
import { historyOf } from "../../observed/writes.js";
import { ANY_ROW, DROPPED } from "../../outcome/run-allowances.js";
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
