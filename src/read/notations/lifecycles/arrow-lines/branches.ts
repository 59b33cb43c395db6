import stringWidth from "fast-string-width";
import type { Passage } from "../../../markdown/document.js";
import type { Known } from "../../notation.js";
import { endOf } from "../states/moves.js";
import { type Chain, chainOf, type Stop } from "./chain.js";

const BRANCH = /[\\└├╰↘↳⤷+]|\|(?=[-─])/;
/** How many lines a branch may stand below the line that it leaves. */
const MAX_REACH = 40;
const MAX_WIDTH = 300;

const columnOf = (line: Passage, offset: number): number => stringWidth(line.text.slice(0, offset));

/** A state alone on its line, from which the next lines go on. */
function headOf(line: Passage, known: Known): Stop | undefined {
  const text = line.text.trim().replace(/[:：]$/, "");
  const end = text ? endOf(text, known) : undefined;
  const start = line.text.length - line.text.trimStart().length;
  return end?.kind === "states"
    ? { end, text, line, start, finish: start + text.length, label: "", bothWays: false }
    : undefined;
}

/** An earlier line, and the column of its branch mark when it has one. */
interface Above {
  readonly stops: readonly Stop[];
  readonly branch?: number;
}

/** What a branch hangs from: the nearest stop above that starts at or before its column, or its parent in a tree. */
function stopAbove(above: readonly Above[], own: Passage, column: number): Stop | undefined {
  for (const { stops, branch = column } of above.slice(-MAX_REACH).reverse()) {
    if (stops[0]?.line.span.line === own.span.line) continue;
    const stop = stops.findLast(({ line, start }) => columnOf(line, start) <= column);
    if (stop ?? branch + 1 < column) return stop ?? stops.at(-1);
  }
  return undefined;
}

/** Branches that stand side by side, each on a line of its own and in its own column. */
function branchesOn(line: Passage): Passage[] {
  const starts = [...line.text.slice(0, MAX_WIDTH).matchAll(/(?<=^\s*|\s{2})[↘↳⤷└╰]/g)].map(({ index }) => index);
  if (starts.length < 2 || line.text.slice(0, starts[0]).trim()) return [line];
  return starts.map((start, at) => line.rewritten(" ".repeat(start) + line.text.slice(start)).slice(0, starts[at + 1]));
}

/** What stands before a branch's first arrow is a condition, and no state. */
function conditionOf(first: Stop | undefined): Stop[] {
  return first?.text ? [{ ...first, end: undefined, text: first.text.replace(/^[^\p{L}\p{N}]+/u, "") }] : [];
}

/** The chains of a block. A line that starts with an arrow or a branch goes on from a state above it. */
export function chainsOf(written: readonly Passage[], known: Known): Chain[] {
  const lines = written.flatMap(branchesOn);
  const parsed = lines.map((line) => chainOf(line, known));
  const heads = lines.filter((line, index) => !parsed[index] && parsed[index + 1] && headOf(line, known));
  let above: Above[] = [];
  return lines.flatMap((line, index): Chain[] => {
    const chain = parsed[index];
    if (!chain) {
      const head = headOf(line, known);
      if (head || !line.text.trim()) above = head ? [{ stops: [head] }] : [];
      return [];
    }
    const [first, ...rest] = chain.stops;
    const indent = /^[\s│|]*/.exec(line.text)?.[0].length ?? 0;
    const isBranch = BRANCH.test(line.text.charAt(indent)) || /^\s*\|[-─]/.test(line.text);
    if (first?.text && !isBranch) {
      above = [chain];
      return [chain];
    }
    // Bare arrows under one lone state are a chain written downwards; under several, each state's ways out.
    const isChain =
      !isBranch && (indent === 0 || (heads.length === 1 && above[0]?.stops.length === 1 && !chain.remark));
    const [latest, column] = [above.at(-1)?.stops.at(-1), columnOf(line, indent)];
    const source = isChain ? latest : (stopAbove(above, line, column) ?? latest);
    above.push({ stops: rest, ...(isBranch && { branch: column }) });
    return [{ ...chain, stops: [...(source ? [source] : []), ...conditionOf(first), ...rest] }];
  });
}
