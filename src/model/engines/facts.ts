import type { BaseDialect, Isolation } from "../sql.js";

/** What the layers outside an engine's own folders need to know of it. */
export interface EngineFacts {
  readonly title: string;
  /** Whose rules for expressions and definitions it is given. */
  readonly base: BaseDialect;
  /** False where steps only stand for its own requests. */
  readonly speaksSql: boolean;
  /** The level of a transaction that names none. */
  readonly isolation: Isolation;
  /** Without levels to choose from, every transaction has that one. */
  readonly hasLevels: boolean;
  readonly foreignKeys: "always" | "when turned on" | "never";
  /** A refused statement undoes only itself, and its transaction goes on. */
  readonly survivesRefusal?: boolean;
  /** It locks the gaps between rows, and the rows that a write only reads. */
  readonly locksGaps?: boolean;
  /** Any two writes meet, whatever rows they are about. */
  readonly hasOneWriter?: boolean;
  /** A transaction that writes can hold no read. */
  readonly transactionsOnlyWrite?: boolean;
  /** A read may miss a committed write, unless it is `consistent`. */
  readonly readsMayLag?: boolean;
  /** An upsert looks for its row by the columns that it names, whether or not they are a key. */
  readonly upsertsByFilter?: boolean;
  /** Two NULLs collide in a unique key. */
  readonly nullsCollide?: boolean;
  /** NULL sorts before every value. */
  readonly nullsAreLeast?: boolean;
  /** A trigger's own writes do not set it off again. */
  readonly triggersFireOnce?: boolean;
  /** A primary key of this type gets a value where an insert gives none. */
  readonly numberedKeyType?: RegExp;
  /** What a report says that it took for granted. */
  readonly assumption?: string;
}
