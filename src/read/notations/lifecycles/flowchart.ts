import type { FlowModel } from "@mermaid-js/diagram-flowchart/language";
import type { Span } from "../../../model/source.js";
import type { Draft } from "../../draft.js";
import type { Fence } from "../../markdown/document.js";
import { unreadPart } from "../blocks.js";
import { type Diagram, diagramOf, labelLines } from "../diagram.js";
import { blockNotation, type Known, type Notation } from "../notation.js";
import { type GraphEdge, type GraphNode, lifecycleOf } from "./states/moves.js";
import { announcement, areStates, hintsOf, stateName, stateTest } from "./states/names.js";

type Vertex = FlowModel["vertices"][number];

interface Located {
  readonly id: string;
  readonly range: { readonly start: number; readonly end: number };
  readonly children?: readonly Located[];
}

const STATE_TAG = /^(?:set )?stat(?:e|us)\s*[:=]\s*/i;
const START = /^(?:start|begin|\*|●|开始|시작|inicio|)$/i;
const END = /^(?:end|stop|结束|종료|끝|fin)$/i;
/** The share of a chart's boxes that must be states. The others are what happens between two states. */
const LEAST_STATES = 0.7;
/** The parser recurses once for each that is nested. */
const MAX_SUBGRAPHS = 200;

function locate(root: Located, { body }: Diagram): Map<string, Span> {
  const nodes = [root];
  for (const node of nodes) for (const child of node.children ?? []) nodes.push(child);
  return new Map(nodes.map(({ id, range }) => [id, body.spanAt(range.start, range.end)]));
}

function nodesOf(vertices: readonly Vertex[], spanOf: (id: string) => Span, known: Known): Map<string, GraphNode> {
  const labelOf = (vertex: Vertex): string => labelLines(vertex.text)[0]?.replace(STATE_TAG, "") ?? "";
  const isDecision = (vertex: Vertex): boolean => /^diam|decision|question/.test(vertex.type ?? "");
  const nameOf = (vertex: Vertex): string | undefined => {
    if (isDecision(vertex)) return undefined;
    return known.hasState(vertex.id) ? vertex.id : stateName(labelOf(vertex), known);
  };
  const names = vertices.flatMap((vertex) => nameOf(vertex) ?? []);
  const isState = stateTest(names, known);
  const nodeOf = (vertex: Vertex): GraphNode => {
    const [label, name, span] = [labelOf(vertex), nameOf(vertex), spanOf(vertex.ast)];
    if (START.test(label) || END.test(label)) return { kind: START.test(label) ? "start" : "end", name: "", span };
    if (name && isState(name)) return { kind: "state", name, span };
    return { kind: "choice", name: isDecision(vertex) ? label : "", span };
  };
  return new Map(vertices.map((vertex) => [vertex.id, nodeOf(vertex)]));
}

async function draftOf(fence: Fence, diagram: Diagram, known: Known): Promise<Draft | undefined> {
  const { parseFlowchart } = await import("@mermaid-js/diagram-flowchart/language");
  const { model, ast, diagnostics } = parseFlowchart(diagram.body.text);
  const spans = locate(ast as Located, diagram);
  const spanOf = (id: string): Span => spans.get(id) ?? fence.span;
  const nodes = nodesOf(model.vertices, spanOf, known);
  const states = [...nodes.values()].filter((node) => node.kind === "state").map((node) => node.name);
  const steps = [...nodes.values()].filter((node) => node.kind === "choice" && !node.name);
  if (states.length < LEAST_STATES * (states.length + steps.length)) return undefined;
  if (!areStates(states, fence, known, diagram.title)) return undefined;
  const edges = model.edges.flatMap((edge): GraphEdge[] => {
    const [from, to] = [nodes.get(edge.start), nodes.get(edge.end)];
    if (!from || !to || edge.stroke === "invisible") return [];
    const forward = { from, to, label: labelLines(edge.text).join(" "), span: spanOf(edge.ast) };
    return edge.type.startsWith("double") ? [forward, { ...forward, from: to, to: from }] : [forward];
  });
  const errors = diagnostics.filter(({ severity }) => severity === "error");
  const slips = errors.map(({ range }) => diagram.body.slice(range.start, range.end));
  const unread = slips.map((slip) => unreadPart(slip, "lifecycle", "this part of a flowchart is not valid Mermaid"));
  const lifecycle = lifecycleOf([...nodes.values()], edges, fence.span);
  return { rank: "loose", lifecycles: [{ ...lifecycle, hints: hintsOf(fence, diagram.title) }], unread };
}

/** Flowcharts whose boxes are states. */
export const flowcharts: Notation = blockNotation("fence", (fence, known) => {
  const diagram = diagramOf(fence);
  if (diagram?.type !== "flowchart" || (diagram.body.text.match(/\bsubgraph\b/g)?.length ?? 0) > MAX_SUBGRAPHS)
    return undefined;
  // The parser is slow to load, so a chart with no sign of states does not reach it.
  const mayBeOfStates = known.statesIn(diagram.body.text).length > 0 || announcement(fence, diagram.title) !== "none";
  return mayBeOfStates ? draftOf(fence, diagram, known) : undefined;
});
