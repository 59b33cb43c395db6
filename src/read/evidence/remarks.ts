import type { Note } from "../../model/design.js";
import { InputError, type Problem, type Span } from "../../model/source.js";
import { isStackOverflow } from "../problems.js";

/** A million broken rows are broken in the same way. */
const MOST_PROBLEMS = 20;

/** A value that cannot be read. Whoever reads its row adds the place. */
export class BadValue extends Error {
  constructor(
    message: string,
    readonly mend: string,
  ) {
    super(message);
  }
}

/** The errors and warnings of one reading. */
export class EvidenceRemarks {
  private readonly problems: Problem[] = [];
  readonly warnings: Note[] = [];
  readonly unjudged: Note[] = [];

  /** Throws once there are enough to show. */
  error(span: Span, message: string, mend: string): void {
    if (this.problems.push({ span, message, mend }) >= MOST_PROBLEMS) this.throwIfAny();
  }

  warn(span: Span, text: string): void {
    this.warnings.push({ span, text });
  }

  /** Evidence that was meant to be judged and is not, so that the verdict cannot be `consistent`. */
  leaveOut(span: Span, text: string): void {
    this.warn(span, text);
    this.unjudged.push({ span, text });
  }

  /** What `read` gives; undefined, and an error at this place, when it meets a bad value. */
  attempt<T>(span: Span, read: () => T): T | undefined {
    try {
      return read();
    } catch (error) {
      if (error instanceof BadValue) this.error(span, error.message, error.mend);
      else if (isStackOverflow(error)) this.error(span, "this value is nested too deeply", "Flatten it.");
      else throw error;
      return undefined;
    }
  }

  throwIfAny(): void {
    if (this.problems.length) throw new InputError(this.problems);
  }
}
