/** Where a fact stands. Offsets count UTF-16 units of the file's decoded text, also inside scalars and fences. */
export interface Span {
  readonly file: string;
  /** From 1. */
  readonly line: number;
  readonly start: number;
  readonly end: number;
}

/** `confirmed` follows from what a design states exactly; `suspected` rests on a reading of prose or on a name. */
export type Confidence = "confirmed" | "suspected";

/** Something wrong with the input, and how to mend it. */
export interface Problem {
  readonly span: Span;
  readonly message: string;
  readonly mend: string;
  /** The line of source that the span starts on. */
  readonly excerpt?: string;
}

/** Ends a run with status 2. It carries every problem that one pass found. */
export class InputError extends Error {
  constructor(readonly problems: readonly Problem[]) {
    super(problems.map(({ span, message }) => `${span.file}:${span.line}: ${message}`).join("\n"));
    this.name = "InputError";
  }
}
