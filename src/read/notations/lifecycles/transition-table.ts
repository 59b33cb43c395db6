import type { Unread } from "../../../model/design.js";
import type { Draft } from "../../draft.js";
import { Columns } from "../../markdown/columns.js";
import type { TableBlock, TableRow } from "../../markdown/document.js";
import { rowLine, unreadPart } from "../blocks.js";
import { blockNotation, type Known, type Notation } from "../notation.js";
import { movesOfLine } from "./arrow-lines/chain.js";
import { delayOf, type Label } from "./states/label.js";
import { type DrawnMove, type End, endOf, lifecycleOfMoves, namesIn, statesOf } from "./states/moves.js";
import { areStates, hintsOf, listsForbidden } from "./states/names.js";
import { isCross, isTick, STATE_WORD, saysTerminal } from "./states/vocabulary.js";

export const ROLES = [
  ["arrow", /^(?:from|source)\b.*(?:→|->).*(?:to|target)$/i],
  ["enteredFrom", /\b(?:(?:entered|reached|reachable|comes?|allowed|valid|transitions?) from|predecessors?)\b/i],
  [
    "to",
    /^(?:→ ?)?(?:to|target|dest(?:ination|ino)?|dst|after|nach|vers|hacia|para|a)(?: \(?(?:stat|phase|stage)\S*)?$|\b(?:next|new|resulting|result|end|target) (?:stat|phase|stage)|^next$|\b(?:allowed|valid|possible|legal|permitted) (?:next|transitions|targets?|to)\b|\b(?:transitions?|moves?|go(?:es)?|leads?|changes?) to\b|^(?:transitions|successors|becomes)$|estado (?:destino|final|siguiente|nuevo)|nuevo estado|folgezustand|目标状态|目標狀態|下一?个?状态|新状态|次态|后置状态|[可允].{0,3}[转流迁变]|[转变][换更]后|^到$|遷移[先後]|次の状態|(?:다음|이후|변경|목표|대상|도착) ?후? ?상태|전이 가능/iu,
  ],
  [
    "from",
    /^(?:from|source|src|origin|origen|origem|before|current|von|de|desde)(?: \(?(?:stat|phase|stage)\S*)?$|\b(?:current|previous|prior|old|start(?:ing)?|initial|original) (?:stat|phase|stage)|estado (?:actual|atual|origen|inicial|anterior)|ausgangszustand|(?:当前|當前|源|原|起始|初始|前置)[状狀][态態]|现态|[转变][换更]前|^从$|遷移[元前]|現在の状態|(?:현재|이전|시작|출발) ?상태/iu,
  ],
  ["state", /^(?:\S+ )?(?:state|status|phase|stage|estado|zustand)$|^(?:状态|狀態|状態|상태)$/i],
  ["allowed", /^(?:allowed|valid|legal|permitted|是否允许|허용)/i],
  ["guard", /guard|condition|requires?\b|requirements?|constraints?|^if$|rules?$|condici|bedingung|条件|조건/i],
  [
    "event",
    /event|trigger|command|^(?:on|when|via|cause|input|operation|method)$|auslöser|disparador|事件|触发|イベント|이벤트|트리거/i,
  ],
  ["effect", /effects?|efecto|副作用|부수/i],
  ["action", /^actions?\b|acci[oó]n|动作|操作|동작|액션/i],
  ["transition", /transition|transici|change$|转换|流转|迁移|变更|遷移|전이|전환/i],
] as const;

type Role = (typeof ROLES)[number][0];

/** A cell of rules may also say what follows, or that there is no rule. */
const CONSEQUENCE = /^(?:(?:also|then) )?(?:triggers|sends|emits|publishes|notifies|fires|enqueues)\b/i;
const NO_RULE = /^(?:none|no (?:\w+ )?(?:check|condition|guard|rule|restriction)s?)\W*$/i;

function labelOf(row: TableRow, columns: Columns<Role>): Label {
  const said = (role: Role): string => {
    const text = columns.text(row, role).replaceAll("`", "").replace(/\s+/g, " ").trim();
    return /^(?:[-–—]|n\/a|none|always|无|없음|)$/i.test(text) ? "" : text;
  };
  // Where no column names the event, "Action" is what someone does to cause the transition.
  const event = columns.has("event") ? said("event") : said("action") || said("transition");
  const effect = said("effect") || (columns.has("event") ? said("action") : "");
  const rules = said("guard").split(/(?<=[.;]) /);
  const guard = rules.filter((rule) => !CONSEQUENCE.test(rule) && !NO_RULE.test(rule)).join(" ");
  const effects = [effect, ...rules.filter((rule) => CONSEQUENCE.test(rule))].filter(Boolean);
  const after = delayOf(event);
  return { ...(event && { event }), ...(guard && { guard }), effects, ...(after && { after }) };
}

function endColumns(columns: Columns<Role>): readonly [Role, Role] | undefined {
  if (columns.has("to") && (columns.has("from") || columns.has("state"))) {
    return [columns.has("from") ? "from" : "state", "to"];
  }
  if (columns.has("to") && !columns.has("arrow") && !columns.has("transition")) return ["from", "to"];
  if (!columns.has("state")) return undefined;
  if (columns.has("enteredFrom")) return ["enteredFrom", "state"];
  return columns.has("from") ? ["from", "state"] : undefined;
}

/** A target cell may also say that the state stays, or that there is no way on. */
function targetOf(text: string, from: End | undefined, known: Known): End | undefined {
  if (/^\(?(?:same|unchanged|no change|self|不变)/i.test(text)) return from;
  const saysEnd = /^\W*(?:none|terminal|final|no (?:further )?transitions|[—–-]\s|终态|无|없음)/i.test(text);
  return saysEnd && !known.hasState(text.replaceAll("`", "")) ? { kind: "none" } : endOf(text, known);
}

/** The moves of a row that gives them as arrows in one cell. That cell is no event. */
function movesInCell(row: TableRow, columns: Columns<Role>, known: Known): DrawnMove[] | undefined {
  const cell = row.cells[columns.indexOf(columns.has("arrow") ? "arrow" : "transition")];
  const label = labelOf({ ...row, cells: row.cells.map((each) => (each === cell ? each.slice(0, 0) : each)) }, columns);
  const moves = cell ? movesOfLine(cell, known) : [];
  return moves.length > 0 ? moves.map((move) => ({ ...move, span: row.span, label })) : undefined;
}

/** Each row's moves; undefined for a row that gives none. */
function movesByRow(table: TableBlock, columns: Columns<Role>, known: Known): (DrawnMove[] | undefined)[] {
  const ends = endColumns(columns);
  // A table with no column for the source stands under the heading of its state.
  const heading = known.statesIn(table.headings[0]?.text ?? "");
  const hasSource = ends !== undefined && columns.has(ends[0]);
  if (ends && !hasSource && heading.length !== 1) return table.rows.map(() => undefined);
  let above: End | undefined = hasSource ? undefined : { kind: "states", names: heading };
  return table.rows.map((row) => {
    const place = { label: labelOf(row, columns), span: row.span };
    if (!ends) return movesInCell(row, columns, known);
    const [fromText = "", toText = ""] = ends.map((role) => columns.text(row, role));
    if (!toText && row.cells.filter((cell) => cell.text).length <= 1 && !known.hasState(fromText)) return [];
    // An empty first cell repeats the one above it.
    const from = fromText || !above ? endOf(fromText, known) : above;
    const to = targetOf(toText, from, known);
    above = from;
    if (!from || !to) return undefined;
    // "a (if paid) or b (if not)" gives each target its own guard.
    const guards = [...toText.matchAll(/\(((?:if|when) [^()]*)\)/gi)].map(([, guard]) => guard);
    if (guards.length === 0 || guards.length !== namesIn(to).length) return [{ from, to, ...place }];
    const alone = namesIn(to).map((name): End => ({ kind: "states", names: [name] }));
    return alone.map((end, at) => ({ from, to: end, span: row.span, label: { ...place.label, guard: guards[at] } }));
  });
}

function draftOf(table: TableBlock, known: Known): Draft | undefined {
  const columns = new Columns<Role>(table, ROLES);
  const ends = endColumns(columns);
  if (!ends && !columns.has("arrow") && !columns.has("transition")) return undefined;
  const moves: DrawnMove[] = [];
  const unread: Unread[] = [];
  const terminal: string[] = [];
  for (const [index, found] of movesByRow(table, columns, known).entries()) {
    const row = table.rows[index] ?? table.header;
    const allowed = columns.text(row, "allowed");
    const forbidden = listsForbidden(table) || (allowed !== "" && isCross(allowed) && !isTick(allowed));
    moves.push(...(found ?? []).map((move) => ({ ...move, forbidden })));
    if (!found) unread.push(unreadPart(rowLine(row), "lifecycle", "this row names no two states"));
    for (const role of ends ?? []) {
      const text = columns.text(row, role);
      if (saysTerminal(text) && namesIn(endOf(text, known)).length === 1) terminal.push(...namesIn(endOf(text, known)));
    }
  }
  const header = rowLine(table.header).text;
  const saysSo = STATE_WORD.test(header) || (columns.has("event") && columns.has("guard"));
  if (unread.length > table.rows.length / 2) return undefined;
  if (!areStates(statesOf(moves), table, known, ends && saysSo ? "state transitions" : header)) return undefined;
  const lifecycle = { ...lifecycleOfMoves(moves, table.span, terminal), hints: hintsOf(table) };
  return { rank: "exact", lifecycles: [lifecycle], unread };
}

/** Tables with a row for each transition, or for each state and the states that may follow it. */
export const transitionTables: Notation = blockNotation("table", draftOf);
