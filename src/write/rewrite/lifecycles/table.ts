/** Changes a lifecycle in a Markdown table that has a row for each transition. */
import type { Lifecycle, Transition } from "../../../model/entity.js";
import { Columns } from "../../../read/markdown/columns.js";
import type { TableBlock, TableRow } from "../../../read/markdown/document.js";
import { spellingKey } from "../../../read/names.js";
import { ROLES } from "../../../read/notations/lifecycles/transition-table.js";
import type { TextEdit } from "../../../read/source.js";
import { transitionText, type Versions } from "../../changes.js";
import type { ParsedDesignFile } from "../parsed-file.js";
import { below, indentAt, linesAfter, replacement, withoutLines } from "../text.js";
import { eventOf } from "./diagram.js";
import type { Drawing } from "./drawing.js";

function rowLine(cells: readonly string[]): string {
  return `|${cells.map((cell) => (cell ? ` ${cell.replaceAll("|", "\\|")} ` : " ")).join("|")}|`;
}

/** A state's name as the column's other cells give theirs. */
function nameIn(table: TableBlock, column: number, state: string): string {
  return table.rows.some(({ cells }) => cells[column]?.text.startsWith("`")) ? `\`${state}\`` : state;
}

function addRows(page: ParsedDesignFile, table: TableBlock, lines: readonly string[]): TextEdit {
  const { span } = table.rows.at(-1) ?? table;
  return linesAfter(page.text, span.end, indentAt(page.text, span.start), lines);
}

/** New rows for a table whose first column lists states. */
export function addStateRows(page: ParsedDesignFile, table: TableBlock, states: readonly string[]): TextEdit {
  const rowOf = (state: string): string =>
    rowLine(table.header.cells.map((_, at) => (at ? "" : nameIn(table, 0, state))));
  return addRows(page, table, states.map(rowOf));
}

export function listsOnly({ cells }: TableRow, state: string): boolean {
  return spellingKey(cells[0]?.text.replaceAll("`", "") ?? "") === spellingKey(state);
}

export function tabledIn(page: ParsedDesignFile, table: TableBlock, lifecycle: Lifecycle): Drawing | undefined {
  const columns = new Columns(table, ROLES);
  if (!columns.has("from") || !columns.has("to")) return undefined;
  const eventColumn = (["event", "action", "transition"] as const).find((role) => columns.has(role)) ?? "event";
  const lineOf = (transition: Transition): string => {
    const cells = new Map([
      [columns.indexOf("guard"), transition.guard ?? ""],
      [columns.indexOf("effect"), transition.effects.join(", ")],
      [columns.indexOf(eventColumn), eventOf(transition)],
      ...(["from", "to"] as const).map(
        (end) => [columns.indexOf(end), nameIn(table, columns.indexOf(end), transition[end])] as const,
      ),
    ]);
    return rowLine(table.header.cells.map((_, index) => cells.get(index) ?? ""));
  };
  /** A row may stand for several transitions; each of those that are left gets a row of its own. */
  const rewriteRow = ({ span }: TableRow, moves: readonly Versions<Transition>[]): TextEdit[] => {
    const own = lifecycle.transitions.filter((transition) => transition.span.start === span.start);
    const changed = new Map(moves.flatMap(({ before, after }) => (before ? [[transitionText(before), after]] : [])));
    if (!own.some((each) => changed.has(transitionText(each)))) return [];
    const [first, ...rest] = own.flatMap((each) =>
      changed.has(transitionText(each)) ? (changed.get(transitionText(each)) ?? []) : each,
    );
    if (!first) return [withoutLines(page.text, span)];
    return [replacement(span, lineOf(first) + below(indentAt(page.text, span.start), rest.map(lineOf)))];
  };
  return {
    transitions(moves) {
      const added = moves.flatMap(({ before, after }) => (after && !before ? [lineOf(after)] : []));
      return [
        ...table.rows.flatMap((row) => rewriteRow(row, moves)),
        ...(added.length ? [addRows(page, table, added)] : []),
      ];
    },
    mark: () => [],
    mentions: () => false,
  };
}
