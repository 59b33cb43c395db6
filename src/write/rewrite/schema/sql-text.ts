/** Changes a column's definition or a constraint word by word, in DDL and in YAML alike. */

import type { Column, Reference } from "../../../model/entity.js";
import type { Range, TextEdit } from "../../../read/source.js";
import { printLiteral } from "../../../sql/print/index.js";
import { addedValues } from "../../changes.js";
import type { ParsedDesignFile } from "../parsed-file.js";
import { insertion, replacement, textIn } from "../text.js";

const POLICY = /\bon\s+delete\s+(?:cascade|restrict|set\s+null|set\s+default|no\s+action)/i;
const TARGET = /\breferences\s+[^\s(,]+(?:\s*\([^)]*\))?/i;

/** New words follow the letter case of the keywords around them. */
export function inCaseOf(written: string, words: string, capitals: string): string {
  return /\b(?:NOT|NULL|REFERENCES|KEY|CREATE|DEFAULT|UNIQUE)\b/.test(written) ? capitals : words;
}

function find(page: ParsedDesignFile, span: Range, pattern: RegExp): Range | undefined {
  const match = pattern.exec(textIn(page, span));
  return match ? { start: span.start + match.index, end: span.start + match.index + match[0].length } : undefined;
}

/** Undefined when the span holds no REFERENCES clause, or the difference is not one of its options. */
export function changeReference(page: ParsedDesignFile, before: Reference, after: Reference): TextEdit[] | undefined {
  const { span } = before;
  const target = find(page, span, TARGET);
  if (!target || before.parent !== after.parent || (before.deferred && !after.deferred)) return undefined;
  const cased = (words: string): string => inCaseOf(textIn(page, span), words, words.toUpperCase());
  const policy = find(page, span, POLICY);
  const stated = after.onDelete === "unstated" ? "" : cased(`on delete ${after.onDelete}`);
  const unenforced = after.enforced ? find(page, span, /\s+not\s+enforced/i) : undefined;
  return [
    ...(before.onDelete === after.onDelete
      ? []
      : [policy ? replacement(policy, stated) : insertion(target.end, ` ${stated}`)]),
    ...(unenforced ? [replacement(unenforced, "")] : []),
    ...(after.deferred && !before.deferred ? [insertion(span.end, cased(" deferrable initially deferred"))] : []),
  ];
}

/** Puts values after the last one in a list of quoted texts. */
export function addValues(page: ParsedDesignFile, list: Range, values: readonly string[]): TextEdit[] | undefined {
  const last = find(page, list, /'(?=\s*\))/);
  return last && [insertion(last.end, values.map((value) => `, ${printLiteral(value)}`).join(""))];
}

/** Undefined when more differs than NOT NULL or the values of an enum that is written on the column. */
export function changeColumn(
  page: ParsedDesignFile,
  definition: Range,
  before: Column,
  after: Column,
): TextEdit[] | undefined {
  const added = addedValues(before, after);
  if (added.length) return /^enum\b/i.test(before.type) ? addValues(page, definition, added) : undefined;
  if (before.notNull === after.notNull) return undefined;
  const words = find(page, definition, after.notNull ? /(?<!\b(?:set|is|default))\s+null\b/i : /\s+not\s+null\b/i);
  const stated = after.notNull ? inCaseOf(textIn(page, definition), " not null", " NOT NULL") : "";
  if (words) return [replacement(words, stated)];
  return after.notNull ? [insertion(definition.end, stated)] : undefined;
}

/** The `CREATE TYPE ... AS ENUM (...)` of a column's type. */
export function enumTypeIn(page: ParsedDesignFile, { type }: Column): Range | undefined {
  const name = type.replace(/^.*\.|\W/g, "");
  const pattern = new RegExp(String.raw`\bcreate\s+type\s+(?:\w+\.)?"?${name}"?\s+as\s+enum\s*\([^)]*\)`, "i");
  return find(page, { start: 0, end: page.text.length }, pattern);
}
