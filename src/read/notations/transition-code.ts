import type { Draft } from "../draft.js";
import type { Fence, Passage } from "../markdown/document.js";
import { diagramOf } from "./diagram.js";
import { blockNotation, type Known, type Notation } from "./notation.js";
import { withoutComments } from "./schema/code.js";
import { type End, lifecycleOfMoves, type Move, statesOf } from "./states/moves.js";
import { announcement, areStates, hintsOf, stateNames } from "./states/names.js";

const VALUE = String.raw`["':]?[\w.:-]{1,80}["']?`;
/** `pending: ["paid", "cancelled"]`, `Status.PENDING: {Status.PAID}`, `PENDING, Set.of(PAID)` */
const SUCCESSORS = new RegExp(
  String.raw`(?<![\w.:"'-])\[?(${VALUE})\]?\s*(?::|=>|->)\s*(?:new )?(?:[\w.<>]{1,30}\(\s*)?[[{(]([^[\]{}()]{0,600})[\]})]`,
  "g",
);

function endOfCode(text: string, known: Known): End | undefined {
  if (/^\W*(?:null|nil|none)?\W*$/i.test(text)) return text.includes("*") ? { kind: "any" } : undefined;
  const unqualified = text.replace(/\b\w+(?:\.|::)|[[\]:\s]|\b(?:\w*Stat(?:e|us))(?=[A-Z])/g, "");
  const names = stateNames(unqualified, known);
  return names && { kind: "states", names };
}

function successorMoves(code: Passage, known: Known): Move[] {
  return [...code.text.matchAll(SUCCESSORS)].flatMap(({ 0: whole, 1: key = "", 2: list = "", index }) => {
    const from = /\w\s*[:=]\s/.test(list) ? undefined : endOfCode(key, known);
    const to = list.trim() ? endOfCode(list, known) : ({ kind: "none" } as const);
    return from && to ? { from, to, label: { effects: [] }, span: code.spanAt(index, index + whole.length) } : [];
  });
}

function draftOf(fence: Fence, known: Known): Draft | undefined {
  const code = withoutComments(fence.body).code.blank(/(?<=^|\s)# .*/gm);
  const cue = /transitions?/i.test(code.text) ? "state transitions" : "";
  if (!cue && announcement(fence) !== "lifecycle") return undefined;
  const moves = successorMoves(code, known);
  const lifecycle = lifecycleOfMoves(moves, fence.span);
  const sources = new Set(moves.flatMap(({ from }) => (from.kind === "states" ? from.names : [])));
  // In a map of states, targets are keys as well. In a map of anything else they are not.
  const chained = lifecycle.transitions.filter(({ to }) => sources.has(to));
  if (lifecycle.transitions.length < 2 || chained.length < lifecycle.transitions.length / 3) return undefined;
  // Where even the ends have an entry of their own, the entries are the list of states.
  const listsEnds = [...sources].some((name) => !lifecycle.transitions.some(({ from }) => from === name));
  const listed = listsEnds && { listed: true, states: lifecycle.states?.filter(({ name }) => sources.has(name)) };
  return areStates(statesOf(moves), fence, known, cue)
    ? { rank: "loose", lifecycles: [{ ...lifecycle, ...listed, hints: hintsOf(fence) }] }
    : undefined;
}

/** A map from each state to the next ones, in code, JSON or YAML. */
export const transitionsInCode: Notation = blockNotation("fence", (fence, known) =>
  diagramOf(fence) ? undefined : draftOf(fence, known),
);
