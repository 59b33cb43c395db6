import type { Draft } from "../../draft.js";
import type { Fence } from "../../markdown/document.js";
import { blockNotation, type Known, type Notation } from "../notation.js";
import { areStates, hintsOf } from "../states/context.js";
import { parseLabel } from "../states/label.js";
import { type End, lifecycleOfMoves, type Move, namesIn, statesOf } from "../states/moves.js";
import { stateNames, stateTest } from "../states/names.js";
import { saysTerminal, soundsLikeState } from "../states/vocabulary.js";
import { isPlain } from "../tags.js";
import { unreadPart } from "../unread.js";
import { type Shape, shapesOf } from "./boxes.js";
import { Grid } from "./grid.js";
import { Tracer } from "./trace.js";

const MAX_SIZE = 12_000;
/** Arrows that run down or up, or boxes. Without them a fence is lines of arrows. */
const TWO_DIMENSIONS = /[▼▲↓↑┌╭╔┐┘]|(?:^|\s)[v^](?:\s|$)|\+--+\+|^ *│ +│ *$/m;
const MARK = /^[[(]?(?:\*|start|begin|end|开始|结束)[\])]?$|^[[(](?:new|none|create)[\])]$/i;
/** A tree of labelled arrows may have downward arrows for its trunk. */
const TREE = /^[^┌┬]*[├└]─+ [^─→\n]+→[^┌┬]*$/;

/** The shapes that are states, with their names. Words that no arrow points at are labels, unless they read as states. */
function statesAmong(grid: Grid, known: Known): Map<Shape, End> {
  const shapes = shapesOf(grid);
  const everything = new Tracer(grid, shapes);
  const targets = new Set(grid.heads.map((head) => everything.targetOf(head, head.direction)));
  const named = shapes.map((shape) => ({ shape, names: stateNames(shape.run.text, known) ?? [] }));
  const isState = stateTest(
    named.flatMap(({ shape, names }) => (targets.has(shape) ? names : [])),
    known,
  );
  const isBoxed = shapes.filter((shape) => shape.boxed).length >= 2;
  const standsOut = (shape: Shape, names: readonly string[]): boolean => {
    if (shape.boxed || targets.has(shape) || isBoxed) return shape.boxed || targets.has(shape);
    // Words that a line runs into are its label.
    if ([1, 2].some((gap) => grid.hasArm({ x: shape.left - gap, y: shape.top }, "right"))) return false;
    const startsLine = !grid.lines[shape.top]?.text.slice(0, shape.left).trim();
    const isLikely = (name: string): boolean =>
      known.hasState(name) || /^[A-Z_]+$/.test(name) || (startsLine && soundsLikeState(name));
    return shape.top === 0 || names.every(isLikely);
  };
  const ends = new Map<Shape, End>();
  for (const { shape, names } of named) {
    const isNamed = names.length > 0 && standsOut(shape, names) && (shape.boxed || names.every(isState));
    if (MARK.test(shape.run.text)) ends.set(shape, { kind: "none" });
    else if (isNamed) ends.set(shape, { kind: "states", names });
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
  const tracer = new Tracer(grid, [...ends.keys()]);
  const moves: Move[] = [];
  const lost = new Set<number>();
  for (const head of grid.heads) {
    const target = tracer.targetOf(head, head.direction);
    const origins = target ? tracer.originsOf(head, head.direction).filter(({ shape }) => shape !== target) : [];
    const [to, span] = [target && ends.get(target), grid.lines[head.y]?.trim().span ?? fence.span];
    for (const { shape, label } of origins) {
      const from = ends.get(shape);
      if (from && to) moves.push({ from, to, label: parseLabel(label.replace(/^[[(](.*)[\])]$/, "$1")), span });
    }
    const isEntry = target && target.run === [...ends.keys()][0]?.run && /right|down/.test(head.direction);
    if (origins.length === 0 && isEntry && to) moves.push({ from: { kind: "none" }, to, label: { effects: [] }, span });
    else if (origins.length === 0 && (target || !tracer.isOnLine(head, head.direction))) lost.add(head.y);
  }
  for (const [y, line] of grid.lines.entries()) if (/[↘↙↗↖]|(?:^|\s)\\(?:\s|$)/.test(line.text)) lost.add(y);
  const terminal = [...ends].flatMap(([{ run }, end]) =>
    /\(/.test(run.text) && saysTerminal(run.text) ? namesIn(end) : [],
  );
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
