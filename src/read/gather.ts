import { dirname, extname } from "node:path";
import { InputError, type Problem } from "../model/source.js";
import { uncapitalised } from "../model/wording.js";
import type { Draft, Include } from "./draft.js";
import { draftsOf, EXTENSIONS, kindOf } from "./files/formats.js";
import type { ListFolder } from "./files/migrations.js";
import { pathIn, realPathOf } from "./files/paths.js";
import { LIMITS } from "./limits.js";
import { Source } from "./source.js";

/** Gives the content of an included file, or undefined when there is none. It may throw an InputError. */
export type ReadFile = (path: string) => Promise<Uint8Array | string | undefined>;

type Fault = Omit<Problem, "span">;

async function exactDraftsOf(source: Source): Promise<Draft[]> {
  const kind = kindOf(source.file);
  const drafts = kind === "markdown" || kind === "schema" ? await draftsOf(source) : [];
  return drafts.map((draft) =>
    draft.rank === "loose" ? { rank: "loose", settings: { title: draft.settings?.title } } : draft,
  );
}

/** Reads a design's files. What a file includes comes before the file itself, which can then correct it. */
export class Gathering {
  readonly drafts: Draft[] = [];
  readonly sources = new Map<string, Source>();
  private readonly seen = new Set<string>();
  private migrations = 0;

  /** `translated` are the files that have a reading, which takes the place of every guess about them. */
  constructor(
    private readonly read: ReadFile,
    private readonly translated: readonly string[] = [],
    readonly list: ListFolder = () => undefined,
  ) {}

  async add(source: Source, chain: readonly string[] = []): Promise<void> {
    if (this.seen.has(realPathOf(source.file))) return;
    this.seen.add(realPathOf(source.file));
    this.sources.set(source.file, source);
    const drafts = this.translated.includes(source.file) ? await exactDraftsOf(source) : await draftsOf(source);
    for (const include of drafts.flatMap(({ includes = [] }) => includes)) {
      const fault = await this.include(include, [...chain, source.file]);
      const message = `\`${include.path}\` cannot be included: ${fault?.message}`;
      if (fault) this.drafts.push({ rank: "declared", problems: [{ span: include.span, message, mend: fault.mend }] });
    }
    for (const draft of drafts) this.drafts.push(draft);
  }

  private async include(include: Include, chain: readonly string[]): Promise<Fault | undefined> {
    const path = pathIn(dirname(include.span.file), include.path);
    const start = chain.findIndex((file) => realPathOf(file) === realPathOf(path));
    if (start >= 0) {
      return {
        message: `it makes a loop, ${[...chain.slice(start), path].join(" -> ")}`,
        mend: "Remove one of these includes.",
      };
    }
    if (this.seen.has(realPathOf(path))) return undefined;
    const migrations = this.list(path);
    if (migrations) return this.includeFolder(migrations);
    if (!extname(path)) return { message: "there is no such folder in the repository", mend: "Check the path." };
    if (!kindOf(path))
      return {
        message: "its kind is not known",
        mend: `Include a folder of migrations, or files that end in ${EXTENSIONS.join(", ")}.`,
      };
    if (this.sources.size - this.migrations > LIMITS.includedFiles) {
      return { message: `a design may include at most ${LIMITS.includedFiles} files`, mend: "Join some of them." };
    }
    return this.includeFile(path, chain, { message: "there is no such file", mend: "Check the path." });
  }

  /** A migration that `read` does not have is not yet part of the revision that is being read. */
  async includeFolder(paths: readonly string[]): Promise<Fault | undefined> {
    if (paths.length === 0)
      return { message: "the folder holds no .sql file", mend: "Name the folder of the migrations." };
    this.migrations += paths.length;
    if (this.migrations > LIMITS.migrations) {
      return {
        message: `a design may include at most ${LIMITS.migrations} migrations`,
        mend: "Include a dump instead.",
      };
    }
    for (const path of paths) {
      const fault = await this.includeFile(path, [], undefined);
      if (fault) return { ...fault, message: `${path}: ${fault.message}` };
    }
    return undefined;
  }

  private async includeFile(
    path: string,
    chain: readonly string[],
    ifMissing: Fault | undefined,
  ): Promise<Fault | undefined> {
    try {
      const content = await this.read(path);
      if (content === undefined) return ifMissing;
      const size = [...this.sources.values()].reduce((sum, { text }) => sum + text.length, content.length);
      const source = new Source(path, content);
      if (size > LIMITS.fileBytes)
        return { message: "together the design's files pass the size limit", mend: "Split the design." };
      await this.add(source, chain);
      return undefined;
    } catch (error) {
      const [problem] = error instanceof InputError ? error.problems : [];
      if (!problem) throw error;
      return { ...problem, message: uncapitalised(problem.message) };
    }
  }
}
