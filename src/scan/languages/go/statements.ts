import type { CodeNode, ImportNode, NameNode } from "../../code.js";
import { declaration, exit, literal, NONE, nameAt, operation, UNKNOWN } from "../../nodes.js";
import type { Syntax } from "../../syntax/tree.js";
import { expression, functionOf } from "./expressions.js";
import { classesOf, structsIn, typeOf } from "./types.js";

function imported(spec: Syntax): ImportNode {
  const from = spec.field("path")?.text.slice(1, -1) ?? "";
  const last =
    from
      .replace(/[/.]v\d+$/, "")
      .split("/")
      .at(-1) ?? "";
  const as = spec.field("name")?.text ?? last.replace(/^go-|-go$/, "");
  return { kind: "import", from, as: as === "." ? "*" : as };
}

/** Of several results, the first is the value. The others depend on it, as `ok` and `err` do. */
function assignments(node: Syntax, declares: boolean): CodeNode[] {
  const values = node.field("right");
  const given = (values?.type === "expression_list" ? values.named : [values]).map(expression);
  const operator = node.field("operator")?.text ?? "=";
  const targets = node.field("left")?.named ?? NONE;
  const [first] = targets;
  const [only] = given;
  if (declares && targets.length === 1 && only?.kind === "function") return [{ ...only, name: first?.text, declares }];
  const outcome = (at: number): CodeNode => ({
    ...operation("outcome", first?.type === "identifier" ? [nameAt(first.text, first.line)] : NONE),
    resultOf: only?.kind === "call" ? { call: only, at: at - 1 } : undefined,
  });
  return targets.map((target, at) => ({
    kind: "assign",
    target: expression(target),
    value: given[at] ?? outcome(at),
    operator,
    declares,
    through: target.type === "unary_expression",
    line: target.line,
  }));
}

function variables(spec: Syntax): CodeNode[] {
  const values = spec.field("value")?.named ?? NONE;
  const type = spec.field("type");
  const structs = [type, ...values.map((value) => (value.field("operand") ?? value).field("type"))].flatMap(structsIn);
  const declared = spec.fields("name").map(({ text, line }, at) => {
    const implied = spec.type === "const_spec" ? literal("other", text, line) : undefined;
    return declaration(nameAt(text, line), values[at] ? expression(values[at]) : implied, type && typeOf(type));
  });
  return [...structs, ...declared];
}

function scoped(node: Syntax, body: readonly CodeNode[]): CodeNode[] {
  const opening = node.field("initializer");
  return opening ? [{ kind: "block", body: [...statement(opening), ...body] }] : [...body];
}

function branch(node: Syntax): CodeNode[] {
  const [yes, other] = [statements(node.field("consequence")), node.field("alternative")];
  const no = other?.type === "block" ? statements(other) : statement(other);
  return scoped(node, [{ kind: "branch", test: expression(node.field("condition")), yes, no, line: node.line }]);
}

function cases(node: Syntax): CodeNode[] {
  const subject = node.field("value") && expression(node.field("value"));
  const chain = node.children
    .filter(({ type }) => type.endsWith("_case"))
    .reduceRight((no: CodeNode[], each): CodeNode[] => {
      const yes = each.named.filter(({ role }) => !role).flatMap(statement);
      const test = each.field("value") ? expression(each.field("value")) : UNKNOWN;
      const opening = statement(each.field("communication"));
      return [{ kind: "branch", test, yes: [...opening, ...yes], no, line: each.line }];
    }, []);
  return scoped(node, subject ? [subject, ...chain] : chain);
}

function loop(node: Syntax): CodeNode[] {
  const body = statements(node.field("body"));
  const head = node.named.find(({ role }) => role !== "body");
  if (head?.type === "range_clause") {
    const names = (head.field("left")?.named ?? NONE).map(({ text, line }): NameNode => nameAt(text, line));
    const over = head.field("right");
    // A ticker's channel, or one that is named as a channel.
    const endless = names.length < 2 && /(\.C|[cC]h(an)?|[qQ]ueue|\.Tick\(.*\))$/.test(over?.text ?? "");
    return [
      {
        kind: "loop",
        over: expression(over),
        keys: names.slice(0, 1),
        items: names.slice(1),
        endless,
        body,
        line: node.line,
      },
    ];
  }
  const test = head?.type === "for_clause" ? head.field("condition") : head;
  const made: CodeNode = {
    kind: "loop",
    keys: NONE,
    items: NONE,
    test: test && expression(test),
    endless: !head,
    body,
    line: node.line,
  };
  return head ? scoped(head, [made]) : [made];
}

function statement(node: Syntax | undefined): CodeNode[] {
  if (!node) return [];
  const { line } = node;
  switch (node.type) {
    case "package_clause":
    case "label_name":
      return [];
    case "import_spec":
      return [imported(node)];
    case "function_declaration":
    case "method_declaration":
      return [functionOf(node)];
    case "type_spec":
    case "type_alias":
      return classesOf(node.field("name")?.text ?? "", node.field("type"), line);
    case "var_spec":
    case "const_spec":
      return variables(node);
    case "short_var_declaration":
      return assignments(node, true);
    case "assignment_statement":
      return assignments(node, false);
    case "receive_statement":
      return node.field("left") ? assignments(node, !!node.child(":=")) : [expression(node.field("right"))];
    case "inc_statement":
    case "dec_statement": {
      const operator = node.type === "inc_statement" ? "+=" : "-=";
      return [
        { kind: "assign", target: expression(node.named[0]), value: literal("number", "1", line), operator, line },
      ];
    }
    case "if_statement":
      return branch(node);
    case "expression_switch_statement":
    case "type_switch_statement":
    case "select_statement":
      return cases(node);
    case "for_statement":
      return loop(node);
    case "return_statement":
      return [exit("return", node.named[0]?.named.map(expression) ?? NONE, line)];
    case "break_statement":
    case "continue_statement":
      return [exit("skip", NONE, line)];
    case "go_statement":
      return [operation("spawn", node.named.map(expression))];
    case "defer_statement":
      return [{ kind: "attempt", body: NONE, always: node.named.map(expression), line }];
    case "block":
      return [{ kind: "block", body: statements(node) }];
    case "send_statement":
      return [operation("other", node.named.map(expression))];
    default:
      return /_(declaration|list|statement)$|^ERROR$/.test(node.type) ? statements(node) : [expression(node)];
  }
}

export function statements(node: Syntax | undefined): CodeNode[] {
  return node?.named.flatMap(statement) ?? [];
}
