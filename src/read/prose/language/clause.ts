import { wordSet } from "../../../sql/keywords.js";
import { DETERMINERS } from "./phrases.js";
import { type VerbForm, verbOf, WORDS, withPlainVerbs } from "./vocabulary.js";

/** One verb and what stands around it. */
export interface Clause extends VerbForm {
  readonly text: string;
  readonly subject: string;
  /** "does not write", "is never sent". */
  readonly denied: boolean;
  /** What the verb acts on, with everything after it. In the passive it starts with the subject. */
  readonly object: string;
}

const LEADS_TO_VERB =
  wordSet(`to we it they will must should shall can may then also first finally now and atomically immediately
  asynchronously synchronously optionally maybe automatically do just next simply`);
const PASSIVE = wordSet("is are be gets get been");
const WORD = /`[^`]*`|"[^"]*"|[a-z]\w+(?:\.[a-z]\w+)+|[\p{L}\p{N}_][\p{L}\p{N}_-]*/gu;
const MAX_SUBJECT = 7;

/** Notes leave out "is": "order saved", "amount deducted from the wallet". `rest` follows the participle. */
function isClipped(rest: readonly string[]): boolean {
  const hasOtherVerb = rest.some((word) => PASSIVE.has(word) || verbOf(word)?.form === "present");
  return rest.length === 0 || (/^(?:to|from|in|into|with|as)$/.test(rest[0] ?? "") && !hasOtherVerb);
}

function isVerbAt(words: readonly string[], at: number, verb: VerbForm): boolean {
  const before = words[at - 1] ?? "";
  const after = words[at + 1] ?? "";
  if (PASSIVE.has(before)) return true;
  if (verb.form === "participle") return PASSIVE.has(words[at - 2] ?? "") || (at > 0 && isClipped(words.slice(at + 1)));
  if (at > 0 && verb.form !== "present") return verb.form === "base" && LEADS_TO_VERB.has(before);
  if (at > 0) return !DETERMINERS.has(before);
  // "Request is validated" and "Email service sends it" start with a noun.
  const isNoun = PASSIVE.has(after) || (WORDS.server.test(after) && verbOf(words[2] ?? "")?.form === "present");
  // So does "billing depends on it".
  const isSubject = verb.form === "gerund" && /[^s]s$/.test(after) && /^(?:on|it|that|the|this)$/.test(words[2] ?? "");
  return !isNoun && !isSubject;
}

export function clauseOf(text: string): Clause | undefined {
  const plain = withPlainVerbs(text);
  const matches = [...plain.matchAll(WORD)];
  const words = matches.map(([word]) => word.toLowerCase());
  for (const [at, match] of matches.slice(0, MAX_SUBJECT).entries()) {
    const verb = verbOf(match[0]);
    if (!verb || !isVerbAt(words, at, verb)) continue;
    const subject = plain.slice(0, match.index).trim();
    const rest = text.slice(match.index + match[0].length).trim();
    const isPassive = at > 0 && (verb.form === "participle" || PASSIVE.has(words[at - 1] ?? ""));
    const denied = /\b(?:not|never|no longer|cannot)\b|n['’]t\b/i.test(subject);
    if (!isPassive) return { ...verb, text, denied, subject, object: rest };
    return {
      ...verb,
      text,
      denied,
      subject: "",
      object: `${subject.replace(/\s+(?:is|are|gets?|(?:will|must) be)\b.*$/i, "")} ${rest}`.trim(),
    };
  }
  return undefined;
}
