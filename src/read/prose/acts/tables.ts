import { headOf, nounsOf, spaced } from "../language/phrases.js";
import { splitAt } from "../language/sentence.js";
import { participleOf, WORDS } from "../language/vocabulary.js";
import type { Table } from "../schema.js";
import { assignmentsIn } from "../steps/assignments.js";
import { tableOf } from "../steps/objects.js";
import type { Reading } from "../steps/reading.js";
import { aggregate } from "../steps/reads.js";
import type { Narrowing } from "../steps/row.js";
import { update } from "../steps/writes.js";
import { type Act, pass, type Said } from "./act.js";
import { check } from "./checks.js";
import { narrowingOf } from "./narrowing.js";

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

type TableAct = (reading: Reading, table: Table, object: string, narrowing?: Narrowing) => boolean;

function actOn(reading: Reading, act: TableAct, said: Said): boolean {
  const { object, subject, meaning, lemma, place, hint } = said;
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
  const table = tableOf(reading, text, { stored, hint, fresh: meaning === "insert" });
  if (table) {
    const narrowing = narrowingOf(reading, table, said);
    return narrowing !== undefined && act(reading, table, text, narrowing);
  }
  const isStateless = WORDS.stateless.test(spaced(head)) && !WORDS.state.test(spaced(head));
  return isStateless && !place && meaning !== "save" && pass(reading);
}

/** An act on each table that the clause's object names. */
export function onTable(act: TableAct): Act {
  return (reading, said) => objectsIn(reading, said.object).every((object) => actOn(reading, act, { ...said, object }));
}

export const isTally = ({ lemma, object }: Said): boolean =>
  lemma === "count" || lemma === "sum" || /^the (?:number|count) of\s/i.test(object);

/** Counts rows, or sums a column of them. */
export const tally: Act = (reading, said) => {
  const object = said.object.replace(/^(?:the (?:number|count) of|how many)\s/i, "");
  const onRows: TableAct = (_, table, text, narrowing) =>
    aggregate(
      reading,
      table,
      text,
      narrowing,
      said.lemma === "sum" ? (table.columnsIn(headOf(text))[0] ?? table.quantity()) : undefined,
    );
  return actOn(reading, onRows, { ...said, object });
};

/** "Cancel the order" moves it to the state that the verb names. */
export const advance: Act = (reading, said) => {
  const { lemma, object, place, hint } = said;
  if (lemma === "confirm" && (/^(?:that|if|whether)\b/i.test(object) || WORDS.success.test(object)))
    return check(reading, said);
  const table = tableOf(reading, object, { stored: place === "database", hint });
  if (!table) return false;
  // A verb that names none of the known states may lead to any of them.
  const state = table.stateAfter(lemma) ?? (table.hasStates ? undefined : participleOf(lemma));
  const set = state === undefined ? [] : assignmentsIn(reading, table, `to ${state}`);
  const narrowing = set.length > 0 ? narrowingOf(reading, table, said) : undefined;
  return narrowing !== undefined && update(reading, table, object, narrowing, set);
};
