import type { External, Note, Operation, Resource, Unread } from "../../model/design.js";
import { allSteps, type Steps } from "../../model/steps.js";
import { compact } from "../../sql/build.js";
import type { Part } from "../draft.js";
import type { Document } from "../markdown/document.js";
import { type Candidate, candidatesIn } from "./flows/index.js";
import type { Flow } from "./outline.js";
import { stepsOf, tally } from "./read-flow.js";
import { type Telling, Tellings } from "./retellings.js";
import { Reading, type Setting } from "./steps/reading.js";
import { triggerOf } from "./triggers.js";

interface Found {
  readonly operations: Part<Operation>[];
  readonly resources: Map<string, Part<Resource>>;
  readonly externals: Part<External>[];
  readonly assumptions: Note[];
  readonly unread: Unread[];
}

/** Most lists in a document are no flows. The less its place says that it is one, the more its steps have to. */
function isFlow({ notation }: Candidate, { flow }: Reading, steps: Steps, hasDesign: boolean): boolean {
  const { stateful, writes, unread } = tally(steps);
  // A flow that only sends a message stands for the outside world, as a queue with no publisher does.
  const onlySends = allSteps(steps).every(({ kind }) => kind === "publish" || kind === "pass" || kind === "end");
  if (notation === "sequence") return stateful + unread > 0 && !(onlySends && !flow.name.includes(" /"));
  if (notation === "sql") return writes + unread > 0 || (stateful > 0 && flow.standing === "certain");
  if (notation === "numbered" && flow.standing === "certain") return stateful + unread > 0;
  if (notation === "numbered" && flow.standing === "named")
    return hasDesign ? stateful > 0 : stateful > 1 && stateful * 2 >= unread;
  return stateful > 1 && stateful >= unread && (writes > 0 || flow.standing !== "possible");
}

const isPromised = ({ notation }: Candidate, { standing }: Flow): boolean =>
  notation === "numbered" && standing === "named";

function fingerprint(steps: Steps): string {
  return JSON.stringify(steps, (key, value: unknown) => (key === "span" || key === "prose" ? undefined : value));
}

class Collector {
  readonly found: Found = { operations: [], resources: new Map(), externals: [], assumptions: [], unread: [] };
  private readonly seen = new Set<string>();
  private readonly counts = new Map<string, number>();

  private readonly tellings = new Tellings();

  /** False when an earlier telling of the flow stands for this one. */
  private admit(telling: Telling): boolean {
    const { kept, left, agree } = this.tellings.add(telling) ?? {};
    if (!kept || !left) return true;
    const { span } = left;
    const read = `${kept.name} is read from line ${kept.span.line}`;
    if (agree) this.found.assumptions.push({ span, text: `${read}, which says all that line ${span.line} does.` });
    else this.found.unread.push({ span, about: "operation", reason: `${read}, whose steps differ from these` });
    if (left === telling) return false;
    const at = this.found.operations.findIndex(({ steps }) => steps === left.steps);
    this.found.operations.splice(at, 1);
    this.counts.set(left.name, (this.counts.get(left.name) ?? 1) - 1);
    return true;
  }

  add({ notation, blocks }: Candidate, reading: Reading, steps: Steps): void {
    const { flow, setting } = reading;
    const key = `${flow.name} ${fingerprint(steps)}`;
    if (this.seen.has(key)) return;
    this.seen.add(key);
    // Subscribing both would have each message handled twice.
    if (flow.queue !== undefined && this.counts.get(flow.name)) {
      const reason = `${flow.name} is drawn again with other steps, and only the first version is read`;
      this.found.unread.push({ span: flow.span, about: "operation", reason });
      return;
    }
    const telling = {
      name: flow.name,
      span: flow.span,
      steps,
      isDrawn: notation === "sequence",
      section: blocks[0]?.headings[0],
    };
    if (!this.admit(telling)) return;
    for (const table of reading.tables.values()) setting.schema.add(table);
    for (const [name, resource] of reading.resources)
      this.found.resources.set(name, { ...resource, ...this.found.resources.get(name) });
    this.found.externals.push(...reading.externals.values());
    this.found.assumptions.push(...reading.assumptions);
    const text = fingerprint(steps);
    const choices = [...reading.choices].filter(([name]) => text.includes(`"${name}"`));
    const params = choices.length > 0 ? Object.fromEntries(choices) : undefined;
    const trigger = triggerOf(flow, steps);
    const count = (this.counts.get(flow.name) ?? 0) + 1;
    this.counts.set(flow.name, count);
    const name = count > 1 ? `${flow.name} (${count})` : flow.name;
    this.found.operations.push(compact({ name, span: flow.span, confidence: "suspected", steps, trigger, params }));
  }
}

export function operationsIn(document: Document, setting: Setting, hasDesign: boolean): Found {
  const collector = new Collector();
  const { found } = collector;
  const isDesign = (): boolean => hasDesign || found.operations.length > 0;
  const passedOver: Unread[] = [];
  for (const candidate of candidatesIn(document)) {
    let isTaken = candidate.notation === "sequence";
    for (const flow of candidate.flows) {
      const reading = new Reading(flow, setting);
      const steps = stepsOf(reading);
      const { stateful, unread } = tally(steps);
      if (isFlow(candidate, reading, steps, isDesign())) {
        collector.add(candidate, reading, steps);
        isTaken = true;
      } else if (isPromised(candidate, flow) && stateful + unread > 0) {
        const reason = "too little of this flow was understood; write it in a `steps` fence";
        passedOver.push({ span: flow.span, about: "operation", reason });
      }
    }
    if (isTaken) for (const block of candidate.blocks) document.markRead(block);
    found.unread.push(...(candidate.unread ?? []));
  }
  // Only the whole document shows whether it is a design.
  return isDesign() ? { ...found, unread: [...found.unread, ...passedOver] } : found;
}
