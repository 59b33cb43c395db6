import type { External } from "../../../model/design.js";
import type { Expr } from "../../../model/sql.js";
import { compact } from "../../../sql/build.js";
import type { Clause } from "../language/clause.js";
import { headOf, identifier, nounsOf, spaced } from "../language/phrases.js";
import { placeIn, verbOf, WORDS } from "../language/vocabulary.js";
import { subjectOf } from "./objects.js";
import { emitFallible } from "./outcome.js";
import type { Reading } from "./reading.js";
import { rowOf } from "./row.js";

const WRITING = ["write", "save", "insert", "increase", "decrease", "delete", "advance"];

/** The queue that a text names: in quotes, in code, or as the words before "event". */
export function queueNamed(text: string): string | undefined {
  const quoted = /[`"']([\p{L}][\w.:-]*)[`"']/u.exec(text)?.[1];
  const code = /\b([a-z]+(?:[._][a-z][a-z\d]*)+|[A-Z][a-z]+(?:[A-Z][a-z]+)+|[A-Z]+(?:_[A-Z]+)+)\b/.exec(text)?.[1];
  return quoted ?? code;
}

function keysInHand(reading: Reading): { name: string; value: Expr }[] {
  return reading.recent
    .slice(-2)
    .map((table) => ({ name: `${table.singular}_id`, value: rowOf(reading, table).keyValue() }));
}

export function publish(reading: Reading, object: string, broker = ""): void {
  const nouns = nounsOf(headOf(object)).filter((noun) => !WORDS.event.test(noun) && !placeIn(noun));
  const queue = queueNamed(object) ?? identifier(nouns.slice(0, 3).join(" ") || broker, "events");
  emitFallible(reading, { kind: "publish", queue, fields: keysInHand(reading) }, "publish");
}

function effectOf(clause: Clause | undefined, words: string): External["effect"] | undefined {
  const meaning = clause?.meaning;
  if (meaning === "read" || meaning === "check" || meaning === "invalidate" || /\bGET\b/.test(words)) return "none";
  if (placeIn(spaced(words)) === "storage") return meaning === "perform" || meaning === "begin" ? "none" : "write";
  if (meaning === "pay") return "payment";
  if (meaning === "notify" || WORDS.notification.test(spaced(words))) return "notification";
  // Opening a checkout session or an intent moves no money.
  const isOpening =
    meaning === "insert" && WORDS.payment.test(spaced(words)) && /\b(?:order|checkout)\b/.test(spaced(words));
  if (isOpening || /\b(?:session|intent|link|url|token)\b/.test(spaced(words))) return "none";
  if (WORDS.payment.test(spaced(words)) || /\bpayment\b/i.test(words)) return "payment";
  // In `POST /account/withdraw` the path holds the verb.
  const meanings = /\bPOST \//.test(words)
    ? spaced(words)
        .split(" ")
        .map((word) => verbOf(word)?.meaning)
    : [meaning];
  return /\b(?:PUT|PATCH|DELETE) \//.test(words) || meanings.some((each) => each && WRITING.includes(each))
    ? "write"
    : undefined;
}

/** A call to something outside. When a later branch asks whether it worked, a refusal is caught for that branch. */
export function call(reading: Reading, text: string, clause: Clause | undefined, party = ""): void {
  const known = effectOf(clause, `${party} ${text}`);
  const action = clause
    ? `${clause.lemma} ${nounsOf(headOf(clause.object)).slice(0, 2).join(" ")}`
    : spaced(text).split(" ").slice(0, 3).join(" ");
  const unnamed = known === "payment" ? "payments" : "";
  const owner = party ? identifier(party, "service") : unnamed;
  const isRefund = known === "payment" && /refund|\bvoid/i.test(text);
  const name = [owner, isRefund ? "refund" : identifier(action, "call")].filter(Boolean).join(".");
  // Prose that only says "send an email" makes no promise that it arrives exactly once.
  const tolerates = known === "notification" ? (["duplicate", "loss"] as const) : undefined;
  reading.externals.set(name, compact({ name, span: reading.span, effect: known ?? "none", tolerates }));
  if (!known) reading.assume(`${name} is taken to change nothing that would have to be taken back.`);
  for (const other of isRefund ? reading.externals.values() : []) {
    if (other.effect === "payment" && other.name !== name) reading.externals.set(other.name, { ...other, undo: name });
  }
  const table = known === "payment" || known === "write" ? (reading.recent.at(-1) ?? subjectOf(reading)) : undefined;
  const args = table ? [rowOf(reading, table).keyValue()] : [];
  const key = table && /idempoten/i.test(`${text} ${reading.flow.context}`) ? args[0] : undefined;
  const sent = compact({ kind: "call" as const, external: name, args, key });
  if (known === "payment" || known === "write") emitFallible(reading, sent, clause?.lemma ?? "call");
  else {
    reading.emit(sent);
    reading.focus.worked = undefined;
  }
}
