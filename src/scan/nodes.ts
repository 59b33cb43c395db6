import type {
  AssignNode,
  CallNode,
  CodeNode,
  ExitNode,
  LiteralNode,
  NameNode,
  OperationNode,
  TypeName,
} from "./code.js";

export const NONE: readonly never[] = [];
export const UNKNOWN: OperationNode = { kind: "operation", operator: "other", parts: NONE };

export function typeNamed(name: string, args: readonly TypeName[] = NONE): TypeName {
  return { name, args };
}

export function nameAt(name: string, line: number): NameNode {
  return { kind: "name", name, line };
}

export function literal(type: LiteralNode["type"], value: string, line: number): LiteralNode {
  return { kind: "literal", type, value, line };
}

export function operation(operator: string, parts: readonly CodeNode[]): OperationNode {
  return { kind: "operation", operator, parts };
}

export function exit(how: ExitNode["how"], values: readonly CodeNode[], line: number): ExitNode {
  return { kind: "exit", how, values, line };
}

export function awaited(node: CodeNode): CodeNode {
  return node.kind === "call" ? { ...node, isAwaited: true } : node;
}

export function methodCall(of: CodeNode, name: string, args: readonly CodeNode[], line: number): CallNode {
  return { kind: "call", callee: { kind: "member", of, name, line }, args, named: NONE, line };
}

export function declaration(target: NameNode, value: CodeNode | undefined, type?: TypeName): AssignNode {
  return { kind: "assign", target, value, type, operator: "=", declares: true, line: target.line };
}

function present(...nodes: (CodeNode | undefined)[]): CodeNode[] {
  return nodes.filter((node) => node !== undefined);
}

/** The expressions and statements directly inside a node. The bodies of functions and classes are not among them. */
export function partsOf(node: CodeNode): readonly CodeNode[] {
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

export function contains(node: CodeNode, test: (part: CodeNode) => boolean): boolean {
  return test(node) || partsOf(node).some((part) => contains(part, test));
}

/** The last name in an expression: `get` for `this.cache.get(key)`. */
export function lastName(node: CodeNode | undefined): string {
  if (node?.kind === "name" || node?.kind === "member") return node.name;
  if (node?.kind === "call") return lastName(node.callee);
  if (node?.kind === "cast") return lastName(node.value);
  return node?.kind === "index" ? lastName(node.of) : "";
}

/** The names of a chain of members and calls: `this`, `db` and `insert` for `this.db.insert(users)`. */
export function namesAlong(node: CodeNode | undefined): string[] {
  if (node?.kind === "call") return namesAlong(node.callee);
  if (node?.kind === "index") return namesAlong(node.of);
  if (node?.kind === "member") return [...namesAlong(node.of), node.name];
  return node?.kind === "name" ? [node.name] : [];
}

/** Whether it is a member of something that goes by a plain name, as `atexit.register` is. */
export function isMemberOf(node: CodeNode | undefined, owner: RegExp, name?: RegExp): boolean {
  return (
    node?.kind === "member" && node.of.kind === "name" && owner.test(node.of.name) && (name?.test(node.name) ?? true)
  );
}

/** An expression in a neutral spelling, to compare or to show. */
export function spelled(node: CodeNode | undefined): string {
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
export function textOf(node: CodeNode | undefined): string | undefined {
  if (node?.kind === "literal") return node.type === "text" ? node.value : undefined;
  if (node?.kind !== "operation" || (node.operator !== "text" && node.operator !== "+")) return undefined;
  const parts = node.parts.map(textOf);
  return parts.some((part) => part !== undefined) ? parts.map((part) => part ?? "{}").join("") : undefined;
}

/** Calls `visit` for every node, also inside functions and classes. It returns false to pass over what is inside. */
export function everyNode(nodes: readonly CodeNode[], visit: (node: CodeNode) => boolean | undefined): void {
  for (const node of nodes) {
    if (visit(node) === false) continue;
    if (node.kind === "function") everyNode([...node.decorators, ...node.body], visit);
    else if (node.kind !== "class") everyNode(partsOf(node), visit);
    else everyNode([...node.decorators, ...node.fields.flatMap(({ value }) => value ?? []), ...node.methods], visit);
  }
}
