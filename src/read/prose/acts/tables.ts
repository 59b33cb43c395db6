import { headOf, nounsOf, spaced } from "../language/phrases.js";
import { splitAt } from "../language/sentence.js";
import { participleOf, WORDS } from "../language/vocabulary.js";
import type { Table } from "../schema.js";
import { assignmentsIn } from "../steps/assignments.js";
import { namesOwnThing, tableOf } from "../steps/objects.js";
import type { Reading } from "../steps/reading.js";
import { update } from "../steps/writes.js";
import { type Act, done, pass, type Said } from "./act.js";
import { check } from "./checks.js";

/** "Mark the order paid" leaves out its "as". */
function withState(lemma: string, object: string): string {
  if (lemma !== "mark" || /\b(?:as|to)\s|[=:]/.test(object)) return object;
  return object.replace(/(?<=\S)\s(?=(?:`\w+`|\w+ed)(?:$|\s(?:in|for|with)\s))/, " as ");
}

/** "The order and its invoice" is two objects, when each part is a table that is known. */
function objectsIn(reading: Reading, object: string): string[] {
  const parts = splitAt(object, /,\s+(?:and\s+)?|\s(?:and|[&+])\s/g);
  const isBare = (part: string): boolean => nounsOf(headOf(part)).length === nounsOf(part.replace(/\(.*/, "")).length;
  const namesTable = (part: string): boolean =>
    reading.tablesIn(headOf(part)).some((table) => table.endsIn(nounsOf(headOf(part)).at(-1) ?? ""));
  return parts.length > 1 && parts.every(isBare) && parts.slice(1).every(namesTable) ? parts : [object];
}

type TableAct = (reading: Reading, table: Table, object: string) => void;

function actOn(reading: Reading, act: TableAct, { object, subject, meaning, lemma, place, hint }: Said): boolean {
  const isMove =
    meaning === "write" &&
    /^(?:become|enter|reach|move|transition)$/.test(lemma) &&
    reading.tablesIn(object).length === 0;
  const text = isMove ? `${subject} to ${object.replace(/^(?:in)?to\s/, "")}` : withState(lemma, object);
  const head = headOf(text);
  // "All other bids" are rows that no key picks out, and "the total updates instantly" has no object.
  if (meaning !== "read" && (/\bother\b/i.test(head) || (nounsOf(text).length === 1 && WORDS.adverb.test(text))))
    return false;
  const stored =
    place === "database" || lemma === "insert" || lemma === "persist" || (isMove && /^`\w+`$/.test(object));
  const table = tableOf(reading, text, { stored, hint, existing: meaning === "write", fresh: meaning === "insert" });
  if (table && isMove && subject) reading.narrated = true;
  if (table) return done(act(reading, table, text));
  const isStateless = WORDS.stateless.test(spaced(head)) && !WORDS.state.test(spaced(head));
  return isStateless && !place && meaning !== "save" && pass(reading);
}

/** An act on each table that the clause's object names. */
export function onTable(act: TableAct): Act {
  return (reading, said) => objectsIn(reading, said.object).every((object) => actOn(reading, act, { ...said, object }));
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
