import type { Design } from "../model/design.js";
import { InputError, type Problem } from "../model/source.js";
import { checkCounts } from "./check-limits.js";
import { complete } from "./complete/index.js";
import type { Draft, Settings } from "./draft.js";
import { kindOf } from "./files/formats.js";
import { loadSource, readIfThere } from "./files/load.js";
import { type ListFolder, migrationsFor } from "./files/migrations.js";
import { isReading, readingOf } from "./files/paths.js";
import { whetherKeysAreOn } from "./foreign-keys.js";
import { Gathering, type ReadFile } from "./gather.js";
import { merge } from "./merge/index.js";
import { withOrigin } from "./origin.js";
import { fileError, listedError } from "./problems.js";
import type { Build } from "./reading/index.js";
import type { OpenReading } from "./reading/open.js";
import { Source } from "./source.js";
import { withUnstated } from "./unstated.js";

export { looksLikeDesign } from "./files/formats.js";

/** The settings apply where the design does not state its own. */
export interface ReadOptions extends Omit<Settings, "title"> {
  /** More files of the design, by their paths from the working folder. */
  readonly include?: readonly string[];
  /** Takes the place of the file system for included files, and decides which of them may be read. */
  readonly readFile?: ReadFile;
  /** Lists an included folder. With `readFile` and without this, a design can include only files. */
  readonly listFolder?: ListFolder;
  /** Takes a reading as the design that it is, with no citation followed. That is how one is edited. */
  readonly isAsWritten?: boolean;
}

function inputError(problems: readonly Problem[], sources: ReadonlyMap<string, Source>): InputError {
  const files = [...sources.keys()];
  const inOrder = problems.toSorted(
    (a, b) => files.indexOf(a.span.file) - files.indexOf(b.span.file) || a.span.start - b.span.start,
  );
  return listedError(inOrder, (problem) => sources.get(problem.span.file)?.withExcerpt(problem) ?? problem);
}

async function gather(gathering: Gathering, own: readonly Source[], options: ReadOptions): Promise<void> {
  for (const path of options.include ?? []) {
    const migrations = gathering.list(path);
    const fault = migrations && (await gathering.includeFolder(migrations));
    if (fault) throw fileError(path, fault.message, fault.mend);
    if (migrations) continue;
    const content = await options.readFile?.(path);
    await gathering.add(content === undefined ? await loadSource(path) : new Source(path, content));
  }
  for (const source of own) await gathering.add(source);
}

function builderOf(file: string, sources: ReadonlyMap<string, Source>, options: ReadOptions): Build {
  const { database, isolation, instances } = options;
  const designOf = (drafts: readonly Draft[]): Design => {
    checkCounts(drafts);
    const merged = merge([...drafts, { rank: "loose", settings: { database, isolation, instances } }]);
    return complete(merged, {
      file,
      included: [...sources.keys()].filter((each) => each !== file),
      declared: drafts.flatMap(({ span }) => span ?? []),
      textAt: (span) => sources.get(span.file)?.text.slice(span.start, span.end).replace(/\s+/g, " ") ?? "",
    });
  };
  return (drafts, finish = (design) => design) => {
    const problems = drafts.flatMap((draft) => draft.problems ?? []);
    let design: Design;
    try {
      const build = (some: readonly Draft[]): Design => finish(designOf(some));
      design = withUnstated(drafts, build);
      const open = whetherKeysAreOn(design);
      if (open) design = withUnstated([...drafts, open], build);
    } catch (error) {
      throw error instanceof InputError ? inputError([...problems, ...error.problems], sources) : error;
    }
    if (problems.length) throw inputError(problems, sources);
    return design.unstated ? finish(design) : design;
  };
}

/** The reading that a file is, or has beside it. A file in the design format needs none. */
async function readingFor(source: Source, read: ReadFile): Promise<OpenReading | undefined> {
  const isOwn = isReading(source.file);
  const content = isOwn || kindOf(source.file) === "yaml" ? undefined : await read(readingOf(source.file));
  if (!isOwn && content === undefined) return undefined;
  const { openReading } = await import("./reading/open.js");
  return content === undefined
    ? openReading(source, read)
    : openReading(new Source(readingOf(source.file), content), read, source);
}

/** As `readDesign`, for a file that is already decoded. */
async function readSource(source: Source, options: ReadOptions = {}): Promise<Design> {
  const read = options.readFile ?? ((path: string) => readIfThere(path, source.file));
  const reading = await readingFor(source, read);
  const own = reading?.documents ?? [source];
  const gathering = new Gathering(
    read,
    reading?.documents.map(({ file }) => file),
    options.listFolder ?? (options.readFile ? undefined : migrationsFor(source.file)),
  );
  await gather(gathering, own, options);
  const { drafts, sources } = gathering;
  const build = builderOf(own[0].file, sources, options);
  if (!reading) return withOrigin(build(drafts), sources.values(), options);
  sources.set(reading.source.file, reading.source);
  const { designAsWritten, designFromReading } = await import("./reading/index.js");
  const design = (options.isAsWritten ? designAsWritten : designFromReading)(reading, drafts, build);
  return withOrigin(design, sources.values(), options);
}

/**
 * The design in a text. `file` names it in reports, picks the notation by its extension, and is where includes
 * start from. Throws an InputError with every problem found.
 */
export async function readDesign(text: string | Uint8Array, file: string, options?: ReadOptions): Promise<Design> {
  return readSource(new Source(file, text), options);
}

/** The design in a file. Throws an InputError with every problem found. */
export async function loadDesign(path: string, options?: ReadOptions): Promise<Design> {
  return readSource(await loadSource(path), options);
}
