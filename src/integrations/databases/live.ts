/** What `replay` and the differential tests need of a real database, whichever it is. */
import type { Control, Isolation, Row, Statement, Value } from "../../model/sql.js";
import type { Environment, Refusal, Session } from "../../simulate/database/types.js";
import type { Layout } from "./scratch/layout.js";

export type Reply =
  | {
      readonly status: "done";
      readonly rows: readonly Row[];
      readonly count: number;
      readonly insertId?: Value;
      /** As in the model's answer to a statement that goes row by row. */
      readonly rest?: readonly string[];
    }
  /** The transaction has been rolled back, unless it `survives`. A deadlock that is seen `atOnce` had no wait. */
  | {
      readonly status: "refused";
      readonly reason: Refusal["reason"];
      readonly detail: string;
      readonly survives?: boolean;
      readonly atOnce?: boolean;
    };

/**
 * Several connections, driven one step at a time. Each step resolves when the database is at rest: every statement has
 * either answered or is waiting for a lock. Answers are kept until they are taken.
 */
export interface Live<Command = unknown> {
  readonly layout: Layout;
  /** It asks the environment for all that it needs now, and sends nothing. */
  render(statement: Statement | Control, environment: Environment, done?: readonly string[]): Command;
  begin(session: Session, isolation: Isolation, single: boolean): Promise<void>;
  /** With no command, it sends only the BEGIN. */
  send(session: Session, command?: Command): Promise<void>;
  end(session: Session, how: "COMMIT" | "ROLLBACK"): Promise<void>;
  /** Gives up the locks of the session's connection. */
  disconnect?(session: Session): Promise<void>;
  /** The answer to the session's last step; undefined while that waits. */
  take(session: Session): Reply | undefined;
  /** A table's committed rows. */
  rows(table: string): Promise<Row[]>;
  /** As `rows`; undefined while a request has locked the whole table. */
  rowsIfFree?(table: string): Promise<Row[] | undefined>;
}

export interface Tables {
  /** For the scratch schema of this name. */
  layoutIn(name: string): Layout;
  rowsOf(table: string): readonly Row[];
}

/** A database on which scratch tables come and go. */
export interface Host {
  /** One at a time. The tables are gone when it ends. */
  withTables<Result>(tables: Tables, work: (live: Live) => Promise<Result>): Promise<Result>;
  /** Removes the tables that are in use, and makes no more. */
  close(): Promise<void>;
}
