import type { Design } from "../model/design.js";
import { InputError, type Problem } from "../model/source.js";
import { complete } from "./complete/index.js";
import { checkCounts } from "./counts.js";
import type { Settings } from "./draft.js";
import { loadSource, readIncluded } from "./files.js";
import { Gathering, type ReadFile } from "./gather.js";
import { merge } from "./merge/index.js";
import { listedError } from "./problems.js";
import { Source } from "./source.js";

export { parametersOf } from "./complete/parameters.js";
export { looksLikeDesign } from "./formats.js";

/** The settings apply where the design does not state its own. */
export interface ReadOptions extends Omit<Settings, "title"> {
  /** More files of the design, by their paths from the working folder. */
  readonly include?: readonly string[];
  /** Takes the place of the file system for included files, and decides which of them may be read. */
  readonly readFile?: ReadFile;
}

function inputError(problems: readonly Problem[], sources: ReadonlyMap<string, Source>): InputError {
  const files = [...sources.keys()];
  const inOrder = problems.toSorted(
    (a, b) => files.indexOf(a.span.file) - files.indexOf(b.span.file) || a.span.start - b.span.start,
  );
  return listedError(inOrder, (problem) => sources.get(problem.span.file)?.withExcerpt(problem) ?? problem);
}

async function gather(source: Source, { include = [], readFile }: ReadOptions): Promise<Gathering> {
  const gathering = new Gathering(readFile ?? ((path) => readIncluded(path, source.file)));
  for (const path of include) {
    const content = await readFile?.(path);
    await gathering.add(content === undefined ? await loadSource(path) : new Source(path, content));
  }
  await gathering.add(source);
  return gathering;
}

function designOf(
  file: string,
  { drafts, sources }: Gathering,
  { database, isolation, instances }: ReadOptions,
): Design {
  checkCounts(drafts);
  const merged = merge([...drafts, { rank: "loose", settings: { database, isolation, instances } }]);
  return complete(merged, {
    file,
    included: [...sources.keys()].filter((each) => each !== file),
    declared: drafts.flatMap(({ span }) => span ?? []),
    textAt: (span) => sources.get(span.file)?.text.slice(span.start, span.end).replace(/\s+/g, " ") ?? "",
  });
}

/** As `readDesign`, for a file that is already decoded. */
async function readSource(source: Source, options: ReadOptions = {}): Promise<Design> {
  const gathering = await gather(source, options);
  const problems = gathering.drafts.flatMap((draft) => draft.problems ?? []);
  let design: Design;
  try {
    design = designOf(source.file, gathering, options);
  } catch (error) {
    throw error instanceof InputError ? inputError([...problems, ...error.problems], gathering.sources) : error;
  }
  if (problems.length) throw inputError(problems, gathering.sources);
  return design;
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
