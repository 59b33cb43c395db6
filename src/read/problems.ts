import { uniqueBy } from "../model/collections.js";
import { InputError, type Problem, type Span } from "../model/source.js";
import { LIMITS } from "./limits.js";

/** A place that is known only by its line. */
export function lineOf(file: string, line: number): Span {
  return { file, line, start: 0, end: 0 };
}

/** With a capital letter and a full stop. */
export function asSentence(message: string): string {
  return message.replace(/^[a-z]/, (first) => first.toUpperCase()).replace(/(?<![.?])$/, ".");
}

/** An error about a file as a whole. */
export function fileError(file: string, message: string, mend: string): InputError {
  return new InputError([{ span: lineOf(file, 1), message: asSentence(message), mend }]);
}

export function tooLargeError(file: string): InputError {
  const limit = `${LIMITS.fileBytes / 1024 / 1024} MB`;
  return fileError(file, `the file is larger than the limit of ${limit}`, "Keep only the design in it, or split it.");
}

export function limitError(
  span: Span,
  limit: number,
  what: string,
  mend = "Split the design into smaller ones.",
): InputError {
  return new InputError([{ span, message: `There are more than ${limit.toLocaleString("en")} ${what}.`, mend }]);
}

/** The error that a user sees: each problem once, as a sentence and with its excerpt, and no more than a run lists. */
export function listedError(problems: readonly Problem[], withExcerpt: (problem: Problem) => Problem): InputError {
  const all = uniqueBy(problems, ({ span, message }) => `${span.file}:${span.line}:${message}`);
  const listed = all
    .slice(0, LIMITS.problems)
    .map((problem) => withExcerpt({ ...problem, message: asSentence(problem.message) }));
  const next = all[LIMITS.problems];
  const message = "More errors follow.";
  return new InputError(next ? [...listed, { span: next.span, message, mend: "Mend those above first." }] : listed);
}

/** Parsers and walks recurse, and a file can nest more deeply than the stack allows. */
export function isStackOverflow(error: unknown): boolean {
  return error instanceof RangeError && error.message.includes("call stack");
}

/** Undefined where the work throws. */
export function ifPossible<Result>(work: () => Result): Result | undefined {
  try {
    return work();
  } catch {
    return undefined;
  }
}
