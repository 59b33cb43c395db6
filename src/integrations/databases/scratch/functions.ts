/** The functions that a scratch table's types change: there a time is a number, and every range a `numrange`. */
import type { BaseDialect } from "../../../model/sql.js";
import type { PrintHooks } from "../../../sql/print/index.js";

/** `$0` is the first argument. */
const TEMPLATES: Readonly<Record<BaseDialect, Readonly<Record<string, string>>>> = {
  postgres: {
    date_trunc: "(extract(epoch FROM date_trunc($0, to_timestamp(($1) / 1000.0) AT TIME ZONE 'UTC')) * 1000)::float8",
    date_part: "date_part($0, to_timestamp(($1) / 1000.0) AT TIME ZONE 'UTC')",
    to_timestamp: "(($0) * 1000.0)::float8",
    // By way of text, a time keeps all its digits.
    numrange: "numrange(($0)::text::numeric, ($1)::text::numeric, $2)",
    // The collation that stands for `citext` cannot search, and a function of `citext` gives plain text.
    plain: '($0 COLLATE "default")',
    strpos_any_case: "strpos(lower($0), lower($1))",
    replace_any_case: "regexp_replace($0, '***=' || $1, replace($2, chr(92), chr(92) || chr(92)), 'gi')",
    split_part_any_case: "coalesce((regexp_split_to_array($0, '***=' || $1, 'i'))[$2], left($0, 0))",
  },
  mysql: {
    datediff: "(floor(($0) / 86400000) - floor(($1) / 86400000))",
    unix_timestamp: "floor(($0) / 1000)",
    from_unixtime: "(($0) * 1000)",
    to_datetime: "(TIMESTAMP '1970-01-01 00:00:00' + INTERVAL floor($0) * 1000 MICROSECOND)",
  },
};

export function callHook(dialect: BaseDialect): PrintHooks["call"] {
  const templates = TEMPLATES[dialect];
  return (name, argument) =>
    Object.hasOwn(templates, name) ? templates[name]?.replace(/\$(\d)/g, (_, at) => argument(Number(at))) : undefined;
}
