import type { Design } from "./design.js";
import type { Problem, Span } from "./source.js";

/** Lines of a document, counted from 1. */
export interface Citation {
  readonly file: string;
  readonly first: number;
  readonly last: number;
}

/** What the author is asked to confirm at once: an operation with all that it relies on, or what no operation does. */
export interface Translation {
  readonly operation?: string;
  readonly span: Span;
  /** The ids of the reading's parts. */
  readonly parts: readonly string[];
  /** The document's lines, and what each was read as. */
  readonly text: string;
}

/** The file beside a document that says in the design format what the document says. */
export interface Reading {
  readonly file: string;
  /** The files that it reads. The first is the design's own. */
  readonly documents: readonly string[];
  readonly unconfirmed: readonly Translation[];
  /** The ids of the parts whose cited text has changed. */
  readonly stale: readonly string[];
  /** The text that it does not account for: left out, new since it was pinned, or cited by a stale part. */
  readonly uncovered: readonly Citation[];
  /** Slips that do not stop an audit, and that a reader should mend. They point into the reading. */
  readonly slips: readonly Problem[];
  /** A line of one of its documents, without its indentation. */
  lineAt(place: Pick<Span, "file" | "line">): string;
  /** Where else the documents tell the step that stands there. */
  alsoCitedAt(span: Span): readonly Citation[];
  /** The design of the exact notations and the confirmed parts alone. Undefined where those make no design. */
  confirmedDesign(): Design | undefined;
}
