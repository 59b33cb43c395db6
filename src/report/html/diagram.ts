import { graphlib, layout } from "@dagrejs/dagre";
import type { Matrix, MatrixCell } from "../../model/exhibit.js";
import { rolesOf } from "../exhibits.js";
import { truncate, widthOf } from "../text/layout.js";
import { type Content, html, type Markup } from "./markup.js";

/** Past these a drawing says less than the table under it, and takes long to lay out. */
const MOST_STATES = 40;
const MOST_TRANSITIONS = 100;
const LONGEST_LABEL = 28;
/** Pixels for each column of text. */
const STATE_LETTER = 8;
const EDGE_LETTER = 6.8;

interface Point {
  readonly x: number;
  readonly y: number;
}

interface Box extends Point {
  readonly width: number;
  readonly height: number;
}

type Route = Partial<Point> & { readonly points?: readonly Point[] };

function at({ x, y }: Point): string {
  return `${Math.round(x)} ${Math.round(y)}`;
}

/** A smooth line from the first point to the last, bent by those between. */
function pathThrough(points: readonly Point[]): string {
  const segments = points.map((point, index) => {
    const next = points[index + 1];
    if (index === 0 || !next) return `${index ? "L" : "M"}${at(point)}`;
    return `Q${at(point)} ${at({ x: (point.x + next.x) / 2, y: (point.y + next.y) / 2 })}`;
  });
  return segments.join("");
}

function stateShape(state: string, box: Box, roles: readonly string[]): Markup {
  const [left, top] = [Math.round(box.x - box.width / 2), Math.round(box.y - box.height / 2)];
  const frame = (inset: number): Markup =>
    html`<rect x="${left + inset}" y="${top + inset}" width="${box.width - 2 * inset}" height="${box.height - 2 * inset}" rx="${10 - inset}"/>`;
  const name = `${roles.includes("flawed") ? "! " : ""}${truncate(state, LONGEST_LABEL)}`;
  return html`<g class="state ${roles.join(" ")}"><title>${[state, ...roles].join(", ")}</title>${frame(0)}${roles.includes("terminal") && frame(3)}<text transform="translate(${at(box)})">${name}</text></g>`;
}

function edgeShape({ status, label = "" }: MatrixCell, { points = [], x = 0, y = 0 }: Route): Markup {
  const words = label && html`<text transform="translate(${at({ x, y })})">${truncate(label, LONGEST_LABEL)}</text>`;
  return html`<g class="edge ${status}"><title>${label}</title><path d="${pathThrough(points)}" marker-end="url(#arrow)"/>${words}</g>`;
}

/** Defined once for the page; every diagram's edges refer to it. */
export const ARROW = html`<svg class="defs" aria-hidden="true"><marker id="arrow" viewBox="0 0 8 8" refX="8" refY="4" markerWidth="7" markerHeight="7" orient="auto"><path d="M0 0L8 4L0 8z"/></marker></svg>`;

/** A lifecycle as a drawing, with its flawed states marked. Nothing for a very large one. */
export function stateDiagram(matrix: Matrix): Content {
  if (matrix.states.length > MOST_STATES || matrix.transitions.length > MOST_TRANSITIONS) return false;
  // Nodes go by number, since the layout keeps them in plain objects and a state may be called `constructor`.
  const ids = new Map(matrix.states.map((state, index) => [state, `s${index}`]));
  const idOf = (state: string): string => ids.get(state) ?? "";
  const edges = matrix.transitions.filter(({ from, to }) => ids.has(from) && ids.has(to));
  const columns = (text: string): number => widthOf(truncate(text, LONGEST_LABEL));
  const graph = new graphlib.Graph().setGraph({ ranksep: 40, nodesep: 28, marginx: 8, marginy: 8 });
  for (const [state, id] of ids) graph.setNode(id, { width: columns(state) * STATE_LETTER + 40, height: 34 });
  for (const { from, to, label = "" } of edges) {
    graph.setEdge(idOf(from), idOf(to), { width: columns(label) * EDGE_LETTER, height: label ? 14 : 0, labelpos: "c" });
  }
  layout(graph);
  const roles = rolesOf(matrix);
  const { width = 0, height = 0 } = graph.graph();
  return html`<div class="scroll"><svg class="diagram" role="img" aria-label="${matrix.title}" width="${Math.ceil(width)}" height="${Math.ceil(height)}">
${edges.map((edge) => edgeShape(edge, graph.edge(idOf(edge.from), idOf(edge.to))))}
${[...ids].map(([state, id]) => stateShape(state, graph.node(id), roles(state)))}</svg></div>`;
}
