import { dirname } from "node:path";
import { InputError, type Problem } from "../model/source.js";
import type { Draft, Include } from "./draft.js";
import { draftsOf, EXTENSIONS, kindOf } from "./formats.js";
import { LIMITS } from "./limits.js";
import { pathIn, realPathOf } from "./paths.js";
import { Source } from "./source.js";

/** Gives the content of an included file, or undefined when there is none. It may throw an InputError. */
export type ReadFile = (path: string) => Promise<Uint8Array | string | undefined>;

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

  /** `translated` are the files that have a reading, which takes the place of every guess about them. */
  constructor(
    private readonly read: ReadFile,
    private readonly translated: readonly string[] = [],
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

  private async include(include: Include, chain: readonly string[]): Promise<Omit<Problem, "span"> | undefined> {
    const path = pathIn(dirname(include.span.file), include.path);
    const start = chain.findIndex((file) => realPathOf(file) === realPathOf(path));
    if (start >= 0) {
      return {
        message: `it makes a loop, ${[...chain.slice(start), path].join(" -> ")}`,
        mend: "Remove one of these includes.",
      };
    }
    if (this.seen.has(realPathOf(path))) return undefined;
    if (!kindOf(path))
      return { message: "its kind is not known", mend: `Include files that end in ${EXTENSIONS.join(", ")}.` };
    if (this.sources.size > LIMITS.includedFiles) {
      return { message: `a design may include at most ${LIMITS.includedFiles} files`, mend: "Join some of them." };
    }
    try {
      const content = await this.read(path);
      if (content === undefined) return { message: "there is no such file", mend: "Check the path." };
      const size = [...this.sources.values()].reduce((sum, { text }) => sum + text.length, content.length);
      const source = new Source(path, content);
      if (size > LIMITS.fileBytes)
        return { message: "together the design's files pass the size limit", mend: "Split the design." };
      await this.add(source, chain);
      return undefined;
    } catch (error) {
      const [problem] = error instanceof InputError ? error.problems : [];
      if (!problem) throw error;
      return { ...problem, message: problem.message.replace(/^./, (first) => first.toLowerCase()) };
    }
  }
}
