import type { Ending } from "../../../model/steps.js";
import { headOf, identifier, spaced } from "../language/phrases.js";
import { WORDS } from "../language/vocabulary.js";
import { fieldOf } from "../steps/fields.js";
import type { Reading } from "../steps/reading.js";
import { mentionsState } from "../steps/shared.js";
import { sumIn, valueNamed } from "../steps/values.js";
import { type Act, done, pass } from "./act.js";

const REFUSAL = /\b(?:not found|conflict|insufficient|halt|sold out|out of stock|already)\b/;
const BY_STATUS: Readonly<Record<string, Ending>> = { 2: "ok", 3: "ok", 4: "rejected", 5: "failed" };

export function endingIn(text: string): Ending | undefined {
  const status = /(?<![\w.-])([2-5])\d\d\b(?!\s?(?:ms|s)\b)/.exec(text)?.[1];
  if (status) return BY_STATUS[status];
  return WORDS.failure.test(spaced(text)) || REFUSAL.test(spaced(text)) ? "rejected" : undefined;
}

/** "Return the seat to the pool" is no reply. */
export const answer: Act = (reading, { lemma, object }) => {
  const place = lemma === "return" ? /^(?:the|its|their) [\w' ]+ (?:back )?to (.+)/.exec(object)?.[1] : undefined;
  if (place && !/\b(?:client|caller|user|browser|front.?end)\b/i.test(place)) return false;
  return done(reading.emit({ kind: "end", ending: endingIn(object) ?? "ok" }));
};

export const refuse: Act = (reading, { object }) =>
  done(reading.emit({ kind: "end", ending: endingIn(object) === "failed" ? "failed" : "rejected" }));

export const stop: Act = (reading, { lemma, object }) =>
  !(/^(?:stop|discard)$/.test(lemma) && reading.tablesIn(headOf(object)).length > 0) &&
  done(reading.emit({ kind: "end", ending: "ok" }));

/** "Compute the new total as `total` plus the amount" is kept for the step that stores it. */
function keepComputed(reading: Reading, object: string): void {
  const [, name = "", formula = ""] =
    /^(.+?)\s*(?:\sas\s|=|:\s)\s*(.+)$/.exec(object.replace(/^`([^`]*)`$/, "$1")) ?? [];
  const sum = sumIn(formula);
  const field = sum && fieldOf(reading, sum.left, { infer: false });
  if (!field || !reading.focus.rows.get(field.table)?.loaded) return;
  reading.focus.computed = {
    name: identifier(name, "result"),
    column: field.name,
    value: valueNamed(reading, formula),
  };
}

/** Work that touches nothing shared. A value that is shown under a label is kept in sight. */
export const local: Act = (reading, { lemma, subject, object }) => {
  if (/^(?:compute|calculate|derive|let)$/.test(lemma)) keepComputed(reading, object);
  // "Choose a free seat" and "accept the offer" do act on shared rows.
  const isOfRows =
    /^(?:choose|filter|drop|track|resolve|accept|consume|authori[sz]e|remember|convert|fill|generate|prepare)$/.test(
      lemma,
    ) &&
    !WORDS.client.test(subject) &&
    mentionsState(reading, headOf(object));
  // "Wait your turn" and "let go of the row" may be the safeguard.
  if (isOfRows || lemma === "wait" || (lemma === "let" && !/=|\bbe\b/.test(object))) return false;
  const label = /["“]([^"”]+)["”]/.exec(object)?.[1];
  const { value } = reading.focus;
  const isShown = /^(?:show|display)$/.test(lemma) && label && value;
  return isShown ? done(reading.emit({ kind: "show", label, value })) : pass(reading);
};
