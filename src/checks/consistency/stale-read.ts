import { advice } from "../../fixes/advice/outline.js";
import { forStaleRead } from "../../fixes/advice/state.js";
import { readPrimary, readSource } from "../../fixes/copies/read-primary.js";
import { named } from "../../model/design.js";
import type { Event } from "../../simulate/events.js";
import { tablesRead } from "../../sql/scope.js";
import type { Guide, Rule } from "../rule.js";
import { consequence, lineOf } from "../runs/phrases.js";
import { causeOfRace } from "../runs/stale-reads.js";
import { valueText } from "../runs/value-text.js";

const guide: Guide = {
  level: "high",
  what: "A lagging replica hides a write from the request that made it, its consumer or a `read_your_writes` operation; or a stale value from a replica or a cache feeds a write or an effect.",
  why: "A user saves, and sees the old value. Worse, a decision is made from it.",
  mend: "Read from the primary, or use what the write returned.",
  example: `
 entities:
   profiles:
     fields: {id: int primary key, bio: text not null}
 operations:
   PUT /profiles/:id: |
     UPDATE profiles SET bio = :new_bio WHERE id = :id
     require rows = 1
-    replica SELECT bio FROM profiles WHERE id = :id
+    SELECT bio FROM profiles WHERE id = :id
     show "Bio" = bio`,
};

function sourceOf(read: Event): string | undefined {
  if (read.kind === "get") return read.cell.resource;
  return read.kind === "sql" ? tablesRead(read.statement)[0] : undefined;
}

/** A read that lags by its engine's nature, and not because the design sends it to a replica. */
function isEventual(read: Event): boolean {
  return read.kind === "sql" && !(read.step && "replica" in read.step && read.step.replica);
}

const anyStaleRead: Rule = {
  id: "stale-read",
  check: "consistency",
  guide,
  fixes: [readPrimary, readSource, advice(forStaleRead)],
  diagnose(anomaly, { design }) {
    if (anomaly.kind !== "misled") return undefined;
    const { read, differences } = anomaly;
    const operation = read.by?.program.operation;
    const source = sourceOf(read);
    if (!operation || source === undefined) return undefined;
    const cause =
      read.kind === "get"
        ? `${source} can still hold the old ${valueText(read.cell.value)} when ${lineOf(read.step)} reads it`
        : `${isEventual(read) ? "The eventually consistent read on" : "The replica that"} ${lineOf(read.step)}${isEventual(read) ? "" : " reads"} may not yet have the last write to ${source}`;
    const result =
      differences.length > 0
        ? `, and the old value is acted on: ${consequence(differences)}`
        : ", so the caller does not see what was just saved";
    return {
      operation,
      detail: [source],
      causes: isEventual(read) ? [`lag ${operation.name} ${source}`, causeOfRace(operation, source)] : undefined,
      severity: "high",
      differences,
      presumes: isEventual(read) ? `the read on ${lineOf(read.step)} is not strongly consistent` : undefined,
      message: `${cause}${result}.`,
      test: `Hold ${read.kind === "get" ? "the old entry in the cache" : "the replica back"}, run ${operation.name} after the write, and assert that it uses the new value.`,
      site: {
        operation,
        step: read.step,
        check: read.step,
        entity: read.kind === "sql" ? named(design.entities, source) : undefined,
        resource: read.kind === "get" ? named(design.resources, source) : undefined,
      },
    };
  },
};

function staleReads(areEventual: boolean): Rule {
  return {
    ...anyStaleRead,
    diagnose: (anomaly, context) =>
      anomaly.kind === "misled" && isEventual(anomaly.read) === areEventual
        ? anyStaleRead.diagnose?.(anomaly, context)
        : undefined,
  };
}

export const staleRead = staleReads(false);

/** It comes after the races: where the same read is raced too, a consistent read would not mend it. */
export const eventualRead = staleReads(true);
