import type { Anomaly } from "../../explore/observed/anomaly.js";
import type { Difference, Home } from "../../explore/observed/differences.js";
import type { Site } from "../../fixes/flaw.js";
import { type Design, named } from "../../model/design.js";
import { statementOf } from "../../model/steps.js";
import type { Event, EventOf } from "../../simulate/events.js";
import { UNNAMED_COLUMN } from "../../sql/output-names.js";

export function isOutward(event: Event): event is EventOf<"call" | "publish"> {
  return event.kind === "call" || event.kind === "publish";
}

/** The external that it calls, or the queue that it publishes to. */
export function receiverOf(event: EventOf<"call" | "publish">): string {
  return event.kind === "call" ? event.effect.external : event.message.queue;
}

/** The table that its statement is aimed at, unless it only reads. */
export function tableWrittenBy(event: Event | undefined): string | undefined {
  return event?.kind === "sql" && event.statement.kind !== "select" ? event.statement.table : undefined;
}

/** The columns of its answer that the design has a name for. A query inside an expression has none. */
export function namedColumns({ step, answer }: EventOf<"sql">): string[] {
  return step && statementOf(step) ? Object.keys(answer.rows[0] ?? {}).filter((name) => name !== UNNAMED_COLUMN) : [];
}

/** How the outcome of a race differs from the nearest sound one. Other anomalies have no such differences. */
export function unsoundnessOf(anomaly: Anomaly): readonly Difference[] {
  return anomaly.kind === "unsound" ? anomaly.differences : [];
}

/** The table or the resource, where it is one of those. */
export function siteOfHome(design: Design, home: Home | undefined): Site {
  if (home?.kind === "row") return { entity: named(design.entities, home.subject) };
  return home?.kind === "entry" ? { resource: named(design.resources, home.subject) } : {};
}
