import { levelOn } from "./engines/index.js";
import type { Entity, Mirror, ValueRole } from "./entity.js";
import type { Reading } from "./reading.js";
import type { KeyFamily } from "./redis/keys.js";
import type { Confidence, Span } from "./source.js";
import type { Dialect, Isolation, Row, Select, Value } from "./sql.js";
import type { Ending, Steps } from "./steps.js";
import type { RefusedText, UnreadGuard } from "./unread-parts.js";
import type { Unstated } from "./unstated.js";

export const SEVERITIES = ["critical", "high", "med", "low"] as const;

export type Severity = (typeof SEVERITIES)[number];

export function isAtLeast(severity: Severity, floor: Severity): boolean {
  return SEVERITIES.indexOf(severity) <= SEVERITIES.indexOf(floor);
}

export interface Resource {
  readonly name: string;
  readonly span: Span;
  readonly confidence: Confidence;
  /** The sentence that a suspected resource was read from. */
  readonly prose?: string;
  readonly in: "memory" | "cache" | "storage";
  readonly initial: Value;
  readonly mirrors?: Mirror;
  readonly ephemeral: boolean;
  readonly lifetime: "process" | "component" | "request" | "scratch";
  /** Milliseconds. */
  readonly ttl?: number;
  readonly cap?: number;
  readonly boundedBy?: string;
  readonly refcounted?: boolean;
  /** Where the design declares them. Otherwise they follow from the steps. */
  readonly roles?: readonly ValueRole[];
  readonly metric?: string;
  readonly monotonic?: boolean;
  readonly retention?: "keep" | "disposable";
  readonly owner?: string;
  /** Prose describes it as a map, so it gains keys even where no step writes it. */
  readonly describedAsMap?: boolean;
  /** The keys of Redis that it holds, where commands use it. */
  readonly redis?: KeyFamily;
  /** Only commands of Redis name it. */
  readonly undeclared?: boolean;
}

export interface Queue {
  readonly name: string;
  readonly span: Span;
  readonly inferred: boolean;
  readonly delivery: "at-least-once" | "at-most-once" | "exactly-once";
  readonly ordered: boolean;
  readonly orderedBy?: string;
  /** Milliseconds. A message that is not acknowledged comes again after this, even while its consumer runs. */
  readonly redeliveredAfter?: number;
  readonly maxDeliveries?: number;
  readonly deadLetter?: string;
  readonly uniqueBy?: string;
  readonly uniqueUntil?: "started" | "finished";
  readonly commits?: "offset" | "message";
}

export interface External {
  readonly name: string;
  readonly span: Span;
  readonly inferred: boolean;
  readonly effect: "payment" | "notification" | "write" | "none";
  readonly undo?: string;
  readonly reports?: string;
  readonly returns?: readonly Value[];
  readonly tolerates: readonly ("duplicate" | "loss")[];
  /** A notification that bears a repeat only by a default, which the author of a translated document never chose. */
  readonly isRepeatUnsaid?: boolean;
}

export type Trigger =
  | { readonly kind: "request" | "poll" | "cron" | "startup" | "shutdown" }
  | { readonly kind: "queue"; readonly queue: string; readonly batch?: boolean }
  | { readonly kind: "evict"; readonly resource: string };

export interface Operation {
  readonly name: string;
  readonly span: Span;
  /** Suspected when it was read from prose, pseudo-code or a sequence diagram. */
  readonly confidence: Confidence;
  readonly trigger: Trigger;
  readonly steps: Steps;
  /** The steps as they are written, where some of them hang on what the design leaves open. */
  readonly conditional?: Steps;
  /** Its steps are a reading's, in the reader's own words. */
  readonly isTranslated?: boolean;
  /** The document only names it or tells its outcome, so the reader chose its steps. */
  readonly sketched?: boolean;
  readonly service?: string;
  /** Undefined when the design does not say. */
  readonly clientRetries?: boolean;
  readonly singleton?: boolean;
  readonly readYourWrites?: boolean;
  readonly params?: Readonly<Record<string, readonly Value[]>>;
}

/** What an invariant and a scenario share: something that the design must keep. */
export interface Commitment {
  readonly name: string;
  readonly span: Span;
  /** Taken for granted, and not stated: what breaks it is a question, not a finding. */
  readonly implied?: boolean;
  /** In a reading, the document's own words for it. */
  readonly says?: string;
}

export interface Invariant extends Commitment {
  readonly never: Select;
  readonly when: "always" | "settled";
  readonly severity: Severity;
}

export interface Entry {
  readonly key: readonly Value[];
  readonly value: Value;
  /** The milliseconds for which a step has let it live. */
  readonly lifetime?: number;
  /** How many of them are left, where some have passed. */
  readonly left?: number;
}

/** The data that a run starts from. */
export interface Given {
  readonly tables: Readonly<Record<string, readonly Row[]>>;
  readonly resources: Readonly<Record<string, readonly Entry[]>>;
}

export interface Request {
  readonly operation: string;
  readonly params: Row;
}

/** Stands among the requests of a scenario that runs in turn. */
export const WAIT = "deadlines pass";

export interface Scenario extends Commitment {
  readonly given: Given;
  readonly requests: readonly Request[];
  /** The requests run one after the other. */
  readonly inTurn?: boolean;
  /** The positions of the requests before which every deadline passes. */
  readonly waits?: readonly number[];
  /** How each request should end. */
  readonly expect?: readonly Ending[];
  /** Must return no row once all its work is done. */
  readonly never?: Select;
}

export interface Answer {
  readonly span: Span;
  readonly question: string;
  readonly key: string;
}

/** Names one finding, or all those of a rule (on one subject, when given). */
export interface Acceptance {
  readonly span: Span;
  readonly finding?: string;
  readonly rule?: string;
  readonly subject?: string;
  readonly reason: string;
}

export interface Note {
  readonly span: Span;
  readonly text: string;
}

/** Something that looks like design and was not read. */
export interface Unread {
  readonly span: Span;
  readonly reason: string;
  /** What it would have described, which decides the checks that cannot pass without it. */
  readonly about: "lifecycle" | "schema" | "operation" | "other";
  readonly guard?: UnreadGuard;
  /** Words, a drawing or code, which a language model's reading could supply. */
  readonly prose?: true;
  /** It may tell of a safeguard or of background work, which could prevent a flaw. */
  readonly mayGuard?: "safeguard" | "worker";
  /** Its author wrote it to be run, so leaving it out gives exit status 3. Never set for prose or a reading. */
  readonly isExact?: boolean;
}

/**
 * A design as it was read and completed: every name that a step, key or query uses is declared here, and is
 * spelled as its declaration is, so later layers compare names exactly.
 */
export interface Design {
  readonly file: string;
  readonly title: string;
  readonly database: Dialect;
  /** The engines of the stores that its tables name. */
  readonly stores?: ReadonlyMap<string, Dialect>;
  /** `PRAGMA foreign_keys`, where the design says it. */
  readonly foreignKeys?: boolean;
  /** Nothing in the design names or shows its database. */
  readonly databaseAssumed?: boolean;
  /** Undefined for the database's own default. */
  readonly isolation?: Isolation;
  /** Undefined when the design does not say. */
  readonly instances?: number;
  readonly entities: readonly Entity[];
  readonly resources: readonly Resource[];
  readonly queues: readonly Queue[];
  readonly externals: readonly External[];
  readonly operations: readonly Operation[];
  readonly invariants: readonly Invariant[];
  readonly scenarios: readonly Scenario[];
  readonly answers: readonly Answer[];
  readonly accepted: readonly Acceptance[];
  /** The other files that it is made of. */
  readonly included: readonly string[];
  readonly assumptions: readonly Note[];
  /** Doubtful input that does not stop the audit, such as two notations that disagree. */
  readonly warnings: readonly Note[];
  readonly unread: readonly Unread[];
  readonly unstated?: Unstated;
  readonly reading?: Reading;
  readonly refused?: readonly RefusedText[];
}

/** Asked where a design names no database and it matters. A stored answer names it. */
export const DATABASE_QUESTION = {
  key: ["database"],
  options: { A: "postgres", B: "mysql", C: "sqlite", D: "dynamodb", E: "mongodb" },
} as const;

export function isolationOf(design: Pick<Design, "database" | "isolation">): Isolation {
  return levelOn(design.database, design.isolation);
}

const indexes = new WeakMap<object, Map<string, unknown>>();

/** Finds a declaration in constant time. Lists never change, so each is indexed once. */
export function named<T extends { readonly name: string }>(list: readonly T[], name: string): T | undefined {
  let index = indexes.get(list);
  if (!index) {
    index = new Map(list.map((item) => [item.name, item]));
    indexes.set(list, index);
  }
  return index.get(name) as T | undefined;
}
