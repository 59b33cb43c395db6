/** A constructor function and what is put on its prototype are read as the class that they stand for. */
import { groupBy } from "../../../model/collections.js";
import type { ClassNode, CodeNode, FunctionNode } from "../../code.js";
import { contains, lastName, NONE, typeNamed } from "../../nodes.js";

interface Addition {
  readonly to: string;
  readonly statement: CodeNode;
  readonly methods: readonly FunctionNode[];
  readonly base?: string;
}

function prototypeOwner(node: CodeNode | undefined): string | undefined {
  return node?.kind === "member" && node.name === "prototype" && node.of.kind === "name" ? node.of.name : undefined;
}

function method(value: CodeNode, name: string | undefined): FunctionNode[] {
  return value.kind === "function" && name
    ? [{ ...value, name, declares: false, isPrivate: false, self: { name: "this" } }]
    : [];
}

function methodsIn(record: CodeNode | undefined): FunctionNode[] {
  return record?.kind === "make" ? record.entries.flatMap(({ name, value }) => method(value, name)) : [];
}

function additionOf(statement: CodeNode): Addition | undefined {
  const adding = (to: string | undefined, methods: readonly FunctionNode[], base?: string): Addition | undefined =>
    to && (methods.length || base) ? { to, statement, methods, base } : undefined;
  if (statement.kind === "assign" && statement.target.kind === "member" && statement.value) {
    const { target, value } = statement;
    return (
      adding(prototypeOwner(target.of), method(value, target.name)) ?? adding(prototypeOwner(target), methodsIn(value))
    );
  }
  if (statement.kind !== "call") return undefined;
  const { callee, args } = statement;
  if (lastName(callee) === "inherits") return adding(lastName(args[0]), NONE, lastName(args[1]));
  return callee.kind === "member" && callee.name === "assign"
    ? adding(prototypeOwner(callee.of), methodsIn(args[0]))
    : undefined;
}

function setsOwnField(node: CodeNode): boolean {
  return (
    node.kind === "assign" &&
    node.target.kind === "member" &&
    node.target.of.kind === "name" &&
    node.target.of.name === "this"
  );
}

function classOf(func: FunctionNode, name: string, additions: readonly Addition[]): ClassNode {
  const [constructing = func] = method(func, "constructor");
  return {
    kind: "class",
    name,
    bases: additions.flatMap(({ base }) => (base ? [typeNamed(base)] : [])),
    fields: NONE,
    methods: [{ ...constructing, isConstructor: true }, ...additions.flatMap(({ methods }) => methods)],
    decorators: NONE,
    line: func.line,
  };
}

export function withPrototypes(body: CodeNode[]): CodeNode[] {
  if (!body.some((node) => node.kind === "function" && node.declares)) return body;
  const additions = groupBy(
    body.flatMap((node) => additionOf(node) ?? []),
    ({ to }) => to,
  );
  const absorbed = new Set<CodeNode>();
  const read = body.map((node) => {
    if (node.kind !== "function" || !node.declares || !node.name) return node;
    const own = additions.get(node.name);
    if (!own && !(/^[A-Z]/.test(node.name) && node.body.some((each) => contains(each, setsOwnField)))) return node;
    for (const { statement } of own ?? NONE) absorbed.add(statement);
    return classOf(node, node.name, own ?? NONE);
  });
  return read.filter((node) => !absorbed.has(node));
}
