import { commandsIn } from "../../redis/quoted.js";
import { clauseOf } from "./clause.js";
import { addArm, type OutlineNode, type Say, transactionOf } from "./outline.js";
import { masked, splitAt } from "./phrases.js";
import { CHANGING, verbOf, WORDS } from "./vocabulary.js";

export const SQL_START =
  /\b(?:SELECT\s[\s\S]*\bFROM\s|INSERT\s+(?:IGNORE\s+)?INTO\s|UPDATE\s+\S+\s+(?:\w+\s+)?SET\s|DELETE\s+FROM\s)/;
/** Of one step. Some patterns here cost more than linear time. */
export const MAX_LENGTH = 2000;
const CONDITIONAL =
  /^(?:(?:only )?(?:if|when)|unless|on(?= (?:\w+ ){0,2}(?:success|failure|error|conflict|violation|hit|miss)))\s+/i;
const OTHERWISE = /^(?:otherwise|else)\b[,:]?\s*/i;
const OTHERWISE_ASIDE = /\s\(((?:otherwise|else) [^()]*)\)/i;
const IN_TRANSACTION = /^(?:in|within|inside) (?:one|a|a single)(?: database| db)? transaction[:,]\s+(.+)/is;

/** "and save the coupon" starts a clause; "and email" at the end of a list of fields does not. */
function startsClause(rest: string): boolean {
  const [first = "", second] = rest.split(/\s+/);
  const verb = verbOf(first.replace(/\.$/, ""));
  if (!verb || verb.form === "participle") return SQL_START.test(rest.slice(0, 80));
  const standsAlone = ["commit", "rollback", "save", "answer", "refuse", "stop", "unlock"].includes(verb.meaning);
  return standsAlone || (second !== undefined && !/^(?:=|is|are|and|to)$/.test(second));
}

/** A label such as "Reserve stock:" gives way to the sentence after it, when that has a verb of its own. */
function withoutLabel(text: string): string {
  const [, label = "", rest = ""] = /^([^:`(]{1,40}):\s+(.+)$/s.exec(text) ?? [];
  if (CONDITIONAL.test(label) || OTHERWISE.test(label) || WORDS.qualifying.test(label)) return text;
  return SQL_START.test(rest) || CONDITIONAL.test(rest) || clauseOf(rest) ? rest : text;
}

function actions(text: string, origin: Say): OutlineNode[] {
  if (SQL_START.test(masked(text)) || commandsIn(text, false).commands.length > 1) return [{ ...origin, text }];
  const parts = splitAt(text, /,?\s+(?:and\s+then|and|then)\s+|,\s+/g, startsClause);
  return parts.map((part) => ({ ...origin, text: part }));
}

/** The condition and the consequence of "If C, do X", "C → do X" and "Do X if C". */
function conditional(text: string): [condition: string, consequence: string] | undefined {
  const denied = (word: string | undefined): string => (/^unless/i.test(word ?? "") ? "not " : "");
  const opening = CONDITIONAL.exec(text)?.[0];
  if (opening) {
    const rest = text.slice(opening.length);
    const cut = /,\s*(?:then\s+)?|\s+then\s+|:\s*|\s*(?:→|->|=>)\s*|\s(?=(?:return|throw|raise)\b)/.exec(masked(rest));
    return [denied(opening) + rest.slice(0, cut?.index), cut ? rest.slice(cut.index + cut[0].length) : ""];
  }
  const [, label = "", outcome = ""] = /^([^→>]{3,50}?)\s*(?:→|->)\s*(.+)$/.exec(text) ?? [];
  if (startsClause(outcome) && !clauseOf(label)) return [label, outcome];
  const trailing = /,?\s(?:(?:but )?only\s)?(if|unless|when)\s/i.exec(masked(text));
  const before = text.slice(0, trailing?.index);
  const meaning = /^[2-5]\d\d\b/.test(before) ? "answer" : clauseOf(before)?.meaning;
  if (!trailing || SQL_START.test(text) || ["check", "read", "local", undefined].includes(meaning)) return undefined;
  return [denied(trailing[1]) + text.slice(trailing.index + trailing[0].length), before];
}

/** "Take a seat only if one is left" is one statement, when the condition is about the row that it changes. */
function isProviso(text: string): boolean {
  const meaning = clauseOf(text)?.meaning;
  return /\S\sonly (?:if|when)\s/i.test(text) && meaning !== "insert" && CHANGING.some((each) => each === meaning);
}

/** Adds what a line of prose says to `nodes`. `nested` is what stands under it: the body of its last condition. */
export function addSentences(nodes: OutlineNode[], origin: Say, nested: readonly OutlineNode[] = []): void {
  const { span } = origin;
  const inside = IN_TRANSACTION.exec(origin.text)?.[1];
  if (origin.text.length > MAX_LENGTH) nodes.push({ ...origin, refusal: "this step is too long to read" }, ...nested);
  else if (inside) {
    const body: OutlineNode[] = [];
    addSentences(body, { ...origin, text: inside }, nested);
    nodes.push(...transactionOf(body, span));
  } else {
    const line = withoutLabel(origin.text.replace(/\s+/g, " ").trim()).replace(OTHERWISE_ASIDE, "; $1");
    const sentences = splitAt(line, /(?<!\be\.g|\bi\.e|\.)[.;](?:\s+|$)|,?\s+(?=otherwise\b|else\b)/gi);
    for (const [index, whole] of sentences.entries()) {
      const text = whole.replace(OTHERWISE, "").replace(/^(?:then|next|finally|first|and)\b,?\s+|:$|,? then$/gi, "");
      const [condition, consequence = text] = conditional(text) ?? [];
      const body = [...actions(consequence, origin), ...(index === sentences.length - 1 ? nested : [])];
      if (OTHERWISE.test(whole)) addArm(nodes, { condition, span, body });
      else if (condition === undefined) nodes.push(...body);
      else nodes.push({ kind: "branch", arms: [{ condition, span, body, isProviso: isProviso(text) }] });
    }
  }
}
