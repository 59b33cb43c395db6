import type { Notation } from "../notation.js";
import { isPlain } from "../tags.js";

const TABLE = /^[ \t]*Table\s+[\w."]+(?: as \w+)?(?: ?\[[^\]\n]*\])?\s*\{/im;
const SIGN = /\[[^\]\n]{0,200}\b(?:pk|primary key|ref:|not null|increment|unique)|^[ \t]*Ref\b/im;

const isDbml = (text: string): boolean => TABLE.test(text) && SIGN.test(text);

/** DBML, in a fence or pasted into the document as it is. */
export const dbmlSchemas: Notation = async (document) => {
  const fences = document
    .unread("fence")
    .filter(
      (fence) =>
        /^(?:dbml|dbdiagram)$/.test(fence.language) ||
        ((isPlain(fence) || /^(?:sql|js|javascript)$/.test(fence.language)) && isDbml(fence.body.text)),
    );
  const pasted = document
    .unread("paragraph")
    .filter(({ raw }) => TABLE.test(raw.text) || /^(?:Ref\b[^:\n]*:.*\.|Enum \S+ \{)/im.test(raw.text));
  const bare = pasted.some(({ raw }) => isDbml(raw.text)) ? pasted : [];
  if (fences.length + bare.length === 0) return [];
  const parts = fences.map((fence) => fence.body);
  const [first, last] = [bare[0], bare.at(-1)];
  if (first && last) {
    // A blank line inside a table starts a new paragraph, so the text is taken from the file.
    const isOpen = last.raw.text.lastIndexOf("{") > last.raw.text.lastIndexOf("}");
    const end = isOpen ? document.source.text.indexOf("\n}", last.span.end) + 2 : last.span.end;
    parts.push(document.whole.slice(first.span.start, Math.max(end, last.span.end)));
  }
  for (const block of [...fences, ...bare]) document.markRead(block);
  const { readDbml } = await import("./schema.js");
  return [readDbml(parts)];
};
