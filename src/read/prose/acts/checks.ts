import { knownTest } from "../conditions/index.js";
import { negate, partsOf } from "../conditions/reader.js";
import { ANY_ROW } from "../statements.js";
import { tableOf } from "../steps/objects.js";
import { lookUp, read } from "../steps/reads.js";
import { isOfRequest } from "../steps/shared.js";
import { type Act, done, pass } from "./act.js";

const NOT_DONE = /\b(?:not|never|no longer|cannot|without)\b|n['’]t\b/i;

const verify: Act = (reading, { object, place, hint }) => {
  const isQuestion = /^(?:if|whether|for)\b/i.test(object);
  const text = object.replace(/^(?:that|if|whether|for)\s+/i, "");
  const parts = partsOf(text).map((part) => {
    const test = knownTest(reading, part);
    const isAlarm =
      /\b(?:already|duplicate|insufficient|expired|sold out|out of stock)\b/i.test(part) &&
      !NOT_DONE.test(part) &&
      !/\bno\b/i.test(part);
    return { part, test, required: test && isQuestion && isAlarm ? negate(test) : test };
  });
  const known = parts.filter(({ test }) => test);
  for (const { test, required } of known) {
    const step = test && required && reading.ask(test, required);
    // "Check if the email exists" does not say which answer is wanted. An insert after it does.
    if (step && required === ANY_ROW && !reading.beforeBranch)
      [...reading.focus.rows.values()].at(-1)?.expectPresent(step);
  }
  const unknown = parts.filter(({ test, part }) => !test && (place === "database" || !isOfRequest(reading, part)));
  if (unknown.length === 0) return known.length > 0 || pass(reading);
  // "Check the order's status" only reads; the branch that follows says what is tested.
  const table = reading.beforeBranch ? tableOf(reading, text, { stored: place === "database", hint }) : undefined;
  if (table) return done(reading.focus.rows.get(table)?.loaded ? undefined : read(reading, table, text));
  return false;
};

const exists: Act = (reading, { object, hint }) => lookUp(reading, `${object} ${hint}`, hint) !== undefined;

export const check: Act = (reading, said) => (said.lemma === "exist" ? exists : verify)(reading, said);
