import { wordSet } from "../../../sql/keywords.js";
import { wordsOf } from "../../names.js";
import { type VerbForm, verbOf, WORDS } from "./vocabulary.js";

/** One verb and what stands around it. */
export interface Clause extends VerbForm {
  readonly text: string;
  readonly subject: string;
  /** "does not write", "is never sent". */
  readonly denied: boolean;
  /** What the verb acts on, with everything after it. In the passive it starts with the subject. */
  readonly object: string;
}

export const DETERMINERS = wordSet(
  "a an the this that these those its their his her our each every new all any one same",
);
const LEADS_TO_VERB =
  wordSet(`to we it they will must should shall can may then also first finally now and atomically immediately
  asynchronously synchronously optionally maybe automatically do just next simply`);
const PASSIVE = wordSet("is are be gets get been");
const WORD = /`[^`]*`|"[^"]*"|[\p{L}\p{N}_][\p{L}\p{N}_-]*/gu;
const MAX_SUBJECT = 7;

function isVerbAt(words: readonly string[], at: number, verb: VerbForm): boolean {
  const before = words[at - 1] ?? "";
  const after = words[at + 1] ?? "";
  if (verb.form === "participle" || PASSIVE.has(before))
    return PASSIVE.has(before) || PASSIVE.has(words[at - 2] ?? "") || (at > 0 && at === words.length - 1);
  if (at > 0 && verb.form !== "present") return verb.form === "base" && LEADS_TO_VERB.has(before);
  if (at > 0) return !DETERMINERS.has(before);
  // "Request is validated" and "Email service sends it" start with a noun.
  const isNoun = PASSIVE.has(after) || (WORDS.server.test(after) && verbOf(words[2] ?? "")?.form === "present");
  return !isNoun;
}

export function clauseOf(text: string): Clause | undefined {
  const matches = [...text.replace(/\bmakes? sure\b/i, (found) => "make-sure".padEnd(found.length)).matchAll(WORD)];
  const words = matches.map(([word]) => word.toLowerCase());
  for (const [at, match] of matches.slice(0, MAX_SUBJECT).entries()) {
    const verb = verbOf(match[0]);
    if (!verb || !isVerbAt(words, at, verb)) continue;
    const subject = text.slice(0, match.index).trim();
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

const AFTER_OBJECT =
  /\s(?:by|from|with|to|in|into|for|on|of|where|as|using|via|at|if|that|and|which|so|is|are|has|exists?)\b|[(,;:=]|\.\s/i;

/** The words of an object up to its first preposition: "the order's status" of "the order's status to paid". */
export function headOf(object: string): string {
  return ` ${object.replace(/^(?:up|for|back|out)\s+/i, "")}`.split(AFTER_OBJECT)[0]?.trim() ?? "";
}

const FILLERS = new Set([
  ...DETERMINERS,
  ...wordSet(
    "s row rows record records entry entity table current existing given corresponding updated details data info object",
  ),
]);

/** The words of a phrase that name something. */
export function nounsOf(phrase: string): string[] {
  return wordsOf(phrase).filter((word) => !FILLERS.has(word));
}

/** A name that SQL can use. */
export function identifier(phrase: string, fallback: string): string {
  const name = wordsOf(phrase)
    .filter((word) => !DETERMINERS.has(word))
    .slice(0, 5)
    .join("_");
  return /^\p{L}/u.test(name) ? name : fallback;
}

/** With camelCase and snake_case taken apart, so that word lists match inside names. */
export function spaced(text: string): string {
  return wordsOf(text).join(" ");
}

const ASSIGNMENT = /^([\w.]+)\s*([-+]?=)(?!=)\s*(.+)$/;
const METHOD_CALL = /^(?:await\s+)?((?:\w+(?:\([^()]*\))?\.)*)(\w+)\((.*)\)$/;

/** Code as the sentence that it stands for: `orders.findById(id)` is "find orders by id". */
export function spoken(code: string): string {
  const text = code.replace(/^`([^`]*)`$/, "$1").replace(/^(?:const|let|var|val)\s+|;$/g, "");
  const [, target = "", operator, value = ""] = ASSIGNMENT.exec(text) ?? [];
  if (operator && operator !== "=") return `${operator === "+=" ? "increase" : "decrease"} \`${target}\` by ${value}`;
  if (operator && target.includes(".")) return `set \`${target}\` to ${value}`;
  if (operator)
    return METHOD_CALL.test(value) || clauseOf(value) ? `${spoken(value)} (${target})` : `compute ${target}`;
  const [, receiver = "", method, args] = METHOD_CALL.exec(text) ?? [];
  if (!method) return text;
  const [verb = "", ...rest] = wordsOf(method);
  const by = rest.indexOf("by");
  const object = by < 0 ? rest : rest.slice(0, by);
  const key =
    by < 0
      ? ""
      : `by \`${rest
          .slice(by + 1)
          .join("_")
          .replace(/_for_update|_with_lock/, "")
          .replaceAll("_and_", "` and `")}\``;
  const lock = /for_?update|with_?lock/i.test(method) ? "for update" : "";
  return [verb, ...object, key, lock, args && `(${args})`, receiver && `in ${spaced(receiver)}`]
    .filter(Boolean)
    .join(" ");
}
