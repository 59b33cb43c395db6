import { fieldVariable } from "../model/lists.js";
import type { Dialect, Expr } from "../model/sql.js";
import { type Action, type Place, type Step, type Steps, statementOf } from "../model/steps.js";
import { printDuration } from "../read/duration.js";
import { printControl } from "../sql/parse/control.js";
import { printStatement, printStepExpr } from "../sql/print/index.js";
import type { Spelling } from "../sql/stores.js";
import { printRedisStep } from "./redis/command.js";
import { wrapSql } from "./wrap-sql.js";

const WIDTH = 72;
const INDENT = "  ";
export const DELETED_MARK = " -- including deleted";
const ENDINGS = { ok: "return", rejected: "reject", failed: "fail" } as const;

function quoted(text: string): string {
  return `"${text.replaceAll('"', '""')}"`;
}

function declared(name: string): string {
  return /^[\p{L}_][\p{L}\p{N}_]*([.:/-][\p{L}_][\p{L}\p{N}_]*)*$/u.test(name) ? name : quoted(name);
}

function messageText(step: Action & { kind: "publish" | "cancel" }, expr: (value: Expr) => string): string {
  const said = step.fields.map(({ name, value }) => `${name} = ${expr(value)}`).join(", ");
  const text = `${step.kind} ${declared(step.queue)}(${said})`;
  if (step.kind === "cancel") return text;
  if (step.at) return `${text} at ${expr(step.at)}`;
  return step.delay === undefined ? text : `${text} after ${printDuration(step.delay)}`;
}

function orderText({ name, orderBy }: Extract<Action, { kind: "forItems" }>): string {
  return orderBy === undefined ? "" : ` ORDER BY ${orderBy ? fieldVariable(name, orderBy) : name}`;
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
    case "forItems":
      return `for ${step.name} in ${expr(step.value)}${orderText(step)}:`;
    case "while":
      return `while ${expr(step.condition)}:`;
    case "retry":
      return `retry ${step.tries}:`;
    case "begin":
      if (step.immediate) return "BEGIN IMMEDIATE";
      return step.isolation ? `BEGIN ISOLATION LEVEL ${step.isolation.toUpperCase()}` : "BEGIN";
    case "control":
      return printControl(step.control, dialect);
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
    case "again":
      return step.kind;
    case "try":
    case "atomic":
    case "parallel":
      return `${step.kind}:`;
    case "get":
      return `get ${step.name} = ${place(step.place)}`;
    case "set": {
      const lasts = step.lifetime === undefined ? "" : ` for ${printDuration(step.lifetime)}`;
      return `set ${place(step.place)} = ${expr(step.value)}${step.ifAbsent ? " if absent" : ""}${lasts}`;
    }
    case "add":
      return `add ${expr(step.value)} to ${place(step.place)}${step.result ? ` returning ${step.result}` : ""}`;
    case "expire":
      return `expire ${place(step.place)} after ${printDuration(step.lifetime)}`;
    case "remove":
    case "lock":
      return `${step.kind} ${place(step.place)}`;
    case "unlock":
      return `unlock ${place(step.place)}${step.ifHeld ? " if held" : ""}`;
    case "clear":
      return `clear ${declared(step.resource)}`;
    case "call": {
      const result = step.result === undefined ? "" : `${step.result} = `;
      return `call ${result}${declared(step.external)}(${list(step.args)})${step.key ? ` key ${expr(step.key)}` : ""}`;
    }
    case "publish":
    case "cancel":
      return messageText(step, expr);
    case "ack":
      return step.all ? "ack batch" : "ack";
    case "forBatch":
      return "for message in batch:";
    case "show":
      return `show ${quoted(step.label)} = ${expr(step.value)}`;
    case "unread":
      return step.text;
  }
}

/** One line, however long. For a block, its header. */
export function printStepLine(step: Action, spelling: Spelling): string {
  const dialect = typeof spelling === "string" ? spelling : spelling(statementOf(step));
  if (step.redis) return printRedisStep(step.redis, dialect);
  return actionText(step, dialect) + deletedMarkOf(step);
}

/** What ends the line of a step that sees soft-deleted rows. Empty for any other. */
export function deletedMarkOf(step: Action | undefined): string {
  return step && "includingDeleted" in step && step.includingDeleted ? DELETED_MARK : "";
}

export interface StepLine {
  readonly depth: number;
  readonly text: string;
  /** Absent for `else:`, `catch:` and the `pass` of an empty block. */
  readonly step?: Step;
}

export function linesOf(steps: Steps, dialect: Spelling, depth = 0): StepLine[] {
  const block = (body: Steps): StepLine[] =>
    body.length ? linesOf(body, dialect, depth + 1) : [{ depth: depth + 1, text: "pass" }];
  const clause = (text: string, body: Steps): StepLine[] => [{ depth, text }, ...block(body)];
  return steps.flatMap((step) => [
    { depth, text: printStepLine(step, dialect), step },
    ...("body" in step && !step.redis ? block(step.body) : []),
    ...(step.kind === "if" && step.otherwise.length ? clause("else:", step.otherwise) : []),
    ...(step.kind === "try" ? step.handlers : []).flatMap(({ refusedOnly, body }) =>
      clause(refusedOnly ? "catch refused:" : "catch:", body),
    ),
  ]);
}

/** A line of SQL broken to fit; any other line as it is. */
export function wrapped({ text, step }: StepLine, width: number): string[] {
  if (!step || !statementOf(step)) return [text];
  const mark = deletedMarkOf(step);
  // A header's own lines go deeper than its block, so that the two can be told apart.
  const continuation = step.kind === "forRows" ? INDENT + INDENT : INDENT;
  const parts = wrapSql(text.slice(0, text.length - mark.length), Math.max(40, width), continuation);
  return parts.with(-1, `${parts.at(-1)}${mark}`);
}

/** A line at its depth, broken to fit. */
export function laidOut(line: StepLine, width: number): string[] {
  const margin = INDENT.repeat(line.depth);
  return wrapped(line, width - margin.length).map((part) => margin + part);
}

/** A block's header without its colon, as the key of a YAML list has it. */
export function withoutColon(header: string): string {
  return header.replace(/:( --.*)?$/, "$1");
}

/** Text that parses back to the same steps, with no line break at its end. */
export function printSteps(steps: Steps, dialect: Spelling): string {
  return linesOf(steps, dialect)
    .flatMap((line) => laidOut(line, WIDTH))
    .join("\n");
}
