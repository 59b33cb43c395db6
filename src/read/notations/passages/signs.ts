/** What shows that a text is about a system's behaviour. A sign is only ever a reason to list the text as not read. */
import { unique } from "../../../model/collections.js";
import type { Unread } from "../../../model/design.js";
import { wordsOf } from "../../names.js";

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
export const STEP_NUMBER =
  /^(?:[①-⑳❶-❿]|[(（[]?\p{Nd}{1,2}[)）\]、．.](?!\p{Nd})|第?[一二三四五六七八九十][、步]|\p{L}{1,8} ?\d{1,2} ?[:：.)—–]\s|\d단계)/u;

export const RULE_WORD =
  /\b(?:must|shall|never|cannot|can't|may not|always|only|at (?:most|least)|no (?:two|more than)|exactly o\w+|(?:not|n't) (?:exceed|allowed|be \w+ed))\b/i;

export const SEQUENCE_WORD = /\b(?:when(?:ever)?|then|after(?:wards)?|before|once|if|unless|until|every|each|first)\b/i;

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
export function isForeign(text: string): boolean {
  const words = wordsOutsideCode(text);
  const count = (kind: RegExp): number => words.filter((word) => kind.test(word)).length;
  return count(NOT_ENGLISH) > Math.max(count(ENGLISH), words.length / 8);
}

/** A whole document shows that by a lack of English too, whichever language it is in. */
export function isForeignDocument(text: string): boolean {
  const words = wordsOutsideCode(text);
  const english = words.filter((word) => [ENGLISH, SHORT_ENGLISH, CHANGE].some((kind) => kind.test(word))).length;
  return isForeign(text) || (words.length >= 10 && english < 0.08 * words.length);
}

/** Commands, files and words to the reader are what instructions for people have. */
export function isHowTo(text: string): boolean {
  return /\b(?:your?|npm|npx|yarn|pnpm|pip|git|docker|kubectl|helm|brew|sudo|pull request)\b|\s--[a-z]|\w\.(?:md|sh|json|ya?ml|toml|env)\b/i.test(
    text,
  );
}
