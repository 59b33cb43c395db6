/** Names the path that a run takes, so that runs which differ only in their values count as one. */

import { positionOf } from "../../../analysis/steps.js";
import { named } from "../../../model/design.js";
import type { Value } from "../../../model/sql.js";
import type { RowChange } from "../../../simulate/database/types.js";
import type { Event, EventOf } from "../../../simulate/events.js";
import { columnsChanged } from "../../observed/writes.js";
import type { Lab } from "../../prepared-design.js";

function trendOf(before: Value | undefined, after: Value | undefined): string {
  if (typeof before !== "number" || typeof after !== "number") return "";
  if (after < 0) return "!";
  if (after === before) return "=";
  return after < before ? "-" : "+";
}

function changeCode(lab: Lab, { table, before, after }: RowChange): string {
  if (!before || !after) return before ? "d" : "i";
  const entity = named(lab.design.entities, table);
  const states =
    entity?.lifecycles.map(({ field }) => (before[field] === after[field] ? "" : `${before[field]}>${after[field]}`)) ??
    [];
  const trends = Object.keys(after).map((column) =>
    entity?.monotonic.includes(column) || Number(after[column]) < 0 ? trendOf(before[column], after[column]) : "",
  );
  return columnsChanged({ before, after }).length === 0 ? "=" : states.join() + trends.join("");
}

function writeCode(lab: Lab, { cell, before, after }: EventOf<"write">): string {
  if (after === undefined) return "";
  const trend = named(lab.design.resources, cell.resource)?.monotonic ? trendOf(before, after) : "";
  return (Number(after) < 0 ? "!" : "v") + trend;
}

/** What an event says about the path. Empty where it says nothing. */
export function eventCode(lab: Lab, event: Event): string {
  const at = event.by ? positionOf(event.by.program.operation, event.step) : "";
  switch (event.kind) {
    case "sql":
      return `${at}:${Math.min(event.answer.count, 2)} `;
    case "branch":
      return `${at}${event.taken ? "y" : "n"} `;
    case "get":
    case "lifetime":
      return `${at}${event.present ? "y" : "n"} `;
    case "write":
      return `${at}w${writeCode(lab, event)} `;
    case "commit":
      return event.changes.length > 0
        ? `[${[...new Set(event.changes.map((change) => changeCode(lab, change)))]}] `
        : "";
    case "call":
      return `${at}${event.result} `;
    case "cancel":
      return `${at}c${Math.min(event.count, 1)} `;
    case "publish":
      return `${at}p `;
    case "error":
      return `${at}${event.reason} `;
    case "end":
      return event.ending;
    default:
      return "";
  }
}

export function pathOf(lab: Lab, events: readonly Event[]): string {
  return events.reduce((path, event) => path + eventCode(lab, event), "");
}
