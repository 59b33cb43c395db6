import { tablesIn } from "../../analysis/access/footprint.js";
import { isPeriodic } from "../../analysis/resources.js";
import { type DeclaredMirror, mirrorName, mirrorsOf } from "../../analysis/state/declared-mirrors.js";
import { type Copy, copiesOf, keepersOf, unheardPublish } from "../../analysis/state/mirrors.js";
import type { Anomaly } from "../../explore/observed/anomaly.js";
import { advice } from "../../fixes/advice/outline.js";
import { forCopy } from "../../fixes/advice/state.js";
import { invalidation } from "../../fixes/copies/invalidation.js";
import { mirrorUpdate } from "../../fixes/copies/mirror-update.js";
import { movedChild } from "../../fixes/copies/moved-child.js";
import { acknowledgeLast, stopAtFailure } from "../../fixes/delivery/acknowledgement.js";
import { fencedRow } from "../../fixes/delivery/fenced-row.js";
import { uniqueUntilStarted } from "../../fixes/delivery/queue-settings.js";
import type { Flaw } from "../../fixes/flaw.js";
import { type Design, named } from "../../model/design.js";
import { ttlOf } from "../../model/lifetimes.js";
import type { AuditContext } from "../context.js";
import type { Guide, Rule } from "../rule.js";
import type { Diagnosis } from "../runs/diagnosis.js";
import { withoutMishap } from "../runs/start-values.js";
import { type Mirrored, mirroredOf } from "../runs/wrong-mirror.js";

const guide: Guide = {
  level: "high",
  what: "One operation, run alone, leaves a mirror with no `ttl` wrong.",
  why: "A second path, often an administrator's, forgets what the main one does, and the copy drifts for good.",
  mend: "Change the copy on every path, in the same transaction, or compute it when it is read.",
  example: `
 entities:
   crates:
     fields: {id: int primary key, bottles: int not null}
     mirrors:
       bottles: SELECT count(*) FROM wines WHERE crate_id = :id
   wines:
     fields:
       id: int primary key
       crate_id: int not null references crates on delete restrict
 operations:
   DELETE /wines/:id: |
     BEGIN
     DELETE FROM wines WHERE id = :id RETURNING crate_id
     require rows = 1
+    UPDATE crates SET bottles = bottles - 1 WHERE id = :crate_id
     COMMIT`,
};

function copyOf(design: Design, mirror: DeclaredMirror): Copy | undefined {
  return copiesOf(design).find(({ name }) => name === mirrorName(mirror));
}

function omissionOf({ name, sourceWrite, copyWrite }: Mirrored): string {
  if (!sourceWrite) return `changes ${name} without its source`;
  return copyWrite ? `does not keep ${name} in step` : `changes ${sourceWrite.subject} and leaves ${name} as it was`;
}

function desyncInRun(anomaly: Anomaly, { design }: AuditContext): Diagnosis | undefined {
  if (anomaly.kind !== "mirror" || anomaly.cause !== "alone") return undefined;
  const mirrored = mirroredOf(anomaly, design);
  const { name, ttl, site, watched, state, sourceWrite, copyWrite, operation } = mirrored;
  const isOnOtherInstance = anomaly.wrong.cell?.instance === 1;
  const copy = copyOf(design, anomaly.wrong.mirror);
  const isRebuilt = copy && keepersOf(design, copy).some(({ trigger }) => trigger.kind === "cron");
  if (!operation || ttl !== undefined || isRebuilt) return undefined;
  const isCovered = copy && unheardPublish(design, copy) !== undefined;
  if (isCovered) return undefined;
  return {
    operation,
    detail: [name],
    causes: [`desync ${name} ${operation.name}`],
    claims: [`desync ${name}`],
    severity: "high",
    harmed: { kind: site.entity ? "row" : "entry", subject: site.entity?.name ?? name, column: site.column },
    watched,
    message: `${withoutMishap(anomaly.trial)}, it ${isOnOtherInstance ? "reaches only its own instance's memory" : omissionOf(mirrored)}. Afterwards ${state}, and nothing corrects it.`,
    mentions: mirrored.sources,
    test: `Run ${operation.name}, let the system settle, and assert that ${name} agrees with its source${isOnOtherInstance ? " on every instance" : ""}.`,
    site: { ...site, operation, step: (sourceWrite ?? copyWrite)?.step },
  };
}

function neverReadAgain(design: Design, mirror: DeclaredMirror): Flaw[] {
  const source = tablesIn(mirror.query, design)
    .flatMap((table) => named(design.entities, table) ?? [])
    .find(({ fedBy }) => fedBy !== undefined);
  const copy = copyOf(design, mirror);
  const resource = "resource" in mirror ? mirror.resource : undefined;
  const keepers = copy ? keepersOf(design, copy) : [];
  const isRefreshed = keepers.some((keeper) => isPeriodic(keeper) || keeper.trigger.kind === "queue");
  if (
    !source ||
    (resource && ttlOf(design, resource.name) !== undefined) ||
    isRefreshed ||
    resource?.lifetime === "request" ||
    resource?.lifetime === "scratch"
  )
    return [];
  const name = mirrorName(mirror);
  return [
    {
      subject: name,
      detail: [source.name],
      span: mirror.span,
      severity: "high",
      confidence: resource?.confidence ?? "confirmed",
      message: `${source.fedBy} changes ${source.name}, and nothing in this design reads it again for ${name}. The copy keeps its old value for good.`,
      test: `Change ${source.name} from outside, wait, and assert that ${name} follows.`,
      site:
        "resource" in mirror
          ? { resource, cause: "alone" }
          : { entity: mirror.entity, column: mirror.column, cause: "alone" },
    },
  ];
}

/** The case that no run shows: the source is written by something outside the design. */
function desyncsFromOutside({ design }: AuditContext): Flaw[] {
  return mirrorsOf(design).flatMap((mirror) => neverReadAgain(design, mirror));
}

export const stateDesync: Rule = {
  id: "state-desync",
  check: "ghost-state",
  guide,
  fixes: [
    uniqueUntilStarted,
    acknowledgeLast,
    stopAtFailure,
    fencedRow,
    invalidation,
    movedChild,
    mirrorUpdate,
    advice(forCopy),
  ],
  find: desyncsFromOutside,
  diagnose: desyncInRun,
};
