import type { CodeNode, EntryNode, FunctionNode, TypeName } from "../../code.js";
import { exit, literal, methodCall, NONE, nameAt, operation, typeNamed, UNKNOWN } from "../../nodes.js";
import type { Syntax } from "../../syntax/tree.js";
import { statements } from "./statements.js";
import { laterResultsOf, parametersOf, typeOf } from "./types.js";

/** Functions of the standard library that act as methods of their first argument. */
const AS_METHOD = /^(?:heap\.(Push|Pop|Remove)|maps\.(DeleteFunc|Copy)|atomic\.(Add|Store|Swap|Load)(?:Ui|I)nt\d+)$/;
const CONVERSION = /^(string|u?int\d*|float\d+)$/;
const OPERATORS: Readonly<Record<string, string>> = { "&&": "and", "||": "either", "!": "not", "<-": "receive" };

export function functionOf(node: Syntax): FunctionNode {
  const name = node.field("name")?.text;
  const [receiver] = parametersOf(node.field("receiver"));
  return {
    kind: "function",
    name,
    declares: node.type === "function_declaration",
    self: receiver && { name: receiver.name, type: receiver.type?.name },
    isPrivate: name !== undefined && !/^\p{Lu}/u.test(name),
    parameters: parametersOf(node.field("parameters")),
    result: node.field("result") && typeOf(node.field("result")),
    laterResults: laterResultsOf(node.field("result")),
    decorators: NONE,
    body: statements(node.field("body")),
    line: node.line,
  };
}

function builtIn(name: string, given: readonly Syntax[], line: number): CodeNode | undefined {
  if (name === "make" || name === "new") return { kind: "make", type: typeOf(given[0]), entries: NONE, line };
  const first = (): CodeNode => expression(given[0]);
  if (name === "len") return operation("size", [first()]);
  if (name === "append") return operation("append", given.map(expression));
  if (name === "copy" && given[0]?.type === "identifier")
    return { kind: "assign", target: first(), value: operation("other", [expression(given[1])]), operator: "=", line };
  if (name === "clear") return methodCall(first(), "Clear", NONE, line);
  if (name === "panic") return exit("throw", [first()], line);
  if (name === "delete") {
    return { kind: "remove", target: { kind: "index", of: first(), key: expression(given[1]), line }, line };
  }
  if (name === "fmt.Sprintf" && given[0]?.type.endsWith("string_literal")) return formatted(given, line);
  if (CONVERSION.test(name) && given.length === 1) return first();
  const method = AS_METHOD.exec(name)?.slice(1).find(Boolean);
  return method ? methodCall(first(), method, given.slice(1).map(expression), line) : undefined;
}

function formatted([format, ...values]: readonly Syntax[], line: number): CodeNode {
  const texts = unquoted(format).split(/%[-+# \d.]*[a-zA-Z]/);
  const parts = texts.flatMap((text, at) => [
    literal("text", text, line),
    ...(at < texts.length - 1 ? [expression(values[at])] : []),
  ]);
  return operation("text", [...parts, ...values.slice(texts.length - 1).map(expression)]);
}

function unquoted(node: Syntax | undefined): string {
  const text = node?.text.slice(1, -1) ?? "";
  return node?.type === "raw_string_literal" ? text : text.replace(/\\[nt]/g, " ").replaceAll('\\"', '"');
}

function call(node: Syntax): CodeNode {
  const callee = node.field("function");
  const given = node.field("arguments")?.named ?? NONE;
  const isShort = callee !== undefined && callee.end - callee.start < 24;
  const line = callee?.field("field")?.line ?? node.line;
  return (
    (isShort ? builtIn(callee.text, given, line) : undefined) ?? {
      kind: "call",
      callee: expression(callee),
      args: given.map(expression),
      named: NONE,
      line,
    }
  );
}

/** The elements of a collection may leave their type out. */
function composite(body: Syntax | undefined, type: TypeName, line: number): CodeNode {
  const inner = (element: Syntax | undefined): CodeNode => {
    const value = element?.named[0];
    const implied = type.args.at(-1) ?? typeOf(undefined);
    return value?.type === "literal_value" ? composite(value, implied, value.line) : expression(value);
  };
  const entries = (body?.named ?? NONE).map((element): EntryNode => {
    if (element.type !== "keyed_element") return { value: inner(element), line: element.line };
    const [key, value] = element.named.map(inner) as [CodeNode, CodeNode];
    const isField = type.name !== "map" && key.kind === "name";
    return { ...(isField ? { name: key.name } : { key }), value: value ?? UNKNOWN, line: element.line };
  });
  return { kind: "make", type, entries, line };
}

function operated(node: Syntax): CodeNode {
  const operator = node.field("operator")?.text ?? "";
  const parts = node.children.filter(({ role }) => role && role !== "operator").map(expression);
  const isPointer = parts.length === 1 && (operator === "&" || operator === "*");
  return isPointer ? (parts[0] ?? UNKNOWN) : operation(OPERATORS[operator] ?? operator, parts);
}

export function expression(node: Syntax | undefined): CodeNode {
  if (!node) return UNKNOWN;
  const { line } = node;
  switch (node.type) {
    case "identifier":
      return node.text === "_" ? UNKNOWN : nameAt(node.text, line);
    case "selector_expression":
      return { kind: "member", of: expression(node.field("operand")), name: node.field("field")?.text ?? "", line };
    case "index_expression":
      return { kind: "index", of: expression(node.field("operand")), key: expression(node.field("index")), line };
    case "slice_expression":
      // `batch[:0]` is an empty list.
      return node.field("end")?.text === "0"
        ? { kind: "make", type: typeNamed("list"), entries: NONE, line }
        : { kind: "index", of: expression(node.field("operand")), line };
    case "call_expression":
      return call(node);
    case "composite_literal":
      return composite(node.field("body"), typeOf(node.field("type")), line);
    case "func_literal":
      return functionOf(node);
    case "type_assertion_expression":
    case "type_conversion_expression":
      return { kind: "cast", value: expression(node.field("operand")), type: typeOf(node.field("type")) };
    case "unary_expression":
    case "binary_expression":
      return operated(node);
    case "parenthesized_expression":
    case "variadic_argument":
      return expression(node.named[0]);
    case "interpreted_string_literal":
    case "raw_string_literal":
      return literal("text", unquoted(node), line);
    case "int_literal":
    case "float_literal":
      return literal("number", node.text, line);
    case "nil":
      return literal("nothing", "nil", line);
    case "true":
    case "false":
    case "iota":
    case "rune_literal":
      return literal("other", node.text, line);
    default:
      return operation("other", node.named.map(expression));
  }
}
