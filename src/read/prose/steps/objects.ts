import { nameKey, wordsOf } from "../../names.js";
import { headOf, isPlural, nounsOf, spaced } from "../language/phrases.js";
import { placeIn, USUAL_HOLDERS, WORDS } from "../language/vocabulary.js";
import { isQuantityName, type Table } from "../schema.js";
import { computedIn } from "./computed.js";
import { adopt, inferTable, isThing, NOT_A_TABLE } from "./inference.js";
import type { Reading } from "./reading.js";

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
  /** The step makes a row, so its object is no field. */
  readonly fresh?: boolean;
}

/** A table that only its name in code makes known: "insert `audit_events`". */
function tableInCode(reading: Reading, head: string, isFresh: boolean): Table | undefined {
  const code = /^`([a-z_]+s)`$|^`?([a-z]+(?:_[a-z]+)+)`?$/.exec(head)?.slice(1).find(Boolean);
  if (code && isFresh && isPlural(code)) return adopt(reading, code, true);
  if (!code || holderOf(reading, head) || reading.setting.schema.ownerOfColumnIn(code)) return undefined;
  const isField = WORDS.state.test(spaced(code)) || (isQuantityName(code) && wordsOf(code).length <= 2);
  return isField ? undefined : adopt(reading, code, true);
}

function holderOf(reading: Reading, head: string): Table | undefined {
  return reading.recent.find((table) => table.columnsIn(head).length > 0);
}

function endingIn(reading: Reading, noun: string): Table | undefined {
  return reading.recent.find((table) => table.endsIn(noun)) ?? reading.setting.schema.endingIn(noun);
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

/** A table that is known already, and that the object names, in full or by its last word, or has a column of. */
function knownTable(reading: Reading, object: string): Table | undefined {
  const head = headOf(object);
  const placed = /\b(?:in|into|to|from)\s+(?:the\s+)?((?:\S+\s+){1,3}table\b|`\w+`)/i.exec(object)?.[1] ?? "";
  const noun = nounsOf(head.replace(/\s`[A-Z_]+`$/, "")).join(" ");
  return (
    reading.tablesIn(placed)[0] ??
    (namesOwnThing(reading, head) ? undefined : (reading.tablesIn(head).at(-1) ?? holderOf(reading, head))) ??
    endingIn(reading, noun)
  );
}

/** In "user session" the user only says whose session it is. */
export function namesOwnThing(reading: Reading, head: string): boolean {
  const nouns = nounsOf(head);
  const last = nouns.at(-1) ?? "";
  const table = reading.tablesIn(head).at(-1);
  if (!table || table.endsIn(last) || table.columnsIn(last).length > 0) return false;
  const isField = [WORDS.attribute, WORDS.state, WORDS.quantity, WORDS.stateless].some((words) => words.test(last));
  return WORDS.belonging.test(last) || WORDS.entity.test(last) || (table.entity.inferred && isPlural(last) && !isField);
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

function ownerOfState(reading: Reading, object: string): Table | undefined {
  return (
    reading.recent.find((table) => table.statesIn(object).length > 0) ?? reading.setting.schema.ownerOfStateIn(object)
  );
}

/** Stock belongs to a product and a balance to an account, unless the phrase or a row in hand has a better claim. */
export function usualHolder(reading: Reading, phrase: string): Table | undefined {
  const [usual] = USUAL_HOLDERS.find(([, words]) => words.test(spaced(phrase))) ?? [];
  if (!usual || reading.flow.standing === "possible") return undefined;
  const named = WORDS.entity.exec(spaced(phrase))?.[0];
  const held = [...reading.recent, subjectOf(reading)].find(
    (table) => table && !WORDS.occasion.test(spaced(table.name)),
  );
  return named ? adopt(reading, named) : (held ?? adopt(reading, usual));
}

/** The table that a hint names. A repository is named after its table, whether or not that is known. */
function hinted(reading: Reading, hint: string): Table | undefined {
  const kept = /^(\w+) +(?:repository|repo)\b/i.exec(hint)?.[1];
  return (kept ? (reading.table(kept) ?? inferTable(reading, kept, true)) : undefined) ?? reading.tablesIn(hint)[0];
}

function inHand(reading: Reading, hint: string): Table | undefined {
  return hinted(reading, hint) ?? reading.recent[0] ?? subjectOf(reading);
}

/** "It", "the status", "the record": what the flow is about just now. */
function tableOfPronoun(reading: Reading, object: string, { stored = false, hint = "" }: Use): Table | undefined {
  return (
    (WORDS.state.test(object) ? ownerOfState(reading, object) : undefined) ??
    reading.tablesIn(object.replace(/[=:]\s*\S+/g, ""))[0] ??
    inferTable(reading, object, stored) ??
    inHand(reading, hint) ??
    (stored ? inferTable(reading, hint, true) : undefined)
  );
}

/** A noun that names no known table is a field of one, or a table of its own. */
function tableOfNoun(
  reading: Reading,
  object: string,
  { stored = false, hint = "", existing, fresh }: Use,
): Table | undefined {
  const head = headOf(object);
  const last = nounsOf(head).at(-1) ?? "";
  const ownerOfColumn = reading.setting.schema.ownerOfColumnIn(head);
  if (!stored && WORDS.stateless.test(last)) return ownerOfColumn ?? tableAround(reading, object);
  // What is updated must be there already: more likely a field of a declared table than a table that nothing declares.
  const declared =
    existing && stored && !isThing(last)
      ? [inHand(reading, hint)].find((table) => table && !table.entity.inferred)
      : undefined;
  const owner = ownerOfColumn ?? declared ?? inferTable(reading, object, stored) ?? tableAround(reading, object);
  if (owner) return owner;
  // Only a field is looked for in the row in hand.
  const isField = /`\w+`|_|\b[a-z]+[A-Z]/.test(head) || isQuantityName(head) || (stored && WORDS.attribute.test(last));
  if (isField && !fresh)
    return (
      hinted(reading, hint) ??
      (stored || existing ? usualHolder(reading, head) : undefined) ??
      inHand(reading, hint) ??
      inferTable(reading, hint, true)
    );
  return stored ? (hinted(reading, hint) ?? inferTable(reading, hint, true)) : undefined;
}

/** "The invoice status" is that of an invoice, whichever other table has a status. */
function tableOfOthersState(reading: Reading, object: string, stored: boolean): Table | undefined {
  const head = headOf(object);
  const [, owner] = /^(.*\w)\s+(?:status|state)$/i.exec(head) ?? [];
  const noun = nounsOf(owner ?? "").at(-1);
  if (!noun || reading.tablesIn(head).length > 0 || reading.setting.schema.hasColumn(`${noun}_${nounsOf(head).at(-1)}`))
    return undefined;
  return endingIn(reading, noun) ?? ownerOfState(reading, object) ?? inferTable(reading, object, stored);
}

/** The table that a verb's object is, or belongs to. */
export function tableOf(reading: Reading, object: string, use: Use = {}): Table | undefined {
  const { stored = false, existing, fresh = false } = use;
  const head = headOf(object);
  const computed = computedIn(reading, head);
  const named =
    (computed && reading.recent.find((table) => table.column(computed.column))) ??
    (fresh ? undefined : ownerOfNamedColumn(reading, object)) ??
    (stored && !existing ? tableInCode(reading, head, fresh) : undefined) ??
    tableOfOthersState(reading, object, stored) ??
    knownTable(reading, object);
  if (named) return named;
  // "Transaction" is the database's own, and "transactions" a table.
  const isPronoun = nounsOf(head).every(
    (noun) =>
      (NOT_A_TABLE.test(nameKey(noun)) && !(stored && isPlural(noun) && WORDS.kept.test(noun))) || placeIn(noun),
  );
  return (isPronoun ? tableOfPronoun : tableOfNoun)(reading, object, use);
}
