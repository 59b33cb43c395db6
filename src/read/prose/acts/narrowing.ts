import type { Expr } from "../../../model/sql.js";
import { compact } from "../../../sql/build.js";
import { andAll } from "../../../sql/walk.js";
import { wordsOf } from "../../names.js";
import { filterOf } from "../conditions/filter.js";
import { headOf } from "../language/phrases.js";
import { WORDS } from "../language/vocabulary.js";
import type { Table } from "../schema.js";
import { looseClauses } from "../steps/loose-sql.js";
import type { Reading } from "../steps/reading.js";
import type { Narrowing } from "../steps/row.js";
import type { Said } from "./act.js";

/** The tests that the words before a table's name stand for: "the oldest pending job". Undefined for one that is lost. */
function adjectivesOf(reading: Reading, table: Table, object: string): (Expr | undefined)[] {
  const words = wordsOf(headOf(object).replace(/`\w+_\w+`/g, ""));
  const own = wordsOf(table.name);
  const noun = words.findIndex((word) => table.endsIn(word));
  return words
    .filter((word, at) => at < noun && !own.includes(word))
    .flatMap((word) => {
      const test = table.open && !table.hasStates ? undefined : filterOf(reading, table, word);
      return test || (!table.open && WORDS.selective.test(word)) ? [test] : [];
    });
}

/** "With status `open`" picks rows out, unless the step gives them that status. */
function withPhrase(reading: Reading, table: Table, object: string): Expr | undefined {
  const phrase = /\s(?:with|in|for) (`?(?:status|state)\b.*|`[^`]*[=<>\s][^`]*`.*)/i.exec(object)?.[1];
  return phrase === undefined ? undefined : filterOf(reading, table, phrase);
}

/** In "lower the stock if it is above zero", "it" is the column. */
function withoutPronoun(table: Table, object: string, condition: string): string {
  const name = table.columnsIn(headOf(object)).at(-1);
  return name && table.statesIn(condition).length === 0 ? condition.replace(/^it\s/i, `\`${name}\` `) : condition;
}

/** What a clause says of the rows that it acts on and of its statement. Nothing when a part of that is not understood. */
export function narrowingOf(reading: Reading, table: Table, said: Said): Narrowing | undefined {
  const { meaning, object, condition, fragments } = said;
  const picksRows = meaning !== "insert" && meaning !== "save";
  const onlyPicks = meaning === "read" || meaning === "lock" || meaning === "delete";
  const clauses = fragments
    .filter((fragment) => !/^RETURNING/i.test(fragment))
    .map((fragment) => looseClauses(reading, table, fragment));
  const tests = [
    ...(picksRows ? adjectivesOf(reading, table, object) : []),
    ...(condition === undefined ? [] : [filterOf(reading, table, withoutPronoun(table, object, condition))]),
  ];
  if (!clauses.every(Boolean) || !tests.every(Boolean)) return undefined;
  const filter = andAll([
    ...tests,
    onlyPicks ? withPhrase(reading, table, object) : undefined,
    ...clauses.map((each) => each?.filter),
  ]);
  return compact({ ...Object.assign({}, ...clauses), filter });
}
