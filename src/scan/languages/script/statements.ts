import type { CodeNode, ImportNode, NameNode } from "../../code.js";
import { declaration, exit, lastName, NONE, nameAt, operation, spelled, UNKNOWN } from "../../nodes.js";
import type { Syntax } from "../../syntax/tree.js";
import { ARRIVALS } from "../language.js";
import { classOf, FUNCTIONS, functionOf, unpacked } from "./definitions.js";
import { expression } from "./expressions.js";
import { withPrototypes } from "./prototypes.js";
import { describedBy, typeOf } from "./types.js";

const SERVING = /^\(true\)$|running|stop|closed|shutdown|alive|aborted/i;

function taken(from: string, specifiers: readonly Syntax[]): ImportNode[] {
  return specifiers.map((each) => {
    const name = (each.field("name") ?? each.field("key") ?? each).text;
    return { kind: "import", from, name, as: (each.field("alias") ?? each.field("value"))?.text ?? name };
  });
}

function imports(node: Syntax): ImportNode[] {
  const from = node.field("source")?.text.slice(1, -1) ?? "";
  return (node.child("import_clause")?.named ?? NONE).flatMap((part): ImportNode[] => {
    if (part.type === "named_imports") return taken(from, part.named);
    if (part.type === "identifier") return [{ kind: "import", from, name: "default", as: part.text }];
    return [{ kind: "import", from, as: part.named[0]?.text ?? "" }];
  });
}

function exported(node: Syntax): CodeNode[] {
  const from = node.field("source")?.text.slice(1, -1);
  const specifiers = node.child("export_clause")?.named;
  if (from !== undefined) {
    const as = node.child("namespace_export")?.named[0]?.text ?? "*";
    return specifiers ? taken(from, specifiers) : [{ kind: "import", from, as }];
  }
  const [declared, value] = [node.field("declaration"), node.field("value")];
  if (value) return [declaration(nameAt("default", node.line), expression(value))];
  if (!declared) return [];
  const made = /class_declaration$/.test(declared.type)
    ? [classOf(declared, node.all("decorator"))]
    : statement(declared);
  const name = node.child("default") && declared.field("name")?.text;
  return name ? [...made, declaration(nameAt("default", node.line), nameAt(name, node.line))] : made;
}

function declarator(node: Syntax): CodeNode[] {
  const [name, value] = [node.field("name"), node.field("value")];
  if (name && /^(require|import)$/.test((value?.child("call_expression") ?? value)?.field("function")?.text ?? "")) {
    const from = /["'](.*)["']/.exec(value?.text ?? "")?.[1] ?? "";
    return name.type === "identifier" ? [{ kind: "import", from, as: name.text }] : taken(from, name.named);
  }
  if (name?.type === "identifier" && value && FUNCTIONS.test(value.type)) {
    return [functionOf(value, { name: name.text, declares: true })];
  }
  return unpacked(name, value && expression(value), typeOf(node.field("type")));
}

/** `exports.name = value` declares a name of the module, and `module.exports = value` its default. */
function commonExport(node: CodeNode): CodeNode {
  if (node.kind !== "assign" || node.target.kind !== "member" || !node.value) return node;
  const { of, name, line } = node.target;
  if (name === "exports" && lastName(of) === "module") return declaration(nameAt("default", line), node.value);
  if (lastName(of) !== "exports" || (node.value.kind === "name" && node.value.name === name)) return node;
  return node.value.kind === "function"
    ? { ...node.value, name, declares: true }
    : declaration(nameAt(name, line), node.value);
}

function body(node: Syntax | undefined): CodeNode[] {
  return node?.type === "statement_block" || node?.type === "else_clause" ? statements(node) : statement(node);
}

function each(node: Syntax): CodeNode {
  const [left, over] = [node.field("left"), expression(node.field("right"))];
  const item = nameAt(left?.type === "identifier" ? left.text : `{${node.start}}`, node.line);
  const endless = /^for\s+await/.test(node.text.slice(0, 12)) && ARRIVALS.isIn(spelled(over));
  const loop = { kind: "loop", over, endless, body: body(node.field("body")), line: node.line } as const;
  if (node.field("operator")?.type === "in") return { ...loop, keys: [item], items: NONE };
  if (left?.type === "array_pattern" && left.named.every(({ type }) => type === "identifier")) {
    const names = left.named.map(({ text, line }): NameNode => nameAt(text, line));
    const keyCount = /^\[\s*,/.test(left.text) ? 0 : 1;
    return { ...loop, keys: names.slice(0, keyCount), items: names.slice(keyCount) };
  }
  const opening = left?.type === "identifier" ? NONE : unpacked(left, nameAt(item.name, node.line));
  return { ...loop, keys: NONE, items: [item], body: [...opening, ...loop.body] };
}

function repeated(node: Syntax): CodeNode {
  const test = node.field("condition");
  const endless = !test || test.type === "empty_statement" || SERVING.test(test.text);
  const loop: CodeNode = {
    kind: "loop",
    keys: NONE,
    items: NONE,
    test: expression(test),
    endless,
    body: body(node.field("body")),
    line: node.line,
  };
  return { kind: "block", body: [...statement(node.field("initializer")), loop] };
}

function cases(node: Syntax): CodeNode[] {
  const chain = (node.field("body")?.named ?? NONE).reduceRight((no: CodeNode[], option): CodeNode[] => {
    const test = option.field("value") ? operation("==", [expression(option.field("value"))]) : UNKNOWN;
    return [{ kind: "branch", test, yes: option.fields("body").flatMap(statement), no, line: option.line }];
  }, []);
  return [expression(node.field("value")), ...chain];
}

function attempt(node: Syntax): CodeNode {
  const handler = node.field("handler");
  return {
    kind: "attempt",
    body: body(node.field("body")),
    rescue: handler && [...unpacked(handler.field("parameter"), undefined), ...body(handler.field("body"))],
    always: body(node.field("finalizer")?.field("body")),
    line: handler?.line ?? node.line,
  };
}

function statement(node: Syntax | undefined): CodeNode[] {
  if (!node) return [];
  const { line } = node;
  switch (node.type) {
    case "import_statement":
      return imports(node);
    case "export_statement":
      return exported(node);
    case "function_declaration":
    case "generator_function_declaration":
      return [functionOf(node, { declares: true })];
    case "class_declaration":
    case "abstract_class_declaration":
      return [classOf(node)];
    case "interface_declaration":
    case "type_alias_declaration":
    case "enum_declaration":
      return [describedBy(node)];
    case "variable_declarator":
      return declarator(node);
    case "assignment_expression":
      return [commonExport(expression(node))];
    case "if_statement": {
      const [yes, no] = [body(node.field("consequence")), body(node.field("alternative"))];
      return [{ kind: "branch", test: expression(node.field("condition")), yes, no, line }];
    }
    case "switch_statement":
      return cases(node);
    case "for_in_statement":
      return [each(node)];
    case "for_statement":
    case "while_statement":
    case "do_statement":
      return [repeated(node)];
    case "try_statement":
      return [attempt(node)];
    case "return_statement":
    case "throw_statement":
      return [exit(node.type === "return_statement" ? "return" : "throw", node.named.map(expression), line)];
    case "break_statement":
    case "continue_statement":
      return [exit("skip", NONE, line)];
    case "statement_block":
      return [{ kind: "block", body: statements(node) }];
    case "internal_module":
      return statements(node.field("body"));
    case "ambient_declaration":
    case "function_signature":
      return [];
    default:
      return /_(statement|declaration)$|^ERROR$/.test(node.type) ? statements(node) : [expression(node)];
  }
}

/** In a module, a function that is not exported is private. */
export function program(root: Syntax): CodeNode[] {
  const listed = new Set(
    root
      .all("export_statement")
      .flatMap((each) => each.child("export_clause")?.named.map((item) => item.named[0]?.text) ?? []),
  );
  const isModule = !!(root.child("export_statement") ?? root.child("import_statement"));
  const nodes = root.named.flatMap((each) =>
    statement(each).map((node) => {
      const isHidden =
        isModule && each.type !== "export_statement" && node.kind === "function" && !listed.has(node.name);
      return isHidden ? { ...node, isPrivate: true } : node;
    }),
  );
  return withPrototypes(nodes);
}

export function statements(node: Syntax | undefined): CodeNode[] {
  const nodes = node?.named.flatMap(statement) ?? [];
  return node?.type === "statement_block" ? withPrototypes(nodes) : nodes;
}
