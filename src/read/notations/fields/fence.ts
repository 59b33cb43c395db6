import type { Fence, Passage } from "../../markdown/document.js";
import type { Line } from "../lines.js";
import { type Field, fieldOfLine } from "../schema/field.js";
import { fieldsOfLine } from "./line.js";

/** The lines under one name in a fence; all its lines, when it names nothing. */
export interface Listing {
  readonly name?: Passage;
  readonly fields: Field[];
  /** Lines that are no field. */
  readonly others: Passage[];
}

const TITLE =
  /^[\s#]*(?:(?:table|entity|collection|model):?\s+)?([\p{L}_][\p{L}\p{N}_]*)(?: table)?\s*(?:[(（][^()（）]*[)）])?\s*[:{(]?\s*(?:(?:\/\/|--|#).*)?$/diu;
const KEY_LINE =
  /^\W*(?:primary key|unique|index(?:es)?|key|constraints?|check|foreign key|relationships)\b(?!\s*:?\s+(?:var|text|int|string))/i;

/** `orders(id, user_id, total)`, on one line or several. */
const RELATION = /^(\w+) ?\(((?:[^()]|\([^()]{0,200}\)){1,2000})\)[ \t]*;?[ \t]*(?:(?:--|\/\/|#).*)?$/dgm;

function relationsIn(body: Passage): Listing[] {
  return [...body.text.matchAll(RELATION)].flatMap(({ indices: [, name, list] = [] }) => {
    if (!name || !list || KEY_LINE.test(body.text.slice(...name))) return [];
    const parts = body
      .slice(...list)
      .split(/,(?![^()]*\))/g)
      .flatMap((part) => part.blank(/--.*/g).trim());
    const fields = parts.map((part) => (KEY_LINE.test(part.text) ? undefined : fieldOfLine(part)));
    const others = parts.filter(({ text }, at) => text && !fields[at]);
    return parts.length > 1
      ? { name: body.slice(...name), fields: fields.filter((field) => field !== undefined), others }
      : [];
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
    if (title && (isAfterGap || /[:{(]\s*$/.test(line.text)) && !fields[0]?.type) {
      listings.push({ name: line.slice(...title), fields: [], others: [] });
    } else if (fields.length > 0) listings.at(-1)?.fields.push(...fields);
    else if (/\p{L}/u.test(line.text) && !isComment) listings.at(-1)?.others.push(line.trim());
    isAfterGap = isComment || /^[\s});]*$/.test(line.text);
  }
  return listings.filter(({ fields }) => fields.length > 0);
}

/** "`orders` table: `id`, `user_id`, `total`" */
export function listingIn(sentence: Passage): Listing[] {
  const [head = "", name] = /^`(\w+)`(?: table| collection)?\s*[:—] (?=`\w+`)/.exec(sentence.text) ?? [];
  return name
    ? [
        {
          name: sentence.slice(1, name.length + 1),
          fields: fieldsOfLine(sentence.slice(head.length).blank(/\.$/g)),
          others: [],
        },
      ]
    : [];
}

export const isKeyLine = (line: Line): boolean => KEY_LINE.test(line.text);
