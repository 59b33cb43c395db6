import type { ClassNode, FieldNode, FunctionNode, TypeName } from "../../code.js";
import { NONE, typeNamed } from "../../nodes.js";
import type { Syntax } from "../../syntax/tree.js";

const WRAPPERS = /^(Promise|Readonly|Partial|Required|NonNullable|Awaited|Pick|Omit)$/;
const ABSENT = /^(null|undefined|void)$/;

function unionOf(node: Syntax): TypeName | undefined {
  const options = node.named.filter(({ text }) => !ABSENT.test(text)).map(typeOf);
  return options.every((type) => type?.name === "enum") ? options[0] : options.find((type) => type?.name !== "enum");
}

export function typeOf(node: Syntax | undefined): TypeName | undefined {
  switch (node?.type) {
    case "type_identifier":
    case "identifier":
    case "predefined_type":
      return /^(any|unknown|object)$/.test(node.text) ? undefined : typeNamed(node.text);
    case "nested_type_identifier":
    case "member_expression":
      return { name: node.named.at(-1)?.text ?? "", from: node.named[0]?.text, args: NONE };
    case "type_annotation":
    case "parenthesized_type":
    case "readonly_type":
    case "intersection_type":
      return typeOf(node.named[0]);
    case "union_type":
      return unionOf(node);
    case "literal_type":
    case "index_type_query":
      return typeNamed("enum");
    case "function_type":
    case "constructor_type":
      return typeNamed("function");
    case "array_type":
      return typeNamed("list", [typeOf(node.named[0]) ?? typeNamed("")]);
    case "generic_type":
      return withArguments(typeOf(node.field("name")), node.field("type_arguments"));
    case "object_type": {
      const values = node.child("index_signature")?.field("type");
      return values && typeNamed("map", [typeNamed("string"), typeOf(values) ?? typeNamed("")]);
    }
    default:
      return undefined;
  }
}

export function withArguments(base: TypeName | undefined, list: Syntax | undefined): TypeName | undefined {
  const args = list?.named.map((arg) => typeOf(arg) ?? typeNamed("")) ?? NONE;
  if (base?.name === "ReturnType") return undefined;
  return WRAPPERS.test(base?.name ?? "") ? args[0] : base && { ...base, args };
}

/** An interface, a type alias or an enum. */
export function describedBy(node: Syntax): ClassNode {
  const body = node.field("body") ?? node.field("value");
  const { line } = node;
  const name = node.field("name")?.text ?? "";
  const base: ClassNode = { kind: "class", name, bases: NONE, fields: NONE, methods: NONE, decorators: NONE, line };
  if (node.type === "enum_declaration") return { ...base, underlying: typeNamed("enum") };
  if (!body || !/^(interface_body|object_type)$/.test(body.type) || body.child("index_signature")) {
    return { ...base, isInterface: true, underlying: typeOf(body) };
  }
  const members = [...body.all("property_signature"), ...body.all("method_signature")].map(
    (member): FieldNode => ({
      name: member.field("name")?.text ?? "",
      type: member.type === "method_signature" ? typeNamed("function") : typeOf(member.field("type")),
      line: member.line,
    }),
  );
  const isMethod = ({ type }: FieldNode): boolean => type?.name === "function";
  const signature = (member: FieldNode): FunctionNode => ({
    kind: "function",
    name: member.name,
    parameters: NONE,
    decorators: NONE,
    body: NONE,
    line: member.line,
  });
  return {
    ...base,
    isInterface: true,
    bases: node.child("extends_type_clause")?.named.flatMap((each) => typeOf(each) ?? []) ?? NONE,
    fields: members.filter((member) => !isMethod(member)),
    methods: members.filter(isMethod).map(signature),
  };
}
