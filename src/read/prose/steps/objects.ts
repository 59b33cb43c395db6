import { nameKey, wordsOf } from "../../names.js";
import { isCommonState } from "../../notations/states/vocabulary.js";
import { headOf, nounsOf, spaced } from "../language/phrases.js";
import { placeIn, verbOf, WORDS } from "../language/vocabulary.js";
import { inferredTable, isQuantityName, type Table } from "../schema.js";
import type { Reading } from "./reading.js";

const NOT_A_TABLE =
  /^(?:it|them|id|key|value|email|name|status|state|change|all|and|or|not|no|by|to|in|with|for|transaction|lock|\d.*)$/;

export function adopt(reading: Reading, noun: string, asWritten = false): Table {
  const table = reading.table(noun) ?? inferredTable(noun, reading.span, asWritten);
  reading.tables.set(nameKey(table.name), table);
  return table;
}

function isTableNoun(noun: string): boolean {
  return (
    /^[a-z]{3,}$/.test(noun) &&
    !(isCommonState(noun) && /(?:ed|ing)$/.test(noun)) &&
    !NOT_A_TABLE.test(nameKey(noun)) &&
    !isQuantityName(noun) &&
    !WORDS.stateless.test(noun) &&
    !placeIn(noun)
  );
}

/** What the flow is about: the table that its name mentions, or the last collection in its endpoint's path. */
export function subjectOf(reading: Reading): Table | undefined {
  const { name } = reading.flow;
  const collections = [...name.matchAll(/\/([a-z][\w-]*s)(?=\/|$|\s)/gi)]
    .map(([, noun = ""]) => noun)
    .filter((noun) => !/^status$/i.test(noun));
  const known = reading.tablesIn(collections.toReversed().join(" / "))[0] ?? reading.tablesIn(name)[0];
  const last = collections.at(-1);
  return known ?? (last === undefined ? undefined : adopt(reading, last));
}

/** A noun is taken for a table only where something shows that the flow is about stored things. */
function inferTable(reading: Reading, object: string, stored: boolean): Table | undefined {
  const called = /[`"]?(\w+)[`"]?\s+table\b|\b(?:table|into)\s+`(\w+)`|\bINTO (\w+)/
    .exec(object)
    ?.slice(1)
    .find(Boolean);
  if (called && isTableNoun(wordsOf(called).at(-1) ?? "") && called !== "the")
    return adopt(reading, called, /s$|_/.test(called) || object.includes(`\`${called}\``));
  const head = headOf(object);
  if (/^`?[a-z]+[A-Z_]\w*`?$/.test(head)) return undefined;
  const owner = /([\w-]+)(?:['’]s\b|\.\w)/.exec(head)?.[1];
  const nouns = nounsOf(owner ?? head.replace(/`[^`]*`/g, (code) => (stored ? code : "")));
  const end = nouns.findIndex((noun) => WORDS.state.test(noun) || isQuantityName(noun));
  const words = (end < 0 ? nouns : nouns.slice(0, end))
    .filter((word) => !/ed$|ing$/.test(word) || nouns.at(-1) === word)
    .slice(-2);
  const noun = words.at(-1) ?? "";
  if (nouns.length > 3 || !words.every(isTableNoun) || !noun) return undefined;
  if (!stored && WORDS.onDisk.test(noun) && reading.flow.standing !== "certain") return undefined;
  const inName = WORDS.entity.test(noun) || wordsOf(reading.flow.name).some((word) => nameKey(word) === nameKey(noun));
  const isEndpoint = reading.flow.name.includes("/") && reading.flow.standing === "certain";
  const looksStored = end >= 0 || /\b(?:rows?|records?|by id|with status)\b/i.test(object);
  if (!stored && !isEndpoint && !looksStored && !(inName && reading.flow.standing === "named")) return undefined;
  return adopt(reading, words.join(" "));
}

/** The table that a verb's object is, or belongs to. `stored` says that the step is known to go to the database. */
export function tableOf(
  reading: Reading,
  object: string,
  { stored = false, hint = "", existing = false } = {},
): Table | undefined {
  const { schema } = reading.setting;
  const head = headOf(object);
  const placed = /\b(?:in|into|to|from)\s+(?:the\s+)?((?:\S+\s+){1,3}table\b|`\w+`)/i.exec(object)?.[1] ?? "";
  const held = (): Table | undefined => reading.recent.find((table) => table.columnsIn(head).length > 0);
  const isPronoun = nounsOf(head).every((noun) => NOT_A_TABLE.test(nameKey(noun)) || placeIn(noun));
  const byState = (): Table | undefined =>
    reading.recent.find((table) => table.statesIn(object).length > 0) ?? schema.ownerOfStateIn(object);
  const code = stored ? /^`([a-z_]+s)`$|^`?([a-z]+(?:_[a-z]+)+)`?$/.exec(head)?.slice(1).find(Boolean) : undefined;
  if (
    code &&
    !existing &&
    !held() &&
    !WORDS.state.test(spaced(code)) &&
    (!isQuantityName(code) || wordsOf(code).length > 2) &&
    !schema.ownerOfColumnIn(code)
  )
    return adopt(reading, code, true);
  const named =
    reading.tablesIn(placed)[0] ??
    reading.tablesIn(head).at(-1) ??
    held() ??
    schema.endingIn(nounsOf(head.replace(/\s`[A-Z_]+`$/, "")).join(" "));
  if (named) return named;
  const inHand = (): Table | undefined => reading.tablesIn(hint)[0] ?? reading.recent[0] ?? subjectOf(reading);
  if (isPronoun) {
    const inner = reading.tablesIn(object.replace(/[=:]\s*\S+/g, ""))[0];
    return (
      (WORDS.state.test(object) ? byState() : undefined) ??
      inner ??
      inferTable(reading, object, stored) ??
      inHand() ??
      (stored ? inferTable(reading, hint, true) : undefined)
    );
  }
  // What is updated must be there already: more likely a field of a declared table than a table that nothing declares.
  const declared = existing && stored ? [inHand()].find((table) => table && !table.entity.inferred) : undefined;
  const owner =
    schema.ownerOfColumnIn(head) ?? declared ?? inferTable(reading, object, stored) ?? reading.tablesIn(object)[0];
  if (owner) return owner;
  const isField = /`\w+`|_|[a-z][A-Z]/.test(head) || isQuantityName(head);
  return isField || stored ? (inHand() ?? inferTable(reading, hint, true)) : undefined;
}

/** Whether a text speaks of anything shared. */
export function mentionsState(reading: Reading, text: string): boolean {
  const words = spaced(text);
  if (WORDS.stateful.test(words) || WORDS.quantity.test(words) || placeIn(words) || reading.resourceIn(text))
    return true;
  return (
    !WORDS.stateless.test(words) &&
    reading.tablesIn(text).some((table) => !verbOf(table.singular) && !WORDS.client.test(table.singular))
  );
}
