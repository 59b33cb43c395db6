import type { Given } from "../../../src/model/design.js";
import type { Dialect, Isolation, Row } from "../../../src/model/sql.js";
import { createDatabase } from "../../../src/simulate/database/index.js";
import { NO_REQUEST } from "../../../src/simulate/database/table.js";
import type { Database, DatabaseState, Environment } from "../../../src/simulate/database/types.js";
import { parseStatement } from "../../../src/sql/parse/index.js";
import { parseDdl } from "../../sql/parse-ddl.js";

export function entitiesOf(schema: string) {
  return parseDdl(schema, (start, end) => ({ file: "", line: 1, start, end })).entities;
}

/** The model, with sessions that keep their transactions open until they are told otherwise. */
export class Bench {
  readonly database: Database;
  state: DatabaseState;
  environment: Environment = NO_REQUEST;

  constructor(
    dialect: Dialect,
    schema: string,
    given: Given["tables"] = {},
    private readonly isolation: Isolation = "read committed",
  ) {
    this.database = createDatabase({ database: dialect, entities: entitiesOf(schema) });
    this.state = this.database.load(given) as DatabaseState;
  }

  /** The rows, or the count where a statement returns none, or "waiting", or the reason for a refusal. */
  run(session: number, text: string): readonly Row[] | number | string {
    const { database } = this;
    const prepared = database.prepare(parseStatement(text));
    const begun = database.begin(this.state, session, this.isolation, false);
    const result = database.execute(begun, session, prepared, this.environment);
    this.state = result.state;
    if (result.status !== "done") return result.status === "waiting" ? "waiting" : result.refusal.reason;
    return prepared.columns.length > 0 ? result.answer.rows : result.answer.count;
  }

  commit(session: number) {
    const { state, refusal } = this.database.commit(this.state, session);
    this.state = state;
    return refusal?.reason;
  }

  rollback(session: number) {
    this.state = this.database.rollback(this.state, session);
  }

  rows(table: string) {
    return this.state.committed.rows(table).map(({ values }) => values);
  }
}
