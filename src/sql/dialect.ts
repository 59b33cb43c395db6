import type { BaseDialect, Dialect } from "../model/sql.js";
import type { Token } from "./parse/lexer.js";

const SIGNS: Readonly<Record<BaseDialect, RegExp>> = {
  mysql: /`|\b(auto_increment|engine ?=|unsigned|tinyint|mediumtext|longtext|on update current_timestamp|unique key)/g,
  postgres: /::|\b((big)?serial\b|timestamptz|jsonb|bytea|gen_random_uuid|uuid_generate_v4|as enum|with time zone)/g,
};
/** No other database takes these, and SQLite takes the others' quotes and types. */
const SQLITE = /\b(primary key autoincrement|without rowid|pragma \w+)\b/;

/** The dialect that the text shows more signs of; undefined for a tie. */
export function dialectShown(text: string, tokens: readonly Token[]): Dialect | undefined {
  const code = tokens.map((token) => (token.kind === "quoted" ? text[token.start] : token.key)).join(" ");
  if (SQLITE.test(code)) return "sqlite";
  const lead = (code.match(SIGNS.mysql)?.length ?? 0) - (code.match(SIGNS.postgres)?.length ?? 0);
  if (lead === 0) return undefined;
  return lead > 0 ? "mysql" : "postgres";
}
