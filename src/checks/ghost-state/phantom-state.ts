import { footprintOf } from "../../analysis/access/footprint.js";
import { changesOf } from "../../analysis/access/of-resources.js";
import { readsOf, writesTo } from "../../analysis/access/of-tables.js";
import { isLock } from "../../analysis/resources.js";
import { stemsOf } from "../../analysis/wording.js";
import type { Restart } from "../../explore/observed/probes.js";
import { advice } from "../../fixes/advice/outline.js";
import { forLoss } from "../../fixes/advice/state.js";
import type { Flaw, Inquiry } from "../../fixes/flaw.js";
import { durableState, reloadAtStartup } from "../../fixes/retention/durable-state.js";
import type { Design, Resource } from "../../model/design.js";
import type { Entity } from "../../model/entity.js";
import { wordsOf } from "../../read/names.js";
import type { Guide, Rule } from "../rule.js";
import { evidenceOfRun } from "../runs/evidence.js";
import { isPrecious, moneyByName } from "../runs/harm.js";
import { storyOf } from "../runs/story.js";
import { entryText, valueText } from "../runs/value-text.js";
import { watchEntry } from "../runs/watched-values.js";

const guide: Guide = {
  level: "high",
  what: "A value in memory that is not `ephemeral` is lost by a clean restart, and neither a flush nor a reload covers it.",
  why: "Every deploy sets it back, and each instance has its own idea of it.",
  mend: "Keep it in a table, or flush it and load it at start-up. If losing it is fine, mark it `ephemeral`.",
  example: `
 resources:
-  signatures: {in: memory, initial: 0}
+  signatures: {in: storage, initial: 0}
 operations:
   POST /petition: add 1 to signatures
   GET /petition: |
     get n = signatures
     show "Signatures" = n`,
};

const ABOUT_THE_PROCESS =
  /\b(uptime|started at|start time|boot|since (start|boot|restart)|pid|in flight|inflight|open (connections|sockets)|active (connections|requests)|ready|healthy|warm|process|instance)\b/;

/** A table that nothing writes and that could hold the value: one of a like name, or one that nothing uses at all. */
function idleTableFor(design: Design, { name }: Resource): Entity | undefined {
  const unwritten = design.entities.filter(
    (entity) => !entity.inferred && entity.fedBy === undefined && writesTo(design, entity.name).length === 0,
  );
  const stems = stemsOf(name);
  const isAlike = (entity: Entity): boolean =>
    [entity, ...entity.columns].some((part) => stemsOf(part.name).some((stem) => stems.includes(stem)));
  const reloaded = changesOf(design, name).flatMap(({ operation }) =>
    operation.trigger.kind === "startup" ? [...footprintOf(operation, design).reads.keys()] : [],
  );
  return (
    unwritten.find((entity) => reloaded.includes(entity.name)) ??
    unwritten.find(isAlike) ??
    (design.entities.length === 1 ? unwritten.find((entity) => readsOf(design, entity.name).length === 0) : undefined)
  );
}

/** What there is in place of persistence. */
export function foundFor(design: Design, resource: Resource): string {
  const table = idleTableFor(design, resource);
  return table ? `a table, ${table.name}, that nothing writes` : "nowhere to store it";
}

function askWhetherLossIsMeant(resource: Resource, isOfProcess: boolean): Inquiry {
  return {
    key: ["may-be-lost", resource.name],
    text: `May ${resource.name} start afresh on every restart?`,
    why: "As written, each deploy or crash loses it.",
    span: resource.span,
    options: [
      { key: "A", label: "No: it must survive" },
      { key: "B", label: "Yes: mark it as ephemeral", edit: { resources: [{ ...resource, ephemeral: true }] } },
    ],
    recommended: isOfProcess ? "B" : "A",
  };
}

function flawOf(design: Design, { resource, trial, write, cell, clean }: Restart): Flaw {
  const { name } = resource;
  const isOfProcess = ABOUT_THE_PROCESS.test(wordsOf(name).join(" "));
  const harm = isPrecious(design, { kind: "entry", subject: name }) ? "critical" : "high";
  const evidence = evidenceOfRun(design, clean.trail);
  return {
    subject: name,
    moneyByName: moneyByName(design, { kind: "entry", subject: name }),
    detail: [],
    span: resource.span,
    severity: isOfProcess ? "low" : harm,
    ...evidence,
    message: `${name} lives only in memory: a clean restart takes ${entryText(name, cell.key)} from ${valueText(clean.before)} back to ${valueText(clean.after)}. Nothing saves and reloads it, and the design has ${foundFor(design, resource)}.`,
    test: `Run ${write.by.program.operation.name}, restart the process, and assert that ${name} is what it was.`,
    site: {
      resource,
      entity: idleTableFor(design, resource),
      operation: write.by.program.operation,
      step: write.step,
      cause: "restart",
    },
    story: storyOf(trial, clean.trail, [watchEntry(design, name, cell.key, { shouldBe: valueText(clean.before) }, 0)]),
    question:
      isOfProcess || evidence.confidence === "suspected" ? askWhetherLossIsMeant(resource, isOfProcess) : undefined,
  };
}

export const phantomState: Rule = {
  id: "phantom-state",
  check: "ghost-state",
  guide,
  fixes: [reloadAtStartup, durableState, advice(forLoss)],
  find: ({ design, behaviour }) =>
    behaviour
      .restarts()
      .filter(({ clean, resource }) => !clean.keptBy && !isLock(design, resource.name))
      .map((restart) => flawOf(design, restart)),
};
