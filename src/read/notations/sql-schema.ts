import type { Unread } from "../../model/design.js";
import type { Column, Entity } from "../../model/entity.js";
import { amend, type Ddl, parseDdl } from "../../sql/ddl.js";
import { draftOfDdl } from "../ddl.js";
import type { Draft, EnumDraft } from "../draft.js";
import type { Fence, Passage } from "../markdown/document.js";
import type { Notation } from "./notation.js";
import { isInReleaseNotes } from "./placement.js";
import { isPlain, isTaggedSql } from "./tags.js";

const DDL =
  /^[ \t]*(?:create\s+(?:\w+\s+){0,2}(?:table|index|type)\s+(?:if not exists\s+)?\S+\s*(?:\(|on\b|as\b|using\b)|alter\s+(?:table|type)\s+\S+\s+\w)/im;
const ADDED_VALUE = /alter\s+type\s+(?:\w+\.)?"?(\w+)"?\s+add\s+value\s+(?:if not exists\s+)?'([^']*)'[^;\n]*;?/gi;

function parse(body: Passage): Ddl {
  // The type may be in another fence, so added values are joined to it later.
  const ddl = parseDdl(body.blank(ADDED_VALUE).text, (start, end) => body.spanAt(start, end));
  const added = [...body.text.matchAll(ADDED_VALUE)].map(
    ({ 0: whole, 1: name = "", 2: value = "", index }): EnumDraft => {
      return { name, span: body.spanAt(index, index + whole.length), values: [value] };
    },
  );
  return { ...ddl, enums: [...ddl.enums, ...added] };
}

/** A column's own copy of its enum's values would hide those that were added later. */
function withOpenEnums(ddl: Ddl, types: ReadonlySet<string>): Ddl {
  const open = (column: Column): Column => (types.has(column.type) ? { ...column, allowed: undefined } : column);
  return { ...ddl, entities: ddl.entities.map((entity) => ({ ...entity, columns: entity.columns.map(open) })) };
}

/** An `ALTER TABLE` that drops or changes something has to reach the table in its own fence. */
function withAlterations(parsed: readonly Ddl[]): Ddl[] {
  const tables = new Map<string, { entities: Entity[]; at: number }>();
  return parsed.map((ddl) => {
    const amendments = ddl.amendments.filter((amendment) => {
      const place = tables.get(amendment.table.toLowerCase());
      const entity = place?.entities[place.at];
      if (place && entity) place.entities[place.at] = amend(entity, amendment);
      return !entity;
    });
    const entities = [...ddl.entities];
    for (const [at, { name }] of entities.entries()) tables.set(name.toLowerCase(), { entities, at });
    return { ...ddl, entities, amendments };
  });
}

function holdsDdl(fence: Fence): boolean {
  return (isTaggedSql(fence) || isPlain(fence)) && DDL.test(fence.body.text) && !isInReleaseNotes(fence);
}

/** DDL of either dialect, in a fence tagged as SQL or not tagged at all. */
export const sqlSchemas: Notation = (document): Draft[] => {
  const fences = document.unread("fence").filter(holdsDdl);
  for (const fence of fences) document.markRead(fence);
  const parsed = withAlterations(fences.map(({ body }) => parse(body)));
  const types = new Set(parsed.flatMap(({ enums }) => enums.map(({ name }) => name)));
  const statements = parsed
    .flatMap(({ others }) => others)
    .filter(({ start }) => !/^insert/i.test(document.source.text.slice(start, start + 6)))
    .map(
      (span): Unread => ({
        span,
        about: "other",
        reason: "a query among table definitions is not read as an operation",
      }),
    );
  return [...parsed.map((ddl) => draftOfDdl(withOpenEnums(ddl, types))), { rank: "exact", unread: statements }];
};
