import type { Event } from "../../simulate/events.js";
import type { Stride } from "./search.js";

export function findsNothing(event: Event): boolean {
  if (event.kind === "sql") return event.answer.count === 0 && event.answer.changes.length === 0;
  return ["start", "commit", "rollback", "branch", "let", "end"].includes(event.kind);
}

/** A poll's whole run, in which it finds nothing. It leaves the world as it was, with one actor fewer to come. */
export function isIdleRun(stride: Stride): boolean {
  const [first] = (stride.via?.[0] ?? stride).events;
  if (first?.kind !== "start" || first.by?.program.operation.trigger.kind !== "poll") return false;
  const isIdle = [...(stride.via ?? []), stride].every(({ events }) => events.every(findsNothing));
  return isIdle && stride.events.at(-1)?.kind === "end";
}
