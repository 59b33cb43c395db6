/** Messages to queues, and calls to the outside. */
import type { External } from "../../../model/design.js";
import type { Action } from "../../../model/steps.js";
import type { Draft } from "../../draft.js";
import { wordsOf } from "../../names.js";
import type { Clause } from "../language/clause.js";
import { remarkOn } from "../language/outline.js";
import { headOf, identifier, nounsOf, queueNamed, spaced } from "../language/phrases.js";
import { CHANGING, placeIn, WORDS } from "../language/vocabulary.js";
import type { FlowBuilder } from "./builder.js";

/** False when the text names no message. */
export function publish(builder: FlowBuilder, object: string, broker = ""): boolean {
  const nouns = nounsOf(headOf(object)).filter(
    (noun) => !WORDS.event.test(noun) && !placeIn(noun) && !/^(?:it|them)$/.test(noun),
  );
  const queue =
    queueNamed(object) ?? identifier(nouns.slice(0, 3).join(" ") || broker, WORDS.event.test(object) ? "events" : "");
  const fields = builder.recent
    .slice(-2)
    .map((table) => ({ name: `${table.singular}_id`, value: builder.rowOf(table).keyValue() }));
  return queue !== "" && !!builder.emitFallible({ kind: "publish", queue, fields }, "publish");
}

function effectOf({ meaning, text }: Clause, party: string): External["effect"] | undefined {
  const words = spaced(`${party} ${text}`);
  if (meaning === "read" || meaning === "check") return "none";
  if (meaning === "local") return undefined;
  if (meaning === "pay") return "payment";
  if (meaning === "notify" || WORDS.notification.test(words)) return "notification";
  // Whether a session, an intent or a customer at a payment provider moves money is not known.
  if (WORDS.payment.test(words))
    return /\b(?:session|intent|link|order|customer)\b/.test(words) ? undefined : "payment";
  return CHANGING.includes(meaning) ? "write" : undefined;
}

/** Prose that only says "send an email" or "call the service" does not say what a lost or repeated call costs. */
function askAboutCall({ silences, at: { span } }: FlowBuilder, external: string, isNotice: boolean): void {
  const name = isNotice ? "notifications_may_be_lost" : wordsOf(`${external} is harmless`).join("_");
  const mishap = `${isNotice ? "an email or other notification" : `a call to ${external}`} is lost or repeated`;
  const facts: Partial<External> = isNotice ? { tolerates: ["duplicate", "loss"] } : { effect: "write" };
  const answer = isNotice ? "yes" : "no";
  const drafts: Draft[] = [
    ...(silences.get(name)?.[answer] ?? []),
    { rank: "exact", externals: [{ name: external, span, ...facts }] },
  ];
  const sentences = { ifYes: `It is harmless if ${mishap}.`, ifNo: `It is not acceptable that ${mishap}.` };
  silences.set(name, { name, span, ask: `Is it harmless if ${mishap}?`, ...sentences, [answer]: drafts });
}

/** A step that names an idempotency key has one. A section that speaks of idempotency may mean one. */
function withKey(builder: FlowBuilder, sent: Extract<Action, { kind: "call" }>, text: string): Action {
  const [key] = sent.args;
  const remark = remarkOn(builder.flow, /idempoten/i);
  if (key && /idempoten/i.test(text)) return { ...sent, key };
  if (!key || !remark || remark.denies) return sent;
  const deed = `call ${sent.external} with an idempotency key`;
  const keyed = { ...sent, key, span: builder.at.span };
  const condition = builder.leaveOpen(`keys ${sent.external}`, deed, remark.span);
  return { kind: "if", condition, body: [keyed], otherwise: [{ ...sent, ...builder.at }] };
}

/** A call to something outside. False when its verb says neither that it is one nor what it does. */
export function call(builder: FlowBuilder, clause: Clause, party = ""): boolean {
  const { externals, at } = builder;
  const effect = effectOf(clause, party);
  if (!effect && clause.meaning !== "send" && !CHANGING.includes(clause.meaning)) return false;
  const isRefund = effect === "payment" && /refund/i.test(clause.text);
  const action = isRefund ? "refund" : `${clause.lemma} ${nounsOf(headOf(clause.object)).slice(0, 2).join(" ")}`;
  const owner = identifier(party, effect === "payment" ? "payments" : "");
  const name = [owner, identifier(action, "call")].filter(Boolean).join(".");
  for (const other of isRefund ? externals.values() : [])
    if (other.effect === "payment" && other.name !== name) externals.set(other.name, { ...other, undo: name });
  externals.set(name, { name, span: at.span, effect: effect ?? "none" });
  if (!effect || effect === "notification") askAboutCall(builder, name, effect === "notification");
  const table = effect === "payment" || effect === "write" ? (builder.recent.at(-1) ?? builder.subject) : undefined;
  const args = table ? [builder.rowOf(table).keyValue()] : [];
  return !!builder.emitFallible(withKey(builder, { kind: "call", external: name, args }, clause.text), clause.lemma);
}
