import type { Span } from "./source.js";

/** A constraint or trigger that was not read, and that may refuse or add to a write. */
export interface UnreadGuard {
  readonly table: string;
  /** The words in it, among them the columns that it is about. Absent where it may act on any write. */
  readonly words?: readonly string[];
}

/** Text that the design's database refuses, and that the tree which it was read as no longer shows. */
export interface RefusedText {
  readonly span: Span;
  /** The operation or the table. */
  readonly subject: string;
  /** Names the cause, for the finding's id. */
  readonly cause: string;
  /** Follows the database's name: "has no ILIKE". */
  readonly reason: string;
  /** The database's own way to say it. */
  readonly instead: string;
}
