import type { ClassNode, CodeNode, FieldNode, FunctionNode, ParameterNode, TypeName } from "../../code.js";
import { declaration, exit, NONE, nameAt, operation } from "../../nodes.js";
import type { Syntax } from "../../syntax/tree.js";
import { expression } from "./expressions.js";
import { statements } from "./statements.js";
import { typeOf, withArguments } from "./types.js";

export const FUNCTIONS = /^(arrow_function|function_expression|generator_function)$/;

/** Declares each name of a pattern as the part of `value` that it takes. */
export function unpacked(pattern: Syntax | undefined, value: CodeNode | undefined, type?: TypeName): CodeNode[] {
  if (!pattern) return [];
  const { line } = pattern;
  if (/identifier/.test(pattern.type)) return [declaration(nameAt(pattern.text, line), value, type)];
  if (/assignment_pattern$/.test(pattern.type)) return unpacked(pattern.field("left"), value);
  if (pattern.type === "rest_pattern" || !value) return pattern.named.flatMap((part) => unpacked(part, value));
  // The value is worked out once, under a name that no program can use.
  const whole = `{${pattern.start}}`;
  const parts = pattern.named.flatMap((part) => {
    const of = nameAt(whole, line);
    if (pattern.type === "array_pattern" || part.type === "rest_pattern")
      return unpacked(part, operation("other", [of]));
    const name = (part.field("key") ?? part.field("left") ?? part).text;
    return unpacked(part.field("value") ?? part, { kind: "member", of, name, line: part.line });
  });
  return [declaration(nameAt(whole, line), value, type), ...parts];
}

function isField(parameter: Syntax): boolean {
  return !!parameter.child("accessibility_modifier") || parameter.text.startsWith("readonly ");
}

function parametersOf(node: Syntax): { parameters: ParameterNode[]; opening: CodeNode[] } {
  const opening: CodeNode[] = [];
  const given = node.field("parameters")?.named ?? node.fields("parameter");
  const parameters = given.map((each, at): ParameterNode => {
    const pattern = each.field("pattern") ?? each.field("left") ?? each;
    const { line } = pattern;
    const name = pattern.type === "identifier" ? pattern.text : `{parameter ${at}}`;
    if (pattern.type !== "identifier") opening.push(...unpacked(pattern, nameAt(name, line)));
    const fallback = each.field("value") ?? each.field("right");
    if (fallback)
      opening.push({ kind: "assign", target: nameAt(name, line), value: expression(fallback), operator: "=", line });
    if (isField(each)) {
      const target: CodeNode = { kind: "member", of: nameAt("this", line), name, line };
      opening.push({ kind: "assign", target, value: nameAt(name, line), operator: "=", line });
    }
    return { name, type: typeOf(each.field("type")), line };
  });
  return { parameters, opening };
}

function decoratorsOf(nodes: readonly Syntax[]): CodeNode[] {
  return nodes.map((each) => expression(each.named[0]));
}

export function functionOf(node: Syntax, extra: Partial<FunctionNode> = {}): FunctionNode {
  const { parameters, opening } = parametersOf(node);
  const body = node.field("body");
  const { line } = node;
  const given: CodeNode[] =
    !body || body.type === "statement_block" ? statements(body) : [exit("return", [expression(body)], body.line)];
  return {
    kind: "function",
    name: node.field("name")?.text,
    parameters,
    result: typeOf(node.field("return_type")),
    decorators: NONE,
    body: [...opening, ...given],
    line,
    ...extra,
  };
}

export function classOf(node: Syntax, outerDecorators: readonly Syntax[] = NONE): ClassNode {
  const [fields, methods]: [FieldNode[], FunctionNode[]] = [[], []];
  let decorators: Syntax[] = [];
  for (const member of node.field("body")?.named ?? NONE) {
    if (member.type === "decorator") {
      decorators.push(member);
      continue;
    }
    const own = [...decorators, ...member.all("decorator")];
    const [named, value] = [member.field("name") ?? member.field("property"), member.field("value")];
    const name = named?.text ?? "";
    decorators = [];
    if (/^(abstract_)?method_(definition|signature)$/.test(member.type) || FUNCTIONS.test(value?.type ?? "")) {
      if (member.type === "method_signature") continue;
      const isPrivate = name.startsWith("#") || !!member.child("accessibility_modifier")?.child("private");
      const traits = { name, self: { name: "this" }, isConstructor: name === "constructor", isPrivate };
      methods.push(functionOf(value ?? member, { ...traits, decorators: decoratorsOf(own) }));
    } else if (named) {
      const [type, tags] = [typeOf(member.field("type")), own.map(({ text }) => text).join(" ")];
      fields.push({
        name,
        type,
        value: value && expression(value),
        isStatic: !!member.child("static"),
        tags,
        line: named.line,
      });
    }
  }
  const heritage = node.child("class_heritage");
  const parent = heritage?.child("extends_clause");
  const extended = withArguments(typeOf(parent?.field("value") ?? heritage?.named[0]), parent?.field("type_arguments"));
  const bases = [extended, ...(heritage?.child("implements_clause")?.named.map(typeOf) ?? NONE)];
  return {
    kind: "class",
    name: node.field("name")?.text ?? "default",
    bases: bases.filter((base) => base !== undefined),
    fields,
    methods,
    decorators: decoratorsOf([...outerDecorators, ...node.all("decorator")]),
    line: node.line,
  };
}
