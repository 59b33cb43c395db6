import { headOf, spaced } from "../language/phrases.js";
import { participleOf, WORDS } from "../language/vocabulary.js";
import type { Table } from "../schema.js";
import { assignmentsIn } from "../steps/assignments.js";
import { namesOwnThing, tableOf } from "../steps/objects.js";
import type { Reading } from "../steps/reading.js";
import { update } from "../steps/writes.js";
import { type Act, done, pass } from "./act.js";
import { check } from "./checks.js";

/** "Mark the order paid" leaves out its "as". */
function withState(lemma: string, object: string): string {
  if (lemma !== "mark" || /\b(?:as|to)\s|[=:]/.test(object)) return object;
  return object.replace(/(?<=\S)\s(?=(?:`\w+`|\w+ed)(?:$|\s(?:in|for|with)\s))/, " as ");
}

/** An act on the table that the clause's object names. */
export function onTable(act: (reading: Reading, table: Table, object: string) => void): Act {
  return (reading, { object, subject, meaning, lemma, place, hint }) => {
    const isMove =
      meaning === "write" &&
      /^(?:become|enter|reach|move|transition)$/.test(lemma) &&
      reading.tablesIn(object).length === 0;
    const text = isMove ? `${subject} to ${object.replace(/^(?:in)?to\s/, "")}` : withState(lemma, object);
    const stored =
      place === "database" || lemma === "insert" || lemma === "persist" || (isMove && /^`\w+`$/.test(object));
    const table = tableOf(reading, text, { stored, hint, existing: meaning === "write" });
    if (table && isMove && subject) reading.narrated = true;
    if (table) return done(act(reading, table, text));
    return WORDS.stateless.test(spaced(headOf(object))) && !place && meaning !== "save" && pass(reading);
  };
}

/** "Cancel the order" moves it to the state that the verb names. */
export const advance: Act = (reading, said) => {
  const { lemma, object, place, hint } = said;
  if (lemma === "confirm" && (/^(?:that|if|whether)\b/i.test(object) || WORDS.success.test(object)))
    return check(reading, said);
  const table =
    (namesOwnThing(reading, headOf(object)) ? undefined : reading.tablesIn(headOf(object))[0]) ??
    tableOf(reading, object, { stored: place === "database", hint, existing: true });
  if (!table) return false;
  // A verb that names none of the known states may lead to any of them.
  const state = table.stateAfter(lemma) ?? (table.hasStates ? undefined : participleOf(lemma));
  const set = state === undefined ? [] : assignmentsIn(reading, table, `to ${state}`);
  return set.length > 0 && done(update(reading, table, object, set));
};
