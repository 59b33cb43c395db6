/** Adds to and takes from the CREATE TABLE statements of a document. */
import type { Entity } from "../../../model/entity.js";
import type { Range, TextEdit } from "../../../read/source.js";
import type { ParsedDesignFile } from "../parsed-file.js";
import * as text from "../text.js";

export function isCreateTable(page: ParsedDesignFile, { span }: Entity): boolean {
  return /^create\s[^(]*\btable\b[^(]*\([\s\S]*\)/i.test(text.textIn(page, span));
}

/** The columns and constraints written inside the statement, in order. */
function partsOf({ span, columns, keys, checks, references }: Entity): Range[] {
  return [...columns, ...keys, ...checks, ...references]
    .map((part) => part.span)
    .filter((part) => part.file === span.file && text.holds(span, part))
    .sort((a, b) => a.end - b.end || b.start - a.start);
}

/** A new item after the last column, or after everything. It gets a line of its own where the others have one. */
export function addItem(
  page: ParsedDesignFile,
  entity: Entity,
  item: string,
  place: "columns" | "end",
): TextEdit[] | undefined {
  const last = partsOf(place === "end" ? entity : { ...entity, keys: [], checks: [], references: [] }).at(-1);
  if (!last) return undefined;
  const rest = page.text.slice(last.end, text.lineEnd(page.text, last.end));
  const [ending, comma] = /^\s*(,?)\s*(?:--.*)?$/.exec(rest) ?? [];
  const isOnItsLine = ending !== undefined && text.lineStart(page.text, last.start) > entity.span.start;
  if (!isOnItsLine) return [text.insertion(last.end, `, ${item}`)];
  const line = text.linesAfter(page.text, last.end, text.indentAt(page.text, last.start), [item + comma]);
  return comma ? [line] : [text.insertion(last.end, ","), line];
}

/** New statements below the one that creates the table. */
export function addStatements(page: ParsedDesignFile, { span }: Entity, lines: readonly string[]): TextEdit[] {
  const ending = /^\s*;/.exec(page.text.slice(span.end, span.end + 200))?.[0];
  const end = span.end + (ending?.length ?? 0);
  const isLastOnLine = /^\s*(?:--.*)?$/.test(page.text.slice(end, text.lineEnd(page.text, end)));
  const at = isLastOnLine ? text.lineEnd(page.text, end) : end;
  const added = text.insertion(at, text.below(text.indentAt(page.text, span.start), lines));
  return ending ? [added] : [text.insertion(span.end, ";"), added];
}

/** Takes out a constraint that is written on a column, in a table's list, or as a CREATE INDEX. */
export function removeConstraint(page: ParsedDesignFile, range: Range, isOnColumn: boolean): TextEdit | undefined {
  const from = Math.max(0, range.start - 200);
  const lead = (isOnColumn ? /\s*$/ : /,\s*$/).exec(page.text.slice(from, range.start));
  if (/^create\s/i.test(text.textIn(page, range))) {
    const tail = /^\s*;?[ \t]*/.exec(page.text.slice(range.end, text.lineEnd(page.text, range.end)))?.[0] ?? "";
    const end = range.end + tail.length;
    const isAlone = text.startsLine(page.text, range.start) && end === text.lineEnd(page.text, end);
    return isAlone ? text.withoutLines(page.text, range) : text.replacement({ ...range, end }, "");
  }
  return lead ? text.replacement({ start: from + lead.index, end: range.end }, "") : undefined;
}
