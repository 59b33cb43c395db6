/** The files that are to be read, and the reading that they have so far. */
import { dirname, resolve } from "node:path";
import { uniqueBy } from "../model/collections.js";
import type { Design } from "../model/design.js";
import { kindOf } from "../read/files/formats.js";
import { loadSource, readIfThere } from "../read/files/load.js";
import { isReading, pathFrom, readingOf } from "../read/files/paths.js";
import type { ReadFile } from "../read/gather.js";
import { type ReadOptions, readDesign } from "../read/index.js";
import { fileError } from "../read/problems.js";
import { type OpenReading, openReading, readingFrom, refuseUnreadable } from "../read/reading/open.js";
import { filesReadBy, rootOf } from "../read/reading/parts.js";
import { Source } from "../read/source.js";
import { printData } from "../write/data.js";

export class ReadingTask {
  private constructor(
    /** Where the reading is kept. */
    readonly path: string,
    readonly documents: OpenReading["documents"],
    /** The documents that the user named. No other is ever sent. */
    readonly named: readonly string[],
    /** The reading's file as it was found. */
    readonly stored: Uint8Array | undefined,
    private readonly read: ReadFile,
    private readonly defaults: ReadOptions,
  ) {}

  /** The reading lies beside the first file, and covers the others too, and whatever it covered before. */
  static async of([first, ...others]: readonly [string, ...string[]], defaults: ReadOptions): Promise<ReadingTask> {
    const path = isReading(first) ? first : readingOf(first);
    const named = [first, ...others].filter((file) => !isReading(file));
    named.forEach(refuseUnreadable);
    const own = isReading(first) ? undefined : await loadSource(first);
    const read: ReadFile = async (file) => (file === own?.file ? own.verbatim : readIfThere(file, path));
    const stored = isReading(first) ? await loadSource(first).then(() => read(path)) : await read(path);
    const listed = stored === undefined ? [] : filesReadBy(rootOf(new Source(path, stored)));
    const keepsOrder = listed.some((file) => resolve(file) === resolve(first));
    const files = uniqueBy(keepsOrder ? [...listed, ...named] : [...named.slice(0, 1), ...listed, ...named], resolve);
    const head = printData({ reads: files.map((file) => pathFrom(dirname(path), file)) });
    const { documents } = (await openReading(new Source(path, head), read, own)) ?? {};
    if (!documents || (own && !keepsOrder && resolve(documents[0].file) !== resolve(first))) {
      throw fileError(
        first,
        `${path} belongs to the Markdown file of that name`,
        "Name that one first, or another file.",
      );
    }
    const all = isReading(first) ? documents.map(({ file }) => file) : named;
    return new ReadingTask(
      path,
      documents,
      all,
      stored === undefined ? undefined : Buffer.from(stored),
      read,
      defaults,
    );
  }

  /** What belongs under `reads`. A Markdown file alone needs no mention. */
  get reads(): string[] | undefined {
    const [{ file }, other] = this.documents;
    const isPlain = !other && kindOf(file) === "markdown" && readingOf(file) === this.path;
    return isPlain ? undefined : this.documents.map((each) => pathFrom(dirname(this.path), each.file));
  }

  /** A reading that says nothing. */
  get blank(): string {
    return printData(this.reads ? { reads: this.reads } : { skipped: [] });
  }

  open(content: string | Uint8Array): OpenReading {
    return readingFrom(new Source(this.path, content), this.documents);
  }

  /** The design that the documents make with this reading. Throws an InputError for its mistakes. */
  design(content: string | Uint8Array, isAsWritten = false): Promise<Design> {
    const known = new Map(this.documents.map(({ file, verbatim }) => [resolve(file), verbatim]));
    const readFile: ReadFile = async (file) => known.get(resolve(file)) ?? this.read(file);
    return readDesign(content, this.path, { ...this.defaults, readFile, isAsWritten });
  }
}
