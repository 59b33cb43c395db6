import type { Flaw } from "../../analysis/flaw.js";
import { isPeriodic } from "../../analysis/resources.js";
import { type Copy, copiesOf, keepersOf, unheardPublish } from "../../analysis/state/mirrors.js";
import { type DeclaredMirror, mirrorName, mirrorsOf, tablesIn } from "../../explore/standards.js";
import { type Design, named } from "../../model/design.js";
import type { RunRule } from "../runs/diagnosis.js";
import { mirroredOf } from "../runs/mirrored.js";
import type { Rule } from "../types.js";

function copyOf(design: Design, mirror: DeclaredMirror): Copy | undefined {
  return copiesOf(design).find(({ name }) => name === mirrorName(mirror));
}

export const stateDesync: RunRule = {
  id: "state-desync",
  diagnose(anomaly, { design }) {
    if (anomaly.kind !== "mirror" || anomaly.cause !== "alone") return undefined;
    const { name, ttl, site, watched, state, sourceWrite, copyWrite, operation } = mirroredOf(anomaly, design);
    const copy = copyOf(design, anomaly.wrong.mirror);
    const isRebuilt = copy && keepersOf(design, copy).some(({ trigger }) => trigger.kind === "cron");
    if (!operation || ttl !== undefined || isRebuilt) return undefined;
    const isCovered = copy && unheardPublish(design, copy) !== undefined;
    if (isCovered) return undefined;
    const why =
      anomaly.wrong.cell?.instance === 1
        ? "reaches only its own instance's memory"
        : copyWrite && sourceWrite
          ? `does not keep ${name} in step`
          : sourceWrite
            ? `changes ${sourceWrite.subject} and leaves ${name} as it was`
            : `changes ${name} without its source`;
    return {
      operation,
      detail: [name],
      causes: [`desync ${name} ${operation.name}`],
      claims: [`desync ${name}`],
      severity: "high",
      harmed: { subject: site.entity?.name ?? name, column: site.column },
      watched,
      message: `Run by itself, it ${why}. Afterwards ${state}, and nothing corrects it.`,
      test: `Run ${operation.name}, let the system settle, and assert that ${name} agrees with its source${anomaly.wrong.cell?.instance === 1 ? " on every instance" : ""}.`,
      site: { ...site, operation, step: (sourceWrite ?? copyWrite)?.step },
    };
  },
};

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
    resource?.ttl !== undefined ||
    isRefreshed ||
    resource?.lifetime === "request" ||
    resource?.lifetime === "scratch"
  )
    return [];
  const name = mirrorName(mirror);
  return [
    {
      rule: "state-desync",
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
export const desyncFromOutside: Rule = {
  id: "state-desync",
  check: ({ design }) => mirrorsOf(design).flatMap((mirror) => neverReadAgain(design, mirror)),
};
