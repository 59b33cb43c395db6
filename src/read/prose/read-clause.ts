import { literal } from "../../sql/build.js";
import { blanked } from "../markdown/passage.js";
import { commandsIn } from "../redis/quoted.js";
import { done, pass, type Said } from "./acts/act.js";
import { endingIn } from "./acts/endings.js";
import { act } from "./acts/index.js";
import { type Clause, clauseOf } from "./language/clause.js";
import { nounsOf, spaced } from "./language/phrases.js";
import { qualified } from "./language/qualifiers.js";
import { SQL_START } from "./language/sentence.js";
import { spoken } from "./language/spoken.js";
import { type Meaning, placeIn, WORDS } from "./language/vocabulary.js";
import { omissionIn } from "./omissions.js";
import type { Party, Say } from "./outline.js";
import { UNCONDITIONAL } from "./silences/moves.js";
import { assignmentsIn } from "./steps/assignments.js";
import { looseSql } from "./steps/loose-sql.js";
import { subjectOf } from "./steps/objects.js";
import type { Reading } from "./steps/reading.js";
import { emitCommands } from "./steps/redis.js";
import { call, effectOf, publish } from "./steps/services.js";
import { update } from "./steps/writes.js";

/** "Cancel the order" and "the order is cancelled" use a verb that the lifecycle defines. */
function move(reading: Reading, text: string): boolean {
  const words = nounsOf(text);
  const table = reading.tablesIn(text)[0] ?? (words.length === 1 ? subjectOf(reading) : undefined);
  if (!table || words.length > 6 || WORDS.qualifying.test(text)) return false;
  const stated = assignmentsIn(reading, table, text).filter(() => /\b(?:is|goes|status|state)\b|→|->|=/.test(text));
  const state = words
    .slice(0, 2)
    .map((word) => table.stateAfter(word.replace(/s$/, "")))
    .find(Boolean);
  const set = state ? [{ column: table.stateField, value: literal(state) }] : stated;
  return set.length > 0 && update(reading, table, text, {}, set);
}

const ON_ROWS: readonly Meaning[] = [
  "read",
  "lock",
  "write",
  "advance",
  "save",
  "insert",
  "increase",
  "decrease",
  "delete",
];

const LOWER_CASE_SQL =
  /^(?:select\s[\s\S]*\sfrom\s[\s\S]*\swhere\s.*=|insert into \w+ ?\(|update \w+ set |delete from \w+ where|with \w+ as \(|SELECT \w+\()/i;

/** `INSERT INTO payments (status: paid)` gives its values as a diagram would, and is read as words. */
const SKETCHED_INSERT = /^INSERT INTO \w+ ?\([^()]*(?:\w: |=)[^()]*\)$/;

/** The SQL in a step: all of it, its code, or what follows its words. */
function sqlIn(text: string): string | undefined {
  if (LOWER_CASE_SQL.test(text)) return text;
  const code = [...text.matchAll(/`([^`]+)`/g)]
    .map(([, inner = ""]) => inner)
    .find((inner) => SQL_START.test(inner.toUpperCase()));
  const start = SQL_START.exec(text.replace(/`[^`]*`/g, blanked))?.index;
  return code ?? (start === undefined ? undefined : text.slice(start));
}

/** Words beside a statement may say what follows from its result. */
function readSql(reading: Reading, sql: string, rest: string): string | undefined {
  const isQualified = SQL_START.test(rest) || /\b(?:if|unless|when|otherwise|each|every|4\d\d)\b/i.test(rest);
  return isQualified ? "the words beside this SQL are not understood" : looseSql(reading, sql);
}

/** Beside a command of Redis, these add a condition or a loop to it. */
const SAYS_MORE = /\b(?:if|unless|when|otherwise|each|every|until|ensure|verify|must|4\d\d)\b|[<>=≥≤]/i;

/** A long or hedged subject shows a sentence that explains, and is no step. */
function isPlainSubject(subject: string): boolean {
  const isHedged =
    /\b(?:either|both|neither|each|every|for|if|when|that|which|may|can|could|might|maybe|optionally)\b/i;
  return nounsOf(subject).length <= 4 && !isHedged.test(subject);
}

/** A text with no known verb can still be understood by where it goes, or by a status code or a state in it. */
function withoutVerb(reading: Reading, text: string, to: Party | undefined): boolean {
  if (to?.role === "queue") return publish(reading, text, to.name);
  if (to?.role === "external" || to?.role === "storage")
    return effectOf(undefined, `${to.name} ${text}`) !== undefined && done(call(reading, text, undefined, to.name));
  const ending = /^(?:HTTP\s*)?[2-5]\d\d\b/.test(text) ? endingIn(text) : undefined;
  return ending ? done(reading.emit({ kind: "end", ending })) : move(reading, text);
}

function saidOf(clause: Clause, to: Party | undefined, hint: string): Said {
  const { plain, ...qualifiers } = qualified(clause.object);
  return {
    ...clause,
    // The object of a check is a condition from its first word.
    ...(ON_ROWS.includes(clause.meaning) ? { ...qualifiers, object: plain } : { fragments: qualifiers.fragments }),
    place: to?.role ?? placeIn(spaced(clause.object)),
    party: to && to.role !== "database" ? to.name : "",
    hint,
  };
}

function readSaid(reading: Reading, said: Said): string | undefined {
  const { denied, meaning } = said;
  const start = reading.emitted.length;
  if (denied && meaning !== "check" ? pass(reading) : act(reading, said)) {
    const omission = denied ? undefined : omissionIn(reading, said, reading.emitted.slice(start));
    return omission && `this step has no reading that keeps ${omission}`;
  }
  if (said.condition !== undefined || said.fragments.length > 0) return "it is not clear which rows this step acts on";
  return meaning === "check" ? "this check could not be expressed" : "it is not clear what this step acts on, or how";
}

/** Emits the steps of one clause. Returns why it was not understood, if it was not. */
export function readClause(reading: Reading, { text: written, to, hint = "" }: Say): string | undefined {
  const { commands, rest } = commandsIn(written, to?.role === "cache");
  if (commands.length > 0 && !SAYS_MORE.test(rest) && !SQL_START.test(rest)) {
    emitCommands(reading, commands);
    return undefined;
  }
  const sql = sqlIn(written);
  if (sql !== undefined && !SKETCHED_INSERT.test(sql)) return readSql(reading, sql, written.replace(sql, ""));
  const text = spoken(written)
    .replace(UNCONDITIONAL, "")
    .replace(/\b(INSERT|DELETE|SELECT)\b.*?\b(?:FROM|INTO|into) (?!the\b)(\w+)/, "$1 `$2`");
  const clause = clauseOf(text);
  if (!clause) return withoutVerb(reading, text, to) ? undefined : "no known verb says what this step does";
  if (!isPlainSubject(clause.subject) && clause.meaning !== "local") return "it is not clear when this step is taken";
  // What a database is asked to generate or build, it keeps.
  if (to?.role === "database" && /^(?:generate|build)$/.test(clause.lemma) && clause.object)
    return "it is not clear what this step stores";
  const { subject, meaning } = clause;
  if (to || !WORDS.client.test(subject) || WORDS.server.test(subject) || /['’]s\b/.test(subject))
    return readSaid(reading, saidOf(clause, to, hint));
  // What a client does starts the request.
  const hasBegun = reading.emitted.some(({ kind }) => kind !== "pass");
  if (hasBegun && meaning !== "local") return "it is not clear whether this is part of the same request";
  pass(reading);
  return undefined;
}
