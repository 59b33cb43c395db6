/** What a server rejects whatever the data. The model runs such a statement as it is meant, so that its other flaws show. */
import type { Dialect, Statement } from "../../model/sql.js";
import { mapStatement, statementsIn } from "../walk.js";
import { MYSQL } from "./mysql.js";
import { POSTGRES } from "./postgres.js";
import type { Context, Refusal } from "./refusal.js";

export { keyLimitedTo, type RefusedDefinition, refusedDefinitions } from "./definitions.js";
export type { Refusal } from "./refusal.js";

/** The first cause. Its `rewritten` is the whole statement. */
export function refusalOf(statement: Statement, dialect: Dialect, entityOf: Context["entityOf"]): Refusal | undefined {
  for (const part of statementsIn(statement)) {
    for (const test of dialect === "mysql" ? MYSQL : POSTGRES) {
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
