import type { Confidence, Span } from "./source.js";
import type { Dialect, Expr, Select } from "./sql.js";
import type { RowTrigger } from "./trigger.js";

export type ValueKind = "integer" | "decimal" | "text" | "boolean" | "time" | "uuid" | "unknown";

export interface Column {
  readonly name: string;
  readonly span: Span;
  /** As written; empty when the design gives none. */
  readonly type: string;
  readonly kind: ValueKind;
  readonly notNull: boolean;
  readonly default?: Expr;
  /** `serial`, `auto_increment` or an identity. */
  readonly serial?: boolean;
  /** The values that an enum type or a `CHECK (column IN (...))` allows. */
  readonly allowed?: readonly string[];
  /** Only a description lists those values, so the database takes any other. */
  readonly isUnchecked?: boolean;
  /** What a generated column is computed from. */
  readonly computed?: Expr;
  /** `ON UPDATE CURRENT_TIMESTAMP`. */
  readonly stamped?: boolean;
  /** Set where a collation decides whether letter case counts. See `ignoresCase`. */
  readonly caseless?: boolean;
}

/** A constraint has its name only while a design is being read, for the statements that refer to it. */
export interface Named {
  readonly name?: string;
}

/** When a deferrable constraint is checked. Any other is checked row by row. */
export type Deferral = "statement" | "commit";

export interface Key extends Named {
  readonly kind: "primary" | "unique" | "index";
  readonly span: Span;
  /** Of a key on expressions, the columns that those use. */
  readonly columns: readonly string[];
  /** Present when some part of the key is no plain column. */
  readonly parts?: readonly Expr[];
  readonly deferred?: Deferral;
  /** Makes it a partial index. */
  readonly where?: Expr;
  /** `NULLS NOT DISTINCT`: two NULLs collide as two equal values do. */
  readonly nullsEqual?: boolean;
}

/** `EXCLUDE`: no two rows for which all these comparisons hold. */
export interface Exclusion extends Named {
  readonly span: Span;
  readonly comparisons: readonly { readonly value: Expr; readonly op: "=" | "<>" | "&&" }[];
  readonly where?: Expr;
  readonly deferred?: Deferral;
}

export interface CheckConstraint extends Named {
  readonly span: Span;
  readonly condition: Expr;
}

export type DeletePolicy = "cascade" | "restrict" | "set null" | "set default" | "no action" | "unstated";

export interface Reference extends Named {
  readonly span: Span;
  /** Empty when a diagram relates two entities and names no column. */
  readonly columns: readonly string[];
  readonly parent: string;
  readonly parentColumns: readonly string[];
  readonly onDelete: DeletePolicy;
  /** What becomes of the children when the parent's key changes. Absent where that is refused. */
  readonly onUpdate?: "cascade" | "set null" | "set default";
  /** The only columns that `SET NULL (...)` or `SET DEFAULT (...)` changes. */
  readonly cleared?: readonly string[];
  /** False when no foreign key keeps it. */
  readonly enforced: boolean;
  /** Checked at commit. */
  readonly deferred?: boolean;
  /** Known only from a column's name. */
  readonly inferred?: boolean;
  /** Only a reading gives it. */
  readonly isTranslated?: boolean;
}

/** The query whose answer a field or a resource copies. */
export interface Mirror {
  readonly span: Span;
  readonly query: Select;
}

export interface Transition {
  readonly span: Span;
  readonly from: string;
  readonly to: string;
  readonly event?: string;
  readonly guard?: string;
  readonly effects: readonly string[];
  /** Milliseconds. */
  readonly after?: number;
  /** One of those that `from: any` stands for. */
  readonly fromAny?: boolean;
}

export interface LifecycleState {
  readonly name: string;
  readonly span: Span;
  /** Used somewhere, but missing from the list of states, the enum or the CHECK. */
  readonly implicit?: boolean;
}

/** Each state has one spelling throughout its lifecycle. */
export interface Lifecycle {
  readonly span: Span;
  readonly confidence: Confidence;
  readonly field: string;
  /** Every state, listed or only used. */
  readonly states: readonly LifecycleState[];
  /** Whether the design gives a closed list of states, so that any other name is implicit. */
  readonly listed: boolean;
  /** Only what the lifecycle itself states: a column's default or an insert may also give a start. */
  readonly initial: readonly string[];
  /** Empty when unknown. */
  readonly terminal: readonly string[];
  /** The terminal states that the design says may be left again, as in "final until it is resent". */
  readonly reopenable?: readonly string[];
  /** States that a sentence says a row moves to, and that no transition or list has. */
  readonly undrawn?: readonly LifecycleState[];
  readonly transitions: readonly Transition[];
  readonly forbidden: readonly { readonly from: string; readonly to: string }[];
}

/** The parts that a column or a resource can play. `data` says that it plays none. */
export const VALUE_ROLES = [
  "version",
  "attempts",
  "throttle",
  "claim",
  "timestamp",
  "status",
  "money",
  "non-negative",
  "data",
] as const;

export type ValueRole = (typeof VALUE_ROLES)[number];

export const TABLE_ROLES = ["outbox", "inbox", "log", "data"] as const;

export type TableRole = (typeof TABLE_ROLES)[number];

export interface Entity {
  readonly name: string;
  readonly span: Span;
  /** Known only from steps or a lifecycle: its columns, if any, come from their use. */
  readonly inferred: boolean;
  /** From a diagram or field list that need not show every key and constraint. */
  readonly sketched?: boolean;
  readonly columns: readonly Column[];
  readonly keys: readonly Key[];
  readonly checks: readonly CheckConstraint[];
  readonly references: readonly Reference[];
  readonly exclusions?: readonly Exclusion[];
  /** In the order in which they fire. */
  readonly triggers?: readonly RowTrigger[];
  /** A MySQL engine that has no transactions, row locks or foreign keys, such as MyISAM. */
  readonly plainEngine?: string;
  readonly mirrors: readonly (Mirror & { readonly column: string })[];
  readonly lifecycles: readonly Lifecycle[];
  readonly monotonic: readonly string[];
  /** The column that marks a deleted row. */
  readonly softDelete?: string;
  readonly retention?: "keep" | "disposable";
  readonly size?: "large";
  readonly owner?: string;
  readonly store?: string;
  readonly fedBy?: string;
  /** Where the design declares them. Otherwise they follow from the steps. */
  readonly role?: TableRole;
  readonly roles?: readonly { readonly column: string; readonly roles: readonly ValueRole[] }[];
}

export function emptyEntity(name: string, span: Span): Entity {
  const parts = { columns: [], keys: [], checks: [], references: [], mirrors: [], lifecycles: [], monotonic: [] };
  return { name, span, inferred: false, ...parts };
}

/** The columns that a delete of the parent sets to NULL or to their default. */
export function clearedBy({ columns, cleared }: Pick<Reference, "columns" | "cleared">): readonly string[] {
  return columns.filter((column) => cleared?.some((name) => name.toLowerCase() === column.toLowerCase()) ?? true);
}

export function isUnsigned({ type }: Pick<Column, "type">): boolean {
  return /\b(unsigned|zerofill)\b/i.test(type);
}

/** Whether the database takes `Ann` and `ann` in this column for one value. */
export function ignoresCase({ caseless, kind, type }: Column, dialect: Dialect): boolean {
  return caseless ?? (/\bcitext\b/i.test(type) || (dialect === "mysql" && kind === "text"));
}

export function primaryKeyOf(entity: Entity): readonly string[] {
  return entity.keys.find((key) => key.kind === "primary")?.columns ?? [];
}

/** A reference, with the entity that holds it. */
export interface Relation {
  readonly child: Entity;
  readonly reference: Reference;
}
