import { literal } from "../../sql/build.js";
import { blanked } from "../markdown/passage.js";
import { done, pass, type Said } from "./acts/act.js";
import { endingIn } from "./acts/endings.js";
import { act } from "./acts/index.js";
import { clauseOf } from "./language/clause.js";
import { nounsOf, spaced } from "./language/phrases.js";
import { qualified } from "./language/qualifiers.js";
import { SQL_START } from "./language/sentence.js";
import { spoken } from "./language/spoken.js";
import { type Meaning, placeIn, WORDS } from "./language/vocabulary.js";
import { omissionIn } from "./omissions.js";
import type { Party, Say } from "./outline.js";
import { assignmentsIn } from "./steps/assignments.js";
import { looseSql } from "./steps/loose-sql.js";
import { subjectOf } from "./steps/objects.js";
import type { Reading } from "./steps/reading.js";
import { call, publish } from "./steps/services.js";
import { update } from "./steps/writes.js";

/** "Cancel the order" and "the order is cancelled" use a verb that the lifecycle defines. */
function move(reading: Reading, text: string): boolean {
  const words = nounsOf(text);
  const table = reading.tablesIn(text)[0] ?? (words.length === 1 ? subjectOf(reading) : undefined);
  if (!table || words.length > 6) return false;
  const stated = assignmentsIn(reading, table, text).filter(() => /\b(?:is|goes|status|state)\b|→|->|=/.test(text));
  const state = words
    .slice(0, 2)
    .map((word) => table.stateAfter(word.replace(/s$/, "")))
    .find(Boolean);
  const set = state ? [{ column: table.stateField, value: literal(state) }] : stated;
  return set.length > 0 && done(update(reading, table, text, {}, set));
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

/** The SQL in a step: all of it, its code, or what follows its words. */
function sqlIn(text: string): string | undefined {
  if (LOWER_CASE_SQL.test(text)) return text;
  const code = [...text.matchAll(/`([^`]+)`/g)]
    .map(([, inner = ""]) => inner)
    .find((inner) => SQL_START.test(inner.toUpperCase()));
  const start = SQL_START.exec(text.replace(/`[^`]*`/g, blanked))?.index;
  return code ?? (start === undefined ? undefined : text.slice(start));
}

/** A text with no known verb can still be understood by where it goes, or by a status code or a state in it. */
function withoutVerb(reading: Reading, text: string, to: Party | undefined): boolean {
  if (to?.role === "queue") return done(publish(reading, text, to.name));
  if (to?.role === "external" || to?.role === "storage") return done(call(reading, text, undefined, to.name));
  const ending = /^(?:HTTP\s*)?[2-5]\d\d\b/.test(text) ? endingIn(text) : undefined;
  return ending ? done(reading.emit({ kind: "end", ending })) : move(reading, text);
}

/** Emits the steps of one clause. Returns why it was not understood, if it was not. */
export function readClause(reading: Reading, { text: written, to, hint = "" }: Say): string | undefined {
  const sql = sqlIn(written);
  const error = sql === undefined ? undefined : looseSql(reading, sql);
  // A sketch of SQL is read as words, unless that would lose a condition.
  if (sql !== undefined && (!error || error.kind === "unsupported" || /\bWHERE\b.*(?:[<>]|\bAND\b)/i.test(sql)))
    return error?.message;
  const text = spoken(written).replace(/\b(INSERT|DELETE|SELECT)\b.*?\b(?:FROM|INTO|into) (?!the\b)(\w+)/, "$1 `$2`");
  const clause = clauseOf(text);
  if (!clause) return withoutVerb(reading, text, to) ? undefined : "no known verb says what this step does";
  const { subject, denied, meaning, object } = clause;
  // What a database is asked to generate or build, it keeps.
  if (to?.role === "database" && /^(?:generate|build)$/.test(clause.lemma) && object)
    return "it is not clear what this step stores";
  const isByClient = !to && WORDS.client.test(subject) && !WORDS.server.test(subject) && !/['’]s\b/.test(subject);
  const { plain, ...qualifiers } = qualified(object);
  // The object of a check is a condition from its first word.
  const isOnRows = ON_ROWS.includes(meaning);
  const said: Said = {
    ...clause,
    ...(isOnRows ? { ...qualifiers, object: plain } : { fragments: qualifiers.fragments }),
    place: to?.role ?? placeIn(spaced(object)),
    party: to && to.role !== "database" ? to.name : "",
    hint,
  };
  const start = reading.emitted.length;
  if (isByClient || (denied && meaning !== "check") ? pass(reading) : act(reading, said)) {
    const omission = denied ? undefined : omissionIn(reading, said, reading.emitted.slice(start));
    return omission && `this step was read without ${omission}`;
  }
  if (said.condition !== undefined || said.fragments.length > 0) return "it is not clear which rows this step acts on";
  return meaning === "check"
    ? "this check on shared state could not be expressed"
    : "it is not clear what this step acts on";
}
