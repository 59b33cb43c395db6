import type { Draft } from "../../draft.js";
import type { Fence } from "../../markdown/document.js";
import { type Diagram, diagramOf } from "../diagram.js";
import { blockNotation, type Known, type Notation } from "../notation.js";
import { hintsOf } from "../states/context.js";
import { lifecycleOf } from "../states/graph.js";
import { Flattened } from "./flatten.js";
import { StateDiagram } from "./parse.js";

function isStateDiagram({ language, type, body }: Diagram): boolean {
  return language === "mermaid" ? type === "statediagram" : /\[\*\]|^[ \t]*state\s/m.test(body.text);
}

function draftOf(fence: Fence, diagram: Diagram, known: Known): Draft {
  const parsed = new StateDiagram(diagram);
  const { nodes, edges } = new Flattened(parsed, known);
  const lifecycle = { ...lifecycleOf([...nodes.values()], edges, fence.span), hints: hintsOf(fence, diagram.title) };
  const regions = [...parsed.states.values()]
    .filter((state) => state.concurrent)
    .map(({ id, span }) => ({
      span,
      about: "lifecycle" as const,
      reason: `${id} is read as one state: its concurrent regions do not fit one status field`,
    }));
  return {
    rank: "exact",
    lifecycles: lifecycle.states?.length ? [lifecycle] : [],
    unread: [...parsed.unread, ...regions],
  };
}

/** Mermaid `stateDiagram` and PlantUML state diagrams. */
export const stateDiagrams: Notation = blockNotation("fence", (fence, known) => {
  const diagram = diagramOf(fence);
  return diagram && isStateDiagram(diagram) ? draftOf(fence, diagram, known) : undefined;
});
