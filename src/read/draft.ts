import type {
  Acceptance,
  Answer,
  Commitment,
  External,
  Invariant,
  Note,
  Operation,
  Queue,
  Request,
  Resource,
  Unread,
} from "../model/design.js";
import type { Entity, LifecycleState, Transition } from "../model/entity.js";
import type { Problem, Span } from "../model/source.js";
import type { Dialect, Isolation, Select, Value } from "../model/sql.js";
import type { Ending } from "../model/steps.js";
import type { RefusedText } from "../model/unread-parts.js";
import type { Silence } from "../model/unstated.js";
import type { Outside, Script, SqlView } from "../sql/schema/index.js";

/**
 * Where two drafts disagree, the earlier rank wins: `declared` is the format itself (YAML, a `logic-audit` block),
 * `exact` a notation with one meaning (DDL, a state diagram), `loose` a reading of prose or arrows.
 */
export const RANKS = ["declared", "exact", "loose"] as const;

export type Rank = (typeof RANKS)[number];

/** A declaration that states only some of its facts. Leave out what the notation does not say. */
export type Part<T extends { readonly name: string; readonly span: Span }> = Pick<T, "name" | "span"> & Partial<T>;

/**
 * Names may be in any spelling. A reference may leave `parentColumns` empty, and a column's `type` may name an
 * enum. Set `sketched` when the notation need not show every column, key and constraint.
 */
export type EntityDraft = Omit<Part<Entity>, "lifecycles">;

export type AmendmentDraft = EntityDraft & Partial<Pick<Outside, "apply">>;

/** What a lifecycle or a list of states belongs to, as far as the notation tells. */
interface StateOwner {
  /** Only when the document says so outright: the entity is created if nothing else declares it. */
  readonly entity?: string;
  /** Nearby text that may name the entity, nearest first: a diagram's title, its headings. */
  readonly hints?: readonly string[];
  /** Default: the column that allows these states, else `status`, else `state`. */
  readonly field?: string;
}

/** A transition with `fromAny` stands for one from every state that is not terminal; its `from` is ignored. */
export interface LifecycleDraft extends StateOwner {
  readonly span: Span;
  /** States that it names besides those of its transitions. */
  readonly states?: readonly LifecycleState[];
  /** Whether `states` is a closed list. */
  readonly listed?: boolean;
  readonly initial?: readonly string[];
  readonly terminal?: readonly string[];
  readonly reopenable?: readonly string[];
  readonly transitions: readonly Transition[];
  /** A reading adds to the transitions that are drawn. The format itself replaces them. */
  readonly isTranslated?: boolean;
  readonly forbidden?: readonly Pick<Transition, "from" | "to" | "fromAny">[];
}

/** A table, list or sentence that names states and no transitions. It adds to a lifecycle and never makes one. */
export interface StateList extends StateOwner {
  readonly span: Span;
  readonly states: readonly LifecycleState[];
  /** False when it names only some of the states, as "paid and cancelled are final" does. */
  readonly closed: boolean;
  /** States that it says a row moves to, and that no other notation knows. */
  readonly undrawn?: readonly LifecycleState[];
  readonly initial?: readonly string[];
  readonly terminal?: readonly string[];
  readonly reopenable?: readonly string[];
}

/** A named type. Columns of that type allow only its values. Two of one name add up (`ALTER TYPE ... ADD VALUE`). */
export interface EnumDraft {
  readonly name: string;
  readonly span: Span;
  readonly values: readonly string[];
}

export interface Settings {
  readonly title?: string;
  readonly database?: Dialect;
  readonly stores?: ReadonlyMap<string, Dialect>;
  readonly foreignKeys?: boolean;
  readonly isolation?: Isolation;
  readonly instances?: number;
}

/** Another file of the design, by its path from the file that names it. */
export interface Include {
  readonly path: string;
  readonly span: Span;
}

/** Start data as written: only the finished design tells whether the name is a table or a resource. */
export interface GivenDraft {
  readonly name: string;
  readonly span: Span;
  readonly data: Value | readonly unknown[] | Readonly<Record<string, unknown>>;
}

export interface ScenarioDraft extends Commitment {
  readonly given: readonly GivenDraft[];
  readonly requests: readonly (Request & { readonly span: Span })[];
  readonly inTurn?: boolean;
  readonly waits?: readonly number[];
  readonly expect?: readonly Ending[];
  readonly never?: Select;
}

/** A step may test it by its name, as `if NAME:` does. */
export interface UnstatedDraft extends Silence {
  /** What each answer adds to the design. */
  readonly yes?: readonly Draft[];
  readonly no?: readonly Draft[];
  /** It stays at yes, and nobody is asked. */
  readonly isShelved?: boolean;
}

/** The facts that one piece of notation gives. Merging joins drafts, and completing fills in what none of them says. */
export interface Draft {
  readonly rank: Rank;
  /** The text of a draft in the format itself. A wrong name there is an error; elsewhere it is a warning. */
  readonly span?: Span;
  readonly settings?: Settings;
  readonly includes?: readonly Include[];
  readonly entities?: readonly EntityDraft[];
  /**
   * Facts about an entity that is declared elsewhere: `ALTER TABLE`, `CREATE INDEX`, a sentence about deletion.
   * An amendment to a table that nothing declares makes it a sketched one, or is dropped when it is loose.
   */
  readonly amendments?: readonly AmendmentDraft[];
  /** The DDL that it was read from. Merging applies it again, after that of the drafts before it. */
  readonly script?: Script;
  readonly views?: readonly SqlView[];
  readonly refused?: readonly RefusedText[];
  readonly enums?: readonly EnumDraft[];
  readonly lifecycles?: readonly LifecycleDraft[];
  readonly stateLists?: readonly StateList[];
  readonly resources?: readonly Part<Resource>[];
  readonly queues?: readonly Part<Queue>[];
  readonly externals?: readonly Part<External>[];
  /** One without `steps` adds its other facts to the operation of that name. */
  readonly operations?: readonly Part<Operation>[];
  readonly invariants?: readonly Invariant[];
  readonly scenarios?: readonly ScenarioDraft[];
  readonly unstated?: readonly UnstatedDraft[];
  readonly answers?: readonly Answer[];
  readonly accepted?: readonly Acceptance[];
  readonly assumptions?: readonly Note[];
  readonly warnings?: readonly Note[];
  readonly unread?: readonly Unread[];
  /** Errors, which end the run. Their excerpts are filled in later. */
  readonly problems?: readonly Problem[];
}
