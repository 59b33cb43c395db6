import type { Anomaly } from "../../explore/observed/anomaly.js";
import { historyOf, type Write } from "../../explore/observed/writes.js";
import { type Design, named } from "../../model/design.js";
import type { Entity, Lifecycle } from "../../model/entity.js";
import type { Value } from "../../model/sql.js";

/** A write that gives a row another state. */
export interface StateChange {
  readonly write: Write;
  readonly entity: Entity;
  readonly lifecycle: Lifecycle;
  readonly from: Value;
  readonly to: Value;
}

/** Those that an operation commits when it runs by itself. */
export function stateChangesAlone(anomaly: Anomaly, design: Design): StateChange[] {
  if (anomaly.kind !== "solo") return [];
  return historyOf(anomaly.trail).writes.flatMap((write) => {
    const { by, kind, subject, before, after } = write;
    const entity = by === anomaly.attempt && kind === "row" ? named(design.entities, subject) : undefined;
    if (!entity || !before || !after) return [];
    return entity.lifecycles
      .map((lifecycle) => ({
        write,
        entity,
        lifecycle,
        from: before[lifecycle.field] ?? null,
        to: after[lifecycle.field] ?? null,
      }))
      .filter(({ from, to }) => from !== to);
  });
}
