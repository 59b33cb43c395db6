import type { Transition } from "../../../model/entity.js";
import type { Draft, LifecycleDraft } from "../../draft.js";
import type { Passage, TableBlock, TableRow } from "../../markdown/document.js";
import { spellingKey } from "../../names.js";
import { rowLine, unreadPart } from "../blocks.js";
import { blockNotation, type Known, type Notation } from "../notation.js";
import { announcement, areStates, hintsOf, stateName, stateNames } from "./states/names.js";
import { isCross, isTick, STATE_WORD, saysTerminal } from "./states/vocabulary.js";

interface StateRow {
  readonly name: string;
  readonly row: TableRow;
}

type Matrix = Pick<LifecycleDraft, "transitions" | "forbidden">;

const FROM_BY_TO = /\bfrom\b.*\bto\b|\bto\b.*\bfrom\b|current.*(?:next|target|new)|当前.*目标|从.*到/i;
const REMARKS =
  /trigger|event|note|remark|comment|description|meaning|actor|who|terminal|final|说明|备注|触发|설명|비고/i;

function cellName(cell: Passage | undefined, known: Known): string | undefined {
  return stateName(cell?.text.replace(/^(?:→|->|to:? )\s*/i, "") ?? "", known);
}

/** A remark in brackets, a footnote or an "if" makes a tick conditional. Other text names the event. */
function tickedLabel(text: string): Pick<Transition, "event" | "guard"> {
  const isTicked = isTick(text) || /^x$/i.test(text);
  const rest = isTicked ? text.replace(/^(?:\p{L}+|.)\ufe0f?\s*/u, "") : text;
  const isCondition = /^(?:if|when|only|⚠|[*†¹²³])/i.test(rest) || (isTicked && /^\((?!self\b).*\p{L}{3}/u.test(rest));
  if (isCondition) return { guard: rest.replace(/^\((.*)\)$/, "$1") };
  return /^\p{L}/u.test(rest) ? { event: rest } : {};
}

/** States down the side and across the top. */
function fromByTo(table: TableBlock, rows: readonly StateRow[], known: Known): Matrix | undefined {
  const keys = new Set(rows.map(({ name }) => spellingKey(name)));
  const targets = table.header.cells.map((cell, index) => (index > 0 ? cellName(cell, known) : undefined));
  const shared = targets.filter((name) => name && keys.has(spellingKey(name)));
  const corner = table.header.cells[0]?.text ?? "";
  if (shared.length < (FROM_BY_TO.test(corner) ? 1 : Math.max(2, rows.length / 2))) return undefined;
  const isTransposed = /^\W*to\b.*\bfrom\b/i.test(corner);
  const columns = targets.flatMap((name, index) =>
    name && (keys.has(spellingKey(name)) || !REMARKS.test(name)) ? [{ name, index }] : [],
  );
  const cells = rows.flatMap(({ name, row }) =>
    columns.map((column) => {
      const pair = isTransposed ? { from: column.name, to: name } : { from: name, to: column.name };
      return { ...pair, text: row.cells[column.index]?.text.replaceAll("`", "") ?? "", span: row.span };
    }),
  );
  // An X is a tick, unless other cells are ticked.
  const hasTicks = cells.some(({ text }) => isTick(text));
  const isClosed = (text: string): boolean => isCross(text) || (hasTicks && /^x$/i.test(text)) || saysTerminal(text);
  const transitions = cells
    .filter(({ text }) => !isClosed(text))
    .map(({ text, ...cell }) => ({ ...cell, effects: [], ...tickedLabel(text) }));
  const forbidden = cells.filter(({ text, from, to }) => isClosed(text) && text && from !== to);
  return { transitions, forbidden: forbidden.map(({ from, to }) => ({ from, to })) };
}

/** States down the side, events across the top, and the next state in each cell. */
function stateByEvent(table: TableBlock, rows: readonly StateRow[], known: Known): Matrix | undefined {
  const keys = new Set(rows.map(({ name }) => spellingKey(name)));
  const cells = rows.flatMap(({ name, row }) =>
    row.cells.slice(1).flatMap((cell, index) => {
      if (isCross(cell.text) && !cell.text.startsWith("->")) return [];
      const event = table.header.cells[index + 1]?.text.replaceAll("`", "");
      return { span: row.span, from: name, to: cellName(cell, known) ?? "", event, effects: [] };
    }),
  );
  const transitions = cells.filter(({ to }) => to && (keys.has(spellingKey(to)) || known.hasState(to)));
  const moves = transitions.filter(({ from, to }) => spellingKey(from) !== spellingKey(to));
  const isMatrix = table.header.cells.length > 2 && moves.length >= 2 && transitions.length >= 0.7 * cells.length;
  return isMatrix && announcement(table) !== "none" ? { transitions: cells.filter(({ to }) => to) } : undefined;
}

function draftOf(table: TableBlock, known: Known): Draft | undefined {
  const named = table.rows.map((row) => ({ names: stateNames(row.cells[0]?.text ?? "", known), row }));
  const rows = named.flatMap(({ names = [], row }) => names.map((name) => ({ name, row })));
  if (rows.length < Math.max(2, table.rows.length / 2)) return undefined;
  const found = fromByTo(table, rows, known) ?? stateByEvent(table, rows, known);
  const corner = table.header.cells[0]?.text ?? "";
  const weakCue = FROM_BY_TO.test(corner) ? "transition" : "";
  const cue = STATE_WORD.test(corner) ? "state transitions" : weakCue;
  const names = rows.map(({ name }) => name);
  if (!found || !areStates(names, table, known, cue)) return undefined;
  const left = new Set(found.transitions.filter(({ from, to }) => from !== to).map(({ from }) => from));
  const isMarked = ({ name, row }: StateRow): boolean =>
    saysTerminal(left.has(name) ? (row.cells[0]?.text ?? "") : rowLine(row).text);
  const lifecycle = {
    ...found,
    span: table.span,
    hints: hintsOf(table),
    states: rows.map(({ name, row }) => ({ name, span: row.span })),
    terminal: rows.filter(isMarked).map(({ name }) => name),
  };
  const unread = named
    .filter(({ names }) => !names)
    .map(({ row }) => unreadPart(rowLine(row), "lifecycle", "this row names no state"));
  return { rank: "exact", lifecycles: [lifecycle], unread };
}

/** From-by-to matrices of ticks, and state-by-event matrices. */
export const transitionMatrices: Notation = blockNotation("table", draftOf);
