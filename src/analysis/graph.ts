type Successors<Node> = (node: Node) => readonly Node[];

/** The nodes in the order in which a depth-first search leaves them: each after all that it leads to, cycles apart. */
export function postOrder<Node>(roots: Iterable<Node>, next: Successors<Node>, seen = new Set<Node>()): Node[] {
  const order: Node[] = [];
  const stack: { readonly node: Node; readonly rest: Iterator<Node> }[] = [];
  const enter = (node: Node): void => {
    if (seen.has(node)) return;
    seen.add(node);
    stack.push({ node, rest: next(node).values() });
  };
  for (const root of roots) {
    enter(root);
    for (let top = stack.at(-1); top; top = stack.at(-1)) {
      const step = top.rest.next();
      if (step.done) {
        order.push(top.node);
        stack.pop();
      } else enter(step.value);
    }
  }
  return order;
}

/** The strongly connected components (Kosaraju) of the graph on `nodes`. Edges that lead outside it are ignored. */
export function components<Node>(nodes: readonly Node[], next: Successors<Node>): Node[][] {
  const previous = new Map<Node, Node[]>(nodes.map((node) => [node, []]));
  const inside = (node: Node): Node[] => next(node).filter((other) => previous.has(other));
  for (const node of nodes) for (const other of inside(node)) previous.get(other)?.push(node);
  const seen = new Set<Node>();
  return postOrder(nodes, inside)
    .reverse()
    .map((node) => postOrder([node], (other) => previous.get(other) ?? [], seen))
    .filter((component) => component.length > 0);
}

/** The components that no edge leaves for another of `nodes`. Each keeps the order of `nodes`. */
export function closedComponents<Node>(nodes: readonly Node[], next: Successors<Node>): Node[][] {
  const position = new Map(nodes.map((node, index) => [node, index]));
  const byPosition = (a: Node, b: Node): number => (position.get(a) ?? 0) - (position.get(b) ?? 0);
  return components(nodes, next)
    .filter((component) => {
      const members = new Set(component);
      return component.flatMap(next).every((other) => members.has(other) || !position.has(other));
    })
    .map((component) => component.sort(byPosition))
    .reverse();
}

/** A shortest way from `start` back to itself, as the edges taken; empty when there is none. */
export function shortestCycle<Node, Edge>(
  start: Node,
  edgesOf: (node: Node) => readonly Edge[],
  targetOf: (edge: Edge) => Node,
): Edge[] {
  const arrivals = new Map<Node, { readonly from: Node; readonly edge: Edge }>();
  const queue = [start];
  for (const from of queue) {
    for (const edge of edgesOf(from)) {
      if (arrivals.has(targetOf(edge))) continue;
      arrivals.set(targetOf(edge), { from, edge });
      queue.push(targetOf(edge));
    }
    if (arrivals.has(start)) break;
  }
  const edges: Edge[] = [];
  for (let at = arrivals.get(start); at; at = at.from === start ? undefined : arrivals.get(at.from))
    edges.push(at.edge);
  return edges.reverse();
}
