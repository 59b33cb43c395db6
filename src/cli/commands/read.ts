import { counted } from "../../model/wording.js";
import { readBytes, readStream } from "../../read/files/load.js";
import { numbersOf } from "../../read/reading/citations.js";
import { Source } from "../../read/source.js";
import { printable, printableLines } from "../../report/printable.js";
import { shellWord } from "../../report/wording.js";
import { readerOf } from "../../scan/languages/index.js";
import { type Checked, check, isClean, linesOfCheck } from "../../translate/check.js";
import { type Outstanding, outstandingIn } from "../../translate/outstanding.js";
import { sectionsOf } from "../../translate/passages.js";
import { type Briefing, promptFor } from "../../translate/prompt.js";
import { ReadingTask } from "../../translate/reading-task.js";
import { shownOf } from "../../translate/reply.js";
import { type CandidateReading, candidateOf, Translator } from "../../translate/translate.js";
import { pinned } from "../../write/reading/pin.js";
import { defaultsFor } from "../designs/open.js";
import { EXIT, type ExitStatus, UsageError } from "../errors.js";
import { refuseCommittedLink, refuseLinkOut } from "../files/links.js";
import { save } from "../files/save.js";
import { withReadingProgress } from "../read/progress.js";
import { type ReaderFlags, readerFor } from "../read/reader.js";
import { templateText } from "../templates.js";
import { notify, print } from "../terminal.js";

interface Flags extends ReaderFlags {
  readonly prompt?: boolean;
  readonly reply?: string;
  readonly check?: boolean;
  readonly pin?: boolean;
}

/** The map of these files alone, so that nothing of any other is sent. Undefined where none is code that a scan reads. */
async function stateIn(documents: ReadingTask["documents"]): Promise<Briefing["state"]> {
  const files = documents
    .filter(({ file }) => readerOf(file))
    .map(({ file, verbatim }) => ({
      file: file.replaceAll("\\", "/"),
      isNamed: true,
      read: () => Buffer.from(verbatim),
    }));
  if (files.length === 0) return undefined;
  const { scan } = await import("../../scan/index.js");
  return (await scan([{ root: ".", files }])).flatMap(({ survey }) => survey.state);
}

async function briefingOf(assignment: ReadingTask): Promise<Briefing> {
  const { path, reads, blank, documents } = assignment;
  const state = await stateIn(documents);
  return { brief: templateText("brief.md"), path, reads, exact: await assignment.design(blank), state };
}

function printCheck(checked: Checked): void {
  print(linesOfCheck(checked).map(printable));
}

/** On the stream of the lines that it sums up: a caller that joins the two streams may put nothing between them. */
function printVerdict(text: string): void {
  print(printable(text));
}

function verdictWithoutErrors(path: string, { notes, gaveUp }: Checked): string {
  if (notes.length === 0) return gaveUp ? `${path} has no errors.` : `${path} is clean.`;
  return `${path} has no errors and ${counted(notes.length, "note")}. Mend a note only where the reading misstates the document: notes do not stop --pin.`;
}

async function store(assignment: ReadingTask, content: string | Uint8Array): Promise<void> {
  const { path, stored, documents } = assignment;
  const after = Buffer.from(pinned(assignment.open(content)));
  refuseLinkOut(path);
  if (!stored || !after.equals(stored)) await save(new Map([[path, stored]]), [{ file: path, after }]);
  printVerdict(`Pinned ${path}. Commit it, and run: logic-audit ${shellWord(documents[0].file)}`);
}

/** What has changed since the pinning. Whoever pins again vouches that the reading still holds. */
async function driftOf(assignment: ReadingTask, stored: Uint8Array): Promise<string[]> {
  const { stale = [], uncovered = [] } = (await assignment.design(stored)).reading ?? {};
  return [
    ...stale.map((id) => `${assignment.path}: stale: ${id} cites text that has changed`),
    ...uncovered.map(
      (lines) => `${lines.file}:${lines.first}: changed: compare lines ${numbersOf(lines)} with the reading`,
    ),
  ];
}

async function checkStored(assignment: ReadingTask, pins: boolean): Promise<ExitStatus> {
  const { stored, path, documents } = assignment;
  if (!stored) {
    throw new UsageError(
      `There is no ${path}.`,
      `To see what to write: logic-audit read ${shellWord(documents[0].file)} --prompt`,
    );
  }
  const checked = await check(assignment, stored);
  printCheck(checked);
  if (!isClean(checked)) {
    printVerdict(`${path} has ${counted(checked.problems.length + checked.uncited.length, "error")}.`);
    return EXIT.blocked;
  }
  const drift = await driftOf(assignment, stored);
  print(drift.map(printable));
  if (pins) await store(assignment, stored);
  else
    printVerdict(
      drift.length ? "Bring the reading up to date, then run with --pin." : verdictWithoutErrors(path, checked),
    );
  return drift.length && !pins ? EXIT.blocked : EXIT.ok;
}

async function finish(assignment: ReadingTask, { text, checked }: CandidateReading): Promise<ExitStatus> {
  printCheck(checked);
  if (!isClean(checked)) {
    throw new UsageError(
      "The reply is no clean reading, so nothing was written.",
      "Try again, or with another reader.",
    );
  }
  await store(assignment, text);
  return EXIT.ok;
}

async function translate(assignment: ReadingTask, outstanding: Outstanding, flags: Flags): Promise<ExitStatus> {
  const { name, reader } = await readerFor(flags);
  if (outstanding.sections.length === 0) {
    notify("The reading covers all of the text, so nothing was sent.");
    return checkStored(assignment, true);
  }
  const briefing = await briefingOf(assignment);
  const outcome = await withReadingProgress(name, (onProgress) =>
    new Translator(assignment, briefing, reader, onProgress).translate(outstanding),
  );
  if (!("failure" in outcome)) return finish(assignment, outcome);
  const { detail, mend = "Try another model." } = outcome;
  throw new UsageError(`Nothing was written: ${detail.replace(/\.$/, "")}.`, mend);
}

async function printPrompt(
  assignment: ReadingTask,
  { kept, stale, sections, isWhole }: Outstanding,
): Promise<ExitStatus> {
  const portion = sections.length
    ? { sections, isPartial: !isWhole, soFar: shownOf(kept), stale }
    : { sections: assignment.documents.flatMap(sectionsOf), isPartial: false };
  print(printableLines(promptFor(await briefingOf(assignment), portion)));
  if (!sections.length) notify(`${assignment.path} already covers all of the text.`);
  return EXIT.ok;
}

export async function run([first, ...others]: readonly string[], flags: Flags): Promise<ExitStatus> {
  if (first === undefined && flags.prompt) {
    print(templateText("brief.md"));
    return EXIT.ok;
  }
  if (first === undefined || [first, ...others].includes("-"))
    throw new UsageError("read needs a file, since the reading is kept beside it.", "Name the document.");
  [first, ...others].forEach(refuseCommittedLink);
  const assignment = await ReadingTask.of([first, ...others], defaultsFor(first));
  if (flags.check || flags.pin) return checkStored(assignment, !!flags.pin);
  const outstanding = await outstandingIn(assignment);
  if (flags.prompt) return printPrompt(assignment, outstanding);
  if (flags.reply === undefined) return translate(assignment, outstanding, flags);
  const reply = await (flags.reply === "-" ? readStream(process.stdin, "-") : readBytes(flags.reply));
  return finish(assignment, await candidateOf(assignment, outstanding.kept, new Source(flags.reply, reply).verbatim));
}
