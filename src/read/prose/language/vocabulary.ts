export type PartyRole = "client" | "service" | "database" | "cache" | "queue" | "storage" | "external";

/** What each verb means. A new verb is one more word in its row; its other forms are worked out. */
const VERBS = {
  read: "read load fetch get retrieve find look lookup query select search count poll pick sum",
  check: "check verify validate ensure assert require",
  write: "update set mark change modify move transition become reset assign",
  advance:
    "confirm cancel approve revoke expire activate deactivate suspend archive complete close finalize settle ship",
  save: "save store persist write upsert upload",
  insert: "insert create record register append enroll enrol",
  increase: "increase increment add credit bump restock restore incr",
  decrease: "decrease decrement deduct subtract debit reduce lower withdraw reserve decr",
  delete: "delete remove purge erase destroy del",
  lock: "lock acquire",
  unlock: "unlock release",
  begin: "begin start open",
  commit: "commit",
  rollback: "rollback roll",
  cache: "cache",
  invalidate: "invalidate evict clear bust",
  publish: "publish emit enqueue produce broadcast republish push",
  send: "send call invoke submit",
  pay: "charge refund pay",
  notify: "notify email alert",
  answer: "return respond reply redirect answer",
  refuse: "reject throw raise abort deny fail refuse decline bail",
  stop: "skip ignore stop exit discard",
  local: `log compute calculate generate hash encrypt decrypt sign parse build format render display show extract decode
    encode serialize serialise deserialize sanitize sanitise normalize normalise derive authenticate receive consume
    click tap continue proceed compare acknowledge ack nothing trim lowercase`,
} as const;

export type Meaning = keyof typeof VERBS;

/** The meanings that change what is stored. */
export const CHANGING: readonly Meaning[] = ["write", "advance", "save", "insert", "increase", "decrease", "delete"];

const PARTICIPLES = new Map(Object.entries({ sent: "send", written: "write", paid: "pay", thrown: "throw" }));

const MEANINGS = new Map(
  Object.entries(VERBS).flatMap(([meaning, words]) =>
    words.split(/\s+/).map((word) => [word, meaning as Meaning] as const),
  ),
);

export interface VerbForm {
  readonly lemma: string;
  readonly meaning: Meaning;
  readonly form: "base" | "present" | "participle";
}

const ENDINGS: readonly (readonly [VerbForm["form"], RegExp])[] = [
  ["base", /$/],
  ["present", /ies$|s$/],
  ["present", /es$/],
  ["participle", /ied$|ed$/],
];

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

function anyOf(words: string): RegExp {
  return new RegExp(`\\b(?:${words.trim().split(/\s+/).join("|").replaceAll("~", "[ _-]?")})\\b`, "i");
}

/** The words that tell what a place is. Earlier rows win: an "email queue" is a queue. */
const PLACES: readonly (readonly [PartyRole, RegExp])[] = [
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

export const WORDS = {
  client: anyOf(
    "client user customer browser ui front~end app mobile admin buyer seller visitor guest caller fe spa page screen member player dashboard pwa kiosk rider passenger student patient shopper",
  ),
  server: anyOf("service server api controller handler worker backend facade manager use~case processor job scheduler"),
  payment: anyOf(
    "stripe paypal adyen braintree razorpay psp bank card payments?~(gateway|provider|processor|api|service|system)",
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
  quantity: anyOf(
    "stock inventory balance remaining quantity qty count counter credits? points quota seats capacity total funds uses available likes views attempts",
  ),
  /** Things that a step can look at without touching shared state. */
  stateless:
    anyOf(`inputs? requests? body payload param(eter)?s? fields? formats? schema signatures? hmac jwt tokens? headers? auth\\w* permissions? roles?
    credentials passwords? captcha csrf dto forms? arguments? syntax types? size length url owner(ship)? owns belongs access config(uration)? timestamp response result cookies?`),
  /** What a row has, and is never a row. */
  attribute: anyOf(
    "(password|hash|name|email|url|size|timestamp|date|time|flag|type|amount|price|score|title|field|value)s?",
  ),
  /** The two sides of a transfer. */
  party: anyOf("[a-z]+(er|or|ee) source target destination recipient origin merchant platform"),
  /** They say which row is meant, and are no part of its table's name. */
  modifier: anyOf("first last next oldest available active pending open selected matching"),
  /** They change what a step does, or when, so a reading that has no place for one is no reading. */
  qualifying:
    anyOf(`others? except but not no without only until conditional(ly)? optimistic(ally)? pessimistic(ally)? compare cas idempoten\\w+ dedup\\w*
    keyed locks? locked lua script batch(es|ed)? later delay(ed)? eventually background outbox retr(y|ies) once twice either or if when(ever)?
    unless while after before each every hit miss success failure errors? nx via through`),
  /** Signs that a test is about shared state. */
  stateful: anyOf(
    "exists? already duplicates? unique(ness)? taken available availability enough sufficient insufficient limit conflicts? overlaps? status state idempoten\\w+ processed locked version expired used",
  ),
  failure: anyOf(
    "fail(s|ed|ure)? errors? invalid declined? denied rejected refused unsuccessful exception time(d~|~)out unauthori[sz]ed forbidden mismatch",
  ),
  success: anyOf("succe(ss|ssful|ssfully|eds|eded) ok valid pass(es|ed)? approved acquired accepted"),
  /** They leave some rows out, so a step that has one is not about any row. */
  selective: anyOf("free available vacant idle unused unassigned unpaid unsent expired stale overdue overlapping"),
  /** The words from which on a step says that it tests nothing. */
  regardless: /,?\s*\(?\b(?:whatever|regardless|unconditionally|no matter|without (?:check|look)ing)\b.*/i,
  bound: anyOf("ttl expir\\w+ lease lru lfu evict\\w* maxmemory time~to~live"),
} as const;

export function placeIn(text: string): PartyRole | undefined {
  return PLACES.find(([, words]) => words.test(text))?.[0];
}
