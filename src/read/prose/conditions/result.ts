import { binary, literal } from "../../../sql/build.js";
import { spaced } from "../language/phrases.js";
import { WORDS } from "../language/vocabulary.js";
import { ROWS } from "../statements.js";
import { NEGATION, type Reader, unless } from "./reader.js";

const COUNT =
  /\b(?:affected|row ?count|rows? (?:were |was |is |are )?(?:updated|changed|matched|inserted|deleted|returned)|(?:0|zero|no) rows?)\b/;
const YES = /^(?:so|yes|true|it (?:is|does)(?: not)?)$/;
const NO = /^(?:not|no|false)$/;

/** "No rows affected". */
export const rowCount: Reader = ({ focus }, text) => {
  if (!COUNT.test(spaced(text))) return undefined;
  focus.counted?.();
  const none = /(?<![>!]\s?=?\s?)\b(?:0|zero|no|none)\b|(?:!=|<>|<)\s*1/i.test(text);
  return binary(ROWS, none ? "=" : ">", literal(0));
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
