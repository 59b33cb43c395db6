import { groupsOf } from "../../model/collections.js";
import { DIALECTS, ENGINES } from "../../model/engines/index.js";
import type { Dialect } from "../../model/sql.js";
import type { Draft } from "../draft.js";
import { isSetAside, linesIn } from "./blocks.js";
import type { Notation } from "./notation.js";

const NAMES: Readonly<Record<Dialect, string>> = {
  postgres: "postgres(?:ql)?|cockroachdb|supabase",
  mysql: "mysql|mariadb|innodb|planetscale",
  sqlite: "(?:better-)?sqlite|cloudflare d1|libsql|turso",
  dynamodb: "dynamo(?:db)?",
  mongodb: "mongo(?:db|ose)?",
};
const NOT_SIMULATED = "sql server|oracle db|cassandra|firestore|foundationdb|spanner";
const ENGINE = new RegExp(
  `(?<![\\w/.-])(?:${DIALECTS.map((dialect) => `(${NAMES[dialect]})`).join("|")}|${NOT_SIMULATED})(?![a-z/-])`,
  "gi",
);
const FOREIGN_KEYS_ON = /\bforeign_keys`?\s*[=(]\s*`?(?:on|1|true)\b/i;
/** What stands before an engine that is not the one in use. */
const SET_ASIDE =
  /\b(?:not|no|unlike|instead of|rather than|(?:mov|migrat|switch)\w+ (?:\w+ )?(?:from|off)|previously|formerly|legacy|considered|alternatives?|could|might|would|e\.g|such as|like|over)\b(?:(?!\b(?:to|but|use[sd]?)\b)[^;]){0,40}$/i;

/** The database that a document names, in its words or in a diagram. Of several, only one that is named far more often. */
export const databaseName: Notation = (document, known): Draft[] => {
  const lines = document.blocks.filter((block) => !isSetAside(block)).flatMap(linesIn);
  const mentions = lines.flatMap(({ text }) =>
    [...text.matchAll(ENGINE)]
      .filter(({ index }) => !SET_ASIDE.test(text.slice(Math.max(0, index - 60), index)))
      .map(([name, ...groups]) => ({ name, database: DIALECTS[groups.findIndex(Boolean)] })),
  );
  const [most, next = []] = groupsOf(mentions, ({ name, database }) => database ?? name.toLowerCase()).sort(
    (a, b) => b.length - a.length,
  );
  if (!most || most.length < 2 * next.length) return [];
  const [{ name, database }] = most;
  const foreignKeys = lines.some(({ text }) => FOREIGN_KEYS_ON.test(text)) || undefined;
  // Tables that are written in SQL are not in a store that has none, however often that is named.
  const hasDdl = known.drafts.some(({ script, entities = [] }) => script && entities.length > 0);
  if (database && hasDdl && !ENGINES[database].speaksSql) return [];
  if (database) return [{ rank: "loose", settings: { database, ...(foreignKeys && { foreignKeys }) } }];
  if (!known.hasDesign || known.drafts.some(({ settings }) => settings?.database)) return [];
  const text = `The design names ${name}, which is not simulated: PostgreSQL stands in for it.`;
  return [{ rank: "loose", settings: { database: "postgres" }, assumptions: [{ span: document.whole.span, text }] }];
};
