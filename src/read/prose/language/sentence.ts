import { commandsIn } from "../../redis/quoted.js";
import { addArm, type Node, type Say, transactionOf } from "../outline.js";
import { clauseOf } from "./clause.js";
import { DETERMINERS, masked } from "./phrases.js";
import { ALSO_NOUNS, verbOf, WORDS } from "./vocabulary.js";

export const SQL_START =
  /\b(?:SELECT\s[\s\S]*\bFROM\s|INSERT\s+(?:IGNORE\s+)?INTO\s|UPDATE\s+\S+\s+(?:\w+\s+)?SET\s|DELETE\s+FROM\s)/;
/** Of one step. Some patterns here cost more than linear time. */
export const MAX_LENGTH = 2000;
const CONDITIONAL =
  /^(?:(?:only )?(?:if|when)|unless|in case(?: of)?|on(?= (?:\w+ )?(?:success|failure|error|conflict|(?:a )?(?:cache )?(?:hit|miss))))\s+/i;
const PROVISO = /\S\s(?:only (?:if|when|while)|if (?:it is |its \S+ is |\S+ is )still)\s/i;
const ENDINGS = ["answer", "refuse", "stop"];
const OTHERWISE = /^(?:otherwise|else|or else)\b[,:]?\s*/i;

/** Splits at each separator for which `accepts` holds of the text after it. */
export function splitAt(text: string, separator: RegExp, accepts: (rest: string) => boolean = () => true): string[] {
  const parts: string[] = [];
  let start = 0;
  for (const match of masked(text).matchAll(separator)) {
    const end = match.index + match[0].length;
    if (!accepts(text.slice(end))) continue;
    parts.push(text.slice(start, match.index));
    start = end;
  }
  return [...parts, text.slice(start)].map((part) => part.trim()).filter(Boolean);
}

/** "and save the coupon" starts a clause; "and email" at the end of a list of fields does not. */
function startsClause(rest: string): boolean {
  const [first = "", second] = rest.split(/[\s,]+/);
  const verb = verbOf(first.replace(/\.$/, ""));
  if (!verb || verb.form === "participle" || verb.form === "gerund" || rest.startsWith(`${first},`))
    return SQL_START.test(rest.slice(0, 80));
  if (ALSO_NOUNS.test(verb.lemma) && !DETERMINERS.has(second ?? "")) return false;
  const standsAlone = ["commit", "rollback", "save", "answer", "refuse", "stop", "unlock"].includes(verb.meaning);
  return standsAlone || (second !== undefined && !/^(?:=|is|are|and|to)$/.test(second));
}

/** A label such as "Reserve stock:" gives way to the sentence after it, when that has a verb of its own. */
function withoutLabel(text: string): string {
  const [, label = "", rest = ""] = /^([^:：`(]{1,40})(?::\s+|：|\s[-–—]\s)(.+)$/s.exec(text) ?? [];
  if (!rest || CONDITIONAL.test(label) || OTHERWISE.test(label) || /\smeans\s/.test(label)) return text;
  return SQL_START.test(rest) || CONDITIONAL.test(rest) || clauseOf(rest) ? rest : text;
}

/** These say where the work is done, and nothing is done by them. */
const SETTING =
  /^(?:in|inside|within) (?:the |that |our )?(?:service|app(?:lication)?(?: code| layer)?|code|handler),\s+|^(?:separately|afterwards?|lastly|after that),\s+/i;

function actions(written: string, origin: Say): Node[] {
  const text = written
    .replace(SETTING, "")
    .replace(/\bgoes out\b/, "is published")
    .replace(/^see (?=whether|if)/i, "check ");
  const [, earlier, later = ""] = /^(?:after|once) ([^,`]{0,30}\bcommit(?:s|ted)?), (.+)/i.exec(text) ?? [];
  if (earlier) return [{ ...origin, text: "commit" }, ...actions(later, origin)];
  if (SQL_START.test(masked(text)) || commandsIn(text, false).commands.length > 1) return [{ ...origin, text }];
  const parts = splitAt(text, /,?\s+(?:and\s+then|and|then|[&+])\s+|,\s+|\s*(?:→|->|=>)\s*/g, startsClause);
  const subject = /^(?:the\s+)?(?:user|client|customer|browser|frontend)\s/i.exec(parts[0] ?? "")?.[0] ?? "";
  return parts.map((part, index) => ({ ...origin, text: index > 0 ? subject + part : part }));
}

/** "Not found → return 404": the words before the arrow are a condition, as they name no act and no actor. */
export function caseIn(text: string): [condition: string, consequence: string] | undefined {
  const [, label = "", outcome = ""] = /^([^→>]{3,50}?)\s*(?:→|->)\s*(.+)$/.exec(text) ?? [];
  const verb = clauseOf(label);
  const isAct =
    (verb && verb.form !== "participle") || WORDS.client.test(label) || WORDS.server.test(label) || /\s\//.test(label);
  return !isAct && startsClause(outcome) ? [label, outcome] : undefined;
}

/** The condition and the consequence of "If C, do X". */
function conditional(text: string): [condition: string, consequence: string] | undefined {
  const opening = CONDITIONAL.exec(text)?.[0];
  if (opening) {
    const rest = text.slice(opening.length);
    const marked = /,\s*(?:then\s+)?|\s+then\s+|:\s*|\s*(?:→|->|=>)\s*/.exec(masked(rest));
    const cut = marked ?? /\s(?=(?:return|reject|throw|raise|abort|respond)s?\b)/i.exec(masked(rest));
    const condition = (/^unless/i.test(opening) ? "not " : "") + rest.slice(0, cut?.index);
    return [condition, cut ? rest.slice(cut.index + cut[0].length) : ""];
  }
  const asked =
    /^([^?`]{2,60}|[^?]{2,60}`)\?\s+(.+)$/.exec(text) ?? /^(.{3,60}?) means\s[^:]{1,80}:\s+(.+)$/.exec(text);
  if (asked?.[1] && asked[2] && startsClause(asked[2])) return [asked[1], asked[2]];
  const labelled = caseIn(text);
  if (labelled) return labelled;
  // "Undo it on error" does not say which step has failed.
  const onFailure = /\s(?:on|upon|in case of) (?:any )?(?:error|failure)$/i.exec(text);
  if (onFailure) return ["any failure", text.slice(0, onFailure.index)];
  const onOutcome = /\son (?:an? )?((?:cache )?(?:hit|miss))$/i.exec(text);
  if (onOutcome?.[1]) return [onOutcome[1], text.slice(0, onOutcome.index)];
  const ending = /\swhen\s/i.exec(masked(text));
  if (ending && ENDINGS.includes(clauseOf(text)?.meaning ?? ""))
    return [text.slice(ending.index + ending[0].length), text.slice(0, ending.index)];
  const trailing = /,?\s(?:(?:but )?only\s)?(if|unless|(?<=only )(?:when|while))\s/i.exec(masked(text));
  const before = text.slice(0, trailing?.index);
  const meaning = /^[2-5]\d\d\b/.test(before) ? "answer" : clauseOf(before)?.meaning;
  if (!trailing || SQL_START.test(text) || ["check", "read", "local", undefined].includes(meaning)) return undefined;
  return [
    (trailing[1]?.toLowerCase() === "unless" ? "not " : "") + text.slice(trailing.index + trailing[0].length),
    before,
  ];
}

/** "If it fails" right after "if it succeeds" is that branch's other arm. */
function isOtherOutcome(last: Node | undefined, condition = ""): boolean {
  const [only, ...others] = last?.kind === "branch" ? last.arms : [];
  return (
    others.length === 0 &&
    WORDS.success.test(only?.condition ?? "") &&
    !/\bnot\b|n['’]t\b/.test(only?.condition ?? "") &&
    WORDS.failure.test(condition)
  );
}

/** "The bid must exceed the price, or we return 422" is a check, and what follows when it fails. */
function withPlainCheck(line: string): string {
  const [, before = "", subject, rest] =
    /^(.*?\. )?([^,.;]{1,60}) (?:must|has to|have to|needs? to) be (?!\w+ed\b)(.+)$/.exec(line) ?? [];
  const [test, otherwise] = splitAt(rest ?? "", /,? or (?:else )?/g, (after) =>
    ENDINGS.includes(clauseOf(after)?.meaning ?? ""),
  );
  if (!subject || CONDITIONAL.test(subject) || !(otherwise || /\b(?:otherwise|else|if not)\b/i.test(test ?? "")))
    return line;
  return `${before}Check that ${subject} is ${test}${otherwise ? `; otherwise ${otherwise}` : ""}`;
}

/** "Try the cache and return it on a hit": the condition is about the last act only. */
const BEFORE_OUTCOME = /,? and (?=return\w* [^,.;]{0,30}\bon (?:an? )?(?:cache )?hit\b)/i;

const IN_TRANSACTION =
  /^(?:in|within|inside) (?!(?:the )?same|that)(?:\w+ ){0,3}(?:transaction|tx)[:,]\s+(.+)|^([^.;]+ and [^.;]+?),? (?:all |both )?in (?:one|a single) transaction\.?$/is;

/** Adds what a line of prose says to `nodes`. `nested` is what stands under it: the body of its last condition. */
export function addSentences(nodes: Node[], origin: Say, nested: readonly Node[] = []): void {
  if (origin.text.length > MAX_LENGTH) {
    nodes.push(origin, ...nested);
    return;
  }
  const inside = IN_TRANSACTION.exec(origin.text)?.slice(1).find(Boolean);
  if (inside) {
    const body: Node[] = [];
    addSentences(body, { ...origin, text: inside }, nested);
    nodes.push(...transactionOf(body, origin.span));
    return;
  }
  const line = withoutLabel(
    origin.text
      .replace(/\s+/g, " ")
      .replace(/ \((?:[A-Z]+-\d+|or [^()]*)\)/g, "")
      .trim(),
  ).replace(/\s\(((?:otherwise|else|if|\d{3} if)\s[^()]*)\)/i, "; $1");
  const sentences = splitAt(
    withPlainCheck(line).replace(BEFORE_OUTCOME, "; "),
    /(?<!\be\.g|\bi\.e|\.)[.;](?:\s+|$)|,\s+(?=otherwise\b|else\b)|\s(?=else\s)/gi,
  );
  for (const [index, whole] of sentences.entries()) {
    const below = index === sentences.length - 1 ? nested : [];
    const text = whole.replace(OTHERWISE, "").replace(/^(?:then|next|finally|first|and)\b,?\s+|:$|,? then$/gi, "");
    const [condition, consequence = text] = conditional(text) ?? [];
    const body = [...actions(consequence, origin), ...below];
    const { span } = origin;
    if (OTHERWISE.test(whole) || isOtherOutcome(nodes.at(-1), condition)) addArm(nodes, { condition, span, body });
    else if (condition === undefined || (/^when/i.test(text) && nodes.length === 0)) nodes.push(...body);
    else nodes.push({ kind: "branch", arms: [{ condition, span, body, isProviso: PROVISO.test(text) }] });
  }
}
