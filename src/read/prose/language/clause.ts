import { wordSet } from "../../../sql/parse/keywords.js";
import { DETERMINERS, masked, spaced } from "./phrases.js";
import { type VerbForm, verbOf, WORDS } from "./vocabulary.js";

/** One verb and what stands around it. */
export interface Clause extends VerbForm {
  readonly text: string;
  readonly subject: string;
  /** What the verb acts on, with everything after it. In the passive it starts with the subject. */
  readonly object: string;
  /** The right side of an assignment in code. */
  readonly operand?: string;
}

const LEADS_TO_VERB = wordSet("we it do will must should shall then also first finally now and atomically immediately");
const PASSIVE = wordSet("is are be gets");
const WORD = /`[^`]*`|"[^"]*"|[a-z]\w+(?:\.[a-z]\w+)+|[\p{L}\p{N}_][\p{L}\p{N}_-]*/gu;
const MAX_SUBJECT = 6;

function isVerbAt(words: readonly string[], at: number, { form }: VerbForm): boolean {
  const [before = "", after = ""] = [words[at - 1], words[at + 1]];
  if (form === "participle") return PASSIVE.has(before);
  // "Record is validated" and "Email service sends it" start with a noun.
  if (at === 0) return !PASSIVE.has(after) && !(WORDS.server.test(after) && verbOf(words[2] ?? "")?.form === "present");
  return form === "present" ? !DETERMINERS.has(before) : PASSIVE.has(before) || LEADS_TO_VERB.has(before);
}

export function clauseOf(written: string): Clause | undefined {
  const text = written
    .replace(/\bmake(s?) sure\b/i, "ensure$1")
    .replace(/\bprocess(?:e(s))?(?= (?:the )?payment)/i, "charge$1")
    .replace(/\b(?:find|get|create|insert)(s?) or (?:create|insert|update)s?\b/i, "upsert$1");
  const matches = [...text.matchAll(WORD)];
  const words = matches.map(([word]) => word.toLowerCase());
  for (const [at, { 0: word, index }] of matches.slice(0, MAX_SUBJECT).entries()) {
    const verb = verbOf(word);
    if (!verb || !isVerbAt(words, at, verb)) continue;
    const [subject, object] = [text.slice(0, index).trim(), text.slice(index + word.length).trim()];
    if (!PASSIVE.has(words[at - 1] ?? "")) return { ...verb, text, subject, object };
    const patient = subject.replace(/\s+(?:is|are|gets|(?:will|must) be)$/i, "");
    return { ...verb, text, subject: "", object: `${patient} ${object}`.trim() };
  }
  return undefined;
}

const ASSIGNING: Readonly<Record<string, string>> = { "+=": "increase", "-=": "decrease", "=": "set" };

/** A step's clause, whether in words or in code. `read` finds the verb, also in the name of a method. */
export function clauseOfStep(step: string, read = clauseOf): Clause | undefined {
  const text = step.replace(/^`([^`]*)`$/, "$1").replace(/^(?:const|let|var|val)\s+|;$/g, "");
  const [, target = "", operator, operand = ""] = /^([\w.]+)\s*([-+]?=)(?!=)\s*(.+)$/.exec(text) ?? [];
  const isLocal = operator === "=" && !target.includes(".");
  if (isLocal && (operand.includes("(") || clauseOf(operand))) return clauseOfStep(operand, read);
  const verb = operator && verbOf(isLocal ? "compute" : (ASSIGNING[operator] ?? ""));
  if (verb) return { ...verb, text, subject: "", object: `\`${target}\``, operand };
  const [, receiver, method, args] = /^(?:await\s+)?((?:\w+\.)*)(\w+)\((.*)\)$/.exec(text) ?? [];
  if (!method) return read(text);
  return read([spaced(method), args && `(${args})`, receiver && `in ${spaced(receiver)}`].filter(Boolean).join(" "));
}

/** A verb's object, taken apart from what narrows it. */
export interface QualifiedObject {
  readonly object: string;
  /** What the rows have to meet: the words after "where", "whose", "that" or "only if". */
  readonly conditions: readonly string[];
  /** The clauses of SQL that it quotes, such as `ON CONFLICT DO NOTHING`. */
  readonly fragments: readonly string[];
}

const QUOTED_CLAUSE =
  /(?:,?\s(?:with|using|via|and))?(?:\san?)?\s?\(?`(?:(?:SELECT|INSERT|UPDATE|DELETE)? ?(?:\.{3}|…) ?)?((?:ON CONFLICT|ON DUPLICATE KEY|INSERT IGNORE|FOR (?:NO KEY )?UPDATE|FOR SHARE|SKIP LOCKED|NOWAIT|WHERE|ORDER BY)\b[^`]*)`\)?/gi;
const CONDITION =
  /,?\s(?:(?:but )?(?:only )?where|provided(?: that)?(?= (?:it|its|the)\s| \W)|as long as|on condition that)\s|(?<!,)\s(?:whose\s|(?:that|which)\s(?=(?:is|are|has|have|still)(?:n['’]t)?\s)|with\s(?=no\s))/i;

export function qualified(object: string): QualifiedObject {
  const fragments: string[] = [];
  const text = object
    .replace(/,?\s\(?ignoring (?:duplicates|conflicts)\)?/i, " `ON CONFLICT DO NOTHING`")
    .replace(QUOTED_CLAUSE, (_, fragment: string) => {
      fragments.push(fragment);
      return "";
    });
  const start = CONDITION.exec(masked(text));
  const conditions = start ? [text.slice(start.index + start[0].length)] : [];
  return { object: text.slice(0, start?.index), conditions, fragments };
}
