/** Spellings that only some of the databases take. The parser reads all, and its tree no longer tells which was written. */
import type { BaseDialect, Dialect } from "../model/sql.js";
import { tokenize } from "./parse/lexer.js";

/** Each is matched against a statement's tokens, in lower case with a space on both sides. A text is `'`. */
type Idiom = readonly [name: string, pattern: RegExp];

const ONLY_IN: Readonly<Record<BaseDialect, readonly Idiom[]>> = {
  postgres: [
    ["ON CONFLICT", / on conflict /],
    ["UPDATE ... FROM", /^ update (?:(?! \( | distinct ).)* set (?:(?! \( | distinct ).)* from /],
    ["cast with ::", / :: /],
    ["ILIKE", / ilike /],
    ["IS DISTINCT FROM", / is (not )?distinct from /],
    [
      "INTERVAL with its unit inside the quotes",
      / interval ' (?!(micro)?second |minute |hour |day |week |month |year )/,
    ],
    ["FILTER", /\) filter \( /],
    ["OVERLAPS", /\) overlaps \( /],
    ["ARRAY", / array \[ /],
    ["FETCH FIRST", / fetch (first|next) /],
    ["DEFAULT VALUES", / default values /],
    ["AT TIME ZONE", / at time zone /],
    ["$1()", / (gen_random_uuid|uuid_generate_v\d|uuidv\d|make_interval|btrim|lastval|date_part|timezone) \( /],
    ["$1()", / ((?:clock|statement|transaction)_timestamp|every) \( /],
  ],
  mysql: [
    ["ON DUPLICATE KEY UPDATE", / on duplicate key update /],
    ["INSERT IGNORE", /^ insert ignore /],
    ["INSERT ... SET", /^ insert into \S+ set /],
    ["UPDATE with a join before SET", /^ update (?:(?! set ).)* (join|,) .* set /],
    ["table name before a column that SET assigns", /^ update \S+ (?:(?:as )?\S+ )?set \S+ \. /],
    ["DELETE with a join", /^ delete \S+ from /],
    ["LOCK IN SHARE MODE", / lock in share mode /],
    ["LIMIT with a comma", / limit \S+ , /],
    ["operator <=>", / <=> /],
    ["operator DIV", / div (?!\( )/],
    ["names in backticks", / ` /],
    ["INTERVAL without quotes", / interval (?!')\S+ (second|minute|hour|day|week|month|year) /],
    ["$1()", / (ifnull|if|isnull|date_add|date_sub|adddate|subdate|timestampadd|curdate|utc_timestamp|sysdate) \( /],
    ["$1()", / (last_insert_id|row_count|lcase|ucase|year|month|day|hour|minute) \( /],
  ],
};

const ONLY_IN_SQLITE: readonly Idiom[] = [
  ["INSERT OR", /^ insert or /],
  ["$1()", / (last_insert_rowid|datetime|unixepoch|strftime|randomblob|changes|iif) \( /],
];

function only(dialect: BaseDialect, ...names: string[]): Idiom[] {
  return ONLY_IN[dialect].filter(([name]) => names.includes(name));
}

/** A store that has no SQL has no spelling to get wrong. */
const LACKING: Readonly<Record<Dialect, readonly Idiom[]>> = {
  postgres: [...ONLY_IN.mysql, ...ONLY_IN_SQLITE],
  mysql: [...ONLY_IN.postgres, ...ONLY_IN_SQLITE],
  sqlite: [
    ...only("postgres", "cast with ::"),
    ...only("mysql", "ON DUPLICATE KEY UPDATE", "INSERT IGNORE", "INSERT ... SET", "operator <=>"),
  ],
  dynamodb: [],
  mongodb: [],
};

/** The first spelling in a statement that this database does not have. */
export function foreignIdiom(text: string, database: Dialect): string | undefined {
  const words = tokenize(text).map(({ kind, key, start }) => {
    if (kind === "string") return "'";
    return kind === "quoted" && text[start] === "`" ? "`" : key || "?";
  });
  const line = ` ${words.join(" ")} `;
  for (const [name, pattern] of LACKING[database]) {
    const found = pattern.exec(line);
    if (found) return name.replace("$1", found[1] ?? "");
  }
  return undefined;
}
