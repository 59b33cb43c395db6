import { nameKey, wordsOf } from "../../names.js";
import { isCommonState } from "../../notations/states/vocabulary.js";
import { headOf, isPlural, nounsOf, spaced } from "../language/phrases.js";
import { placeIn, WORDS } from "../language/vocabulary.js";
import { inferredTable, isQuantityName, type Table } from "../schema.js";
import type { Reading } from "./reading.js";
import { computedIn } from "./values.js";

const NO_NOUN = /^(?:it|them|id|key|changes?|and|or|not|no|by|to|in|with|for|transaction|lock|api|\d.*)$/;
const ROW_WORD = /\b(?:rows?|records?)\b/i;

export function adopt(reading: Reading, noun: string, asWritten = false): Table {
  const table = reading.table(noun) ?? inferredTable(noun, reading.span, asWritten);
  reading.tables.set(nameKey(table.name), table);
  return table;
}

/** What the flow is about: the table that its name mentions, or the last collection in its endpoint's path. */
export function subjectOf(reading: Reading): Table | undefined {
  const { name, isBackground, queue } = reading.flow;
  // Such work has the title of the request before it.
  if (isBackground && queue === undefined) return undefined;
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
  /** The step makes a row, so its object is no field. */
  readonly fresh?: boolean;
}

/** A column that is named decides the table. Of several that have it, the one that is named too, or else in hand. */
export function ownerOfNamedColumn(reading: Reading, phrase: string): Table | undefined {
  const { name = "", owners = [] } = reading.setting.schema.ownersOfColumnIn(headOf(phrase)) ?? {};
  const named = reading.tablesIn(phrase.replace(new RegExp(wordsOf(name).join("[ _]?"), "i"), ""));
  // A table that is not listed in full may have the column too.
  if (owners.length === 0 || [...named, ...reading.recent].some((table) => table.open && !owners.includes(table)))
    return undefined;
  const claimed = [...named, ...reading.recent].find((table) => owners.includes(table));
  if (/(?:^|_)id$/i.test(name) && named.length > 0) return undefined;
  return claimed ?? (owners.length === 1 ? owners[0] : undefined);
}

/** One that the text calls a table, or names in code as the place of a new row. */
function calledTable(reading: Reading, object: string, { stored, fresh }: Use): Table | undefined {
  const placed = /\b(?:in|into|to|from)\s+(?:the\s+)?((?:\S+\s+){1,3}table\b|`\w+`)/i.exec(object)?.[1] ?? "";
  const called =
    /`(\w+)` table\b|\b(?:the|in|into|to|from) (?!the\b)(\w+s|\w+_\w+) table\b|\b(?:table|into) `(\w+)`/.exec(object);
  const coded = stored && fresh ? /^`([a-z_]+)`$|^([a-z]+(?:_[a-z]+)*s)$/.exec(headOf(object)) : undefined;
  const name = (called ?? coded)?.slice(1).find(Boolean);
  const isColumn = name === undefined || (reading.setting.schema.hasColumn(name) && !reading.table(name));
  return reading.tablesIn(placed)[0] ?? (isColumn ? undefined : adopt(reading, name, true));
}

/** The nouns that say what an object is, or whose field it is: "order" of "the selected order's status". */
function ownerWordsOf(head: string): string[] {
  const words = nounsOf(head.replace(/`[a-z]\w*`|\s`?[A-Z_]{3,}`?$/g, "")).filter(
    (word) => ![NO_NOUN, WORDS.modifier, WORDS.adverb].some((kind) => kind.test(word)) && !placeIn(word),
  );
  const field = words.findIndex((word) => WORDS.state.test(word) || WORDS.attribute.test(word) || isQuantityName(word));
  return field < 0 ? words : words.slice(0, field);
}

/** Nouns are a new table only where the step stores them, or an endpoint or a title is about them. */
function newTable(reading: Reading, words: readonly string[], isStored: boolean): Table | undefined {
  const { setting, flow, isInward } = reading;
  const last = words.at(-1) ?? "";
  const isNoun = (word: string): boolean =>
    /^[a-z]{3,}$/.test(word) &&
    !(isCommonState(word) && /(?:ed|ing)$/.test(word)) &&
    (!WORDS.stateless.test(word) || (isStored && WORDS.kept.test(word)));
  const isTopic = setting.topics.has(nameKey(last)) || (WORDS.entity.test(last) && flow.standing !== "possible");
  const isTable = (isStored || isTopic) && !isInward && words.length <= 2 && words.every(isNoun);
  return isTable ? adopt(reading, words.join(" ")) : undefined;
}

/** "It", "the status", "`remaining`": a table that the rest of the object names, or else the one in hand. */
function tableInHand(reading: Reading, object: string, { hint = "", fresh }: Use): Table | undefined {
  const { recent, setting, focus } = reading;
  const head = headOf(object);
  const repository = /^(\w+) +(?:repository|repo)\b/i.exec(hint)?.[1];
  const named =
    recent.find((table) => table.statesIn(object).length > 0) ??
    (fresh
      ? undefined
      : (recent.find((table) => table.columnsIn(head).length + table.columnsInCode(object).length > 0) ??
        setting.schema.ownerOfColumnIn(head))) ??
    reading.tablesIn(object.replace(/[=:]\s*\S+/g, ""))[0] ??
    (WORDS.state.test(object) ? setting.schema.ownerOfStateIn(object) : undefined) ??
    (repository ? newTable(reading, wordsOf(repository), true) : reading.tablesIn(hint)[0]);
  // A new row is one of the table in hand only when that was looked in.
  if (named || (fresh && recent.some((table) => !focus.rows.get(table)?.loaded))) return named;
  const held = recent[0] ?? subjectOf(reading);
  const isNewField = nounsOf(head).some((word) => !NO_NOUN.test(word) && !WORDS.state.test(word) && !placeIn(word));
  // An order uses up stock or a balance, and does not hold it.
  const mayHaveIt =
    held?.open && !fresh && (head.startsWith("`") || (isQuantityName(head) && !WORDS.occasion.test(spaced(held.name))));
  return !isNewField || mayHaveIt ? held : undefined;
}

/** The table that a verb's object is, or belongs to. */
export function tableOf(reading: Reading, object: string, use: Use = {}): Table | undefined {
  const head = headOf(object);
  const computed = computedIn(reading, head);
  const named =
    (computed && reading.recent.find((table) => table.column(computed.column))) ??
    (use.fresh ? undefined : ownerOfNamedColumn(reading, object)) ??
    calledTable(reading, object, use);
  const words = ownerWordsOf(head);
  const last = words.at(-1);
  const known = reading.tablesIn(head).at(-1);
  if (named || last === undefined) return named ?? known ?? tableInHand(reading, object, use);
  // In "user session" the user only says whose session it is.
  const has = (table: Table | undefined): boolean =>
    !!table &&
    (table.endsIn(last) ||
      table.statesIn(last).length > 0 ||
      (!use.fresh && table.columnsIn(head).some((name) => wordsOf(name).includes(last))));
  return (
    (known?.open && /\w\.\w/.test(head) ? known : undefined) ??
    [known, ...reading.recent, reading.setting.schema.ownerOfColumnIn(head)].find(has) ??
    (words.length === 1 ? reading.setting.schema.endingIn(last) : undefined) ??
    newTable(reading, words, use.stored === true || ROW_WORD.test(head))
  );
}

export function isOfMany(table: Table, text: string): boolean {
  const head = headOf(text);
  const noun = nounsOf(head).at(-1) ?? "";
  return (
    /^(?:all|every|each|any)\b/i.test(head) ||
    (table.endsIn(noun) && isPlural(noun) && !/^`?\w+`?(?: table)?$/.test(head))
  );
}
