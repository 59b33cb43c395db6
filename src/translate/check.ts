/** What a reader is told about a reading. It never holds a finding. */
import { unreadIn } from "../audit/unread.js";
import { uniqueBy } from "../model/collections.js";
import type { Design, Note } from "../model/design.js";
import type { Citation } from "../model/reading.js";
import { InputError, type Problem } from "../model/source.js";
import { numbersOf } from "../read/reading/citations.js";
import { renumbered } from "../write/reading/pin.js";
import type { Assignment } from "./assignment.js";
import { unreachedIn } from "./unreached.js";

export interface Checked {
  /** Mistakes, and contradictions of what the documents state exactly. */
  readonly problems: readonly Problem[];
  /** The sections that it neither cites nor skips. */
  readonly uncited: readonly Citation[];
  /** What may be a slip, and may be what the document says. */
  readonly notes: readonly Note[];
}

function notesOn(design: Design, file: string): Note[] {
  const { unstated } = design;
  const barest = unstated?.supposing(new Map(unstated.silences.map(({ name }) => [name, false])));
  const notes = [design, ...(barest ? [barest] : [])].flatMap((each) => [
    ...each.warnings,
    ...unreadIn(each).map(({ span, reason }) => ({ span, text: `This is not simulated: ${reason}` })),
    ...unreachedIn(each),
  ]);
  return uniqueBy(
    notes.filter(({ span }) => span.file === file),
    ({ span }) => `${span.start}`,
  ).sort((a, b) => a.span.start - b.span.start);
}

/** Checks every part against the documents as they are now, stale or not. */
export async function check(assignment: Assignment, content: string | Uint8Array): Promise<Checked> {
  try {
    const { verbatim } = renumbered(assignment.open(content)).source;
    const { slips = [], uncovered = [] } = (await assignment.design(verbatim)).reading ?? {};
    const notes = notesOn(await assignment.design(verbatim, true), assignment.path);
    return { problems: slips, uncited: uncovered, notes };
  } catch (error) {
    if (error instanceof InputError) return { problems: error.problems, uncited: [], notes: [] };
    throw error;
  }
}

export function isClean({ problems, uncited }: Checked): boolean {
  return problems.length + uncited.length === 0;
}

export function linesOfCheck({ problems, uncited, notes }: Checked): string[] {
  return [
    ...problems.flatMap(({ span, message, excerpt, mend }) => [
      `${span.file}:${span.line}: error: ${message}`,
      ...(excerpt?.trim() ? [`  ${span.line} | ${excerpt.trimEnd()}`] : []),
      `  ${mend}`,
    ]),
    ...uncited.flatMap((lines) => [
      `${lines.file}:${lines.first}: error: the reading neither cites nor skips lines ${numbersOf(lines)}`,
      "  Translate them, or list them under `skipped` with the reason.",
    ]),
    ...notes.map(({ span, text }) => `${span.file}:${span.line}: note: ${text}`),
  ];
}
