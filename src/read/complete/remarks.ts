import type { Note, Unread } from "../../model/design.js";
import { InputError, type Problem, type Span } from "../../model/source.js";
import { LIMITS } from "../limits.js";
import { asSentence } from "../problems.js";

/** The place whose names are being resolved. */
export interface NameSite {
  readonly span: Span;
  /** Read from a notation in which a slip must not end the run. */
  readonly lenient: boolean;
  fail(message: string, mend: string): void;
}

/** What completing a design has to say. */
export class Remarks {
  readonly problems: Problem[] = [];
  readonly warnings: Note[] = [];
  readonly assumptions: Note[] = [];
  readonly unread: Unread[] = [];

  /** `declared` covers the text that is written in the format itself. */
  constructor(private readonly declared: readonly Span[]) {}

  /** Throws once there are more than a run lists, since looking for each one's mend takes time. */
  report(problem: Problem): void {
    this.problems.push(problem);
    if (this.problems.length > 2 * LIMITS.problems) throw new InputError(this.problems);
  }

  assume(span: Span, text: string): void {
    this.assumptions.push({ span, text });
  }

  /** A fault is an error in the format itself, and a warning in any other notation. */
  siteAt(span: Span): NameSite {
    const lenient = !this.declared.some(
      ({ file, start, end }) => file === span.file && start <= span.start && span.start <= end,
    );
    const fail = (message: string, mend: string): void => {
      if (lenient) this.warnings.push({ span, text: `${asSentence(message)} ${mend}` });
      else this.report({ span, message, mend });
    };
    return { span, lenient, fail };
  }
}
