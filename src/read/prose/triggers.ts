import type { Trigger } from "../../model/design.js";
import { allSteps, type Steps, statementOf } from "../../model/steps.js";
import { WORKS_APART } from "../notations/passages/signs.js";
import { identifier } from "./language/phrases.js";
import { WORDS } from "./language/vocabulary.js";
import { type Flow, isSaid, textsOf } from "./outline.js";
import { isEffect } from "./statements.js";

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
function queueInTitle({ name, remarks }: Flow): string | undefined {
  const event = EVENT.exec(name)?.[0];
  const title = name.startsWith("POST /") ? `${name} ${remarks[0]?.text}` : name;
  if (
    WEBHOOK.test(title) ||
    (/\b(?:callbacks?|ipn)\b/i.test(title) && WORDS.payment.test(title) && name.startsWith("POST /"))
  )
    return OWN_WEBHOOK.test(name) ? undefined : (event ?? identifier(name.replace(/^POST /, ""), "webhook"));
  if (name.includes(" /")) return undefined;
  return CONSUMER.test(name) ? (event ?? DELIVERY.exec(remarks.map(({ text }) => text).join(" "))?.[1]) : undefined;
}

function showsDeduplication(steps: Steps): boolean {
  return allSteps(steps)
    .map(statementOf)
    .some((statement) => statement?.kind === "insert" && statement.onConflict);
}

/** A job that acts before it has looked would act without end. */
function looksForWork(steps: Steps): boolean {
  const first = allSteps(steps).find((step) => isEffect(step) || step.kind === "sql" || step.kind === "get");
  return first?.kind === "get" || (first?.kind === "sql" && first.statement.kind !== "insert");
}

export function triggerOf(flow: Flow, steps: Steps): Trigger | undefined {
  const { name, nodes, queue = queueInTitle(flow) } = flow;
  if (queue === undefined)
    return !name.includes(" /") &&
      (REPEATS.test(`${name} ${textsOf(nodes)[0]}`) || isSaid(flow, RUNS_ON_TIME)) &&
      looksForWork(steps)
      ? { kind: "poll" }
      : undefined;
  const isWhole = !allSteps(steps).some(
    (step) => step.kind === "unread" || (step.kind === "publish" && step.queue === queue),
  );
  // A handler that is said to be idempotent, in a way that its steps do not show, must not be blamed for a redelivery.
  const isExcused = isSaid(flow, /idempoten|dedup/i) && !showsDeduplication(steps);
  return isWhole && !isExcused ? { kind: "queue", queue } : undefined;
}

export function isBackground(flow: Flow): boolean {
  const { name, queue = queueInTitle(flow) } = flow;
  const isTitled = !name.includes(" /") && (WORKS_APART.test(name) || REPEATS.test(name) || isSaid(flow, RUNS_ON_TIME));
  return flow.isBackground === true || queue !== undefined || isTitled;
}
