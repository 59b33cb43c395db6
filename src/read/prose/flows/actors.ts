import { unique } from "../../../model/collections.js";
import { clauseOf } from "../language/clause.js";
import { WORDS } from "../language/vocabulary.js";
import { type Flow, type Node, textsOf } from "../outline.js";
import { endpointIn } from "./context.js";

export function isByPerson(node: Node): boolean {
  const clause = node.kind === "say" ? clauseOf(node.text) : undefined;
  if (clause?.form !== "present" || WORDS.server.test(clause.subject) || WORDS.background.test(clause.subject))
    return false;
  return WORDS.client.test(clause.subject) || (/(?:er|or)$/.test(clause.subject) && clause.meaning !== "write");
}

export function isByWorker(node: Node): boolean {
  if (node.kind !== "say") return false;
  const words = node.text.split(" ").slice(0, 3);
  // In "record the worker's name" the worker does nothing.
  return words.some((word) => WORDS.background.test(word) && !/['’]s$/.test(word));
}

/** Where a story turns to another request: at each act of a person, and where a worker first takes over. */
function turnsIn({ nodes, standing }: Flow): number[] {
  const people = standing === "certain" ? [] : nodes.flatMap((node, at) => (isByPerson(node) ? [at] : [])).slice(1);
  const worker = nodes.findIndex(isByWorker);
  return unique([...people, worker])
    .filter((at) => at > 0)
    .sort((a, b) => a - b);
}

/** A story with several actors is several requests. One that starts with an endpoint is named after it. */
export function byActor(flow: Flow): Flow[] {
  const starts = turnsIn(flow);
  return [0, ...starts].map((start, index) => {
    const nodes = flow.nodes.slice(start, starts[index]);
    const [first] = nodes;
    if (index === 0 || first?.kind !== "say") return { ...flow, nodes };
    const endpoint = textsOf(nodes.filter(isByPerson)).map(endpointIn).find(Boolean);
    const name = endpoint ?? `${flow.name}: ${first.text.slice(0, 40)}`;
    return { ...flow, nodes, span: first.span, name, standing: endpoint ? "certain" : flow.standing };
  });
}
