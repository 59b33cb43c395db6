import { headOf } from "../language/phrases.js";
import { type Meaning, WORDS } from "../language/vocabulary.js";
import type { Reading } from "../steps/reading.js";
import { read } from "../steps/reads.js";
import { declaredEntry, entryIn } from "../steps/resources.js";
import { call, publish } from "../steps/services.js";
import { insert, remove, save, update } from "../steps/writes.js";
import { type Act, done, type Said } from "./act.js";
import { check } from "./checks.js";
import { answer, local, refuse, stop } from "./endings.js";
import { inResource } from "./entries.js";
import { begin, closing, lock, unlock } from "./locks.js";
import { announce, callOut, payment, perform, send } from "./messages.js";
import { change } from "./quantities.js";
import { advance, onTable } from "./tables.js";

const ACTS: Readonly<Record<Meaning, Act>> = {
  read: onTable(read),
  check,
  write: onTable(update),
  advance,
  save: onTable(save),
  insert: onTable(insert),
  increase: change("+"),
  decrease: change("-"),
  delete: onTable(remove),
  lock,
  unlock,
  begin,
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
  refuse,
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

/** "A Stripe customer" and "an account via the partner API" are made outside. */
function isAtProvider(object: string): boolean {
  return WORDS.provider.test(headOf(object)) || /^[^,(]*\b(?:via|through) (?:\w+ ){0,2}(?:API|SDK)\b/.test(object);
}

/** Where a clause goes decides as much as its verb: "save" in a cache is no INSERT. */
export function act(reading: Reading, said: Said): boolean {
  const { meaning, place, object, party, text } = said;
  if (place === "external") return done(call(reading, text, said, party));
  if (!place && meaning === "insert" && isAtProvider(object)) return done(call(reading, text, said));
  if (place === "queue" && isPublishing(said)) return done(publish(reading, object, party));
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
