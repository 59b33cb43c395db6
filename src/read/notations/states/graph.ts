import { groupBy } from "../../../model/collections.js";
import type { State, Transition } from "../../../model/entity.js";
import type { Span } from "../../../model/source.js";
import type { LifecycleDraft } from "../../draft.js";
import { type Label, parseLabel } from "./label.js";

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
  const states: State[] = nodes.filter(({ kind }) => kind === "state").map(({ name, span }) => ({ name, span }));
  return { span, states, initial: [...initial], terminal: [...terminal], reopenable: [...mayBeLeft], transitions };
}
