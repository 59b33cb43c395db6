/** Reads one clause, and refuses a reading that leaves out a part of it. */
import type { Statement } from "../../../model/sql.js";
import { allSteps, type Steps, statementOf } from "../../../model/steps.js";
import { blanked } from "../../markdown/passage.js";
import { nameKey, wordsOf } from "../../names.js";
import { commandsIn } from "../../redis/quoted.js";
import { type Clause, clauseOf, clauseOfStep, qualified } from "../language/clause.js";
import type { Say } from "../language/outline.js";
import { headOf, nounsOf, queueNamed, spaced } from "../language/phrases.js";
import { SQL_START } from "../language/sentence.js";
import { CHANGING, type Meaning, placeIn, WORDS } from "../language/vocabulary.js";
import type { FlowBuilder } from "../steps/builder.js";
import { quotedSql } from "../steps/quoted-sql.js";
import { emitCommand } from "../steps/redis.js";
import { publish } from "../steps/services.js";
import { isEffect, namesUsedBy } from "../steps/statements.js";
import { endingIn } from "./control.js";
import { act } from "./index.js";
import type { Said } from "./tables.js";

/** How each clause of SQL shows in a statement that has it. */
const CLAUSES: readonly (readonly [RegExp, (statement: Statement) => unknown])[] = [
  [/^(?:ON|INSERT)\b/i, (statement) => statement.kind === "insert" && statement.onConflict],
  [/^(?:FOR|SKIP|NOWAIT)\b/i, (statement) => statement.kind === "select" && statement.lock],
  [/^(?:WHERE|ORDER)\b/i, (statement) => statement.kind !== "insert"],
];

const PURPOSE = /,?\s(?:so|because|since|to (?:prevent|avoid|ensure))\s.*/i;
const GLUE =
  /^(?:by|from|with|to|in|into|back|for|on|of|as|at|and|it|them|id|now|time|value|status|state|request(?:ed)?|caller|transaction|oldest|plus|minus|\d+)$/;
/** So many words may describe a statement's object and be left out of it. */
const MOST_SPARE_WORDS = 2;

/** The word of a clause that its steps have no place for, although it may change what they do. */
function lostWord(builder: FlowBuilder, { object, operand = "", meaning }: Said, steps: Steps): string | undefined {
  const shown = new Set(namesUsedBy(steps).flatMap(wordsOf).map(nameKey));
  const isLost = (word = ""): boolean => word !== "" && !shown.has(nameKey(word)) && !GLUE.test(word) && !placeIn(word);
  const text = object.replace(PURPOSE, "");
  const lost = [text, operand].flatMap(nounsOf).filter(isLost);
  const statement = steps.map(statementOf).findLast(Boolean);
  const isKeyed = steps.some((step) => step.kind === "call" && step.key);
  const qualifier = lost.find((word) => WORDS.qualifying.test(word) && !(isKeyed && /^idempoten/.test(word)));
  if (!statement)
    return qualifier && !/^(?:or|no|not|without|delay|via|through|after)/.test(qualifier) ? qualifier : undefined;
  // "The order and its lines" are two things, and "an entry in the log" is no row of the table in hand.
  const rest = text.slice(text.indexOf(headOf(text)) + headOf(text).length).replace(/\s?\([^()]*\)/g, "");
  const joiner = statement.kind === "insert" ? /^,?\s(?:and|[+&]|in|into|to)\s(.+)/ : /^(?:,|,?\s(?:and|[+&]))\s(.+)/;
  const other = nounsOf(headOf(joiner.exec(rest)?.[1] ?? "")).at(-1);
  const from = statement.kind === "select" ? statement.from[0]?.from : statement.table;
  const table = typeof from === "string" ? builder.table(from) : undefined;
  const isFree = meaning === "insert" || statement.kind === "insert";
  const known = lost.find(
    (word) => table?.statesIn(word)[0] ?? (!isFree && (table?.column(word) || text.includes(`\`${word}`))),
  );
  return qualifier ?? (isLost(other) ? other : known) ?? (isFree ? undefined : lost[MOST_SPARE_WORDS]);
}

/** What a clause says and the steps that it was read as leave out: a piece of SQL, a condition or a word. */
function omissionIn(builder: FlowBuilder, said: Said, emitted: Steps): string | undefined {
  const steps = allSteps(emitted);
  const statements = steps.flatMap((step) => statementOf(step) ?? []);
  const fragment = said.fragments.find(
    (text) => !CLAUSES.some(([start, isIn]) => start.test(text) && statements.some(isIn)),
  );
  // "Save" after a change has no statement of its own.
  if (fragment && (statements.length > 0 || !CHANGING.includes(said.meaning))) return `\`${fragment}\``;
  if (said.conditions.length > 0 && steps.length > 0 && statements.length === 0 && said.meaning !== "save")
    return "its condition";
  const isOfWork = (steps.some(isEffect) || statements.length > 0) && !["check", "lock"].includes(said.meaning);
  const word = isOfWork ? lostWord(builder, said, steps) : undefined;
  return word && `"${word}"`;
}

const LOWER_CASE_SQL =
  /^(?:select\s[\s\S]*\sfrom\s[\s\S]*\swhere\s.*=|insert into \w+ ?\(|update \w+ set |delete from \w+ where|with \w+ as \(|SELECT \w+\()/i;
/** Beside SQL or a command of Redis, these add a condition or a loop to it. */
const SAYS_MORE = /\b(?:if|unless|when|otherwise|each|every|until|4\d\d)\b/i;
const SAYS_A_TEST = /\b(?:ensure|verify|must)\b|[<>=≥≤]/i;
const HEDGE =
  /\b(?:either|both|neither|each|every|for|if|when|that|which|may|can|could|might|not|never|cannot)\b|n['’]t\b/i;

/** The SQL in a step: all of it, its code, or what follows its words. */
function sqlIn(text: string): string | undefined {
  if (LOWER_CASE_SQL.test(text)) return text;
  const code = text.match(/`[^`]+`/g)?.find((each) => SQL_START.test(each.toUpperCase()));
  const start = SQL_START.exec(text.replace(/`[^`]*`/g, blanked))?.index;
  return code?.slice(1, -1) ?? (start === undefined ? undefined : text.slice(start));
}

function plainClause(lemma: string, meaning: Meaning, object: string): Clause {
  return { lemma, meaning, form: "base", text: object, subject: "", object };
}

/** "Archive the order" needs no verb of the vocabulary where `archived` is a state of orders. */
function moveIn(builder: FlowBuilder, text: string): Clause | undefined {
  const [, word = "", object = ""] = /^(\w+) (.+)$/.exec(text) ?? [];
  const lemma = word.toLowerCase();
  const isMove = builder.tablesIn(object)[0]?.stateAfter(lemma);
  return isMove ? plainClause(lemma, "advance", object) : undefined;
}

function saidOf(clause: Clause, { to, proviso }: Say): Said {
  const { object, meaning } = clause;
  // The object of a check is a condition from its first word.
  const isOnRows = CHANGING.includes(meaning) || meaning === "read" || meaning === "lock";
  const own = isOnRows ? qualified(object) : { ...qualified(object), object, conditions: [] };
  const conditions = proviso === undefined ? own.conditions : [...own.conditions, proviso];
  const place = to && to.role !== "service" ? to.role : (placeIn(spaced(object)) ?? to?.role);
  return { ...clause, ...own, conditions, place, party: to && to.role !== "service" ? to.name : "" };
}

function readSaid(builder: FlowBuilder, said: Said): string | undefined {
  const start = builder.emitted.length;
  if (act(builder, said)) {
    const omission = omissionIn(builder, said, builder.emitted.slice(start));
    return omission && `this step has no reading that keeps ${omission}`;
  }
  if (said.conditions.length + said.fragments.length > 0) return "it is not clear which rows this step acts on";
  return said.meaning === "check"
    ? "this check could not be expressed"
    : "it is not clear what this step acts on, or how";
}

/** Emits the steps of one clause. Returns why it was not understood, if it was not. */
export function readClause(builder: FlowBuilder, node: Say): string | undefined {
  const { does: meaning, text: object } = node;
  if (meaning)
    return readSaid(builder, { ...plainClause(meaning, meaning, object), conditions: [], fragments: [], party: "" });
  const [{ commands, rest }, sql] = [commandsIn(node.text, node.to?.role === "cache"), sqlIn(node.text)];
  if (sql !== undefined) {
    const beside = node.text.replace(sql, "");
    const isQualified = SQL_START.test(beside) || SAYS_MORE.test(beside) || commands.length > 0 || node.proviso;
    return isQualified ? "the words beside this SQL are not understood" : quotedSql(builder, sql);
  }
  if (commands.length > 0 && !node.proviso && !SAYS_MORE.test(rest) && !SAYS_A_TEST.test(rest)) {
    for (const command of commands) emitCommand(builder, command);
    return undefined;
  }
  const text = node.text.replace(WORDS.regardless, "").replace(/^`([^`]*)`$/, "$1");
  const clause = clauseOfStep(text, (words) => clauseOf(words) ?? moveIn(builder, words));
  if (!clause) {
    // With no verb, a status code is still a reply, and a name that is sent to a broker a message.
    const ending = /^(?:HTTP\s*)?[2-5]\d\d\b/.test(text) && endingIn(text);
    const isRead = ending
      ? builder.emit({ kind: "end", ending })
      : node.to?.role === "queue" && queueNamed(text) && publish(builder, text);
    return isRead ? undefined : "no known verb says what this step does";
  }
  const { subject } = clause;
  if (nounsOf(subject).length > 3 || HEDGE.test(subject)) return "it is not clear when this step is taken";
  if (node.to || !WORDS.client.test(subject) || WORDS.server.test(subject) || /['’]s\b/.test(subject))
    return readSaid(builder, saidOf(clause, node));
  // What a client does starts the request.
  if (builder.emitted.some(({ kind }) => kind !== "pass"))
    return "it is not clear whether this is part of the same request";
  builder.emit({ kind: "pass" });
  return undefined;
}
