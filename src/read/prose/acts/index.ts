import { headOf } from "../language/phrases.js";
import { type Meaning, WORDS } from "../language/vocabulary.js";
import { insert } from "../steps/inserts.js";
import type { Reading } from "../steps/reading.js";
import { read } from "../steps/reads.js";
import { declaredEntry, entryIn } from "../steps/resources.js";
import { call, publish } from "../steps/services.js";
import { remove, save, update } from "../steps/writes.js";
import { type Act, done, pass, type Said } from "./act.js";
import { check } from "./checks.js";
import { answer, local, refuse, stop } from "./endings.js";
import { inResource } from "./entries.js";
import { begin, closing, lock, unlock } from "./locks.js";
import { announce, callOut, payment, perform, send } from "./messages.js";
import { change } from "./quantities.js";
import { advance, isTally, onTable, tally } from "./tables.js";

/** "Record the time in `seen_at`" changes the row in hand. */
function fillsColumn(reading: Reading, { object }: Said): boolean {
  const [, value = "", place = ""] = /^(.*)\sin(?:to)? (`\w+`)/.exec(object) ?? [];
  return (
    reading.tablesIn(value + place).length === 0 &&
    reading.recent.some((table) => table.columnsInCode(place).length > 0)
  );
}

/** "Open a ticket", "raise an invoice". */
function makesRow(reading: Reading, { object }: Said): boolean {
  const noun = /^an? (?:new )?([\w ]+)$/i.exec(headOf(object))?.[1];
  return noun !== undefined && !/transaction/i.test(noun) && reading.table(noun) !== undefined;
}

/** A verb of refusal may act on a row: "reject the claim", where `rejected` is a state of claims. */
function refusalOf(reading: Reading, said: Said): Act {
  if (said.lemma === "raise" && makesRow(reading, said)) return onTable(insert);
  const isMove = !/\b[45]\d\d\b/.test(said.object) && reading.tablesIn(headOf(said.object))[0]?.stateAfter(said.lemma);
  return isMove ? advance : refuse;
}

const ACTS: Readonly<Record<Meaning, Act>> = {
  read: (reading, said) => (isTally(said) ? tally : onTable(read))(reading, said),
  check,
  write: onTable(update),
  advance,
  save: onTable(save),
  insert: (reading, said) =>
    fillsColumn(reading, said) ? ACTS.write(reading, { ...said, meaning: "write" }) : onTable(insert)(reading, said),
  increase: change("+"),
  decrease: change("-"),
  delete: onTable(remove),
  lock,
  unlock,
  begin: (reading, said) => (makesRow(reading, said) ? onTable(insert) : begin)(reading, said),
  commit: closing("commit"),
  rollback: closing("rollback"),
  cache: (reading, said) => inResource(reading, said, entryIn(reading, said.object)),
  invalidate: onTable(remove),
  publish: announce,
  send,
  pay: payment,
  perform,
  notify: callOut,
  answer,
  refuse: (reading, said) => refusalOf(reading, said)(reading, said),
  stop,
  local,
};

const ABOUT_DATA: readonly Meaning[] = [
  "read",
  "check",
  "write",
  "save",
  "insert",
  "increase",
  "decrease",
  "delete",
  "invalidate",
  "cache",
];

/** In a diagram nearly every message to a broker publishes; in prose only those that put something somewhere do. */
function isPublishing({ meaning, party }: Said): boolean {
  return party
    ? !["delete", "read", "local", "check"].includes(meaning)
    : ["save", "insert", "increase", "send", "write"].includes(meaning);
}

/** Sent to a broker, "order created" is the name of an event. */
function isEventName({ party, form, meaning }: Said): boolean {
  return party !== "" && form === "participle" && meaning !== "publish" && meaning !== "send";
}

/** "A Stripe customer" and "an account via the partner API" are made outside, and "from Stripe" is read there. */
function isAtProvider({ meaning, object }: Said): boolean {
  if (meaning === "read") return WORDS.provider.test(/\s(?:from|at) (?:the )?(\w+)/.exec(object)?.[1] ?? "");
  if (meaning !== "insert") return false;
  return WORDS.provider.test(headOf(object)) || /^[^,(]*\b(?:via|through) (?:\w+ ){0,2}(?:API|SDK)\b/.test(object);
}

/** Where a clause goes decides as much as its verb: "save" in a cache is no INSERT. */
export function act(reading: Reading, said: Said): boolean {
  const { meaning, place, object, party, text } = said;
  if (place === "external") return done(call(reading, text, said, party));
  if (!place && isAtProvider(said)) return done(call(reading, text, said));
  // Taking a message off its queue acknowledges it.
  if (place === "queue" && meaning === "delete" && /^(?:the|that) message\b/i.test(object)) return pass(reading);
  if (place === "queue" && isPublishing(said)) return publish(reading, isEventName(said) ? text : object, party);
  if (/\block/i.test(object) && place === "cache" && ABOUT_DATA.includes(meaning))
    return (meaning === "delete" ? unlock : lock)(reading, said);
  if (place === "storage" && party && meaning !== "local") return done(call(reading, text, said, party));
  if (!ABOUT_DATA.includes(meaning)) return ACTS[meaning](reading, said);
  const declared = meaning === "check" ? undefined : reading.resourceIn(object);
  if (declared) return inResource(reading, said, declaredEntry(reading, declared, object));
  if (place === "storage") return done(call(reading, text, said, party || "storage"));
  if (place === "cache") return inResource(reading, said, entryIn(reading, object));
  return place !== "queue" && ACTS[meaning](reading, said);
}
