import { APPLIED, REFUSED } from "../../model/evidence/events.js";
import { wordsOf } from "../names.js";

/** The evidence's own words for a result, which come before the usual ones. */
export interface ResultWords {
  readonly applied: readonly string[];
  readonly refused: readonly string[];
}

const SAYS_APPLIED =
  /^(?:ok|okay|success(?:ful(?:ly)?)?|succeeded|applied|true|yes|done|completed?|processed|handled|committed|written|saved|stored|persisted|created|inserted|updated|deleted|20[014])$/;
const SAYS_REFUSED =
  /^(?:fail(?:ed|ure)?|err(?:or|ored)?|exception|false|no|rejected|refused|denied|declined|invalid|conflict|skip(?:ped)?|ignored|discarded|dropped|dup(?:licate)?|dedup(?:ed|licated)?|stale|outdated|noop|unchanged|aborted|rollback|rolledback|cancell?ed|nack(?:ed)?|requeued|pending|queued|4\d\d|50[03])$/;
/** Words that name what was applied or refused, and say nothing of which. */
const NEUTRAL = /^(?:http|status|event|message|write|version|as|was)$/;

const keyOf = (text: string): string => wordsOf(text).join(" ").toLowerCase() || text;

/** A timeout, an acknowledgement or a bare 0 or 1 may mean either, and is in neither list. */
function usualMeaning(text: string): string | undefined {
  // What follows a colon is the reason: "error: connection lost".
  const [head = ""] = text.split(":", 1);
  const phrase = keyOf(head).replace(/\b(no) (op)\b|\b(rolled) (back)\b/g, "$1$2$3$4");
  const words = phrase.split(" ").filter((word) => !NEUTRAL.test(word));
  const [first = "", ...rest] = words;
  if (/^(?:not|already)$/.test(first))
    return rest.length && rest.every((word) => SAYS_APPLIED.test(word)) ? REFUSED : undefined;
  if (words.length === 0 || (first === "no" && rest.length > 0)) return undefined;
  if (words.every((word) => SAYS_APPLIED.test(word))) return APPLIED;
  return words.every((word) => SAYS_REFUSED.test(word)) ? REFUSED : undefined;
}

/** Gives APPLIED, REFUSED, or else the text as it is. A log repeats a few words, so each is worked out once. */
export function resultReader({ applied, refused }: ResultWords): (text: string) => string {
  const own = new Map([
    ...refused.map((word) => [keyOf(word), REFUSED] as const),
    ...applied.map((word) => [keyOf(word), APPLIED] as const),
  ]);
  const known = new Map<string, string>();
  return (text) => {
    const meaning = known.get(text) ?? own.get(keyOf(text)) ?? usualMeaning(text) ?? text;
    if (known.size < 1000) known.set(text, meaning);
    return meaning;
  };
}
