import type { Assign, Call, Exit, Literal, Name, Node, Operation, TypeName } from "./code.js";

export const NONE: readonly never[] = [];
export const UNKNOWN: Operation = { kind: "operation", operator: "other", parts: NONE };

export function typeNamed(name: string, args: readonly TypeName[] = NONE): TypeName {
  return { name, args };
}

export function nameAt(name: string, line: number): Name {
  return { kind: "name", name, line };
}

export function literal(type: Literal["type"], value: string, line: number): Literal {
  return { kind: "literal", type, value, line };
}

export function operation(operator: string, parts: readonly Node[]): Operation {
  return { kind: "operation", operator, parts };
}

export function exit(how: Exit["how"], values: readonly Node[], line: number): Exit {
  return { kind: "exit", how, values, line };
}

export function awaited(node: Node): Node {
  return node.kind === "call" ? { ...node, isAwaited: true } : node;
}

export function methodCall(of: Node, name: string, args: readonly Node[], line: number): Call {
  return { kind: "call", callee: { kind: "member", of, name, line }, args, named: NONE, line };
}

export function declaration(target: Name, value: Node | undefined, type?: TypeName): Assign {
  return { kind: "assign", target, value, type, operator: "=", declares: true, line: target.line };
}

function present(...nodes: (Node | undefined)[]): Node[] {
  return nodes.filter((node) => node !== undefined);
}

/** The expressions and statements directly inside a node. The bodies of functions and classes are not among them. */
export function partsOf(node: Node): readonly Node[] {
  switch (node.kind) {
    case "member":
      return [node.of];
    case "index":
      return present(node.of, node.key);
    case "call":
      return [node.callee, ...node.args, ...node.named.map(({ value }) => value)];
    case "make":
      return node.entries.flatMap(({ key, value }) => present(key, value));
    case "operation":
      return node.parts;
    case "cast":
      return [node.value];
    case "assign":
      return present(node.value, node.target);
    case "remove":
      return [node.target];
    case "branch":
      return [node.test, ...node.yes, ...node.no];
    case "loop":
      return [...present(node.over, node.test), ...node.body];
    case "attempt":
      return [...node.body, ...(node.rescue ?? NONE), ...node.always];
    case "exit":
      return node.values;
    case "block":
      return node.body;
    default:
      return NONE;
  }
}

export function contains(node: Node, test: (part: Node) => boolean): boolean {
  return test(node) || partsOf(node).some((part) => contains(part, test));
}

/** The last name in an expression: `get` for `this.cache.get(key)`. */
export function lastName(node: Node | undefined): string {
  if (node?.kind === "name" || node?.kind === "member") return node.name;
  if (node?.kind === "call") return lastName(node.callee);
  if (node?.kind === "cast") return lastName(node.value);
  return node?.kind === "index" ? lastName(node.of) : "";
}

/** An expression in a neutral spelling, to compare or to show. */
export function spelled(node: Node | undefined): string {
  switch (node?.kind) {
    case "name":
      return node.name;
    case "member":
      return `${spelled(node.of)}.${node.name}`;
    case "index":
      return `${spelled(node.of)}[${spelled(node.key)}]`;
    case "call":
      return `${spelled(node.callee)}(${node.args.map(spelled).join(", ")})`;
    case "literal":
      return node.type === "text" ? `"${node.value.slice(0, 40)}"` : node.value;
    case "cast":
      return spelled(node.value);
    case "operation":
      return node.parts.map(spelled).join(" ");
    default:
      return "";
  }
}

/** The text of a string that may be built from parts, with `{}` for each part that is not known. */
export function textOf(node: Node | undefined): string | undefined {
  if (node?.kind === "literal") return node.type === "text" ? node.value : undefined;
  if (node?.kind !== "operation" || (node.operator !== "text" && node.operator !== "+")) return undefined;
  const parts = node.parts.map(textOf);
  return parts.some((part) => part !== undefined) ? parts.map((part) => part ?? "{}").join("") : undefined;
}

/** Calls `visit` for every node, also inside functions and classes. It returns false to pass over what is inside. */
export function everyNode(nodes: readonly Node[], visit: (node: Node) => boolean | undefined): void {
  for (const node of nodes) {
    if (visit(node) === false) continue;
    if (node.kind === "function") everyNode([...node.decorators, ...node.body], visit);
    else if (node.kind !== "class") everyNode(partsOf(node), visit);
    else everyNode([...node.decorators, ...node.fields.flatMap(({ value }) => value ?? []), ...node.methods], visit);
  }
}
