/** Rows, arrows and drawn edges to a lifecycle. */
import { groupBy, unique } from "../../../../model/collections.js";
import type { Transition } from "../../../../model/entity.js";
import type { Span } from "../../../../model/source.js";
import { sameName } from "../../../../sql/walk.js";
import type { LifecycleDraft } from "../../../draft.js";
import type { Known } from "../../notation.js";
import { type Label, parseLabel } from "./label.js";
import { isNoState, stateNames } from "./names.js";

/** One end of a transition as a table or an arrow gives it. `none` is before the start or after the end. */
export type End =
  | { readonly kind: "states"; readonly names: readonly string[] }
  | { readonly kind: "none" }
  | { readonly kind: "any"; readonly matches?: (name: string) => boolean };

export interface DrawnMove {
  readonly from: End;
  readonly to: End;
  readonly label: Label;
  readonly span: Span;
  readonly forbidden?: boolean;
}

const ANY = /^\(?(?:\*(?!\w)|(?:any|all|every)\b|任意|任何|所有|모든|cualquier|qualquer)\s*(.*?)\)?$/is;
const UNRESTRICTED =
  /^(?:[\s()]|non[- ]?(?:terminal|final)|other|of|the|stat(?:es?|us(?:es)?)|非终态|状态|상태|estado)*$/i;

function anyOf(rest: string, known: Known): End | undefined {
  // "Any active state" is every state that is still alive.
  if (UNRESTRICTED.test(rest.replace(/^(?:active|open|live)\s+(?=stat)/i, ""))) return { kind: "any" };
  const excepted = stateNames(/(?:except|but|other than)\s+([^()]*)/i.exec(rest)?.[1] ?? "", known);
  if (excepted) return { kind: "any", matches: (name) => !excepted.some((one) => sameName(one, name)) };
  const part = /^\*?(_\w+|\w+_)\*?(?: states?)?$/.exec(rest)?.[1]?.toLowerCase();
  return part ? { kind: "any", matches: (name) => name.toLowerCase().includes(part) } : undefined;
}

export function endOf(text: string, known: Known): End | undefined {
  const bare = text.replaceAll("`", "").trim();
  const rest = (ANY.exec(bare) ?? /^(\*_\w+|\w+_\*)$/.exec(bare))?.[1];
  if (rest !== undefined && !known.hasState(bare)) return anyOf(rest, known);
  if (isNoState(text) && !known.hasState(bare)) return { kind: "none" };
  const names = stateNames(text, known);
  return names && { kind: "states", names };
}

export function namesIn(end: End | undefined): readonly string[] {
  return end?.kind === "states" ? end.names : [];
}

/** Every state that the moves name, once. */
export function statesOf(moves: readonly DrawnMove[]): string[] {
  return unique(moves.flatMap(({ from, to }) => [from, to].flatMap(namesIn)));
}

/** `marked` are the states that the text calls terminal. */
export function lifecycleOfMoves(
  moves: readonly DrawnMove[],
  span: Span,
  marked: readonly string[] = [],
): LifecycleDraft {
  const all = statesOf(moves);
  const transitions: Transition[] = [];
  const forbidden: { from: string; to: string }[] = [];
  const [initial, terminal] = [new Set<string>(), new Set<string>()];
  const expand = (end: End): readonly string[] =>
    end.kind === "any" ? all.filter(end.matches ?? Boolean) : namesIn(end);
  for (const { from, to, label, span, forbidden: isForbidden } of moves) {
    const pairs = expand(from).flatMap((source) => expand(to).map((target) => ({ from: source, to: target })));
    const meant = from.kind === "any" || to.kind === "any" ? pairs.filter((pair) => pair.from !== pair.to) : pairs;
    if (isForbidden) forbidden.push(...meant);
    else if (from.kind === "none") for (const name of namesIn(to)) initial.add(name);
    else if (to.kind === "none") for (const name of namesIn(from)) terminal.add(name);
    else if (from.kind === "any" && !from.matches) {
      transitions.push(...namesIn(to).map((name) => ({ span, from: "", to: name, fromAny: true, ...label })));
    } else transitions.push(...meant.map((pair) => ({ span, ...pair, ...label })));
  }
  // A row with no target, beside others that have one, is a way to end, or an event that changes nothing.
  const left = new Set(transitions.map((transition) => transition.from));
  const states = moves.flatMap(({ from, to, span }) => [from, to].flatMap(namesIn).map((name) => ({ name, span })));
  const ends = [...[...terminal].filter((name) => !left.has(name)), ...marked];
  return { span, states, initial: [...initial], terminal: ends, transitions, forbidden };
}

/** A `choice` is passed through on the way to a state. */
export interface GraphNode {
  readonly kind: "state" | "start" | "end" | "choice";
  readonly name: string;
  readonly span: Span;
}

export interface GraphEdge {
  readonly from: GraphNode;
  readonly to: GraphNode;
  readonly label: string;
  readonly span: Span;
}

const RETRY = /\bre-?(?:try|tried|queue|send|run|drive)|重试|재시도|reintent/i;

/** What leaves a choice is a condition on the edge that entered it. */
function continued(label: Label, exit: GraphEdge): Label {
  const next = parseLabel(exit.label);
  const answer = [next.event, next.guard].filter(Boolean).join(" ");
  const condition = [exit.from.name, answer].filter(Boolean).join(" ");
  const guard = [label.guard, condition].filter(Boolean).join(" and ");
  return { ...label, ...(guard && { guard }), effects: [...label.effects, ...next.effects] };
}

/** Where an edge ends once the choices on its way are passed. */
function destinations(edge: GraphEdge, exits: Map<GraphNode, GraphEdge[]>): { last: GraphEdge; label: Label }[] {
  const paths = [{ last: edge, label: parseLabel(edge.label) }];
  const passed = new Set<GraphNode>();
  for (const { last, label } of paths) {
    if (last.to.kind !== "choice" || passed.has(last.to)) continue;
    passed.add(last.to);
    for (const exit of exits.get(last.to) ?? []) paths.push({ last: exit, label: continued(label, exit) });
  }
  return paths.filter(({ last }) => last.to.kind !== "choice");
}

/** The lifecycle that a drawn graph stands for. */
export function lifecycleOf(nodes: readonly GraphNode[], edges: readonly GraphEdge[], span: Span): LifecycleDraft {
  const exits = groupBy(edges, (edge) => edge.from);
  const transitions: Transition[] = [];
  const [initial, terminal, mayBeLeft] = [new Set<string>(), new Set<string>(), new Set<string>()];
  for (const edge of edges.filter(({ from }) => from.kind === "state" || from.kind === "start")) {
    const from = edge.from.name;
    for (const { last, label } of destinations(edge, exits)) {
      if (last.to.kind === "state" && edge.from.kind === "start") initial.add(last.to.name);
      else if (last.to.kind === "state") transitions.push({ span: last.span, from, to: last.to.name, ...label });
      else if (edge.from.kind === "state") {
        terminal.add(from);
        // `active --> [*]: delete` is one way out of the state, and no promise that there is no other.
        if (label.event ?? label.guard) mayBeLeft.add(from);
      }
    }
  }
  // A failure that ends or is retried is the usual way to draw a limit on attempts.
  for (const [from, ways] of groupBy(transitions, (transition) => transition.from)) {
    if (terminal.has(from) && ways.every(({ event, guard }) => RETRY.test(`${event} ${guard}`))) mayBeLeft.add(from);
  }
  const states = nodes.flatMap(({ kind, name, span }) => (kind === "state" ? { name, span } : []));
  return { span, states, initial: [...initial], terminal: [...terminal], reopenable: [...mayBeLeft], transitions };
}
