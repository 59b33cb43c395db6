import { nameKey, wordsOf } from "../../names.js";
import { isCommonState } from "../../notations/states/vocabulary.js";
import { headOf, nounsOf } from "../language/phrases.js";
import { placeIn, WORDS } from "../language/vocabulary.js";
import { inferredTable, isQuantityName, type Table } from "../schema.js";
import type { Reading } from "./reading.js";

export const NOT_A_TABLE =
  /^(?:it|them|id|key|value|email|name|status|state|change|all|and|or|not|no|by|to|in|with|for|transaction|lock|\d.*)$/;

export function adopt(reading: Reading, noun: string, asWritten = false): Table {
  const table = reading.table(noun) ?? inferredTable(noun, reading.span, asWritten);
  reading.tables.set(nameKey(table.name), table);
  return table;
}

function isTableNoun(noun: string, stored: boolean): boolean {
  if (stored && WORDS.kept.test(noun)) return true;
  return (
    /^[a-z]{3,}$/.test(noun) &&
    !(isCommonState(noun) && /(?:ed|ing)$/.test(noun)) &&
    !NOT_A_TABLE.test(nameKey(noun)) &&
    !isQuantityName(noun) &&
    !WORDS.stateless.test(noun) &&
    !placeIn(noun) &&
    noun !== "api"
  );
}

export const isThing = (noun: string): boolean =>
  [WORDS.kept, WORDS.belonging, WORDS.entity].some((words) => words.test(noun));

const CODE_NAME = /^`?[a-z]+[A-Z_]\w*`?$/;

const CLASS_NAME = /^`?([A-Z][a-z]+(?:[A-Z][a-z]+)+)(?:`|\s)|^(?:an? )?(?:new )?`([A-Z][a-z]\w+)`/;
const ROW_WORD = /\b(?:rows?|records?|by id|with status)\b/i;
const OWNER = /([\w-]+)(?:['’]s\b|\.\w)/;

/** The words that say what an object is: a class's name, the owner of a field, or else all but those that pick it out. */
function namingWordsOf(head: string, stored: boolean): string[] {
  const className = CLASS_NAME.exec(head)?.slice(1).find(Boolean);
  const owner = isThing(nounsOf(head).at(-1) ?? "") ? undefined : OWNER.exec(head)?.[1];
  const plain = head.replace(/`[^`]*`/g, (code) => (stored ? code : "")).replace(/\w+['’]s\b/, "");
  const words = nounsOf(className ?? owner ?? plain).filter((word) => !WORDS.adverb.test(word));
  return words.filter((word, at) => !WORDS.modifier.test(word) || at === words.length - 1);
}

/** The nouns that would name an object's table: "reset token" of "the new reset token", "order" of "order status". */
function tableNounsOf(head: string, stored: boolean): { nouns: string[]; hasField: boolean } {
  const words = namingWordsOf(head, stored);
  const isField = (word: string, at: number): boolean =>
    WORDS.state.test(word) || isQuantityName(word) || (at > 0 && at === words.length - 1 && WORDS.attribute.test(word));
  const field = words.findIndex(isField);
  const named = field < 0 ? words : words.slice(0, field);
  const nouns = named.filter((word) => !/ed$|ing$/.test(word) || named.at(-1) === word).slice(-2);
  return { nouns: words.length > 3 ? [] : nouns, hasField: field >= 0 };
}

/** Beside tables that are defined in full, a plain noun is more likely a value than a table that was left out. */
function isRuledOut({ setting: { schema } }: Reading, noun: string, isSaidStored: boolean): boolean {
  return schema.countsInColumn(noun) || (schema.isSpelledOut && !isSaidStored && !isThing(noun));
}

/** A noun is taken for a table only where something shows that the flow is about stored things. */
export function inferTable(reading: Reading, object: string, stored: boolean): Table | undefined {
  return calledTable(reading, object) ?? tableOfNouns(reading, object, stored);
}

/** One that the text calls a table. */
function calledTable(reading: Reading, object: string): Table | undefined {
  const called = /[`"]?(\w+)[`"]?\s+table\b|\b(?:table|into)\s+`(\w+)`|\bINTO (\w+)/
    .exec(object)
    ?.slice(1)
    .find(Boolean);
  if (called && called !== "the" && isTableNoun(wordsOf(called).at(-1) ?? "", true))
    return adopt(reading, called, /s$|_/.test(called) || object.includes(`\`${called}\``));
  return undefined;
}

function tableOfNouns(reading: Reading, object: string, stored: boolean): Table | undefined {
  const head = headOf(object);
  const { nouns, hasField } = tableNounsOf(head, stored);
  const noun = nouns.at(-1);
  if (!noun || CODE_NAME.test(head) || !isTableNoun(noun, stored || hasField) || reading.isInward) return undefined;
  if (isRuledOut(reading, noun, stored || ROW_WORD.test(object))) return undefined;
  const { name, standing, endpoint } = reading.flow;
  if (!stored && WORDS.onDisk.test(noun) && standing !== "certain") return undefined;
  const isTopic = WORDS.entity.test(noun) || wordsOf(name).some((word) => nameKey(word) === nameKey(noun));
  const isEndpoint = endpoint !== undefined || (name.includes("/") && standing === "certain");
  const looksStored = hasField || ROW_WORD.test(object);
  if (!stored && !isEndpoint && !looksStored && !(isTopic && standing === "named")) return undefined;
  // "Sender wallet" is a row of wallets.
  const isOwned = WORDS.entity.test(noun) && WORDS.party.test(nouns[0] ?? "") && !WORDS.entity.test(nouns[0] ?? "");
  if (isOwned) return adopt(reading, noun);
  const qualified = nouns.every((each) => isTableNoun(each, stored || hasField));
  return qualified || stored ? adopt(reading, qualified ? nouns.join(" ") : noun) : undefined;
}
