import { groupBy } from "../../../../model/collections.js";
import type { Unread } from "../../../../model/design.js";
import type { Draft } from "../../../draft.js";
import type { Fence } from "../../../markdown/document.js";
import { spellingKey } from "../../../names.js";
import { type Diagram, diagramOf } from "../../diagram.js";
import { blockNotation, type Known, type Notation } from "../../notation.js";
import { type GraphEdge, type GraphNode, lifecycleOf } from "../states/moves.js";
import { hintsOf, stateName } from "../states/names.js";
import { isCommonState } from "../states/vocabulary.js";
import { type DrawnEdge, type DrawnState, StateDiagram } from "./parse.js";

const KINDS = new Map<string | undefined, GraphNode["kind"]>([
  ...["choice", "fork", "join", "junction", "entrypoint", "exitpoint"].map((name) => [name, "choice"] as const),
  ["start", "start"],
  ["end", "end"],
]);

/** A state goes by its label, unless the rest of the document uses its identifier or the label only describes it. */
function nameOf({ id, alias, description }: DrawnState, known: Known): string {
  if (known.hasState(id)) return id;
  const isShorthand = /^(?:[a-z]{1,3}|(?:s|st|state)_?\d+)$/i.test(id) && !isCommonState(id);
  const label = alias ?? (isShorthand ? description : undefined);
  if (!label) return id;
  const name = stateName(label, known);
  if (isShorthand) return name ?? label;
  return name && !(spellingKey(name).startsWith(spellingKey(id)) && name.split(" ").length > 2) ? name : id;
}

/** The states of a diagram with its composites opened up: a row is always in one innermost state. */
class Flattened {
  readonly nodes = new Map<DrawnState, GraphNode>();
  readonly edges: GraphEdge[];
  private readonly children: Map<DrawnState | undefined, DrawnState[]>;
  private readonly scoped: Map<DrawnState | undefined, DrawnEdge[]>;

  constructor(diagram: StateDiagram, known: Known) {
    const isHidden = (scope?: DrawnState): boolean => Boolean(scope && (scope.concurrent || isHidden(scope.parent)));
    const left = new Set(diagram.edges.flatMap(({ from, to }) => (to ? from : [])));
    const edges = diagram.edges.filter((edge) => !isHidden(edge.scope) && !(edge.isRemoval && left.has(edge.from)));
    const states = adopt([...diagram.states.values()], diagram.edges).filter((state) => !isHidden(state.parent));
    this.children = groupBy(states, (state) => state.parent);
    this.scoped = groupBy(edges, (edge) => edge.scope);
    const leaves = states.filter((state) => !this.children.has(state));
    const namesakes = groupBy(leaves, (state) => spellingKey(nameOf(state, known)));
    for (const state of leaves) {
      const kind = KINDS.get(state.stereotype) ?? "state";
      const label = nameOf(state, known);
      const name = namesakes.get(spellingKey(label))?.length === 1 ? label : state.id;
      this.nodes.set(state, { kind, name: kind === "state" ? name : "", span: state.span });
    }
    this.edges = edges.flatMap((edge) => this.flatten(edge));
  }

  private flatten(edge: DrawnEdge): GraphEdge[] {
    const { from, to, label, scope, span } = edge;
    // The start and end of a composite only matter to the edges that enter and leave it.
    if (scope && ((!from && this.isEntered(scope)) || (!to && this.isLeft(scope)))) return [];
    const mark = (kind: "start" | "end"): GraphNode[] => [{ kind, name: "", span }];
    const nodesOf = (states: DrawnState[]): GraphNode[] => states.flatMap((state) => this.nodes.get(state) ?? []);
    const sources = from ? nodesOf(this.exits(from, !label || !to)) : mark("start");
    const targets = to ? nodesOf(this.entries(to)) : mark("end");
    // Branches of a fork do not compete, and their guards say so.
    const text = from?.stereotype === "fork" && !label ? `in parallel: ${to?.id}` : label;
    const pairs = sources.flatMap((source) =>
      targets.map((target) => ({ from: source, to: target, label: text, span })),
    );
    return pairs.filter((pair) => pair.from !== pair.to || from === to);
  }

  /** A composite that nothing enters starts the lifecycle, unless the diagram has a start of its own. */
  private isEntered(scope: DrawnState): boolean {
    return this.outerEdges(scope).some((edge) => !edge.from || edge.to === scope);
  }

  private isLeft(scope: DrawnState): boolean {
    const { parent } = scope;
    return this.outerEdges(scope).some((edge) => edge.from === scope) || (!!parent && this.isLeft(parent));
  }

  private outerEdges(scope: DrawnState): DrawnEdge[] {
    return this.scoped.get(scope.parent) ?? [];
  }

  private entries(state: DrawnState): DrawnState[] {
    const [first] = this.children.get(state) ?? [];
    if (!first) return [state];
    const starts = (this.scoped.get(state) ?? []).flatMap(({ from, to }) =>
      !from && to?.parent === state ? [to] : [],
    );
    return (starts.length > 0 ? starts : [first]).flatMap((inner) => this.entries(inner));
  }

  /** An event leaves a composite from any state inside; an edge without one waits for the composite to finish. */
  private exits(state: DrawnState, onCompletion: boolean): DrawnState[] {
    const children = this.children.get(state)?.filter((child) => !KINDS.has(child.stereotype));
    if (!children) return [state];
    const inner = this.scoped.get(state) ?? [];
    const ends = inner.flatMap(({ from, to }) => (!to && from?.parent === state ? [from] : []));
    const sources = new Set(inner.map((edge) => edge.from));
    const finals = ends.length > 0 ? ends : children.filter((child) => !sources.has(child));
    return (onCompletion && finals.length > 0 ? finals : children).flatMap((child) => this.exits(child, onCompletion));
  }
}

/** A state that is first named outside a composite, and starts it or leads on inside it, is part of it. */
function adopt(states: DrawnState[], edges: readonly DrawnEdge[]): DrawnState[] {
  const composites = new Set([...edges.map((edge) => edge.scope), ...states.map((state) => state.parent)]);
  const leftOutside = new Set(edges.filter((edge) => !edge.scope).map((edge) => edge.from));
  for (const { from, to, scope } of edges) {
    const inner = from ?? to;
    if (inner && !composites.has(inner) && !(from && leftOutside.has(from))) inner.parent ??= scope;
  }
  return states;
}

function isStateDiagram({ language, type, body }: Diagram): boolean {
  return language === "mermaid" ? type === "statediagram" : /\[\*\]|^[ \t]*state\s/m.test(body.text);
}

function draftOf(fence: Fence, diagram: Diagram, known: Known): Draft {
  const parsed = new StateDiagram(diagram);
  const { nodes, edges } = new Flattened(parsed, known);
  const lifecycle = { ...lifecycleOf([...nodes.values()], edges, fence.span), hints: hintsOf(fence, diagram.title) };
  const regions = [...parsed.states.values()].flatMap(({ id, span, concurrent }): Unread | [] => {
    const reason = `${id} is read as one state: its concurrent regions do not fit one status field`;
    return concurrent ? { span, about: "lifecycle", reason } : [];
  });
  const lifecycles = lifecycle.states?.length ? [lifecycle] : [];
  return { rank: "exact", lifecycles, unread: [...parsed.unread, ...regions] };
}

/** Mermaid `stateDiagram` and PlantUML state diagrams. */
export const stateDiagrams: Notation = blockNotation("fence", (fence, known) => {
  const diagram = diagramOf(fence);
  return diagram && isStateDiagram(diagram) ? draftOf(fence, diagram, known) : undefined;
});
