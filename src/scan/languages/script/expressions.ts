import type { CodeNode, EntryNode } from "../../code.js";
import { awaited, literal, methodCall, NONE, nameAt, operation, typeNamed, UNKNOWN } from "../../nodes.js";
import type { Syntax } from "../../syntax/tree.js";
import { classOf, functionOf } from "./definitions.js";
import { typeOf, withArguments } from "./types.js";

const OPERATORS: Readonly<Record<string, string>> = {
  "&&": "and",
  "||": "either",
  "??": "either",
  "!": "not",
  "===": "==",
  "!==": "!=",
};
/** Functions that act as methods of their first argument. */
const AS_METHOD = /^Object\.(assign|keys|values|entries)$/;

function entryOf(node: Syntax): EntryNode {
  const { line } = node;
  if (node.type === "spread_element") return { name: "...", value: expression(node.named[0]), line };
  if (node.type === "shorthand_property_identifier") return { name: node.text, value: nameAt(node.text, line), line };
  if (node.type === "method_definition") {
    return { name: node.field("name")?.text, value: functionOf(node, { self: { name: "this" } }), line };
  }
  if (node.type !== "pair") return { value: expression(node), line };
  const [key, value] = [node.field("key"), expression(node.field("value"))];
  if (key?.type === "computed_property_name") return { key: expression(key.named[0]), value, line };
  return { name: key?.text.replace(/^["']|["']$/g, ""), value, line };
}

function call(node: Syntax): CodeNode {
  const [callee, list] = [node.field("function"), node.field("arguments")];
  const args = list?.type === "arguments" ? list.named.map(expression) : [expression(list)];
  const line = callee?.field("property")?.line ?? node.line;
  const name = callee && callee.end - callee.start < 24 ? callee.text : "";
  const [first = UNKNOWN, ...rest] = args;
  if (name === "Object.create") return { kind: "make", type: typeNamed("record"), entries: NONE, line };
  if (name === "Object.freeze") return first;
  if (name === "Reflect.deleteProperty") {
    return { kind: "remove", target: { kind: "index", of: first, key: rest[0], line }, line };
  }
  const method = AS_METHOD.exec(name)?.[1];
  if (method) return methodCall(first, method, rest, line);
  const called = expression(callee);
  if (called.kind === "member" && called.name === "concat") return operation("append", [called.of, ...args]);
  if (called.kind === "member" && called.name === "bind") return called.of;
  return { kind: "call", callee: called, args, named: NONE, line };
}

function member(node: Syntax): CodeNode {
  const [of, name] = [expression(node.field("object")), node.field("property")?.text ?? ""];
  return name === "length" || name === "size" ? operation("size", [of]) : { kind: "member", of, name, line: node.line };
}

function list(node: Syntax): CodeNode {
  const entries = node.named.map(entryOf);
  const spread = entries.filter(({ name }) => name === "...");
  const [only] = spread;
  if (!only || entries.length === 1) return { kind: "make", type: typeNamed("list"), entries, line: node.line };
  return operation(
    "append",
    [only, ...entries.filter((entry) => entry !== only)].map(({ value }) => value),
  );
}

function assignment(node: Syntax): CodeNode {
  const [target, { line }] = [expression(node.field("left") ?? node.field("argument")), node];
  const written = node.field("operator")?.type ?? "=";
  const operator = { "++": "+=", "--": "-=", "??=": "=", "||=": "=" }[written] ?? written;
  const given = node.field("right") ? expression(node.field("right")) : literal("number", "1", line);
  if (target.kind === "operation" && target.operator === "size") {
    return methodCall(target.parts[0] ?? UNKNOWN, given.kind === "literal" ? "clear" : "splice", NONE, line);
  }
  const made: CodeNode = { kind: "assign", target, value: given, operator, line };
  if (operator !== "=" || written === "=") return made;
  // `a ??= b` assigns only what is missing, and gives the target.
  const missing = operation("not", [expression(node.field("left"))]);
  return operation("either", [
    expression(node.field("left")),
    { kind: "branch", test: missing, yes: [made], no: NONE, line },
  ]);
}

function operated(node: Syntax): CodeNode {
  const operator = node.field("operator")?.type ?? "";
  const parts = node.children.filter(({ role }) => role && role !== "operator").map(expression);
  if (operator === "delete") return { kind: "remove", target: parts[0] ?? UNKNOWN, line: node.line };
  return operation(OPERATORS[operator] ?? operator, parts);
}

function template(node: Syntax): CodeNode {
  const parts = node.named.map((part) =>
    part.type === "template_substitution"
      ? expression(part.named[0])
      : literal(
          "text",
          part.type === "escape_sequence" ? part.text.replace(/\\[nt]/, " ").slice(-1) : part.text,
          node.line,
        ),
  );
  const isPlain = parts.every((part) => part.kind === "literal");
  return isPlain ? literal("text", parts.map(({ value }) => value).join(""), node.line) : operation("text", parts);
}

export function expression(node: Syntax | undefined): CodeNode {
  if (!node) return UNKNOWN;
  const { line } = node;
  switch (node.type) {
    case "identifier":
    case "this":
    case "super":
      return nameAt(node.text, line);
    case "member_expression":
      return member(node);
    case "subscript_expression":
      return { kind: "index", of: expression(node.field("object")), key: expression(node.field("index")), line };
    case "call_expression":
      return call(node);
    case "new_expression": {
      const [made, args] = [node.field("constructor"), node.field("arguments")?.named.map(expression) ?? NONE];
      const makes = withArguments(typeOf(made), node.field("type_arguments"));
      return { kind: "call", callee: expression(made), args, named: NONE, makes, line };
    }
    case "object":
      return { kind: "make", type: typeNamed("record"), entries: node.named.map(entryOf), line };
    case "array":
      return list(node);
    case "arrow_function":
    case "function_expression":
    case "generator_function":
      return functionOf(node);
    case "class":
      return classOf(node);
    case "assignment_expression":
    case "augmented_assignment_expression":
    case "update_expression":
      return assignment(node);
    case "unary_expression":
    case "binary_expression":
      return operated(node);
    case "ternary_expression": {
      const [test = UNKNOWN, ...options] = node.named.map(expression);
      return operation("either", [...options, operation("test", [test])]);
    }
    case "as_expression":
    case "satisfies_expression": {
      const [value, type] = [expression(node.named[0]), typeOf(node.named[1])];
      return type ? { kind: "cast", value, type } : value;
    }
    case "await_expression":
      return awaited(expression(node.named[0]));
    case "parenthesized_expression":
    case "non_null_expression":
    case "spread_element":
      return expression(node.named[0]);
    case "string":
    case "template_string":
      return template(node);
    case "number":
      return literal("number", node.text, line);
    case "null":
    case "undefined":
      return literal("nothing", node.type, line);
    case "true":
    case "false":
    case "regex":
      return literal("other", node.type, line);
    default:
      return node.children.length ? operation("other", node.named.map(expression)) : UNKNOWN;
  }
}
