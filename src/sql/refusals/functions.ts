import type { BaseDialect } from "../../model/sql.js";
import { lockFunction } from "../functions.js";
import { boundsOfType } from "../parse/types.js";
import { expressionsOf, subExpressions } from "../walk.js";
import type { RefusalTest } from "./refusal.js";

const COMPARE_BOUNDS = "starts_at < :end AND ends_at > :start";

/** The functions that each database lacks, with what it has in their place. */
const LACKING: Readonly<Record<BaseDialect, Readonly<Record<string, string>>>> = {
  mysql: {
    hashtext: "CRC32(text)",
    hashtextextended: "CRC32(text)",
    date_trunc: "DATE(time), or DATE_FORMAT(time, '%Y-%m-01')",
    bool_and: "MIN(condition)",
    bool_or: "MAX(condition)",
    split_part: "SUBSTRING_INDEX(text, mark, n)",
    strpos: "INSTR(text, part)",
    trunc: "TRUNCATE(number, places)",
    to_timestamp: "FROM_UNIXTIME(seconds)",
    num_nulls: "(a IS NULL) + (b IS NULL)",
    num_nonnulls: "(a IS NOT NULL) + (b IS NOT NULL)",
    isempty: "starts_at = ends_at",
  },
  postgres: {
    get_lock: "pg_advisory_lock(hashtext(name)), or pg_try_advisory_lock(hashtext(name))",
    release_lock: "pg_advisory_unlock(hashtext(name))",
    is_free_lock: "pg_try_advisory_lock(hashtext(name))",
    datediff: "later::date - earlier::date",
    timestampdiff: "extract(EPOCH FROM later - earlier)",
    unix_timestamp: "extract(EPOCH FROM time)",
    from_unixtime: "to_timestamp(seconds)",
    truncate: "trunc(number, places)",
    instr: "strpos(text, part)",
  },
};

function substituteFor(name: string, dialect: BaseDialect): string | undefined {
  if (Object.hasOwn(LACKING[dialect], name)) return LACKING[dialect][name];
  if (dialect === "postgres") return undefined;
  const lock = name.startsWith("pg_") ? lockFunction(name) : undefined;
  if (lock?.action === "release") return "SELECT RELEASE_LOCK(name)";
  if (lock)
    return `SELECT GET_LOCK(name, ${lock.action === "try" ? 0 : 10}) AS locked\nrequire locked = 1\n-- after COMMIT:\nSELECT RELEASE_LOCK(name)`;
  return boundsOfType(name) && COMPARE_BOUNDS;
}

export function foreignFunction(dialect: BaseDialect): RefusalTest {
  return (statement) => {
    for (const expr of expressionsOf(statement).flatMap(subExpressions)) {
      const outline = expr.kind === "call" ? substituteFor(expr.name, dialect) : undefined;
      if (expr.kind === "call" && outline) {
        return {
          cause: expr.name,
          reason: `has no function ${expr.name}()`,
          remedy: "Use this database's own function",
          outline,
        };
      }
    }
    return undefined;
  };
}
