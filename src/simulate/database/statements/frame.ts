import type { Row, Value } from "../../../model/sql.js";
import type { RowReader, Storage } from "../engine.js";
import type { Run } from "../run.js";
import type { Version } from "../table.js";
import type { Environment } from "../types.js";

/** A row of a table, or one that a subquery or an aggregate made. */
export type Current = Version | { readonly values: Row };

/** The current row of every FROM item in a statement, by slot. */
export type Tuple = (Current | undefined)[];

export function isStored(row: Current | undefined): row is Version {
  return row !== undefined && "place" in row;
}

/** What a statement's expressions see while it runs. */
export class Frame implements Environment {
  tuple: Tuple = [];
  /** What the server's count of rows has more than the rows that the statement gave. */
  miscount = 0;
  insertId: Value | undefined;
  /** The results of subqueries that are run once for the whole statement. */
  results: Map<object, readonly Value[][]> | undefined;

  constructor(
    private readonly environment: Environment,
    readonly reader: RowReader,
    /** Absent for a query of a snapshot. */
    readonly writer?: { readonly run: Run; readonly storage: Storage },
    readonly reads = new Set<Version>(),
  ) {}

  variable(name: string): Value {
    return this.environment.variable(name);
  }

  now(): number {
    return this.#once(() => this.environment.now());
  }

  uuid(): string {
    return this.#once(() => this.environment.uuid());
  }

  choose(count: number): number {
    return this.#once(() => this.environment.choose(count));
  }

  #once<Result extends number | string>(ask: () => Result): Result {
    return this.writer ? this.writer.run.once(ask) : ask();
  }
}
