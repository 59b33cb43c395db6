/** `unsupported` is valid SQL that is not simulated; `syntax` is a mistake in the text. */
export class SqlError extends Error {
  constructor(
    readonly kind: "syntax" | "unsupported",
    message: string,
    readonly mend: string,
    /** Into the text that was parsed. */
    readonly offset: number,
  ) {
    super(message);
    this.name = "SqlError";
  }
}

/** The result of a parse, or the error that it threw. */
export function attempt<T>(parse: () => T): T | SqlError {
  try {
    return parse();
  } catch (error) {
    if (error instanceof SqlError) return error;
    throw error;
  }
}
