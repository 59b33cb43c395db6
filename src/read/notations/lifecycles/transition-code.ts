import type { Draft } from "../../draft.js";
import type { Fence, Passage } from "../../markdown/document.js";
import { diagramOf } from "../diagram.js";
import { withoutComments } from "../entities/schema/code.js";
import { blockNotation, type Known, type Notation } from "../notation.js";
import { type DrawnMove, type End, lifecycleOfMoves, statesOf } from "./states/moves.js";
import { announcement, areStates, hintsOf, stateNames } from "./states/names.js";

const VALUE = String.raw`["':]?[\w.:-]{1,80}["']?`;
/** `pending: ["paid", "cancelled"]`, `Status.PENDING: {Status.PAID}`, `PENDING, Set.of(PAID)` */
const SUCCESSORS = new RegExp(
  String.raw`(?<![\w.:"'-])\[?(${VALUE})\]?\s*(?::|=>|->)\s*(?:new )?(?:[\w.<>]{1,30}\(\s*)?[[{(]([^[\]{}()]{0,600})[\]})]`,
  "g",
);
const RECORD = /\{[^{}]{1,1000}\}/g;
const PAIR = /["']?(\w+)["']?\s*[:=]\s*(\[[^[\]]*\]|["']?[\w.*-]+["']?)/g;
const FROM_KEY = /^(?:from|source|src)_?(?:stat(?:e|us))?$/i;
const TO_KEY = /^(?:to|dest|dst|target)_?(?:stat(?:e|us))?$|(?:^|_)next(?:_?stat(?:e|us))?$/i;

function endOfCode(text: string, known: Known): End | undefined {
  if (/^\W*(?:null|nil|none)?\W*$/i.test(text)) return text.includes("*") ? { kind: "any" } : undefined;
  const unqualified = text.replace(/\b\w+(?:\.|::)|[[\]:\s]|\b(?:\w*Stat(?:e|us))(?=[A-Z])/g, "");
  const names = stateNames(unqualified, known);
  return names && { kind: "states", names };
}

function successorMoves(code: Passage, known: Known): DrawnMove[] {
  return [...code.text.matchAll(SUCCESSORS)].flatMap(({ 0: whole, 1: key = "", 2: list = "", index }) => {
    const from = /\w\s*[:=]\s/.test(list) ? undefined : endOfCode(key, known);
    const to = list.trim() ? endOfCode(list, known) : ({ kind: "none" } as const);
    return from && to ? { from, to, label: { effects: [] }, span: code.spanAt(index, index + whole.length) } : [];
  });
}

/** `{from: "pending", to: "paid"}`, or a state's record that names the next. */
function recordMoves(code: Passage, known: Known): DrawnMove[] {
  return [...code.text.matchAll(RECORD)].flatMap(({ 0: record, index }) => {
    const pairs = [...record.matchAll(PAIR)].map(({ 0: whole, 1: key = "", 2: value = "", index: at }) => {
      return { key, value, span: code.spanAt(index + at, index + at + whole.length) };
    });
    const source =
      pairs.find(({ key }) => FROM_KEY.test(key)) ?? pairs.find(({ key }) => /^(?:name|state|status)$/.test(key));
    const event = pairs
      .find((pair) => pair !== source && /^(?:event|trigger|on|action|name)$/.test(pair.key))
      ?.value.replace(/["']/g, "");
    const from = source && endOfCode(source.value, known);
    return pairs.flatMap(({ key, value, span }): DrawnMove | [] => {
      // A record that names no next state only lists its own.
      const listed = { kind: "states", names: [] } as const;
      const to = TO_KEY.test(key) ? (endOfCode(value, known) ?? listed) : undefined;
      return from && to ? { from, to, label: { effects: [], ...(event && { event }) }, span } : [];
    });
  });
}

function draftOf(fence: Fence, known: Known): Draft | undefined {
  const code = withoutComments(fence.body).code.blank(/(?<=^|\s)# .*/gm);
  const cue = /transitions?|"states"\s*:/i.test(code.text) ? "state transitions" : "";
  if (!cue && announcement(fence) !== "lifecycle") return undefined;
  const records = recordMoves(code, known);
  const moves = records.length > 1 ? records : successorMoves(code, known);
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

/** A map or a list of transitions, in code, JSON or YAML. */
export const transitionsInCode: Notation = blockNotation("fence", (fence, known) =>
  diagramOf(fence) ? undefined : draftOf(fence, known),
);
