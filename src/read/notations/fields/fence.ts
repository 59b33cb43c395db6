import type { Fence, Passage } from "../../markdown/document.js";
import { type Field, fieldOfLine, isType } from "../schema/field.js";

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
  /^\W*(?:primary key|unique|index|key|constraint|check|foreign key)\b(?!\s*:?\s+(?:var|text|int|string))/i;

/** Columns without `CREATE TABLE`, or entities as indented trees. */
export function listingsOf(fence: Fence): Listing[] {
  const listings: Listing[] = [{ fields: [], others: [] }];
  let isAfterGap = true;
  for (const line of fence.body.lines()) {
    const range = line.text.length < 200 ? TITLE.exec(line.text)?.indices?.[1] : undefined;
    const field = KEY_LINE.test(line.text) ? undefined : fieldOfLine(line);
    const isTitle =
      range && (isAfterGap || /[:{(]\s*$/.test(line.text)) && !/^\s/.test(line.text) && !isType(field?.type ?? "");
    if (isTitle && !KEY_LINE.test(line.text)) listings.push({ name: line.slice(...range), fields: [], others: [] });
    else if (field) listings.at(-1)?.fields.push(field);
    else if (/\p{L}/u.test(line.text) && !/^\s*(?:--|\/\/|#)/.test(line.text))
      listings.at(-1)?.others.push(line.trim());
    isAfterGap = /^[\s});]*$/.test(line.text) || /^\s*(?:--|\/\/|#)/.test(line.text);
  }
  return listings.filter(({ fields }) => fields.length > 0);
}

export const isKeyLine = (line: { readonly text: string }): boolean => KEY_LINE.test(line.text);
