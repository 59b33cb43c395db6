import type { Design } from "../model/design.js";
import { InputError, type Problem } from "../model/source.js";
import { complete, type Origin } from "./complete/index.js";
import type { Settings } from "./draft.js";
import { loadSource, readIncluded } from "./files.js";
import { Gathering, type ReadFile } from "./gather.js";
import { LIMITS } from "./limits.js";
import { merge } from "./merge/index.js";
import { distinct } from "./merge/ranked.js";
import { asSentence, Source } from "./source.js";

export { parametersOf } from "./complete/parameters.js";
export { loadSource, readLimited } from "./files.js";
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
  const all = distinct(problems, ({ span, message }) => `${span.file}:${span.line}:${message}`).sort(
    (a, b) => files.indexOf(a.span.file) - files.indexOf(b.span.file) || a.span.start - b.span.start,
  );
  const listed = all.slice(0, LIMITS.problems).map((problem) => {
    const worded = { ...problem, message: asSentence(problem.message) };
    return sources.get(problem.span.file)?.withExcerpt(worded) ?? worded;
  });
  const next = all[LIMITS.problems];
  const message = `${all.length - LIMITS.problems} more errors follow.`;
  return new InputError(next ? [...listed, { span: next.span, message, mend: "Mend those above first." }] : listed);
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

/** As `readDesign`, for a file that is already decoded. */
export async function readSource(source: Source, options: ReadOptions = {}): Promise<Design> {
  const { drafts, sources } = await gather(source, options);
  const { database, isolation, instances } = options;
  const merged = merge([...drafts, { rank: "loose", settings: { database, isolation, instances } }]);
  const origin: Origin = {
    file: source.file,
    included: [...sources.keys()].filter((file) => file !== source.file),
    declared: drafts.flatMap(({ span }) => span ?? []),
    textAt: ({ file, start, end }) => sources.get(file)?.text.slice(start, end).replace(/\s+/g, " ") ?? "",
  };
  const { design, problems } = complete(merged, origin);
  if (problems.length) throw inputError(problems, sources);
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
