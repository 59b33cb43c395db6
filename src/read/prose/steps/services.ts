import type { External } from "../../../model/design.js";
import type { Expr } from "../../../model/sql.js";
import type { Action } from "../../../model/steps.js";
import type { Draft } from "../../draft.js";
import { wordsOf } from "../../names.js";
import type { Clause } from "../language/clause.js";
import { headOf, identifier, nounsOf, spaced } from "../language/phrases.js";
import { placeIn, verbOf, WORDS } from "../language/vocabulary.js";
import { remarkOn } from "../outline.js";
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

/** False when the text names no message. */
export function publish(reading: Reading, object: string, broker = ""): boolean {
  const words = nounsOf(headOf(object));
  const nouns = words.filter((noun) => !WORDS.event.test(noun) && !placeIn(noun) && !/^(?:it|them)$/.test(noun));
  const named = queueNamed(object) ?? identifier(nouns.slice(0, 3).join(" ") || broker, "");
  const queue = named || (words.some((word) => WORDS.event.test(word)) ? "events" : "");
  if (queue) emitFallible(reading, { kind: "publish", queue, fields: keysInHand(reading) }, "publish");
  return queue !== "";
}

export function effectOf(clause: Clause | undefined, words: string): External["effect"] | undefined {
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

/** Prose that only says "send an email" or "call the service" does not say what a lost or repeated call costs. */
function askAboutCall({ silences, span }: Reading, external: string, effect: "notification" | undefined): void {
  const name = effect ? "notifications_may_be_lost" : wordsOf(`${external} is harmless`).join("_");
  const call = effect ? "an email or other notification" : `a call to ${external}`;
  const saying = (facts: Partial<External>): Draft[] => [
    { rank: "exact", externals: [{ name: external, span, ...facts }] },
  ];
  const { yes = [], no = [] } = silences.get(name) ?? {};
  silences.set(name, {
    name,
    span,
    ask: `Is it harmless if ${call} is lost or repeated?`,
    ifYes: `It is harmless if ${call} is lost or repeated.`,
    ifNo: `It is not acceptable that ${call} is lost or repeated.`,
    ...(effect
      ? { yes: [...yes, ...saying({ tolerates: ["duplicate", "loss"] })] }
      : { no: [...no, ...saying({ effect: "write" })] }),
  });
}

/** A step that names an idempotency key has one. A section that speaks of idempotency may mean one. */
function withKey(reading: Reading, sent: Extract<Action, { kind: "call" }>, text: string): Action {
  const [key] = sent.args;
  const remark = remarkOn(reading.flow, /idempoten/i);
  if (key && /idempoten/i.test(text)) return { ...sent, key };
  if (!key || !remark || remark.denies) return sent;
  const deed = `call ${sent.external} with an idempotency key`;
  const condition = reading.leaveOpen(`keys ${sent.external}`, deed, remark.span);
  return { kind: "if", condition, body: [{ ...sent, key, span: reading.span }], otherwise: [reading.step(sent)] };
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
  reading.externals.set(name, { name, span: reading.span, effect: known ?? "none" });
  if (!known || known === "notification") askAboutCall(reading, name, known);
  for (const other of isRefund ? reading.externals.values() : []) {
    if (other.effect === "payment" && other.name !== name) reading.externals.set(other.name, { ...other, undo: name });
  }
  const table = known === "payment" || known === "write" ? (reading.recent.at(-1) ?? subjectOf(reading)) : undefined;
  const args = table ? [rowOf(reading, table).keyValue()] : [];
  const sent = { kind: "call" as const, external: name, args };
  if (known === "payment" || known === "write")
    emitFallible(reading, withKey(reading, sent, text), clause?.lemma ?? "call");
  else {
    reading.emit(sent);
    reading.focus.worked = undefined;
  }
}
