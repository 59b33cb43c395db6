import type { ClassNode, FieldNode, FunctionNode, ParameterNode, TypeName } from "../../code.js";
import { NONE, typeNamed } from "../../nodes.js";
import type { Syntax } from "../../syntax/tree.js";

const OTHER = typeNamed("");

export function typeOf(node: Syntax | undefined): TypeName {
  switch (node?.type) {
    case "type_identifier":
    case "identifier":
      return typeNamed(node.text);
    case "qualified_type":
      return { name: node.field("name")?.text ?? "", from: node.field("package")?.text, args: NONE };
    case "pointer_type":
      return { ...typeOf(node.named[0]), isPointer: true };
    case "parenthesized_type":
    case "type_elem":
      return typeOf(node.named[0]);
    case "generic_type":
      return { ...typeOf(node.field("type")), args: node.field("type_arguments")?.named.map(typeOf) ?? NONE };
    case "map_type":
      return typeNamed("map", [typeOf(node.field("key")), typeOf(node.field("value"))]);
    case "slice_type":
      return typeNamed("list", [typeOf(node.field("element"))]);
    case "array_type":
    case "implicit_length_array_type":
      return typeNamed("array", [typeOf(node.field("element"))]);
    case "channel_type":
      return typeNamed("channel", [typeOf(node.field("value"))]);
    case "function_type":
      return typeNamed("function");
    case "struct_type":
      return typeNamed(anonymous(node));
    case "parameter_list":
      return typeOf(node.named[0]?.field("type"));
    default:
      return OTHER;
  }
}

/** A struct with no name is known by where it stands. */
function anonymous(struct: Syntax): string {
  return `struct@${struct.line}:${struct.start}`;
}

export function laterResultsOf(results: Syntax | undefined): TypeName[] | undefined {
  if (results?.type !== "parameter_list") return undefined;
  return parametersOf(results)
    .slice(1)
    .map(({ type }) => type ?? typeOf(undefined));
}

export function parametersOf(list: Syntax | undefined): ParameterNode[] {
  return (list?.named ?? NONE).flatMap((declared) => {
    const own = typeOf(declared.field("type"));
    const type = declared.type === "variadic_parameter_declaration" ? typeNamed("list", [own]) : own;
    const names = declared.fields("name").map(({ text }) => text);
    return (names.length ? names : ["_"]).map((name) => ({ name, type, line: declared.line }));
  });
}

function signature(method: Syntax): FunctionNode {
  return {
    kind: "function",
    name: method.field("name")?.text,
    parameters: parametersOf(method.field("parameters")),
    result: typeOf(method.field("result")),
    laterResults: laterResultsOf(method.field("result")),
    decorators: NONE,
    body: NONE,
    line: method.line,
  };
}

function fieldsOf(declared: Syntax): FieldNode[] {
  const type = typeOf(declared.field("type"));
  return declared
    .fields("name")
    .map(({ text, line }) => ({ name: text, type, tags: declared.field("tag")?.text, line }));
}

/** The type, and each struct with no name that its fields declare. */
export function classesOf(name: string, type: Syntax | undefined, line: number): ClassNode[] {
  const base: ClassNode = { kind: "class", name, bases: NONE, fields: NONE, methods: NONE, decorators: NONE, line };
  if (type?.type === "interface_type") {
    const bases = type.all("type_elem").map(typeOf);
    return [{ ...base, isInterface: true, bases, methods: type.all("method_elem").map(signature) }];
  }
  if (type?.type !== "struct_type") return [{ ...base, underlying: typeOf(type) }];
  const declared = type.child("field_declaration_list")?.all("field_declaration") ?? NONE;
  const bases = declared.filter((field) => !field.field("name")).map((field) => typeOf(field.field("type")));
  return [
    { ...base, bases, fields: declared.flatMap(fieldsOf) },
    ...declared.flatMap((f) => structsIn(f.field("type"))),
  ];
}

export function structsIn(type: Syntax | undefined): ClassNode[] {
  if (type?.type === "struct_type") {
    const [own, ...inner] = classesOf(anonymous(type), type, type.line);
    return own ? [{ ...own, isAnonymous: true }, ...inner] : [];
  }
  return type?.type === "pointer_type" ? structsIn(type.named[0]) : [];
}
