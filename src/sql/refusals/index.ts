/** What a server rejects whatever the data. The model runs such a statement as it is meant, so that its other flaws show. */
import type { BaseDialect, Dialect, Statement } from "../../model/sql.js";
import { mapStatement, statementsIn } from "../walk.js";
import { serverSteps } from "./controls.js";
import { refusedConstraints } from "./definitions.js";
import { dynamodb } from "./dynamodb.js";
import { mongodb } from "./mongodb.js";
import { MYSQL } from "./mysql.js";
import { POSTGRES } from "./postgres.js";
import type { EngineLimits, EngineRefusal, RefusalContext, RefusalTest } from "./refusal.js";
import { sqlite } from "./sqlite.js";

export { keyLimitedTo } from "./definitions.js";
export type { EngineRefusal } from "./refusal.js";

function server(dialect: BaseDialect, statements: readonly RefusalTest[]): EngineLimits {
  return {
    statements,
    definitions: (entity, context) => refusedConstraints(entity, dialect, context),
    step: serverSteps(dialect),
  };
}

export const LIMITS: Readonly<Record<Dialect, EngineLimits>> = {
  postgres: server("postgres", POSTGRES),
  mysql: server("mysql", MYSQL),
  sqlite,
  dynamodb,
  mongodb,
};

/** The first cause. Its `rewritten` is the whole statement. */
export function refusalOf(
  statement: Statement,
  dialect: Dialect,
  entityOf: RefusalContext["entityOf"],
): EngineRefusal | undefined {
  for (const part of statementsIn(statement)) {
    for (const test of LIMITS[dialect].statements) {
      const refusal = test(part, { entityOf, isNested: part !== statement });
      if (!refusal) continue;
      const { rewritten } = refusal;
      if (!rewritten || part === statement) return refusal;
      const text = JSON.stringify(mapStatement(part, (expr) => expr));
      return {
        ...refusal,
        rewritten: mapStatement(
          statement,
          (expr) => expr,
          (each) => (JSON.stringify(each) === text ? rewritten : each),
        ),
      };
    }
  }
  return undefined;
}
