import { headOf, spaced } from "../language/phrases.js";
import { WORDS } from "../language/vocabulary.js";
import { isQuantityName } from "../schema.js";
import { call, publish, queueNamed } from "../steps/services.js";
import { type Act, done, pass } from "./act.js";
import { begin } from "./locks.js";
import { change } from "./quantities.js";

export const send: Act = (reading, said) => {
  const words = spaced(said.object);
  if (WORDS.notification.test(words) || WORDS.payment.test(words)) return done(call(reading, said.text, said));
  if (/\bevents?\b/.test(words)) return publish(reading, said.object);
  // "The till sends the card number" tells how the request comes in.
  const isIncoming =
    said.subject !== "" &&
    reading.emitted.every(({ kind }) => kind === "pass") &&
    !/\b(?:we|it|system|to)\b/i.test(said.text);
  if (isIncoming || /\bresponses?\b|\bto (?:the )?(?:client|user|browser)\b/.test(words)) return pass(reading);
  return /\b(?:api|service|provider|gateway|webhook)\b/.test(words) && done(call(reading, said.text, said));
};

export const callOut: Act = (reading, said) => done(call(reading, said.text, said));

/** Credits and balances are paid in the database, and money through a provider. */
export const payment: Act = (reading, said) => {
  if (said.place !== "database" && !isQuantityName(headOf(said.object))) return callOut(reading, said);
  return change(said.lemma === "refund" ? "+" : "-")(reading, said);
};

export const announce: Act = (reading, said) => {
  const { lemma, object, place } = said;
  const isPlain =
    /^(?:push|dispatch|fire|produce)$/.test(lemma) && place !== "queue" && !WORDS.event.test(spaced(object));
  // "Enqueue the job" may as well mean a table that serves as a queue.
  if (lemma === "enqueue" && !place && !queueNamed(object) && reading.tablesIn(headOf(object)).length > 0) return false;
  return isPlain ? send(reading, said) : publish(reading, object);
};

/** "Process" and "run" say little, so their object decides. */
export const perform: Act = (reading, said) => {
  if (/\b(?:payment|charge|refund)\b/i.test(headOf(said.object)))
    return done(call(reading, said.text, { ...said, meaning: "pay" }));
  return /\btransaction\b/i.test(headOf(said.object)) && begin(reading, said);
};
