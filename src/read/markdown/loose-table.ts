import type { TableRow } from "./blocks.js";
import { plain } from "./inline.js";
import type { Passage } from "./passage.js";

const ROW = /^\|.*\|.*\|$/;
const BAR = /(?<!\\)\|/g;

function isRule({ cells }: TableRow): boolean {
  return cells.every(({ text }) => /^[\s:=–—-]+$/.test(text));
}

/**
 * The rows that end a paragraph and that remark took for text, since their rule is missing or mistyped, or an empty
 * line parts them from their header. `caption` is the text above them.
 */
export function looseTable(paragraph: Passage): { caption: Passage; rows: TableRow[]; ruled: boolean } | undefined {
  if (!paragraph.text.endsWith("|")) return undefined;
  const lines = paragraph.lines();
  const first = lines.findLastIndex(({ text }) => !ROW.test(text.trim())) + 1;
  const all = lines.slice(first).map((line) => ({
    span: line.trim().span,
    cells: line.trim().split(BAR).slice(1, -1).map(plain),
  }));
  const rows = all.filter((row) => !isRule(row));
  // The bars of a drawing make no even columns.
  if (all.length === 0 || rows.some(({ cells }) => cells.length !== rows[0]?.cells.length)) return undefined;
  const captionLength = lines.slice(0, first).reduce((sum, { text }) => sum + text.length + 1, 0);
  const caption = paragraph.slice(0, captionLength).trim();
  return /[|+]/.test(caption.text) ? undefined : { caption, rows, ruled: rows.length > 0 && rows.length < all.length };
}
