import type { Draft } from "../../../draft.js";
import type { Fence } from "../../../markdown/document.js";
import { isPlain, unreadPart } from "../../blocks.js";
import { blockNotation, type Known, type Notation } from "../../notation.js";
import { parseLabel } from "../states/label.js";
import { type DrawnMove, type End, lifecycleOfMoves, namesIn, statesOf } from "../states/moves.js";
import { areStates, hintsOf, stateNames, stateTest } from "../states/names.js";
import { saysTerminal, soundsLikeState } from "../states/vocabulary.js";
import { type DrawnWords, Grid, moved, OPPOSITE } from "./grid.js";
import { originsOf, targetOf } from "./trace.js";

const MAX_SIZE = 12_000;
/** Arrows that run down or up, or boxes. Without them a fence is lines of arrows. */
const TWO_DIMENSIONS = /[▼▲↓↑┌╭╔┐┘]|(?:^|\s)[v^](?:\s|$)|\+--+\+|^ *│ +│ *$/m;
const MARK = /^[[(]?(?:\*|start|begin|end|开始|结束)[\])]?$|^[[(](?:new|none|create)[\])]$/i;
/** A tree of labelled arrows may have downward arrows for its trunk. */
const TREE = /^[^┌┬]*[├└]─+ [^─→\n]+→[^┌┬]*$/;

/** The words that are states, with their names. Those that no arrow points at are labels, unless they read as states. */
function statesAmong(grid: Grid, known: Known): Map<DrawnWords, End> {
  const targets = new Set(grid.heads.map((head) => targetOf(grid, grid.words, head)));
  const namesOf = (words: DrawnWords | undefined): string[] => stateNames(words?.text ?? "", known) ?? [];
  const isState = stateTest([...targets].flatMap(namesOf), known);
  const hasBoxes = grid.words.filter(({ boxed }) => boxed).length >= 2;
  const ends = new Map<DrawnWords, End>();
  for (const words of grid.words) {
    const { left, top, boxed, text } = words;
    const names = namesOf(words);
    // Words that a line runs into are its label.
    const isLabel = hasBoxes || [1, 2].some((gap) => grid.hasArm({ x: left - gap, y: top }, "right"));
    const startsLine = !grid.lines[top]?.text.slice(0, left).trim();
    const isLikely = (name: string): boolean =>
      known.hasState(name) || /^[A-Z_]+$/.test(name) || (startsLine && soundsLikeState(name));
    const standsOut = targets.has(words) || (!isLabel && (top === 0 || names.every(isLikely)));
    if (MARK.test(text)) ends.set(words, { kind: "none" });
    else if (names.length > 0 && (boxed || (standsOut && names.every(isState))))
      ends.set(words, { kind: "states", names });
  }
  return ends;
}

function isDrawing(fence: Fence): boolean {
  const { text } = fence.body;
  return isPlain(fence) && text.length < MAX_SIZE && TWO_DIMENSIONS.test(text) && !TREE.test(text);
}

function draftOf(fence: Fence, known: Known): Draft | undefined {
  if (!isDrawing(fence)) return undefined;
  const grid = new Grid(fence.body.lines());
  const ends = statesAmong(grid, known);
  const states = [...ends.keys()];
  const moves: DrawnMove[] = [];
  const lost = new Set<number>();
  for (const head of grid.heads) {
    const target = targetOf(grid, states, head);
    const origins = target ? [...originsOf(grid, states, head)].filter(([state]) => state !== target) : [];
    const [to, span] = [target && ends.get(target), grid.lines[head.y]?.trim().span ?? fence.span];
    for (const [state, label] of origins) {
      const from = ends.get(state);
      if (from && to) moves.push({ from, to, label: parseLabel(label.replace(/^[[(](.*)[\])]$/, "$1")), span });
    }
    const isEntry = target === states[0] && /right|down/.test(head.direction);
    // An arrowhead may only show which way a longer line runs.
    const isOnLine = !target && grid.hasArm(moved(head, head.direction), OPPOSITE[head.direction]);
    if (origins.length === 0 && isEntry && to) moves.push({ from: { kind: "none" }, to, label: { effects: [] }, span });
    else if (origins.length === 0 && !isOnLine) lost.add(head.y);
  }
  for (const [y, line] of grid.lines.entries()) if (/[↘↙↗↖]|(?:^|\s)\\(?:\s|$)/.test(line.text)) lost.add(y);
  const terminal = [...ends].flatMap(([{ text }, end]) => (/\(/.test(text) && saysTerminal(text) ? namesIn(end) : []));
  const lifecycle = { ...lifecycleOfMoves(moves, fence.span, terminal), hints: hintsOf(fence) };
  if (lifecycle.transitions.length < Math.max(2, lost.size) || !areStates(statesOf(moves), fence, known))
    return undefined;
  const unread = grid.lines
    .filter((_, y) => lost.has(y))
    .map((line) => unreadPart(line, "lifecycle", "an arrow on this line could not be followed from state to state"));
  return { rank: "loose", lifecycles: [lifecycle], unread };
}

/** States drawn in text, with lines that turn corners. */
export const drawings: Notation = blockNotation("fence", draftOf);
