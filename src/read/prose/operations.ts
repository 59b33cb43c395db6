import type { Unread } from "../../model/design.js";
import { allSteps, type Steps } from "../../model/steps.js";
import { compact } from "../../sql/build.js";
import type { Draft } from "../draft.js";
import type { Document } from "../markdown/document.js";
import { type Candidate, candidatesIn } from "./flows/index.js";
import type { Flow } from "./outline.js";
import { tally } from "./read-flow.js";
import { withSilences } from "./silences/index.js";
import type { Reading, Setting } from "./steps/reading.js";
import { isBackground, triggerOf } from "./triggers.js";
import { readWhole } from "./whole-steps.js";

/** Background work whose trigger is not known would run as a request does, and be misjudged. */
const isAdrift = (flow: Flow, steps: Steps): boolean => isBackground(flow) && !triggerOf(flow, steps);

/** Most lists in a document are no flows. The less its place says that it is one, the more its steps have to. */
function isFlow({ notation }: Candidate, { flow }: Reading, steps: Steps, hasDesign: boolean): boolean {
  const { stateful, writes, unread } = tally(steps);
  if (stateful === 0 || unread > stateful || isAdrift(flow, steps)) return false;
  if (notation === "sql") return writes + unread > 0 || flow.standing === "certain";
  if (notation === "sequence" || (notation === "numbered" && flow.standing === "certain")) return true;
  if (notation === "numbered" && flow.standing === "named") return hasDesign || stateful > 1;
  return stateful > 1 && (writes > 0 || flow.standing !== "possible");
}

/** In a diagram, a flow that only sends a message stands for the outside world, as a queue with no publisher does. */
function isOutside({ notation }: Candidate, { name }: Flow, steps: Steps): boolean {
  const onlySends = allSteps(steps).every(({ kind }) => kind === "publish" || kind === "pass" || kind === "end");
  return notation === "sequence" && onlySends && !name.includes(" /");
}

/** A flow that is left out, and the steps that kept it from being read. */
function leftOut(flow: Flow, steps: Steps): Unread[] {
  const { name, span } = flow;
  const causes = allSteps(steps).flatMap((step) => (step.kind === "unread" ? step : []));
  const cause =
    causes.length > 0 ? "too little of it is understood" : "it is not clear what starts it, or what a second run does";
  const whole = { span, reason: `${name} is not read, since ${cause}` };
  const marks = {
    about: "operation",
    prose: true,
    ...(isBackground(flow) && { mayGuard: "worker" as const }),
  } as const;
  return [whole, ...causes].map(({ span, reason }) => ({ span, reason, ...marks }));
}

function draftOf(reading: Reading, read: Steps): Draft {
  const { flow, setting, keys, tables, resources, externals, assumptions, choices } = reading;
  const { steps, unstated } = withSilences(reading, read);
  const text = JSON.stringify(steps, (key, value: unknown) =>
    /^(?:span|prose|text|reason)$/.test(key) ? undefined : value,
  );
  for (const table of tables.values()) if (text.includes(`"${table.name}"`)) setting.schema.add(table);
  const used = [...choices].filter(({ 0: name }) => text.includes(`"${name}"`));
  const params = used.length > 0 ? Object.fromEntries(used) : undefined;
  const { name, span } = flow;
  return {
    rank: "loose",
    operations: [compact({ name, span, confidence: "suspected", steps, trigger: triggerOf(flow, read), params })],
    entities: keys,
    resources: [...resources.values()],
    externals: [...externals.values()],
    assumptions,
    unstated,
  };
}

/** Steps and their diagram, or two diagrams of one handler, would race each other if both were read. */
function retold(told: Map<string | undefined, Flow>, { notation, blocks }: Candidate, flow: Flow): Unread | undefined {
  const [section, isDrawn] = [blocks[0]?.headings[0], notation === "sequence"];
  const key = flow.name.includes(" /") || flow.queue !== undefined ? flow.name : undefined;
  const place = flow.isBackground ? undefined : `${section?.span.start} ${isDrawn}`;
  const other = place && told.get(`${section?.span.start} ${!isDrawn}`);
  const first = told.get(key) ?? (other && !(key && other.name.includes(" /")) ? other : undefined);
  if (!first) for (const each of [key, place]) if (each) told.set(each, flow);
  const reason = `${first?.name} is read from line ${first?.span.line}, and these steps may differ`;
  return first && { span: flow.span, about: "operation", reason, prose: true, mayGuard: "safeguard" };
}

/** A draft for each flow, and one for each block that has a part which is not read. */
export function operationsIn(document: Document, setting: Setting, hasDesign: boolean): Draft[] {
  const drafts: Draft[] = [];
  const told = new Map<string | undefined, Flow>();
  for (const candidate of candidatesIn(document)) {
    const unread = [...(candidate.unread ?? [])];
    let isTaken = false;
    for (const flow of candidate.flows) {
      const { reading, steps } = readWhole(flow, setting);
      const counts = tally(steps);
      if (isOutside(candidate, flow, steps)) continue;
      if (isFlow(candidate, reading, steps, hasDesign || drafts.length > 0)) {
        const again = retold(told, candidate, flow);
        drafts.push(again ? { rank: "loose", unread: [again] } : draftOf(reading, steps));
        isTaken = true;
      } else if (counts.stateful + counts.unread > 0) {
        unread.push(...leftOut(flow, steps));
        isTaken ||= counts.stateful > 0 && flow.standing === "certain" && candidate.notation !== "code";
      }
    }
    // A block of which nothing is taken is listed whole, with the others that no notation has read.
    if (!isTaken) continue;
    for (const block of candidate.blocks) document.markRead(block);
    drafts.push({ rank: "loose", unread });
  }
  return drafts;
}
