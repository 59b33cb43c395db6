import type { Dialect, Expr } from "../model/sql.js";
import { type Action, type Place, type Step, type Steps, statementOf } from "../model/steps.js";
import { printStatement, printStepExpr } from "../sql/print.js";
import { wrapSql } from "./wrap-sql.js";

const WIDTH = 72;
const INDENT = "  ";
const ENDINGS = { ok: "return", rejected: "reject", failed: "fail" } as const;

function quoted(text: string): string {
  return `"${text.replaceAll('"', '""')}"`;
}

function declared(name: string): string {
  return /^[\p{L}_][\p{L}\p{N}_]*([.:/-][\p{L}_][\p{L}\p{N}_]*)*$/u.test(name) ? name : quoted(name);
}

function actionText(step: Action, dialect: Dialect): string {
  const expr = (value: Expr): string => printStepExpr(value, dialect);
  const list = (values: readonly Expr[]): string => values.map(expr).join(", ");
  const place = ({ resource, key }: Place): string => declared(resource) + (key.length > 0 ? `[${list(key)}]` : "");
  switch (step.kind) {
    case "sql":
      return (step.replica ? "replica " : "") + printStatement(step.statement, dialect);
    case "forRows":
      return `for ${step.replica ? "replica " : ""}${printStatement(step.query, dialect)}:`;
    case "forEntries":
      return `for ${step.keyName}, ${step.valueName} in ${declared(step.resource)}:`;
    case "begin":
      return step.isolation ? `BEGIN ISOLATION LEVEL ${step.isolation.toUpperCase()}` : "BEGIN";
    case "commit":
    case "rollback":
      return step.kind.toUpperCase();
    case "require":
      return `require ${expr(step.condition)}`;
    case "if":
      return `if ${expr(step.condition)}:`;
    case "end":
      return ENDINGS[step.ending];
    case "let":
      return `let ${step.name} = ${expr(step.value)}`;
    case "pass":
      return "pass";
    case "try":
    case "atomic":
    case "parallel":
      return `${step.kind}:`;
    case "get":
      return `get ${step.name} = ${place(step.place)}`;
    case "set":
      return `set ${place(step.place)} = ${expr(step.value)}${step.ifAbsent ? " if absent" : ""}`;
    case "add":
      return `add ${expr(step.value)} to ${place(step.place)}`;
    case "remove":
    case "lock":
    case "unlock":
      return `${step.kind} ${place(step.place)}`;
    case "clear":
      return `clear ${declared(step.resource)}`;
    case "call": {
      const result = step.result === undefined ? "" : `${step.result} = `;
      return `call ${result}${declared(step.external)}(${list(step.args)})${step.key ? ` key ${expr(step.key)}` : ""}`;
    }
    case "publish":
      return `publish ${declared(step.queue)}(${step.fields.map(({ name, value }) => `${name} = ${expr(value)}`).join(", ")})`;
    case "show":
      return `show ${quoted(step.label)} = ${expr(step.value)}`;
    case "unread":
      return step.text;
  }
}

function markOf(step: Action): string {
  return "includingDeleted" in step && step.includingDeleted ? " -- including deleted" : "";
}

/** One line, however long. For a block, its header. */
export function printStepLine(step: Action, dialect: Dialect): string {
  return actionText(step, dialect) + markOf(step);
}

function stepLines(step: Step, dialect: Dialect, indent: string): string[] {
  const text = actionText(step, dialect);
  // A header's own lines go deeper than its block, so that the two can be told apart.
  const continuation = step.kind === "forRows" ? INDENT + INDENT : INDENT;
  const wrapped = statementOf(step) ? wrapSql(text, Math.max(40, WIDTH - indent.length), continuation) : [text];
  const own = wrapped.map((line, index) => indent + line + (index === wrapped.length - 1 ? markOf(step) : ""));
  const block = (steps: Steps): string[] =>
    steps.length === 0
      ? [`${indent}${INDENT}pass`]
      : steps.flatMap((inner) => stepLines(inner, dialect, indent + INDENT));
  const lines = "body" in step ? [...own, ...block(step.body)] : own;
  if (step.kind === "if" && step.otherwise.length > 0) return [...lines, `${indent}else:`, ...block(step.otherwise)];
  if (step.kind !== "try") return lines;
  const handlers = step.handlers.flatMap(({ refusedOnly, body }) => [
    `${indent}catch${refusedOnly ? " refused" : ""}:`,
    ...block(body),
  ]);
  return [...lines, ...handlers];
}

/** Text that parses back to the same steps, with no line break at its end. */
export function printSteps(steps: Steps, dialect: Dialect): string {
  return steps.flatMap((step) => stepLines(step, dialect, "")).join("\n");
}
