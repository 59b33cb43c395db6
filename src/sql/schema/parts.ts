import type { CheckConstraint, Column, Entity, Exclusion, Key, Named, Reference } from "../../model/entity.js";
import type { Span } from "../../model/source.js";
import type { RowTrigger } from "../../model/trigger.js";
import type { UnreadGuard } from "../../model/unread-parts.js";
import type { SqlError } from "../error.js";

/** The span of the text between two offsets into the text that is being parsed. */
export type SpanAt = (start: number, end: number) => Span;

/** Something that was not read. It costs only its own text. */
export interface SchemaFailure {
  readonly span: Span;
  readonly kind: "syntax" | "unsupported";
  readonly message: string;
  readonly mend: string;
  readonly guard?: UnreadGuard;
}

export function failureAt(span: Span, { kind, message, mend }: SqlError): SchemaFailure {
  return { span, kind, message, mend };
}

/** A part of a table that was not read. It stays with the table, since a later statement may drop it. */
export interface Opaque extends SchemaFailure, Named, Pick<UnreadGuard, "words"> {
  /** How the server ends the name that it makes up for one. */
  readonly sort?: "check" | "key" | "excl" | "trigger";
  /** The generated column that it computes. It matters only where a constraint uses that column. */
  readonly column?: string;
}

export interface DeclaredKey extends Key {
  /** Made by CREATE INDEX, and so no constraint to PostgreSQL. */
  readonly standalone?: boolean;
}

export interface DeclaredCheck extends CheckConstraint {
  /** `NOT ENFORCED`. */
  readonly idle?: boolean;
}

export interface DeclaredReference extends Reference {
  /** As written before the parent's name. */
  readonly schema?: string;
  /** Written on its column, where MySQL ignores it. */
  readonly inline?: boolean;
}

export type Routine = Pick<RowTrigger, "variables" | "body">;

export interface DeclaredTrigger extends Omit<RowTrigger, keyof Routine> {
  /** PostgreSQL names a function, which may be replaced later. */
  readonly routine: string | Routine | SqlError;
  /** Why it is not simulated if it does anything, as for one that fires once for each statement. */
  readonly obstacle?: SqlError;
  readonly disabled?: boolean;
}

/** What a column definition, a constraint or a whole table declares. */
export interface TableParts {
  readonly columns: Column[];
  readonly keys: DeclaredKey[];
  readonly checks: DeclaredCheck[];
  /** `parentColumns` is empty when the text names none. */
  readonly references: DeclaredReference[];
  readonly exclusions: Exclusion[];
  readonly opaque: Opaque[];
}

export function emptyParts(): TableParts {
  return { columns: [], keys: [], checks: [], references: [], exclusions: [], opaque: [] };
}

/** An entity while statements may still change it. */
export interface SchemaTable extends Entity {
  readonly keys: readonly DeclaredKey[];
  readonly checks: readonly DeclaredCheck[];
  readonly references: readonly DeclaredReference[];
  readonly opaque?: readonly Opaque[];
  readonly attached?: readonly DeclaredTrigger[];
  /** What its collation makes of text columns that are added with none of their own. */
  readonly caseless?: boolean;
  /** MySQL makes an index for a foreign key that has none, and keeps it when the key is dropped. */
  readonly hadReferences?: boolean;
}

export interface TableInProgress {
  readonly spanAt: SpanAt;
  readonly parts: TableParts;
}
