/** Which flows are operations, and what starts each. */
import type { Trigger, Unread } from "../../model/design.js";
import { allSteps, type Step, type Steps } from "../../model/steps.js";
import { compact } from "../../sql/build.js";
import type { Draft } from "../draft.js";
import type { Document } from "../markdown/document.js";
import { unreadProse } from "../notations/blocks.js";
import { WORKS_APART } from "../notations/passages/shapes.js";
import { candidatesIn, type FlowCandidate } from "./flows/index.js";
import { type Flow, isSaid, textsOf } from "./language/outline.js";
import { identifier } from "./language/phrases.js";
import { WORDS } from "./language/vocabulary.js";
import { readFlow } from "./read-flow.js";
import type { DocumentFacts, FlowBuilder } from "./steps/builder.js";
import { isEffect, namesUsedBy } from "./steps/statements.js";
import { withSilences } from "./unstated/index.js";

const REPEATS = /\b(?:poll(?:s|er|ing)?|relay|sweep\w*|reaper|periodic\w*|cron|scheduler|every \d+ ?\w+)\b/i;
const RUNS_ON_TIME = /\bruns? (?:every|once an?|hourly|nightly|daily|periodically)\b/i;
const WEBHOOK = /\bweb-?hooks?\b/i;
/** Webhooks that the system sends, or lets its users set up. */
const OWN_WEBHOOK =
  /^(?:GET|PUT|PATCH|DELETE) |\/webhooks(?:$|\/[:{<](?!provider|gateway))|\b(?:send|deliver|dispatch|regist|subscri(?:be|bing)|creat(?:e|ing)\b|configur|out(?:going|bound)|retry|replay)/i;
const CONSUMER = /\b(?:consum(?:er|es|ing)|subscriber|listener|handl(?:er|ing)|worker)\b|^on\s/i;
const EVENT = /(?<![\w/.])(?:[a-z][\w-]*(?:\.[a-z][\w-]*)+|(?:[A-Z][a-z]+)+[A-Z][a-z]+ed)\b(?![(/])/;

const DELIVERY =
  /\b(?:for (?:each|every)|on(?: each| every| receiving)?|when an?|consumes|subscribes to|listens (?:to|for|on)|reads from) (?:the |an? )?`([\w.-]+)`(?=[:,.]| (?:message|event|topic|queue|from|arrives))/i;

/** The queue that a flow's title or lead-in says it handles. A provider sends a webhook again, as a queue does a message. */
function queueInTitle({ name, endpoint, remarks }: Flow): string | undefined {
  const event = EVENT.exec(name)?.[0];
  const title = endpoint ? `${endpoint} ${remarks[0]?.text}` : name;
  const isCallback = endpoint && /\b(?:callbacks?|ipn)\b/i.test(title) && WORDS.payment.test(title);
  if (WEBHOOK.test(title) || isCallback)
    return OWN_WEBHOOK.test(name) ? undefined : (event ?? identifier(name.replace(/^POST /, ""), "webhook"));
  const isConsumer = !endpoint && CONSUMER.test(name);
  return isConsumer ? (event ?? DELIVERY.exec(remarks.map(({ text }) => text).join(" "))?.[1]) : undefined;
}

/** Whether its title, its first step or a remark says that it runs again and again. */
function repeats(flow: Flow): boolean {
  return !flow.endpoint && (REPEATS.test(`${flow.name} ${textsOf(flow.nodes)[0]}`) || isSaid(flow, RUNS_ON_TIME));
}

const isUpsert = (step: Step): boolean =>
  step.kind === "sql" && "onConflict" in step.statement && !!step.statement.onConflict;

/** A job that acts before it has looked would act without end. */
function looksForWork(steps: Steps): boolean {
  const first = allSteps(steps).find((step) => isEffect(step) || step.kind === "sql" || step.kind === "get");
  return first?.kind === "get" || (first?.kind === "sql" && first.statement.kind !== "insert");
}

function triggerOf(flow: Flow, steps: Steps): Trigger | undefined {
  const { queue = queueInTitle(flow) } = flow;
  if (queue === undefined) return repeats(flow) && looksForWork(steps) ? { kind: "poll" } : undefined;
  const isWhole = !allSteps(steps).some(
    (step) => step.kind === "unread" || (step.kind === "publish" && step.queue === queue),
  );
  // A handler that is said to be idempotent, in a way that its steps do not show, must not be blamed for a redelivery.
  const isExcused = isSaid(flow, /idempoten|dedup/i) && !allSteps(steps).some(isUpsert);
  return isWhole && !isExcused ? { kind: "queue", queue } : undefined;
}

function isBackground(flow: Flow): boolean {
  const isTitled = !flow.endpoint && WORKS_APART.test(flow.name);
  return flow.isBackground === true || (flow.queue ?? queueInTitle(flow)) !== undefined || isTitled || repeats(flow);
}

/** How many steps were read as touching shared state, and how many were not understood. */
function tally(steps: Steps): { stateful: number; writes: number; unread: number } {
  const count = (test: (step: Step) => boolean): number => allSteps(steps).filter(test).length;
  const stateful = count((step) => isEffect(step) || ["sql", "get", "lock"].includes(step.kind));
  const writes = count((step) => isEffect(step) && step.kind !== "call");
  return { stateful, writes, unread: count(({ kind }) => kind === "unread") };
}

/** Background work whose trigger is not known would run as a request does, and be misjudged. */
const isAdrift = (flow: Flow, steps: Steps): boolean => isBackground(flow) && !triggerOf(flow, steps);

/** Most lists in a document are no flows. The less its place says that it is one, the more its steps have to. */
function isFlow({ notation }: FlowCandidate, { flow }: FlowBuilder, steps: Steps, hasDesign: boolean): boolean {
  const { stateful, writes, unread } = tally(steps);
  if (stateful === 0 || unread > stateful || isAdrift(flow, steps)) return false;
  // In a diagram, a flow that only sends a message stands for the outside world, as a queue with no publisher does.
  const onlySends = allSteps(steps).every(({ kind }) => ["publish", "pass", "end"].includes(kind));
  if (notation === "sequence") return !!flow.endpoint || !onlySends;
  if (notation === "sql") return writes + unread > 0 || flow.standing === "certain";
  if (notation === "numbered" && flow.standing === "certain") return true;
  if (notation === "numbered" && flow.standing === "named") return hasDesign || stateful > 1;
  return stateful > 1 && (writes > 0 || flow.standing !== "possible");
}

/** A flow that is left out, and the steps that kept it from being read. */
function leftOut(flow: Flow, steps: Steps): Unread[] {
  const { name, span } = flow;
  const causes = allSteps(steps).flatMap((step) => (step.kind === "unread" ? step : []));
  const cause =
    causes.length > 0 ? "too little of it is understood" : "it is not clear what starts it, or what a second run does";
  const whole = { span, reason: `${name} is not read, since ${cause}` };
  const mayGuard = isBackground(flow) ? "worker" : undefined;
  return [whole, ...causes].map((each) => unreadProse(each.span, each.reason, mayGuard));
}

function draftOf(builder: FlowBuilder, read: Steps): Draft {
  const { flow, facts, keys, tables, resources, externals, assumptions, choices } = builder;
  const { steps, unstated } = withSilences(builder, read);
  const names = namesUsedBy(steps);
  for (const table of tables.values()) if (names.includes(table.name)) facts.schema.add(table);
  const used = [...choices].filter(({ 0: name }) => names.includes(name));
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

/** The flows that were read, by their endpoint or queue and by their section. */
type Told = Map<string | undefined, Flow>;

/** Steps and their diagram, or two diagrams of one handler, would race each other if both were read. */
function retold(told: Told, { notation, blocks }: FlowCandidate, flow: Flow): Unread | undefined {
  const [section, isDrawn] = [blocks[0]?.headings[0], notation === "sequence"];
  const key = (flow.endpoint ?? flow.queue) ? flow.name : undefined;
  const place = flow.isBackground ? undefined : `${section?.span.start} ${isDrawn}`;
  const other = place && told.get(`${section?.span.start} ${!isDrawn}`);
  const first = told.get(key) ?? (other && !(key && other.endpoint) ? other : undefined);
  if (!first) for (const each of [key, place]) if (each) told.set(each, flow);
  const reason = `${first?.name} is read from line ${first?.span.line}, and these steps may differ`;
  return first && unreadProse(flow.span, reason, "safeguard");
}

/** A draft for each flow, and one for each block that has a part which is not read. */
export function operationsIn(document: Document, facts: DocumentFacts, hasDesign: boolean): Draft[] {
  const drafts: Draft[] = [];
  const told: Told = new Map();
  for (const candidate of candidatesIn(document)) {
    const unread = [...(candidate.unread ?? [])];
    let isTaken = false;
    for (const flow of candidate.flows) {
      const { builder, steps } = readFlow(flow, facts);
      const counts = tally(steps);
      if (isFlow(candidate, builder, steps, hasDesign || drafts.length > 0)) {
        const again = retold(told, candidate, flow);
        drafts.push(again ? { rank: "loose", unread: [again] } : draftOf(builder, steps));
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
