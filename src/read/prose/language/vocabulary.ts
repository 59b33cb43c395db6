import type { Role } from "../outline.js";

/** What each verb means. A new verb is one more word in its row; its other forms are worked out. */
const VERBS = {
  read: "read load fetch get retrieve find look lookup query select search list count scan obtain poll pick grab sum",
  check: "check verify validate ensure assert require exist",
  write:
    "update set mark change modify edit overwrite move transition become enter reach reset assign put flag replace flip stamp",
  advance:
    "confirm cancel approve revoke expire activate deactivate suspend archive complete close finalize settle ship",
  save: "save store persist write upsert upload keep",
  insert: "insert create record register append enroll enrol",
  increase: "increase increment add credit bump restock restore incr incrby hincrby",
  decrease: "decrease decrement deduct subtract debit reduce lower withdraw reserve decr decrby",
  delete: "delete remove purge erase destroy del",
  lock: "lock acquire",
  unlock: "unlock release",
  begin: "begin start open",
  commit: "commit",
  rollback: "rollback roll",
  cache: "cache setnx setex hset populate",
  invalidate: "invalidate evict clear bust",
  publish: "publish emit enqueue produce broadcast dispatch republish fire push",
  send: "send call invoke post request trigger forward submit",
  pay: "charge refund pay capture bill void",
  perform: "perform process initiate execute run make take",
  notify: "notify email alert",
  answer: "return respond reply redirect answer",
  refuse: "reject throw raise abort deny fail refuse decline bail",
  stop: "skip ignore stop exit discard",
  local: `log compute calculate generate hash encrypt decrypt sign parse build format render display show convert map
    extract decode encode serialize serialise deserialize sanitize sanitise normalize normalise construct derive
    determine decide resolve authenticate authorize authorise receive accept consume wait sleep click tap navigate
    fill type choose drag drop view see visit continue proceed prepare compare sort filter transform compress resize
    acknowledge ack nothing let download track trim lowercase lower-case remember`,
} as const;

export type Meaning = keyof typeof VERBS;

/** Verbs of several words, and the one word that each stands for. */
const PHRASAL: readonly (readonly [RegExp, string])[] = [
  [/\bmakes? sure\b/i, "ensure"],
  [/\btakes?(?= (?:\S+ ){1,4}(?:off|out of) )/i, "decr"],
  [/\braises?(?= .{1,60} by )/i, "incr"],
  [/\bsends? back\b/i, "reply"],
  [/^tr(?:y|ies)(?= (?:the )?(?:redis|cache|memcached)\b)/i, "get"],
  [/\b(?:determines?|finds? out)(?= (?:whether|if) )/i, "check"],
  [/\btops? up\b/i, "incr"],
  [/\bwrites? back\b/i, "save"],
  [/\b(?:find|get|fetch|create|insert|update)s?(?: or |\/|-or-)(?:create|insert|update)s?\b/i, "upsert"],
];

/** The text with each such verb as one word, at the same length. */
export function withPlainVerbs(text: string): string {
  const inflected = (found: string, verb: string): string => (/^\w+s\b/.test(found) ? `${verb}s` : verb);
  return PHRASAL.reduce(
    (plain, [phrase, verb]) => plain.replace(phrase, (found) => inflected(found, verb).padStart(found.length)),
    text,
  );
}

const IRREGULAR = {
  sent: "send",
  written: "write",
  wrote: "write",
  found: "find",
  paid: "pay",
  kept: "keep",
  built: "build",
  thrown: "throw",
  shown: "show",
  begun: "begin",
};

const MEANINGS = new Map(
  Object.entries(VERBS).flatMap(([meaning, words]) =>
    words.split(/\s+/).map((word) => [word, meaning as Meaning] as const),
  ),
);

export interface VerbForm {
  readonly lemma: string;
  readonly meaning: Meaning;
  readonly form: "base" | "present" | "participle" | "gerund";
}

const ENDINGS: readonly (readonly [VerbForm["form"], RegExp])[] = [
  ["base", /$/],
  ["present", /ies$|s$/],
  ["present", /es$/],
  ["participle", /ied$|ed$/],
  ["gerund", /ing$/],
];
const PARTICIPLES = new Map(Object.entries(IRREGULAR));

/** The words that an inflected one may come from: "cancelled" gives "cancell", "cancelle" and "cancel". */
export function stemsOf(word: string, ending: RegExp): string[] {
  if (!ending.test(word)) return [];
  const stem = word.replace(ending, (found) => (found.startsWith("ie") ? "y" : ""));
  return stem === word || word.endsWith("s") ? [stem] : [stem, `${stem}e`, stem.replace(/(.)\1$/, "$1")];
}

export function verbOf(written: string): VerbForm | undefined {
  const word = written.toLowerCase().replace(/^re-/, "");
  const irregular = PARTICIPLES.get(word);
  for (const [form, ending] of ENDINGS) {
    for (const lemma of irregular ? [irregular] : stemsOf(word, ending)) {
      const meaning = MEANINGS.get(lemma);
      if (meaning) return { lemma, meaning, form: irregular ? "participle" : form };
    }
  }
  return undefined;
}

export function participleOf(lemma: string): string {
  return `${lemma.replace(/(?<=ce)l$|(?<=i)p$/, "$&$&").replace(/e$/, "")}ed`;
}

function anyOf(words: string): RegExp {
  return new RegExp(`\\b(?:${words.trim().split(/\s+/).join("|").replaceAll("~", "[ _-]?")})\\b`, "i");
}

/** The words that tell what a place is. Earlier rows win: an "email queue" is a queue. */
const PLACES: readonly (readonly [Role, RegExp])[] = [
  [
    "queue",
    anyOf(
      "queues? kafka rabbit(mq)? sqs sns nats pub/?sub broker topic bus mq bull(mq)? kinesis pulsar exchange celery sidekiq dlq event~bridge",
    ),
  ],
  ["cache", anyOf("cache redis memcached? valkey elasticache redisson redlock")],
  [
    "storage",
    anyOf("s3 gcs minio bucket blob (object|cloud|supabase|firebase)~stor(e|age) file~(system|storage|store) disk"),
  ],
  [
    "database",
    anyOf(
      "db database postgres(ql)? pg mysql mariadb sqlite sql mongo(db)? dynamo(db)? rds firestore supabase prisma repo(sitory)? dao tables? datastore",
    ),
  ],
];

const PROVIDERS = "stripe paypal adyen braintree razorpay mollie paystack midtrans alipay";

export const WORDS = {
  client: anyOf(
    "client user customer browser ui front~end app mobile admin buyer seller visitor guest caller fe spa page screen member player dashboard pwa kiosk rider passenger student patient shopper",
  ),
  server: anyOf("service server api controller handler worker backend facade manager use~case processor job scheduler"),
  payment: anyOf(
    `${PROVIDERS} psp bank card payments?~(gateway|provider|processor|api|service|system) charge refund payout`,
  ),
  notification: anyOf(
    "e-?mails? mail(er)? sms smtp sendgrid twilio ses fcm apns slack push~notifications? notifications? receipt otp",
  ),
  /** What runs by itself, apart from any request. */
  background: anyOf(
    "workers? consumers? poller scheduler cron orchestrator reconciler sweeper reaper relay dispatcher lambda background",
  ),
  external: anyOf("external third~party provider carrier webhook cdn elasticsearch search~index"),
  event: anyOf("events? messages? jobs? tasks?"),
  /** Nouns that are stored things in nearly every design that uses them. */
  entity: anyOf(
    "(order|product|item|user|account|wallet|customer|booking|reservation|payment|invoice|ticket|coupon|subscription|shipment|cart|appointment)s?",
  ),
  state: anyOf("status state"),
  memory: anyOf("memory in~process"),
  quantity: anyOf(
    "stock inventory balance remaining quantity qty count counter credits? points quota seats capacity total funds uses available likes views attempts",
  ),
  /** Things that a step can look at without touching shared state. */
  stateless:
    anyOf(`inputs? requests? body payload param(eter)?s? fields? formats? schema signatures? hmac jwt tokens? headers? auth\\w* permissions? roles?
    credentials passwords? captcha csrf dto forms? arguments? syntax types? size length url owner(ship)? owns belongs access config(uration)? timestamp response result cookies?`),
  /** Those of them that have a table of their own when a step takes them to a database. */
  kept: anyOf("tokens? transactions? requests? roles? permissions? credentials? results? responses? forms? keys?"),
  /** What a row has, and is never a row. */
  attribute: anyOf(
    "(password|hash|name|email|url|size|timestamp|date|time|flag|type|amount|price|score|title|field|value)s?",
  ),
  /** The two sides of a transfer. */
  party: anyOf("[a-z]+(er|or|ee) source target destination recipient origin merchant platform"),
  /** They say which row is meant, and are no part of its table's name. */
  modifier: anyOf("first last next available active pending open selected matching related associated default"),
  /** They leave some rows out, so a step that has one is not about any row. */
  selective: anyOf(
    "free available vacant idle unused unassigned unclaimed unpaid unsent unprocessed expired stale overdue overlapping conflicting",
  ),
  adverb: anyOf("\\w+(ate|ant|ent|al|ous|ive|ect|ick)ly"),
  /** Payment services by name. */
  provider: anyOf(PROVIDERS),
  /** They change what a step does, so a reading that has no place for one is no reading. */
  qualifying: anyOf(
    `others? except but not no without only until conditional(ly)? optimistic(ally)? pessimistic(ally)? compare cas idempoten\\w+ dedup\\w* keyed
    locks? locked lua script batch(es|ed)? async\\w* later delay(ed)? eventually background outbox retr(y|ies) once twice either or`,
  ),
  /** Things that happen. They use up stock or a balance, and do not hold it. */
  occasion: anyOf(
    "(order|payment|transfer|transaction|checkout|booking|reservation|cart|line|hold|task|job|request)s?",
  ),
  /** Signs that a test is about shared state. */
  stateful: anyOf(
    "exists? already duplicates? unique(ness)? taken available availability enough sufficient insufficient limit conflicts? overlaps? status state idempoten\\w+ processed locked version expired used",
  ),
  failure: anyOf(
    "fail(s|ed|ure)? errors? invalid declined? denied rejected refused unsuccessful exception time(d~|~)out unauthori[sz]ed forbidden mismatch",
  ),
  success: anyOf("succe(ss|ssful|ssfully|eds|eded) ok valid pass(es|ed)? approved acquired accepted"),
  atomic: /\batomic(?:ally)?\b|原子|원자적/i,
  isolated: anyOf("atomic(ally)? for~update pessimistic optimistic row(~level)?~locks? compare~and~(set|swap)"),
  transaction:
    /\b(?:(?:single|one|same|db|database|sql|an?|no|any|write|own|separate|serializable)\s+transactions?\b(?! (?:id|row|record|log|history|fee))|transactional\b(?! e-?mail| outbox)|in transaction|^transaction\b|unit of work)|事务|트랜잭션|トランザクション|транзакци/i,
  bound: anyOf("ttl expir\\w+ lease lru lfu evict\\w* maxmemory time~to~live"),
} as const;

/** Verbs that are as often nouns: "validate the token and request body". */
export const ALSO_NOUNS = anyOf(
  "request email list count type record flag alert format log post bill view map query sum answer",
);

export function placeIn(text: string): Role | undefined {
  return PLACES.find(([, words]) => words.test(text))?.[0];
}
