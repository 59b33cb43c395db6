/** The tables and columns that the words of a step name. */
import { nameKey, singular, wordsOf } from "../../names.js";
import { headOf, nounsOf, spaced } from "../language/phrases.js";
import { placeIn, WORDS } from "../language/vocabulary.js";
import type { FlowBuilder } from "./builder.js";
import { isQuantityName, type KnownTable } from "./schema.js";

const NO_NOUN = /^(?:it|them|id|changes?|not|no|transaction|lock|\d.*)$/;
const CALLED_TABLE =
  /`(\w+)` table\b|\b(?:the|in|into|to|from) (?!the\b)(\w+s|\w+_\w+) table\b|\b(?:table|into) `(\w+)`/;

/** What a step tells about its object, besides its words. */
export interface ObjectUse {
  /** Whether it goes to the database, where that is known. */
  readonly stored?: boolean;
  /** The step makes a row, so its object is no field. */
  readonly fresh?: boolean;
}

/** The nouns that say what an object is, or whose field it is: "order" of "the selected order's status". */
function ownerWordsOf(head: string): string[] {
  const words = nounsOf(head.replace(/`[a-z]\w*`|\s`?[A-Z_]{3,}`?$/g, "")).filter(
    (word) => !NO_NOUN.test(word) && !WORDS.modifier.test(word) && !placeIn(word),
  );
  const field = words.findIndex((word) => WORDS.state.test(word) || WORDS.attribute.test(word) || isQuantityName(word));
  return field < 0 ? words : words.slice(0, field);
}

/** Nouns are a new table only where the step stores them, or an endpoint or a title is about them. */
function newTable(builder: FlowBuilder, words: readonly string[], { stored }: ObjectUse): KnownTable | undefined {
  const last = words.at(-1) ?? "";
  const isTopic =
    builder.facts.topics.has(nameKey(last)) || (WORDS.entity.test(last) && builder.flow.standing !== "possible");
  const isNoun = (word: string): boolean => /^[a-z]{3,}(?<!ed)$/.test(word) && (stored || !WORDS.stateless.test(word));
  return (stored ?? isTopic) && words.length <= 2 && words.every(isNoun) ? builder.adopt(words.join(" ")) : undefined;
}

/** The table of a column that a phrase names: one in hand, the flow's own, or the only one that has it. */
function ownerOfColumn(builder: FlowBuilder, phrase: string): KnownTable | undefined {
  const has = (table: KnownTable | undefined): boolean => !!table && table.columnsIn(phrase).length > 0;
  const sketched = builder.recent.find(({ open }) => open && phrase.includes("`"));
  const subject = builder.tablesIn(builder.flow.name).findLast(has);
  return builder.recent.find(has) ?? subject ?? sketched ?? builder.facts.schema.ownerOfColumnIn(phrase);
}

/** "It", "the status", "`remaining`": a table that the rest of the object names, or else the one in hand. */
function tableInHand(builder: FlowBuilder, object: string, { fresh }: ObjectUse): KnownTable | undefined {
  const head = headOf(object);
  const named =
    (fresh || WORDS.state.test(head)
      ? undefined
      : ownerOfColumn(builder, `${head} ${/\sin (`\w+`)/.exec(object)?.[1] ?? ""}`)) ??
    builder.recent.find((table) => table.statesIn(object).length > 0) ??
    builder.tablesIn(object.replace(/[=:]\s*\S+/g, ""))[0];
  if (named || (fresh && builder.recent.length > 0)) return named;
  const held = builder.recent[0] ?? builder.subject ?? ownerOfColumn(builder, head);
  const isField = nounsOf(head).some((word) => !NO_NOUN.test(word) && !WORDS.state.test(word) && !placeIn(word));
  return !isField || (held?.open && !fresh && head.startsWith("`")) ? held : undefined;
}

/** The table that a verb's object is, or belongs to. */
export function tableOf(builder: FlowBuilder, object: string, use: ObjectUse = {}): KnownTable | undefined {
  const head = headOf(object);
  const coded = use.stored && use.fresh ? /^`([a-z_]+)`$|^([a-z]+(?:_[a-z]+)*s)$/.exec(head) : undefined;
  const called = (CALLED_TABLE.exec(object) ?? coded)?.slice(1).find(Boolean);
  if (called && (builder.table(called) || !ownerOfColumn(builder, called))) return builder.adopt(called, true);
  const words = ownerWordsOf(head);
  const [last, known] = [words.at(-1), builder.tablesIn(head).at(-1)];
  if (last === undefined) return known ?? tableInHand(builder, object, use);
  // In "user session" the user only says whose session it is.
  const has = (table: KnownTable | undefined): boolean =>
    !!table && (table.endsIn(last) || (!use.fresh && table.columnsIn(head).flatMap(wordsOf).includes(last)));
  const isPath = known?.open && /\w\.\w/.test(head);
  const tables = [known, ...builder.recent, ownerOfColumn(builder, head)];
  const stored = use.stored ?? (/\b(?:rows?|records?)\b/i.test(head) || undefined);
  return isPath ? known : (tables.find(has) ?? newTable(builder, words, { stored }));
}

export function isOfMany(table: KnownTable, text: string): boolean {
  const head = headOf(text);
  const noun = nounsOf(head).at(-1) ?? "";
  const isPlural = table.endsIn(noun) && singular(noun) !== noun && !/^`?\w+`?(?: table)?$/.test(head);
  return isPlural || /^(?:all|every|each|any)\b/i.test(head);
}

/** The column that a phrase names. In a table that the design does not list in full, code and quantities name new ones. */
export function columnOf(table: KnownTable, phrase: string): string | undefined {
  const own = phrase.replace(/^\W*(?:the\s+)?[\w-]+(?:['’]s\s+|\.(?=\w))/i, "");
  const code = /`([a-z]\w*)`|\b([a-z]+(?:_\w+|[A-Z]\w*))\b(?!\()/.exec(own)?.slice(1).find(Boolean);
  if (code && table.open && nameKey(code) !== nameKey(table.name)) return table.learn(code);
  const known = table.columnsIn(own).at(-1);
  if (known || WORDS.state.test(spaced(own))) return known ?? table.learn(table.stateField);
  const quantity = nounsOf(own).findLast((noun) => isQuantityName(noun) && noun !== "available");
  // "Stock" is `stock_quantity` when no other column has that word.
  const partly = quantity && table.onlyColumn((name) => wordsOf(name).includes(quantity));
  return partly ?? (quantity && table.open ? table.learn(quantity) : undefined);
}

export interface NamedColumn {
  readonly table: KnownTable;
  readonly name: string;
}

/** The column that a phrase names, in whichever table has it. */
export function fieldOf(builder: FlowBuilder, phrase: string, use?: ObjectUse): NamedColumn | undefined {
  const isCode = /^`\w+`$/.test(phrase.trim());
  const named = isCode ? undefined : builder.tablesIn(phrase).at(-1);
  const table = named ?? ownerOfColumn(builder, phrase) ?? tableOf(builder, phrase, use);
  const name = table && columnOf(table, phrase);
  return table && name ? { table, name } : undefined;
}

/** Whether a text speaks of anything shared. */
export function mentionsState(builder: FlowBuilder, text: string): boolean {
  const words = spaced(text);
  if (WORDS.stateful.test(words) || isQuantityName(words) || placeIn(words) || builder.resourceIn(text)) return true;
  if (builder.recent.some((table) => builder.rows.get(table)?.loaded && table.columnsInCode(text).length > 0))
    return true;
  return !WORDS.stateless.test(words) && builder.tablesIn(text).some((table) => !WORDS.client.test(table.singular));
}

/** Whether a test is plainly about what the request brings, which no other request can change. */
export function isOfRequest(builder: FlowBuilder, text: string): boolean {
  const isPlain = WORDS.stateless.test(spaced(text)) || /^(?:in)?valid(?:ation(?: \w+)?)?$/.test(spaced(text));
  return isPlain && !mentionsState(builder, text);
}
