/** What a reader is told about a reading. It never holds a finding. */
import { unreadIn } from "../audit/unread.js";
import { CATALOGUE } from "../checks/rules.js";
import { uniqueBy } from "../model/collections.js";
import type { Design, Note } from "../model/design.js";
import type { Citation } from "../model/reading.js";
import { InputError, type Problem } from "../model/source.js";
import { numbersOf } from "../read/reading/citations.js";
import type { OpenReading } from "../read/reading/open.js";
import { didYouMean } from "../read/suggest.js";
import { printData, stated } from "../write/data.js";
import { renumbered } from "../write/reading/pin.js";
import type { ReadingTask } from "./reading-task.js";
import { perhapsSketched, worthASecondLook } from "./second-look.js";
import { GAVE_UP, unreachedIn, unstartableIn } from "./unreached.js";

export interface Checked {
  /** Mistakes, and contradictions of what the documents state exactly. */
  readonly problems: readonly Problem[];
  /** The sections that it neither cites nor skips. */
  readonly uncited: readonly Citation[];
  /** What may be a slip, and may be what the document says. */
  readonly notes: readonly Note[];
  /** The search for steps that no run reaches ran out of time. */
  readonly gaveUp?: boolean;
}

function notesOn(design: Design, cited: Design, file: string): Pick<Checked, "notes" | "gaveUp"> {
  const { unstated } = design;
  const barest = unstated?.supposing(new Map(unstated.silences.map(({ name }) => [name, false])));
  const versions = [design, ...(barest ? [barest] : [])];
  const unread = versions
    .flatMap(unreadIn)
    .map(({ span, reason }) => ({ span, text: `This is not simulated: ${reason}` }));
  const doubts = [...versions.flatMap(worthASecondLook), ...perhapsSketched(design, cited)];
  const unreached = unreachedIn(versions);
  const notes = uniqueBy(
    [...design.warnings, ...unread, ...(unreached ?? []), ...doubts].filter(({ span }) => span.file === file),
    ({ span }) => `${span.start}`,
  ).sort((a, b) => a.span.start - b.span.start);
  return { notes, gaveUp: !unreached };
}

/** Whether an entry matches a finding is not told, so a misspelt rule would go unnoticed. */
function unknownRulesIn({ accepted }: Design, file: string): Problem[] {
  const ids = CATALOGUE.map(({ id }) => id);
  return accepted.flatMap(({ rule, span }) => {
    if (rule === undefined || ids.includes(rule) || span.file !== file) return [];
    return {
      span,
      message: `there is no rule \`${rule}\``,
      mend: didYouMean(rule, ids) ?? `Use one of ${ids.join(", ")}.`,
    };
  });
}

/** Found from the citations alone, so that a mistake elsewhere does not hide them for a round. */
async function uncitedIn(assignment: ReadingTask, { parts }: OpenReading): Promise<readonly Citation[]> {
  const fileOf = ({ file }: Citation): string => (assignment.reads ? `${file}:` : "");
  const lines = parts.flatMap(({ citations }) => citations).map((each) => fileOf(each) + numbersOf(each));
  const bare = printData(stated({ reads: assignment.reads, skipped: lines.length ? [{ lines, why: "cited" }] : [] }));
  return assignment.design(bare).then(
    ({ reading }) => reading?.uncovered ?? [],
    () => [],
  );
}

/** Checks every part against the documents as they are now, stale or not. */
export async function check(assignment: ReadingTask, content: string | Uint8Array): Promise<Checked> {
  let reading: OpenReading | undefined;
  try {
    reading = renumbered(assignment.open(content));
    const { verbatim } = reading.source;
    const cited = await assignment.design(verbatim);
    const { slips = [], uncovered = [] } = cited.reading ?? {};
    const design = await assignment.design(verbatim, true);
    const scenarios = unstartableIn(design).filter(({ span }) => span.file === assignment.path);
    return {
      problems: [...slips, ...scenarios, ...unknownRulesIn(design, assignment.path)],
      uncited: uncovered,
      ...notesOn(design, cited, assignment.path),
    };
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
    return { problems: error.problems, uncited: reading ? await uncitedIn(assignment, reading) : [], notes: [] };
  }
}

export function isClean({ problems, uncited }: Checked): boolean {
  return problems.length + uncited.length === 0;
}

export function linesOfCheck({ problems, uncited, notes, gaveUp }: Checked): string[] {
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
    ...(gaveUp ? [GAVE_UP] : []),
  ];
}
