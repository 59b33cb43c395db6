import type { Expr } from "../../../model/sql.js";
import { binary, literal } from "../../../sql/build.js";
import { spaced } from "../language/phrases.js";
import { WORDS } from "../language/vocabulary.js";
import type { Table } from "../schema.js";
import { ROWS } from "../statements.js";
import type { Reading } from "../steps/reading.js";
import { lookUp } from "../steps/reads.js";
import { NEGATION, type Reader, unless } from "./reader.js";

const COUNT =
  /\b(?:affected|row ?count|rows? (?:were |was |is |are |got )?(?:\w+ly )?(?:updated|changed|matched|inserted|deleted|returned)|(?:0|zero|no) rows?)\b/;
const NOTHING_DONE =
  /\b(?:nothing|none) (?:was |is |were |got )?(?:updated|changed|matched|inserted|deleted)\b|\b(?:updated|changed|matche[ds]|inserted|deleted|touched|hits?|did) nothing\b/;
const CLASH = /\b(?:violat\w+|conflicts?|duplicate key|collides?)\b/;
const YES = /^(?:so|yes|true|it (?:is|does)(?: not)?)$/;
const NO = /^(?:not|no|false)$/;

/** "No rows affected". */
export const rowCount: Reader = ({ focus }, text) => {
  const isNothingDone = NOTHING_DONE.test(spaced(text));
  if (!isNothingDone && !COUNT.test(spaced(text))) return undefined;
  focus.counted?.();
  const none = isNothingDone || /(?<![>!]\s?=?\s?)\b(?:0|zero|no|none)\b|(?:!=|<>|<)\s*1/i.test(text);
  return binary(ROWS, none ? "=" : ">", literal(0));
};

/** "The insert conflicts", "a unique violation". */
export const clash: Reader = ({ focus, counting }, text) => {
  const isAfterInsert = counting?.kind === "sql" && counting.statement.kind === "insert";
  const worked = isAfterInsert && CLASH.test(spaced(text)) ? focus.worked?.() : undefined;
  return worked && unless(!NEGATION.test(text), worked);
};

/** "It fails", "if so": how the last step or check went. */
export const outcome: Reader = ({ focus }, text) => {
  const words = spaced(text);
  if (![YES, NO, WORDS.failure, WORDS.success].some((answer) => answer.test(words))) return undefined;
  const failed = NO.test(words) || WORDS.failure.test(words) !== NEGATION.test(text);
  const topic = WORDS.stateless.exec(words.replace(/result|response|request/g, ""))?.[0];
  // "Authorization fails" is about the last call when that call was to authorize.
  const isOfAttempt = !topic || spaced(focus.attempted ?? "").includes(topic.slice(0, 7));
  const worked =
    (words.split(" ").length <= 3 ? focus.question : undefined) ?? (isOfAttempt ? focus.worked?.() : undefined);
  return worked && unless(failed, worked);
};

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
