import type { ClassNode, CodeNode, FieldNode, FunctionNode, ImportNode } from "../../code.js";
import { declaration, exit, lastName, NONE, nameAt, operation, UNKNOWN } from "../../nodes.js";
import type { Syntax } from "../../syntax/tree.js";
import { memoOf, withMemo } from "./cache-decorators.js";
import { expression, loopOf, parametersOf, typeOf } from "./expressions.js";

const CONSTRUCTORS = /^(__init__|__post_init__|__new__|model_post_init)$/;
/** `while self.running` and the like. */
const SERVING = /^(True|1)$|running|stop|closed|shutdown|alive|active/i;

function imports(node: Syntax): ImportNode[] {
  const module = node.field("module_name")?.text;
  if (module && node.child("wildcard_import")) return [{ kind: "import", from: module, as: "*" }];
  return node.fields("name").map((item) => {
    const [name, alias] = [(item.field("name") ?? item).text, item.field("alias")?.text];
    if (module) return { kind: "import", from: module, name, as: alias ?? name };
    const top = name.split(".")[0] ?? name;
    return { kind: "import", from: alias ? name : top, as: alias ?? top };
  });
}

function outerNames(node: Syntax): string[] {
  if (node.type === "global_statement" || node.type === "nonlocal_statement") return node.named.map(({ text }) => text);
  return /^block$|_(statement|clause)$/.test(node.type) ? node.children.flatMap(outerNames) : [];
}

function functionOf(node: Syntax, decorators: readonly CodeNode[], isMethod: boolean): FunctionNode {
  const name = node.field("name")?.text ?? "";
  const parameters = parametersOf(node.field("parameters"));
  const self =
    isMethod && !decorators.some((each) => lastName(each) === "staticmethod") ? parameters.shift() : undefined;
  const body = node.field("body");
  return {
    kind: "function",
    name,
    declares: !isMethod,
    self: self && { name: self.name },
    isConstructor: isMethod && CONSTRUCTORS.test(name),
    isPrivate: /^_(?!_.*__$)/.test(name),
    parameters,
    result: typeOf(node.field("return_type")),
    decorators,
    outer: body && outerNames(body),
    body: statements(body),
    line: node.line,
  };
}

function definition(node: Syntax, isMember: boolean): FunctionNode | ClassNode {
  const decorators = node.all("decorator").map((each) => expression(each.named[0]));
  const defined = node.field("definition") ?? node;
  return defined.type === "class_definition"
    ? classOf(defined, decorators)
    : withMemo(functionOf(defined, decorators, isMember));
}

function withItsMemo(defined: FunctionNode | ClassNode): CodeNode[] {
  const memo = defined.kind === "function" ? memoOf(defined) : undefined;
  return memo ? [declaration(nameAt(memo.name, memo.line), memo.value), defined] : [defined];
}

function classOf(node: Syntax, decorators: readonly CodeNode[]): ClassNode {
  const members = node.field("body")?.named ?? NONE;
  const defined = members.filter(({ type }) => type.endsWith("_definition")).map((each) => definition(each, true));
  const given = node.field("superclasses")?.named ?? NONE;
  const bases = given.flatMap((base) => typeOf(base) ?? []);
  // In a dataclass or a model, an assignment gives each object its own value.
  const isTemplate = decorators.length > 0 || bases.length > 0;
  // What a constructor assigns hides the class's value.
  const own = new Set(
    defined
      .flatMap((each) => (each.kind === "function" && each.isConstructor ? each.body : NONE))
      .flatMap((each) => (each.kind === "assign" && each.target.kind === "member" ? [each.target.name] : [])),
  );
  const fields = members
    .flatMap((member) => member.child("assignment") ?? [])
    .map((each): FieldNode => {
      const [type, value] = [each.field("type"), each.field("right")];
      const name = each.field("left")?.text ?? "";
      const isStatic = !!value && !own.has(name) && (!isTemplate || !type || type.text.includes("ClassVar"));
      return { name, type: typeOf(type), value: value && expression(value), isStatic, line: each.line };
    });
  const options = defined.flatMap((inner) => (inner.kind === "class" && inner.name === "Meta" ? inner.fields : []));
  const keywords = given
    .filter(({ type }) => type === "keyword_argument")
    .map(
      (each): FieldNode => ({
        name: each.field("name")?.text ?? "",
        value: expression(each.field("value")),
        line: each.line,
      }),
    );
  return {
    kind: "class",
    name: node.field("name")?.text ?? "",
    isInterface: bases.some(({ name }) => name === "Protocol"),
    bases,
    fields: [...fields, ...defined.flatMap((each) => (each.kind === "function" && memoOf(each)) || [])],
    options: [...options, ...keywords],
    methods: defined.filter((each) => each.kind === "function"),
    decorators,
    line: node.line,
  };
}

function assignments(node: Syntax): CodeNode[] {
  const [left, right, { line }] = [node.field("left"), node.field("right"), node];
  const operator = node.field("operator")?.type ?? "=";
  if (right?.type === "assignment") {
    const value = expression(right.field("left"));
    return [...assignments(right), { kind: "assign", target: expression(left), value, operator, line }];
  }
  const value = right && expression(right);
  if (!left || !/pattern/.test(left.type)) {
    return [{ kind: "assign", target: expression(left), value, operator, type: typeOf(node.field("type")), line }];
  }
  const parts = value?.kind === "operation" && value.operator === "tuple" ? value.parts : undefined;
  const [first] = left.named;
  return left.named.map((target, at) => {
    const part = at === 0 ? operation("other", [value ?? UNKNOWN]) : operation("other", [expression(first)]);
    return { kind: "assign", target: expression(target), value: parts?.[at] ?? part, operator, line };
  });
}

function branch(node: Syntax): CodeNode[] {
  return [node, ...node.fields("alternative")].reduceRight((no: CodeNode[], clause): CodeNode[] => {
    if (clause.type === "else_clause") return statements(clause.field("body"));
    const [test, yes] = [expression(clause.field("condition")), statements(clause.field("consequence"))];
    return [{ kind: "branch", test, yes, no, line: clause.line }];
  }, []);
}

function attempt(node: Syntax): CodeNode {
  const blocks = (type: string): CodeNode[] => node.all(type).flatMap((clause) => statements(clause.child("block")));
  const rescue = node.child("except_clause");
  return {
    kind: "attempt",
    body: [...statements(node.field("body")), ...blocks("else_clause")],
    rescue: rescue && blocks("except_clause"),
    always: blocks("finally_clause"),
    line: rescue?.line ?? node.line,
  };
}

function withItem(item: Syntax): CodeNode {
  const value = item.field("value");
  if (value?.type !== "as_pattern") return expression(value);
  const target = expression(value.field("alias")?.named[0]);
  return { kind: "assign", target, value: expression(value.named[0]), operator: "=", line: item.line };
}

function statement(node: Syntax): CodeNode[] {
  const { line } = node;
  switch (node.type) {
    case "import_statement":
    case "import_from_statement":
      return imports(node);
    case "function_definition":
    case "class_definition":
    case "decorated_definition":
      return withItsMemo(definition(node, false));
    case "assignment":
    case "augmented_assignment":
      return assignments(node);
    case "if_statement":
      return branch(node);
    case "case_clause":
      return [{ kind: "branch", test: UNKNOWN, yes: statements(node.field("consequence")), no: NONE, line }];
    case "for_statement":
      return [loopOf(node, statements(node.field("body"))), ...statements(node.field("alternative"))];
    case "while_statement": {
      const [test, body] = [node.field("condition"), statements(node.field("body"))];
      const endless = SERVING.test(test?.text ?? "");
      return [{ kind: "loop", keys: NONE, items: NONE, test: expression(test), endless, body, line }];
    }
    case "try_statement":
      return [attempt(node)];
    case "with_statement":
      return /^\(?\s*(contextlib\.)?suppress\(/.test(node.child("with_clause")?.text ?? "")
        ? [{ kind: "attempt", body: statements(node.field("body")), rescue: NONE, always: NONE, line }]
        : statements(node);
    case "with_item":
      return [withItem(node)];
    case "delete_statement":
      return (node.child("expression_list") ?? node).named.map((each) => ({
        kind: "remove",
        target: expression(each),
        line,
      }));
    case "return_statement":
    case "raise_statement":
      return [exit(node.type === "return_statement" ? "return" : "throw", node.named.map(expression), line)];
    case "break_statement":
    case "continue_statement":
      return [exit("skip", NONE, line)];
    case "global_statement":
    case "nonlocal_statement":
    case "future_import_statement":
      return [];
    case "string":
      // A docstring.
      return [];
    default:
      return /_(statement|clause)$|^(block|ERROR)$/.test(node.type) ? statements(node) : [expression(node)];
  }
}

export function statements(node: Syntax | undefined): CodeNode[] {
  return node?.named.flatMap(statement) ?? [];
}
