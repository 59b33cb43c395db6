/** Which blocks look like a flow or a rule. Shape tells in any language; English text also needs its words. */
import { unique } from "../../../model/collections.js";
import type { Unread } from "../../../model/design.js";
import { type Block, type Fence, type ListBlock, type TableBlock, textOf } from "../../markdown/document.js";
import { wordsOf } from "../../names.js";
import { isPlain, rowLine } from "../blocks.js";
import { diagramOf } from "../diagram.js";

const ENDPOINTS = /\b(GET|POST|PUT|PATCH|DELETE)[`*\s|]+(\/[\w\-./:{}<>]*)/g;

/** Engineers keep most of these terms in any language. */
const TOPICS: readonly RegExp[] = [
  /\b(?:GET|POST|PUT|PATCH|DELETE)\W+\/|\bendpoints?\b|\b(?:40[0349]|410|422|429|20[12])\b|接口|엔드포인트/,
  /\b(?:SELECT|INSERT|UPDATE|UPSERT|COMMIT|ROLLBACK)\b/,
  /\b(?:databases?|db|postgres\w*|mysql|mariadb|sqlite|mongo\w*|dynamo\w*|firestore|repository|rows?)\b|datenbank|base de d|banco de dados|баз\p{L}+ данных|数据库|資料庫|データベース|데이터베이스/iu,
  /\btransa[ckzç]|\batomi[ckq]|транзакц|атомар|事[务務]|原子|トランザクション|트랜잭션/i,
  /\b(?:lock(?:s|ed|ing)?|mutex|leases?|concurren\w+|race conditions?)\b|блокиров|[锁鎖]|[并並][发發]|ロック|동시성/i,
  /\bid[ea]mpot|\bdedup|\bduplica|идемпот|[幂冪]等|멱등/i,
  /\b(?:queues?|kafka|rabbit\w*|sqs|broker|outbox|consumers?|web-?hooks?)\b|очеред|队列|佇列|キュー/i,
  /\b(?:cache[ds]?|redis|memcached|ttl|setnx|(?:in|de)cr(?:by)?)\b|кэш|[缓緩]存|快取|キャッシュ|캐시/i,
  /\b(?:workers?|cron|scheduler|sweeper|reaper|poll(?:s|er|ing)|retr(?:y|ies|ied)|nightly|every (?:\d+ )?(?:second|minute|hour|night|day)s?)\b|重[试試]|定[时時]|リトライ|재시도/i,
  /\b(?:payments?|stripe|balances?|invoices?|refunds?|stock|inventory|wallets?|saldo)\b|[库庫]存|余额|支付|在庫|決済|재고|결제|оплат/i,
];

const CHANGE =
  /^(?:insert|upsert|sav|stor|persist|record|creat|updat|delet|remov|writ|mark|set|mov|add|append|increment|decrement|increas|decreas|deduct|subtract|credit|debit|charg|refund|pay|transfer|reserv|book|claim|assign|releas|cancel|confirm|approv|revok|expir|archiv|purg|publish|emit|enqueu|send|notif|invalidat|redeem|grant|issu|promot)(?:e|es|s|ed|led|ten|y|ies|ied)?$|^(?:sent|paid|kept)$/;

/** Ways to number a step that make no list in Markdown. */
const STEP_NUMBER =
  /^(?:[①-⑳❶-❿]|[(（[]?\p{Nd}{1,2}[)）\]、．.](?!\p{Nd})|第?[一二三四五六七八九十][、步]|\p{L}{1,8} ?\d{1,2} ?[:：.)—–]\s|\d단계)/u;

const RULE_WORD =
  /\b(?:must|shall|never|cannot|can't|may not|always|only|at (?:most|least)|no (?:two|more than)|exactly o\w+|(?:not|n't) (?:exceed|allowed|be \w+ed))\b/i;

const SEQUENCE_WORD = /\b(?:when(?:ever)?|then|after(?:wards)?|before|once|if|unless|until|every|each|first)\b/i;

/** The endpoints that a text names, spelled alike whatever their parameters are called. */
export function endpointsIn(text: string): string[] {
  return [...text.matchAll(ENDPOINTS)].map(
    ([, method, path = ""]) => `${method} ${path.replace(/[.:/]+$/, "").replace(/(?<=\/)[:{<][^/]*/g, "*")}`,
  );
}

export function topicCount(text: string): number {
  const spaced = `${text} ${wordsOf(text).join(" ")}`;
  return TOPICS.filter((topic) => topic.test(spaced)).length;
}

/** How many different English verbs of change a text has, also inside names in code. */
export function changeCount(text: string): number {
  return unique(wordsOf(text).flatMap((word) => (CHANGE.test(word) ? word.slice(0, 4) : []))).length;
}

const SAFEGUARD =
  /\b(?:lock(?:s|ed|ing)?|mutex|leases?|idempot\w+|dedup\w*|unique (?:constraint|index|key)|seriali[sz]\w+|one at a time|exactly.once|optimistic\w*|conditional\w*|atomic\w*|transactions?|reconcil\w+|compensat\w+|outbox|ttl|time.to.live|lru|(?:entr(?:y|ies)|keys?|cache) expires?)\b/i;
const DENIED = /\b(?:no|not|never|without)\b|n['’]t\b/i;

export const WORKS_APART =
  /\b(?:workers?|cron|(?:background|scheduled|nightly|periodic|cleanup) (?:jobs?|tasks?|process)|sweep\w*|reaper|relay|poller|dispatcher|consumers?|debezium|cdc|nightly|periodically|every (?:\d+ )?(?:second|minute|hour|night)s?)\b/i;

/** What a text speaks of that prevents or repairs flaws, and does not deny. */
export function guardIn(text: string): Unread["mayGuard"] {
  const says = (words: RegExp): boolean =>
    text.split(/[.;]\s|\n/).some((part) => words.test(part) && !DENIED.test(part.slice(0, part.search(words))));
  if (says(WORKS_APART)) return "worker";
  return says(SAFEGUARD) ? "safeguard" : undefined;
}

const ENGLISH = /^(?:the|and|with|that|this|are|when|from|it|its|if|not|by|be|each|has|then)$/;
/** Other languages have some of these too, though far less often. */
const SHORT_ENGLISH = /^(?:a|an|in|is|of|on|to|for|all|we|or|at|as|can|one)$/;
const NOT_ENGLISH =
  /^(?:de|del|el|la|las|le|les|los|que|se|si|un|una?|um|uma|et|est|der|das|und|wird|ist|het|een|wordt|di|il|yang|dan|jika|ve|bir|się|nie|och)$|[^\p{ASCII}]/u;

function wordsOutsideCode(text: string): string[] {
  return wordsOf(text.replace(/`[^`]*`/g, " "));
}

/** Whether English word lists have nothing to say about a passage. */
function isForeign(text: string): boolean {
  const words = wordsOutsideCode(text);
  const count = (kind: RegExp): number => words.filter((word) => kind.test(word)).length;
  return count(NOT_ENGLISH) > Math.max(count(ENGLISH), words.length / 8);
}

/** A whole document shows that by a lack of English too, whichever language it is in. */
export function foreignTest(text: string): Background["isForeign"] {
  const words = wordsOutsideCode(text);
  const english = words.filter((word) => [ENGLISH, SHORT_ENGLISH, CHANGE].some((kind) => kind.test(word))).length;
  const isWhole = isForeign(text) || (words.length >= 10 && english < 0.08 * words.length);
  return (part = "") => isWhole || isForeign(part);
}

/** Commands, files and words to the reader are what instructions for people have. */
export function isHowTo(text: string): boolean {
  return /\b(?:your?|npm|npx|yarn|pnpm|pip|git|docker|kubectl|helm|brew|sudo|pull request)\b|\s--[a-z]|\w\.(?:md|sh|json|ya?ml|toml|env)\b/i.test(
    text,
  );
}

export interface PassageShape {
  readonly kind:
    | "definition"
    | "sequence diagram"
    | "drawing"
    | "endpoints"
    | "code"
    | "table"
    | "steps"
    | "step"
    | "list"
    | "text";
  readonly text: string;
  /** It shows steps in an order, and not just a rule. */
  readonly isFlow: boolean;
}

/** What the rest of the document tells. */
export interface Background {
  /** Whether the document, or else this text of it, is not in English. */
  isForeign(text?: string): boolean;
  /** Whether a text names a table or a state that was read. */
  namesKnown(text: string): boolean;
  /** Whether an endpoint has steps that were read. */
  hasSteps(endpoint: string): boolean;
  /** Whether something was read from the text between two offsets. */
  gaveFact(start: number, end: number): boolean;
}

const DATA_TAG =
  /^(?:json\w*|ya?ml|toml|ini|xml|html|s?css|env|dotenv|properties|conf|hcl|csv|log|diff|md|markdown|front-matter|(?:ba|z|power)?sh(?:ell)?|console|docker(?:file)?|make(?:file)?|steps)$/;
const DRAWING_TAG = /^(?:dot|graphviz|d2|ditaa|svgbob|bpmn|flow|sequence|zenuml)$|mermaid/;
const DESCRIBED_FLOW = /^\s*"?(?:paths|StartAt|steps|rules|transitions)"?\s*:/m;
const LOGIC =
  /\b(?:if|unless|return|await|for|while|raise|throw|rpc|Mutation|Given|When|Then)\b|:=|[-+]=|\w\.\w+[(!]|\|>|\w ?= ?\w+\(/;
const ARROW = /[-=]>|<-|[→←↓↑▼▶►⇒➜]|^\s*[v|│]\s*$/gm;
const NUMBERED_LINE = /^[\s│|├└─*-]*(?:\[?\(?\d{1,2}[.)\]、]|[①-⑳]|step \d)/gim;
const FILE_LINE = /^[\s│|├└─`+-]*[\w.<>[\]-]+(?:\/[\w./<>-]*|\.[a-z]{1,5})\s*(?:(?:#|\/\/|←|<-|[-–—]\s).*)?$/gm;
const DECISION = /\?|\w\{[^{}]+\}|\bif\b/i;
const RULE_HEADER =
  /\b(?:conditions?|when|if|then|rules?|actions?|triggers?|scenarios?|case|situation|failure|behaviou?r|outcome|effects?|steps?|guards?|invariants?|mitigation|handling|policy|limits?|allowed)\b/i;
const LONG_ENOUGH = 60;

const count = (text: string, pattern: RegExp): number => text.match(pattern)?.length ?? 0;
const hasSign = (text: string): boolean => changeCount(text) + topicCount(text) > 0;

function hasOpenEndpoint(text: string, background: Background): boolean {
  return endpointsIn(text).some((endpoint) => !background.hasSteps(endpoint));
}

/** A sentence that says what must hold, or what is done to something stored. */
function isTelling(text: string, background: Background): boolean {
  const isOfState = topicCount(text) > 0 || background.namesKnown(text);
  if (background.isForeign(text)) return isOfState || Buffer.byteLength(text) > LONG_ENOUGH;
  if (guardIn(text)) return true;
  // "Mark where it starts" speaks to the writer.
  const changes = changeCount(text.replace(/^\w+ (?:where|what|how)\b/, ""));
  if (RULE_WORD.test(text)) return isOfState || changes > 0;
  return SEQUENCE_WORD.test(text) ? changes + Number(isOfState) > 1 : isOfState && changes + topicCount(text) > 1;
}

function ofFence(fence: Fence, background: Background): PassageShape | undefined {
  const { text } = fence.body;
  const as = (kind: PassageShape["kind"]): PassageShape => ({ kind, text, isFlow: true });
  if (DATA_TAG.test(fence.language))
    return /^(?:json|ya?ml)/.test(fence.language) && DESCRIBED_FLOW.test(text) ? as("definition") : undefined;
  const isDiagram = diagramOf(fence) !== undefined || DRAWING_TAG.test(fence.language);
  if (/^\s*(?:gantt|pie|gitGraph|mindmap|timeline|classDiagram)/.test(text) && isDiagram) return undefined;
  if (!isDiagram && count(text, FILE_LINE) * 2 > text.split("\n").length) return undefined;
  if (diagramOf(fence)?.type === "sequencediagram") return as("sequence diagram");
  const mayBeDrawn = isDiagram || isPlain(fence);
  if (mayBeDrawn && (isDiagram || count(text, ARROW) + count(text, NUMBERED_LINE) > 1)) {
    // Boxes that only name the parts of a system tell of no behaviour.
    const isOfSteps = changeCount(text) > 0 || DECISION.test(text) || count(text, NUMBERED_LINE) > 1;
    const isAnnounced = /flow|sequence|process/i.test(fence.headings[0]?.text ?? "");
    return isOfSteps || isAnnounced || background.isForeign(text) ? as("drawing") : undefined;
  }
  if (hasOpenEndpoint(text, background)) return as("endpoints");
  const isData = /^\s*[{[]/.test(text) && isPlain(fence);
  const isCode = LOGIC.test(text) || (changeCount(text) > 0 && topicCount(text) > 0) || /\b[A-Z]{3,} \S+:\S/.test(text);
  return isCode && !isData ? as("code") : undefined;
}

function ofTable({ header, rows }: TableBlock, background: Background): PassageShape | undefined {
  const lines = rows.map((row) => rowLine(row).text);
  const text = lines.join("\n");
  if (endpointsIn(text).length > 0 && !RULE_HEADER.test(rowLine(header).text))
    return hasOpenEndpoint(text, background) ? { kind: "endpoints", text, isFlow: true } : undefined;
  const isOfRules =
    RULE_HEADER.test(rowLine(header).text) ||
    background.isForeign() ||
    lines.some((line) => isTelling(line, background));
  return isOfRules ? { kind: "table", text, isFlow: false } : undefined;
}

/** The text of each item, with that of the lists under it. */
function linesOf({ items }: ListBlock, isOpen: (item: ListBlock["items"][number]) => boolean): string[] {
  return items.filter(isOpen).flatMap((item) =>
    item.blocks.flatMap((block) => {
      if (block.kind === "list") return linesOf(block, isOpen);
      return block.kind === "paragraph" ? block.body.text : [];
    }),
  );
}

function ofList(list: ListBlock, background: Background): PassageShape | undefined {
  if (list.items.every((item) => /^\[[^\]]*\]\([^)]*\)$/.test(textOf(item)?.raw.text ?? ""))) return undefined;
  const lines = linesOf(list, ({ span }) => !background.gaveFact(span.start, span.end));
  const text = lines.join("\n");
  if (list.ordered && lines.length > 1 && (hasSign(text) || !isHowTo(text)))
    return { kind: "steps", text, isFlow: true };
  if (hasOpenEndpoint(text, background)) return { kind: "endpoints", text, isFlow: true };
  const isOfActs = lines.filter((line) => changeCount(line.split(" ", 3).join(" ")) > 0).length > 1;
  return isOfActs || lines.some((line) => isTelling(line, background))
    ? { kind: "list", text, isFlow: isOfActs }
    : undefined;
}

export function lookOf(block: Block, background: Background): PassageShape | undefined {
  if (block.kind === "fence") return ofFence(block, background);
  if (block.kind === "table") return ofTable(block, background);
  if (block.kind === "list") return ofList(block, background);
  const sentences = block.sentences.filter(({ span }) => !background.gaveFact(span.start, span.end));
  const text = sentences.map((sentence) => sentence.text).join(" ");
  // A short line before a colon only leads into the next block.
  if (/^.{0,80}[:：]$/.test(text) || /^\[?!\[|^<(?!table)/.test(block.raw.text)) return undefined;
  const isStep = STEP_NUMBER.test(text) || /^step \d/i.test(block.headings[0]?.text ?? "");
  if (isStep && text && !/^(?:figure|table|note|version)/i.test(text)) return { kind: "step", text, isFlow: true };
  const isStory = sentences.length > 1 && changeCount(text) > 1 && SEQUENCE_WORD.test(text);
  const isFlow = isStory || count(text, ARROW) > 1 || hasOpenEndpoint(text, background);
  return isFlow || sentences.some((sentence) => isTelling(sentence.text, background))
    ? { kind: "text", text, isFlow }
    : undefined;
}
