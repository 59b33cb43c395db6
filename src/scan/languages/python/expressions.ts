import type { CodeNode, EntryNode, FunctionNode, LoopNode, NameNode, ParameterNode, TypeName } from "../../code.js";
import {
  awaited,
  exit,
  lastName,
  literal,
  methodCall,
  NONE,
  nameAt,
  operation,
  spelled,
  typeNamed,
  UNKNOWN,
} from "../../nodes.js";
import type { Syntax } from "../../syntax/tree.js";
import { ARRIVALS } from "../language.js";

const WRAPPERS = /^(Optional|Final|ClassVar|Annotated|Mapped|Awaitable|Union)$/;
const AS_METHOD = /^(heappush|heappop|insort)$/;
const OPERATORS: Readonly<Record<string, string>> = { or: "either", "not in": "in", is: "==", "is not": "!=" };
const LITERAL_TYPES: Readonly<Record<string, string>> = { dictionary: "map", list: "list", set: "set" };

export function typeOf(node: Syntax | undefined): TypeName | undefined {
  switch (node?.type) {
    case "identifier":
      return typeNamed(node.text);
    case "attribute":
      return { name: node.field("attribute")?.text ?? "", from: node.field("object")?.text, args: NONE };
    case "string":
      return typeNamed(/\w+/.exec(node.text)?.[0] ?? "");
    case "type":
    case "union_type":
    case "binary_operator":
      return typeOf(node.named[0]);
    case "generic_type":
    case "subscript": {
      const [head, ...rest] = node.named;
      const given = rest[0]?.type === "type_parameter" ? rest[0].named : rest;
      const [base, args] = [typeOf(head), given.map((arg) => typeOf(arg) ?? typeNamed(""))];
      return WRAPPERS.test(base?.name ?? "") ? args[0] : base && { ...base, args };
    }
    default:
      return undefined;
  }
}

export function parametersOf(list: Syntax | undefined): ParameterNode[] {
  return (list?.named ?? NONE)
    .filter(({ type }) => !type.endsWith("_separator"))
    .map((node) => ({
      name: (node.field("name") ?? node.named[0] ?? node).text.replace(/^\*+/, ""),
      type: typeOf(node.field("type")),
      line: node.line,
    }));
}

export function namesIn(pattern: Syntax | undefined): NameNode[] {
  if (pattern?.type === "identifier") return [nameAt(pattern.text, pattern.line)];
  return pattern?.named.flatMap(namesIn) ?? [];
}

/** A loop over a dictionary gives its keys, and one over `items()` its keys and values. */
export function loopOf(head: Syntax, body: readonly CodeNode[]): LoopNode {
  const [names, over] = [namesIn(head.field("left")), expression(head.field("right"))];
  const keyCount = lastName(over) === "items" || lastName(over) === "enumerate" ? 1 : 0;
  const endless = head.text.startsWith("async") && head.type === "for_statement" && ARRIVALS.isIn(spelled(over));
  return {
    kind: "loop",
    over,
    keys: names.slice(0, keyCount),
    items: names.slice(keyCount),
    endless,
    body,
    line: head.line,
  };
}

function comprehension(node: Syntax): CodeNode {
  const type = typeNamed(LITERAL_TYPES[node.type.replace("_comprehension", "")] ?? "list");
  const [body, ...clauses] = node.named;
  const value = clauses.reduceRight(
    (inner: CodeNode, clause): CodeNode =>
      clause.type === "for_in_clause"
        ? loopOf(clause, [inner])
        : { kind: "branch", test: expression(clause.named[0]), yes: [inner], no: NONE, line: clause.line },
    expression(body),
  );
  return { kind: "make", type, entries: [{ name: "...", value, line: node.line }], line: node.line };
}

function entryOf(node: Syntax): EntryNode {
  const { line } = node;
  if (node.type.endsWith("_splat")) return { name: "...", value: expression(node.named[0]), line };
  if (node.type === "keyword_argument") {
    return { name: node.field("name")?.text, value: expression(node.field("value")), line };
  }
  if (node.type !== "pair") return { value: expression(node), line };
  const [key, value] = [expression(node.field("key")), expression(node.field("value"))];
  return key.kind === "literal" ? { name: key.value, value, line } : { key, value, line };
}

/** A dataclass's `field(default_factory=dict)` is the dictionary that it makes. */
function fieldDefault(named: readonly EntryNode[], line: number): CodeNode | undefined {
  const factory = named.find(({ name }) => name === "default_factory")?.value;
  if (factory?.kind === "function") return factory.body[0]?.kind === "exit" ? factory.body[0].values[0] : undefined;
  return factory && { kind: "call", callee: factory, args: NONE, named: NONE, line };
}

function call(node: Syntax): CodeNode {
  const list = node.field("arguments");
  const given = list?.type === "argument_list" ? list.named.map(entryOf) : [{ value: expression(list), line: 0 }];
  const args = given.filter((entry: EntryNode) => !entry.name).map(({ value }) => value);
  const named: EntryNode[] = given.filter((entry: EntryNode) => entry.name);
  const callee = expression(node.field("function"));
  const [name, [first = UNKNOWN]] = [lastName(callee), args];
  const line = node.field("function")?.field("attribute")?.line ?? node.line;
  if (callee.kind === "name" && name === "len") return operation("size", args);
  if (AS_METHOD.test(name)) return methodCall(first, name, args.slice(1), line);
  const isCapped = name === "deque" && (args.length > 1 || named.some((entry) => entry.name === "maxlen"));
  const made = name === "field" || name === "PrivateAttr" ? fieldDefault(named, line) : undefined;
  return made ?? { kind: "call", callee, args, named, makes: isCapped ? typeNamed("capped") : undefined, line };
}

function text(node: Syntax): CodeNode {
  const parts = node.named
    .filter(({ type }) => type === "string_content" || type === "interpolation")
    .map((part) =>
      part.type === "interpolation"
        ? expression(part.field("expression"))
        : literal("text", part.text.replace(/\\[nt\n]/g, " "), node.line),
    );
  const [only = literal("text", "", node.line)] = parts;
  return parts.length < 2 && only.kind === "literal" ? only : operation("text", parts);
}

function operated(node: Syntax): CodeNode {
  const written = node.children.find(({ role }) => role?.startsWith("operator"))?.type ?? "not";
  const parts = node.named.filter(({ role }) => !role?.startsWith("operator")).map(expression);
  const [left, right] = parts;
  if (written === "+" && right?.kind === "make" && right.type.name === "list") return operation("append", parts);
  if (written === "%" && left?.kind === "literal" && left.type === "text") return operation("text", parts);
  const made = operation(OPERATORS[written] ?? written, parts);
  return written === "not in" ? operation("not", [made]) : made;
}

function lambda(node: Syntax): FunctionNode {
  const body: CodeNode[] = [exit("return", [expression(node.field("body"))], node.line)];
  return {
    kind: "function",
    parameters: parametersOf(node.field("parameters")),
    decorators: NONE,
    body,
    line: node.line,
  };
}

export function expression(node: Syntax | undefined): CodeNode {
  if (!node) return UNKNOWN;
  const { line } = node;
  switch (node.type) {
    case "identifier":
      return nameAt(node.text, line);
    case "attribute":
      return { kind: "member", of: expression(node.field("object")), name: node.field("attribute")?.text ?? "", line };
    case "subscript": {
      const keys = node.fields("subscript");
      const key = keys.length > 1 ? operation("tuple", keys.map(expression)) : expression(keys[0]);
      return {
        kind: "index",
        of: expression(node.field("value")),
        key: keys[0]?.type === "slice" ? undefined : key,
        line,
      };
    }
    case "call":
      return call(node);
    case "dictionary":
    case "list":
    case "set":
      return { kind: "make", type: typeNamed(LITERAL_TYPES[node.type] ?? ""), entries: node.named.map(entryOf), line };
    case "dictionary_comprehension":
    case "list_comprehension":
    case "set_comprehension":
    case "generator_expression":
      return comprehension(node);
    case "tuple":
    case "expression_list":
      return operation("tuple", node.named.map(expression));
    case "lambda":
      return lambda(node);
    case "binary_operator":
    case "boolean_operator":
    case "comparison_operator":
    case "unary_operator":
    case "not_operator":
      return operated(node);
    case "conditional_expression": {
      const [yes, test, no] = node.named.map(expression);
      return operation("either", [yes ?? UNKNOWN, no ?? UNKNOWN, operation("test", [test ?? UNKNOWN])]);
    }
    case "named_expression":
      return {
        kind: "assign",
        target: expression(node.field("name")),
        value: expression(node.field("value")),
        operator: "=",
        line,
      };
    case "await":
      return awaited(expression(node.named[0]));
    case "parenthesized_expression":
      return expression(node.named[0]);
    case "string":
      return text(node);
    case "concatenated_string":
      return operation("text", node.named.map(expression));
    case "integer":
    case "float":
      return literal("number", node.text, line);
    case "none":
      return literal("nothing", "None", line);
    case "true":
    case "false":
      return literal("other", node.type, line);
    default:
      return operation("other", node.named.map(expression));
  }
}
