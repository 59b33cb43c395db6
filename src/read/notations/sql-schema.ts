import type { Unread } from "../../model/design.js";
import { parseScript } from "../../sql/ddl.js";
import { scriptDrafts } from "../ddl.js";
import type { Draft } from "../draft.js";
import type { Fence } from "../markdown/document.js";
import type { Notation } from "./notation.js";
import { isInReleaseNotes } from "./placement.js";
import { isPlain, isTaggedSql } from "./tags.js";

const DDL =
  /^[ \t]*(?:create\s+(?:\w+\s+){0,2}(?:table|index|type)\s+(?:if not exists\s+)?\S+\s*(?:\(|on\b|as\b|using\b)|alter\s+(?:table|type|index|domain)\s+\S+\s+\w|drop\s+(?:table|index|trigger)\s+\S|rename\s+table\s|create\s+(?:\w+\s+){0,3}(?:trigger|domain)\s+\S+\s+\w|create\s+(?:or replace\s+)?function\s+\S+\s*\(\)\s+returns\s+trigger\b)/im;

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
    .map(
      (span): Unread => ({
        span,
        about: "other",
        reason: "a query among table definitions is not read as an operation",
      }),
    );
  return [...scriptDrafts(scripts), { rank: "exact", unread: statements }];
};
