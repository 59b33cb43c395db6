import { binary, literal } from "../../../sql/build.js";
import { spaced } from "../language/phrases.js";
import { WORDS } from "../language/vocabulary.js";
import { ROWS } from "../statements.js";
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
