import type { Column, Key, Reference } from "../../model/entity.js";
import type { EntityDraft, EnumDraft } from "../draft.js";
import type { Passage } from "../markdown/document.js";
import type { Line } from "./lines.js";
import type { Notation } from "./notation.js";
import { withoutComments } from "./schema/braces.js";
import { columnOf } from "./schema/column.js";
import { deletePolicyOf, referenceTo } from "./schema/reference.js";

const TABLE = /\bconst\s+(\w+)\s*=\s*(?:\w*Table|\w+\.table)\(\s*["'`](\w+)["'`]\s*,\s*(?:\(\w*\)\s*=>\s*\()?\{/g;
const ENUM = /\bconst\s+(\w+)\s*=\s*\w*Enum\(\s*["'`]\w+["'`]\s*,\s*\[([^[\]]*)\]/g;
const COLUMN = /^(\w+)\s*:\s*(?:\w+\.)?(\w+)\(\s*(?:["'`](\w+)["'`])?/;
const KEY = /\b(unique(?:Index)?|primaryKey)\((?:[^()]*\)\s*\.on\()?([^()]*)\)(\s*\.where)?/g;

/** The entries of an object whose brace has just opened, and the text from there to the end of the call. */
function entriesOf(text: Passage): { entries: Passage[]; rest: Passage } {
  const { code, shape } = withoutComments(text);
  const entries: Passage[] = [];
  let [depth, start] = [0, 0];
  for (const { 0: mark, index } of shape.matchAll(/[()[\]{},]/g)) {
    depth += Number("([{".includes(mark)) - Number(")]}".includes(mark));
    if (depth > 0 || (depth === 0 && mark !== ",")) continue;
    entries.push(code.slice(start, index).trim());
    start = index + 1;
    if (depth < 0) break;
  }
  return { entries, rest: code.slice(start) };
}

interface Property extends Line {
  /** Its name in the code, and its column's name. */
  readonly property: string;
  readonly name: string;
  readonly type: string;
}

function columnOfProperty({ text, name, type, span }: Property): Column {
  const [, generator = "", written] = /\.default(Now|Random)?\(([^()]*)\)/.exec(text) ?? [];
  const fallback = { Now: "now()", Random: "uuid()" }[generator] ?? written;
  const marks = [/\.(?:notNull|primaryKey)\(/.test(text) && "not null", fallback && `default ${fallback}`];
  return columnOf({ name, span, type, marks: marks.filter(Boolean).join(", ") });
}

function ownKey({ name, text, span }: Property): Key | [] {
  if (/\.primaryKey\(/.test(text)) return { kind: "primary", span, columns: [name] };
  return /\.unique\(/.test(text) ? { kind: "unique", span, columns: [name] } : [];
}

/** The keys that follow the columns. */
function tableKeys(rest: Passage, properties: readonly Property[]): Key[] {
  const nameOf = (property: string): string => properties.find((each) => each.property === property)?.name ?? property;
  return [...rest.text.matchAll(KEY)].flatMap(({ 0: whole, 1: call, 2: list = "", 3: isPartial, index }): Key | [] => {
    const columns = [...list.matchAll(/\w\.(\w+)/g)].map(([, property = ""]) => nameOf(property));
    const kind = call === "primaryKey" ? "primary" : "unique";
    return columns.length > 0 && !isPartial ? { kind, span: rest.spanAt(index, index + whole.length), columns } : [];
  });
}

function referenceOf({ name, text, span }: Property, tables: ReadonlyMap<string, string>): Reference | [] {
  const [, parent, options = ""] = /\.references\([^=]*=>\s*(\w+)\.\w+([^()]*)/.exec(text) ?? [];
  const onDelete = deletePolicyOf(/onDelete[^,}]*/.exec(options)?.[0] ?? "");
  return parent ? referenceTo(tables.get(parent) ?? parent, span, onDelete, name) : [];
}

function tableOf(name: string, text: Passage, tables: ReadonlyMap<string, string>): EntityDraft {
  const { entries, rest } = entriesOf(text);
  const properties = entries.flatMap(({ text, span }): Property | [] => {
    const [, property, type = "", column] = COLUMN.exec(text) ?? [];
    return property ? { property, name: column ?? property, type, text, span } : [];
  });
  return {
    name,
    span: text.span,
    // Spreads, checks and partial indexes are not read, so the table may have more than this shows.
    sketched: true,
    columns: properties.map(columnOfProperty),
    keys: [...properties.flatMap(ownKey), ...tableKeys(rest, properties)],
    references: properties.flatMap((property) => referenceOf(property, tables)),
  };
}

/** Tables defined with Drizzle, in TypeScript. */
export const drizzleSchemas: Notation = (document) => {
  const found = document
    .unread("fence")
    .filter(({ language }) => /^(?:ts|typescript|js|javascript|)$/.test(language))
    .map((fence) => ({ fence, matches: [...fence.body.text.matchAll(TABLE)] }))
    .filter(({ matches }) => matches.length > 0);
  const tables = new Map(
    found.flatMap(({ matches }) => matches.map(([, variable = "", name = ""]) => [variable, name] as const)),
  );
  return found.map(({ fence, matches }) => {
    const { body } = fence;
    document.markRead(fence);
    const entities = matches.map(({ 0: head, 2: name = "", index }, at) => ({
      ...tableOf(name, body.slice(index + head.length, matches[at + 1]?.index), tables),
      span: body.spanAt(index, index + head.length),
    }));
    const enums = [...body.text.matchAll(ENUM)].map(({ 0: whole, 1: name = "", 2: list = "", index }): EnumDraft => {
      return { name, span: body.spanAt(index, index + whole.length), values: list.match(/[\w-]+/g) ?? [] };
    });
    return { rank: "exact", entities, enums };
  });
};
