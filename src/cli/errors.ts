import { getSystemErrorMap } from "node:util";
import { InputError, type Problem } from "../model/source.js";
import { printable, withoutCommands } from "../report/printable.js";
import type { Style } from "../report/text/style.js";
import { styleOf } from "./terminal.js";

export const EXIT = { ok: 0, blocked: 1, wrong: 2, unfinished: 3 } as const;

export type ExitStatus = (typeof EXIT)[keyof typeof EXIT];

/** A wrong call, or a failure that belongs to no line of a file. Ends a run with status 2. */
export class UsageError extends Error {
  constructor(
    message: string,
    readonly mend?: string,
  ) {
    super(message);
    this.name = "UsageError";
  }
}

const LONGEST_LINE = 400;
const LONGEST_EXCERPT = 160;

function cut(text: string, length: number): string {
  return printable(text.length > length ? `${text.slice(0, length)}...` : text);
}

function problemLines({ span, message, excerpt, mend }: Problem, style: Style): string[] {
  return [
    `${style.bold(`${printable(span.file)}:${span.line}:`)} ${style.red("error:")} ${cut(message, LONGEST_LINE)}`,
    ...(excerpt?.trim() ? [`  ${style.dim(`${span.line} |`)} ${cut(excerpt.trimEnd(), LONGEST_EXCERPT)}`] : []),
    ...(mend ? [`  ${cut(mend, LONGEST_LINE)}`] : []),
  ];
}

/** "no such file or directory", without the code and the call that Node's own message holds. */
export function reasonOf(error: unknown): string {
  if (!(error instanceof Error)) return String(error);
  const { errno } = error as NodeJS.ErrnoException;
  return (errno !== undefined && getSystemErrorMap().get(errno)?.[1]) || error.message;
}

function errorLines(error: unknown, style: Style, file?: string): string[] {
  if (error instanceof InputError) return error.problems.flatMap((problem) => problemLines(problem, style));
  const label = `${file === undefined ? "" : `${printable(file)}: `}${style.red("error:")}`;
  if (error instanceof UsageError) {
    return [`${label} ${printable(error.message)}`, ...(error.mend ? [`  ${printable(error.mend)}`] : [])];
  }
  if (error instanceof Error && "syscall" in error) return [`${label} ${printable(error.message)}`];
  if (process.env.LOGIC_AUDIT_DEBUG && error instanceof Error) return String(error.stack).split("\n").map(printable);
  return [
    `${label} logic-audit could not go on: ${cut(reasonOf(error), LONGEST_LINE)}`,
    "  This is a bug. Please report it, with the output of LOGIC_AUDIT_DEBUG=1.",
  ];
}

/** Anything that a command throws ends up here, and the run ends with status 2. */
export function printError(error: unknown, file?: string): void {
  process.stderr.write(withoutCommands(`${errorLines(error, styleOf(process.stderr), file).join("\n")}\n`));
}
