/** Finds the fences of each schema language. The readers of all but SQL load only when there is one. */
import type { Unread } from "../../../model/design.js";
import { parseScript } from "../../../sql/schema/index.js";
import { scriptDrafts } from "../../ddl.js";
import type { Draft } from "../../draft.js";
import type { Document, Fence, Passage } from "../../markdown/document.js";
import { isInReleaseNotes, isPlain, isTaggedSql } from "../blocks.js";
import type { Notation } from "../notation.js";

const DDL =
  /^[ \t]*(?:create\s+(?:\w+\s+){0,2}(?:table|index|type)\s+(?:if not exists\s+)?\S+\s*(?:\(|on\b|as\b|using\b)|alter\s+(?:table|type|index|domain)\s+\S+\s+\w|drop\s+(?:table|index|trigger)\s+\S|rename\s+table\s|create\s+(?:\w+\s+){0,3}(?:trigger|domain)\s+\S+\s+\w|create\s+(?:or replace\s+)?function\s+\S+\s*\(\)\s+returns\s+trigger\b)/im;

const QUERY_AMONG_DDL = "a query among table definitions is not read as an operation";

function holdsDdl(fence: Fence): boolean {
  return (isTaggedSql(fence) || isPlain(fence)) && DDL.test(fence.body.text) && !isInReleaseNotes(fence);
}

/** DDL of either dialect, in a fence tagged as SQL or not tagged at all. */
export const sqlSchemas: Notation = (document): Draft[] => {
  const fences = document.unread("fence").filter(holdsDdl);
  for (const fence of fences) document.markRead(fence);
  const scripts = fences.map(({ body }) => parseScript(body.text, (start, end) => body.spanAt(start, end)));
  const statements = scripts
    .flatMap(({ others }) => others)
    .filter(({ start }) => !/^insert/i.test(document.source.text.slice(start, start + 6)))
    .map((span): Unread => ({ span, about: "other", reason: QUERY_AMONG_DDL }));
  return [...scriptDrafts(scripts), { rank: "exact", unread: statements }];
};

const PRISMA_MODEL = /^[ \t]*model \w+ \{[^{}]*@(?:id|relation|default|unique)\b/m;
const DBML_TABLE = /^[ \t]*Table\s+[\w."]+(?: as \w+)?(?: ?\[[^\]\n]*\])?\s*\{/im;
const DBML_SIGN = /\[[^\]\n]{0,200}\b(?:pk|primary key|ref:|not null|increment|unique)|^[ \t]*Ref\b/im;
const DRIZZLE_TABLE = /\bconst\s+\w+\s*=\s*(?:\w*Table|\w+\.table)\(\s*["'`]\w+["'`]\s*,\s*(?:\(\w*\)\s*=>\s*\()?\{/;
const DRIZZLE_ENUM = /\bconst\s+\w+\s*=\s*pgEnum\(/;

const isDbml = (text: string): boolean => DBML_TABLE.test(text) && DBML_SIGN.test(text);
/** Authors tag a schema for the colours that it gets. */
const mayBeSchema = (fence: Fence): boolean =>
  isPlain(fence) || /^(?:[jt]s|javascript|typescript|graphql|sql)$/.test(fence.language);

function take(document: Document, tag: RegExp, holds: (text: string) => boolean): Passage[] {
  const fences = document
    .unread("fence")
    .filter((fence) => tag.test(fence.language) || (mayBeSchema(fence) && holds(fence.body.text)));
  for (const fence of fences) document.markRead(fence);
  return fences.map(({ body }) => body);
}

export const prismaSchemas: Notation = async (document) => {
  const parts = take(document, /^prisma$/, (text) => PRISMA_MODEL.test(text));
  return parts.length > 0 ? [(await import("./prisma/schema.js")).readPrisma(parts)] : [];
};

export const drizzleSchemas: Notation = async (document) => {
  const parts = take(document, /^drizzle$/, (text) => DRIZZLE_TABLE.test(text) || DRIZZLE_ENUM.test(text));
  return parts.length > 0 ? [(await import("./drizzle/schema.js")).readDrizzle(parts)] : [];
};

/** DBML that is pasted into the document as it is. */
function pastedDbml(document: Document): Passage[] {
  const pasted = document
    .unread("paragraph")
    .filter(({ raw }) => DBML_TABLE.test(raw.text) || /^(?:Ref\b[^:\n]*:.*\.|Enum \S+ \{)/im.test(raw.text));
  const [first, last] = [pasted[0], pasted.at(-1)];
  if (!first || !last || !pasted.some(({ raw }) => isDbml(raw.text))) return [];
  for (const block of pasted) document.markRead(block);
  // A blank line inside a table starts a new paragraph, so the text is taken from the file.
  const isOpen = last.raw.text.lastIndexOf("{") > last.raw.text.lastIndexOf("}");
  const end = isOpen ? document.source.text.indexOf("\n}", last.span.end) + 2 : 0;
  return [document.whole.slice(first.span.start, Math.max(end, last.span.end))];
}

export const dbmlSchemas: Notation = async (document) => {
  const parts = [...take(document, /^(?:dbml|dbdiagram)$/, isDbml), ...pastedDbml(document)];
  return parts.length > 0 ? [(await import("./dbml/schema.js")).readDbml(parts)] : [];
};
