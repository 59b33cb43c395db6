import type { Expr } from "../../../model/sql.js";
import { spaced } from "../language/phrases.js";
import { WORDS } from "../language/vocabulary.js";
import type { Table } from "../schema.js";
import type { Reading } from "../steps/reading.js";
import { lookUp } from "../steps/reads.js";
import { NEGATION, type Reader, unless } from "./reader.js";

const ABSENT =
  /\b(?:miss(?:ing)?|absent|unique(?:ness)?|unknown|new|none|nothing|nil|null|empty|first (?:time|request|seen))\b/i;
const PRESENT =
  /\b(?:exist(?:s|ing)?|found|already|duplicates?d?|taken|hit|present|cached|registered|in use|is in|comes? back|there is(?:n t| not)? (?:one|such|any)|there s one|seen|previously)\b/i;

/** "Already paid" is about a row that was read, and not about whether there is one. */
function isAboutHeldRow(reading: Reading, words: string, named: Table | undefined): boolean {
  const table = named ?? reading.recent[0];
  const isOfState = /\balready\b/.test(words) && !/\b(?:exists?|registered|taken|in use)\b/.test(words);
  return isOfState && table !== undefined && reading.focus.rows.get(table)?.byPrimaryKey === true;
}

/** Whether the row in hand, the last lookup or a new one found something. */
function foundTest(reading: Reading, text: string, named: Table | undefined, isCache: boolean): Expr | undefined {
  const held = named && reading.focus.rows.get(named);
  if (held?.loaded) return held.found();
  if (!named && reading.focus.found) return reading.focus.found();
  return isCache ? undefined : lookUp(reading, text)?.found();
}

/** "Not found", "already registered", "cache miss". */
export const existence: Reader = (reading, text) => {
  const words = spaced(text);
  const table =
    reading.tablesIn(text)[0] ?? reading.recent.find((each) => each.endsIn(/^no (\w+)$/.exec(words)?.[1] ?? ""));
  const isBare = table !== undefined && (/^(?:(?:not|no)\s+|!)?\w+$/i.test(text) || /^no\s/.test(words));
  const absent = ABSENT.test(words) || (/\bavailable\b/.test(words) && !reading.focus.found);
  if (!absent && !PRESENT.test(words) && !isBare) return undefined;
  const isCache = /\b(?:cached?|hit|miss)\b/.test(words);
  const named = isCache ? undefined : table;
  if (!named && WORDS.stateless.test(words) && !reading.focus.found) return undefined;
  const found = isAboutHeldRow(reading, words, named) ? undefined : foundTest(reading, text, named, isCache);
  return found && unless(absent !== (NEGATION.test(text) || /!=/.test(text)), found);
};
