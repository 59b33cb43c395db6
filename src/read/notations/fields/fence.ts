import type { Fence, Passage } from "../../markdown/document.js";
import type { Line } from "../lines.js";
import { type Field, fieldOfLine, isIdentifier } from "../schema/field.js";
import { fieldsOfLine } from "./line.js";

/** The lines under one name in a fence; all its lines, when it names nothing. */
export interface Listing {
  readonly name?: Passage;
  readonly fields: Field[];
  /** Lines that are no field. */
  readonly others: Passage[];
  /** Text beside the fields that may give keys. */
  readonly notes?: readonly Line[];
}

const MAX_SENTENCE = 1000;
const TITLE =
  /^[\s#]*(?:(?:table|entity|collection|model):?\s+)?([\p{L}_][\p{L}\p{N}_]*)(?: table)?\s*(?:[(（][^()（）]*[)）])?\s*[:{(]?\s*(?:(?:\/\/|--|#).*)?$/diu;
const KEY_LINE =
  /^\W*(?:primary key|unique|index(?:es)?|key|constraints?|check|foreign key|relationships)\b(?!\s*:?\s+(?:var|text|int|string))/i;

/** `orders(id, user_id, total)`, on one line or several. */
const RELATION = /^(\w+) ?\(((?:[^()]|\([^()]{0,200}\)){1,2000})\)[ \t]*;?[ \t]*(?:(?:--|\/\/|#).*)?$/dgm;

/** "(user_id, item_id) PK" gives both the fields and their key. */
const KEYED_GROUP = /^\(([^()]+)\)\s*(?:PK|primary key|unique)/di;

/** The listing of fields between commas. */
export function listingOfParts(name: Passage, list: Passage): Listing {
  const listing: Listing = { name, fields: [], others: [] };
  for (const part of list.split(/[,;](?![^()]*\))/g).map((each) => each.blank(/--.*/g).trim())) {
    const group = KEYED_GROUP.exec(part.text)?.indices?.[1];
    const fields = group
      ? fieldsOfLine(part.slice(...group))
      : [isKeyLine(part) ? undefined : fieldOfLine(part)].filter((field) => field !== undefined);
    listing.fields.push(...fields);
    if (part.text && (group || fields.length === 0)) listing.others.push(part);
  }
  return listing;
}

function relationsIn(body: Passage): Listing[] {
  return [...body.text.matchAll(RELATION)].flatMap(({ indices: [, name, list] = [] }) => {
    if (!name || !list || KEY_LINE.test(body.text.slice(...name))) return [];
    const listing = listingOfParts(body.slice(...name), body.slice(...list));
    return listing.fields.length + listing.others.length > 1 ? listing : [];
  });
}

/** Columns without `CREATE TABLE`, or entities as indented trees. */
export function listingsOf({ body }: Fence): Listing[] {
  const relations = relationsIn(body);
  if (relations.length > 0) return relations;
  const listings: Listing[] = [{ fields: [], others: [] }];
  let isAfterGap = true;
  for (const line of body.lines()) {
    const isKey = KEY_LINE.test(line.text);
    const title =
      line.text.length < 200 && !isKey && !/^\s/.test(line.text) ? TITLE.exec(line.text)?.indices?.[1] : undefined;
    const fields = isKey ? [] : fieldsOfLine(line);
    const isComment = /^\s*(?:--|\/\/|#)/.test(line.text);
    const isField = fields.some((field) => field.type || isIdentifier(field));
    if (title && (isAfterGap || /[:{(]\s*$/.test(line.text)) && !isField) {
      listings.push({ name: line.slice(...title), fields: [], others: [] });
    } else if (fields.length > 0) listings.at(-1)?.fields.push(...fields);
    else if (/\p{L}/u.test(line.text) && !isComment) listings.at(-1)?.others.push(line.trim());
    isAfterGap = isComment || /^[\s});]*$/.test(line.text);
  }
  return listings.filter(({ fields }) => fields.length > 0);
}

/** "`orders` table: `id`, `user_id`, `total`". In a list the fields need not be in code. */
export function listingIn(sentence: Passage, isItem: boolean): Listing[] {
  const [head = "", name] =
    /^`(\w+)`(?: table| collection)?\s*[:—–-] (?:[^:,`]{1,40}: |[^(`]{1,120}\((?=`))?/.exec(sentence.text) ?? [];
  if (!name || sentence.text.length > MAX_SENTENCE || (!isItem && sentence.text[head.length] !== "`")) return [];
  const listing = listingOfParts(
    sentence.slice(1, name.length + 1),
    sentence.slice(head.length).blank(head.endsWith("(") ? /\)\.?$/g : /\.$/g),
  );
  // Words that only describe the table have no name of a column among them.
  return listing.fields.some((field) => /^id$|_|[a-z][A-Z]/.test(field.name)) || sentence.text[head.length] === "`"
    ? [listing]
    : [];
}

export const isKeyLine = (line: Line): boolean => KEY_LINE.test(line.text) || KEYED_GROUP.test(line.text);
