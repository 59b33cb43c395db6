import { nameKey, wordsOf } from "../../names.js";
import { isCommonState } from "../../notations/states/vocabulary.js";
import { headOf, isPlural, nounsOf, spaced } from "../language/phrases.js";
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

function isTableNoun(noun: string, stored: boolean): boolean {
  if (stored && WORDS.kept.test(noun)) return true;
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

/** What a step tells about its object, besides its words. */
interface Use {
  /** The step is known to go to the database. */
  readonly stored?: boolean;
  /** Words that may name the table when the object does not, such as a repository's name. */
  readonly hint?: string;
  /** What the step acts on is there already. */
  readonly existing?: boolean;
}

const CODE_NAME = /^`?[a-z]+[A-Z_]\w*`?$/;

/** The nouns that would name an object's table: "reset token" of "the new reset token", "order" of "order status". */
function tableNounsOf(head: string, stored: boolean): { nouns: string[]; hasField: boolean } {
  const owner = (/^([A-Z][a-z]+(?:[A-Z][a-z]+)+) /.exec(head) ?? /([\w-]+)(?:['’]s\b|\.\w)/.exec(head))?.[1];
  const all = nounsOf(owner ?? head.replace(/`[^`]*`/g, (code) => (stored ? code : "")));
  const field = all.findIndex(
    (noun, at) =>
      WORDS.state.test(noun) || isQuantityName(noun) || (at > 0 && WORDS.attribute.test(noun) && at === all.length - 1),
  );
  const named = field < 0 ? all : all.slice(0, field);
  const nouns = named.filter((word) => !/ed$|ing$/.test(word) || named.at(-1) === word).slice(-2);
  return { nouns: all.length > 3 ? [] : nouns, hasField: field >= 0 };
}

/** A noun is taken for a table only where something shows that the flow is about stored things. */
function inferTable(reading: Reading, object: string, stored: boolean): Table | undefined {
  const called = /[`"]?(\w+)[`"]?\s+table\b|\b(?:table|into)\s+`(\w+)`|\bINTO (\w+)/
    .exec(object)
    ?.slice(1)
    .find(Boolean);
  if (called && called !== "the" && isTableNoun(wordsOf(called).at(-1) ?? "", true))
    return adopt(reading, called, /s$|_/.test(called) || object.includes(`\`${called}\``));
  const head = headOf(object);
  const { nouns, hasField } = tableNounsOf(head, stored);
  const noun = nouns.at(-1);
  if (!noun || CODE_NAME.test(head) || !isTableNoun(noun, stored)) return undefined;
  const { name, standing } = reading.flow;
  if (!stored && WORDS.onDisk.test(noun) && standing !== "certain") return undefined;
  const isTopic = WORDS.entity.test(noun) || wordsOf(name).some((word) => nameKey(word) === nameKey(noun));
  const isEndpoint = name.includes("/") && standing === "certain";
  const looksStored = hasField || /\b(?:rows?|records?|by id|with status)\b/i.test(object);
  if (!stored && !isEndpoint && !looksStored && !(isTopic && standing === "named")) return undefined;
  // "Sender wallet" is a row of wallets.
  const isOwned = WORDS.entity.test(noun) && WORDS.party.test(nouns[0] ?? "") && !WORDS.entity.test(nouns[0] ?? "");
  if (isOwned) return adopt(reading, noun);
  const qualified = nouns.every((each) => isTableNoun(each, stored));
  return qualified || stored ? adopt(reading, qualified ? nouns.join(" ") : noun) : undefined;
}

/** A table that only its name in code makes known: "insert `audit_events`". */
function tableInCode(reading: Reading, head: string): Table | undefined {
  const code = /^`([a-z_]+s)`$|^`?([a-z]+(?:_[a-z]+)+)`?$/.exec(head)?.slice(1).find(Boolean);
  if (!code || holderOf(reading, head) || reading.setting.schema.ownerOfColumnIn(code)) return undefined;
  const isField = WORDS.state.test(spaced(code)) || (isQuantityName(code) && wordsOf(code).length <= 2);
  return isField ? undefined : adopt(reading, code, true);
}

function holderOf(reading: Reading, head: string): Table | undefined {
  return reading.recent.find((table) => table.columnsIn(head).length > 0);
}

/** A table that is known already, and that the object names, in full or by its last word, or has a column of. */
function knownTable(reading: Reading, object: string): Table | undefined {
  const head = headOf(object);
  const placed = /\b(?:in|into|to|from)\s+(?:the\s+)?((?:\S+\s+){1,3}table\b|`\w+`)/i.exec(object)?.[1] ?? "";
  const noun = nounsOf(head.replace(/\s`[A-Z_]+`$/, "")).join(" ");
  return (
    reading.tablesIn(placed)[0] ??
    (namesOwnThing(reading, head) ? undefined : (reading.tablesIn(head).at(-1) ?? holderOf(reading, head))) ??
    reading.recent.find((table) => table.endsIn(noun)) ??
    reading.setting.schema.endingIn(noun)
  );
}

/** In "user session" the user only says whose session it is. */
export function namesOwnThing(reading: Reading, head: string): boolean {
  const nouns = nounsOf(head);
  const last = nouns.at(-1) ?? "";
  const table = reading.tablesIn(head).at(-1);
  if (!table || table.endsIn(last) || table.columnsIn(last).length > 0) return false;
  const isField = [WORDS.attribute, WORDS.state, WORDS.quantity, WORDS.stateless].some((words) => words.test(last));
  return WORDS.belonging.test(last) || (table.entity.inferred && isPlural(last) && !isField);
}

/** The table that an object is said to be in or of: "the note on the order", but not "a note for the order". */
function tableAround(reading: Reading, object: string): Table | undefined {
  const phrases = object
    .split(/\s(?=(?:in|into|to|from|on|of|for|with|by)\s)/i)
    .filter((phrase) => !/^(?:for|with|by)\s/i.test(phrase));
  return (
    phrases
      .map((phrase) => headOf(phrase.replace(/^(?:in|into|to|from|on|of)\s/i, "")))
      .flatMap((head) => reading.tablesIn(head).filter((table) => table.endsIn(nounsOf(head).at(-1) ?? "")))[0] ??
    reading.tablesIn(/\(([^()]*)\)/.exec(object)?.[1] ?? "")[0]
  );
}

/** The table that a verb's object is, or belongs to. */
export function tableOf(
  reading: Reading,
  object: string,
  { stored = false, hint = "", existing = false }: Use = {},
): Table | undefined {
  const { schema } = reading.setting;
  const head = headOf(object);
  const named = (stored && !existing ? tableInCode(reading, head) : undefined) ?? knownTable(reading, object);
  if (named) return named;
  const inHand = (): Table | undefined => reading.tablesIn(hint)[0] ?? reading.recent[0] ?? subjectOf(reading);
  const nouns = nounsOf(head);
  const last = nouns.at(-1) ?? "";
  if (
    nouns.every((noun) => NOT_A_TABLE.test(nameKey(noun)) || placeIn(noun)) &&
    !(stored && /s$/.test(last) && WORDS.kept.test(last))
  ) {
    const byState = (): Table | undefined =>
      reading.recent.find((table) => table.statesIn(object).length > 0) ?? schema.ownerOfStateIn(object);
    return (
      (WORDS.state.test(object) ? byState() : undefined) ??
      reading.tablesIn(object.replace(/[=:]\s*\S+/g, ""))[0] ??
      inferTable(reading, object, stored) ??
      inHand() ??
      (stored ? inferTable(reading, hint, true) : undefined)
    );
  }
  if (!stored && WORDS.stateless.test(last)) return schema.ownerOfColumnIn(head) ?? tableAround(reading, object);
  // What is updated must be there already: more likely a field of a declared table than a table that nothing declares.
  const isThing = WORDS.kept.test(last) || WORDS.belonging.test(last) || WORDS.entity.test(last);
  const declared =
    existing && stored && !isThing ? [inHand()].find((table) => table && !table.entity.inferred) : undefined;
  const owner =
    schema.ownerOfColumnIn(head) ?? declared ?? inferTable(reading, object, stored) ?? tableAround(reading, object);
  if (owner) return owner;
  // Only a field is looked for in the row in hand. Any other noun is a thing of its own.
  const isField = /`\w+`|_|\b[a-z]+[A-Z]/.test(head) || isQuantityName(head) || (stored && WORDS.attribute.test(last));
  if (isField) return inHand() ?? inferTable(reading, hint, true);
  return stored ? (reading.tablesIn(hint)[0] ?? inferTable(reading, hint, true)) : undefined;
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
